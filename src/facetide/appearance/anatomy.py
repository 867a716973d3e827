"""Where faces crease and sink, and when. The numbers were set by eye, beside photos of people from 40 to 90.

A place is (x, y) in the atlas, in millimetres from the midline and from the top. Each entry stands for both sides of
the face. Depths are millimetres at 80, and `onset` is the age at which one starts to grow.
"""

from dataclasses import dataclass

Place = tuple[float, float]


@dataclass(frozen=True)
class Fold:
    """One furrow, with a roll of flesh that leans over it from the right of its path as the atlas shows it."""

    path: tuple[Place, ...]
    depth: float
    onset: float
    widths: tuple[float, float]
    """Of the steep bank under the flesh, and of the gentle one opposite."""
    roll: float = 0.0
    """The height of the flesh, as a share of the depth."""
    softness: float = 0.4
    """The radius of the furrow's floor."""
    play: float = 1.5
    """How far its place differs between people."""
    male: float = 1.0
    """How much deeper it is in men."""


@dataclass(frozen=True)
class Lines:
    """A family of wrinkles that run round a focus, or away from it, within a soft ellipse."""

    centre: Place
    radii: tuple[float, float]
    focus: Place
    radial: bool
    spacing: float
    length: float
    depth: float
    onset: float
    male: float = 1.0


@dataclass(frozen=True)
class Pad:
    """A smooth mound of fat, or a hollow if its depth is positive."""

    centre: Place
    radii: tuple[float, float]
    depth: float
    onset: float
    male: float = 1.0


# fmt: off
ANATOMY: dict[str, Fold | Lines | Pad] = {
    "nasolabial fold": Fold(((17, 140), (24, 150), (30, 162), (36, 176), (39, 189), (38, 202)),
        1.7, 28, (2.8, 5), roll=0.7, softness=0.6, play=2.5),
    "marionette line": Fold(((24, 183), (29, 191), (33, 201), (36, 213), (36, 228)),
        1.2, 42, (2.8, 4.5), roll=0.7, softness=0.8, male=0.8),
    "cheek fold": Fold(((52, 158), (54, 176), (52, 195), (46, 213), (38, 228)),
        0.6, 45, (3, 4), roll=0.5, softness=0.9, play=3, male=1.3),
    "eye bag": Fold(((14, 114), (22, 125), (33, 132), (47, 133.5), (64, 126)),
        1.0, 32, (2.8, 4), roll=0.35, softness=0.7, male=1.2),
    "lid crease": Fold(((20, 116), (30, 123), (42, 124.5), (57, 118)),
        0.3, 30, (1, 1.3), roll=0.4, softness=0.2, play=1),
    "hood": Fold(((22, 107), (33, 104), (44, 105.5), (54, 111), (65, 120)),
        0.9, 40, (1.6, 1.6), roll=0.8, softness=0.3, play=1),
    "malar groove": Fold(((22, 125), (35, 137), (50, 143), (70, 137)), 0.5, 45, (4, 4), roll=0.5, softness=1.8, play=2),
    "frown line": Fold(((8, 80), (6, 90), (5.5, 99), (8, 108)), 0.6, 34, (1.6, 2), roll=0.6, softness=0.3, male=1.2),
    "nose root": Fold(((-7, 109.5), (1, 108.5), (11, 110)), 0.3, 42, (1.2, 1.2), roll=0.4, softness=0.3),
    "chin crease": Fold(((-12, 203), (2, 201.5), (14, 204), (25, 212)), 0.4, 40, (2.5, 2.5), softness=1.0),
    "under the chin": Fold(((-30, 242), (10, 242), (45, 238), (80, 228)), 1.0, 45, (3.5, 4), roll=0.6, softness=1.2),
    "neck band": Fold(((24, 230), (21, 248), (17, 266), (13, 290)), 1.5, 54, (5, 5), roll=-0.7, softness=2, play=3),
    "forehead": Lines((14, 72), (46, 17), (22, 330), False, 7.5, 70, 0.62, 30, male=1.3),
    "fine forehead": Lines((20, 72), (52, 24), (22, 260), False, 3, 22, 0.17, 48),
    "glabella": Lines((4, 92), (13, 12), (0, 140), True, 4, 26, 0.26, 50),
    "crow's feet": Lines((66, 117), (13, 17), (42, 112), True, 4.2, 40, 0.62, 30),
    "lower lid": Lines((38, 127), (21, 8), (37, 97), False, 2.4, 22, 0.3, 34),
    "upper lid": Lines((38, 103), (20, 4), (35, 135), False, 2, 20, 0.22, 45),
    "upper cheek": Lines((60, 141), (20, 16), (16, 112), False, 4, 28, 0.34, 50),
    "cheek": Lines((58, 182), (22, 32), (-10, 180), False, 5.5, 42, 0.5, 52, male=0.8),
    "upper lip": Lines((10, 171), (15, 6), (0, 225), True, 3, 24, 0.34, 52, male=0.35),
    "chin": Lines((16, 204), (18, 11), (0, 165), True, 3.6, 14, 0.22, 56, male=0.6),
    "neck rings": Lines((35, 258), (65, 20), (0, 60), False, 9, 90, 0.7, 40),
    "throat": Lines((22, 255), (45, 24), (0, 330), True, 3.4, 26, 0.22, 56),
    "temple": Pad((84, 98), (13, 18), 1.8, 45),
    "eye socket": Pad((19, 109), (7, 9), 1.2, 38),
    "hollow cheek": Pad((68, 172), (17, 20), 2.6, 40),
    "jowl": Pad((52, 208), (15, 15), -1.5, 44),
}
# fmt: on
