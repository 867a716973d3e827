"""Where faces crease and sink, and when. The numbers were set by eye, beside photos of people from 40 to 90.

A place is (x, y) in the atlas, in millimetres from the midline and from the top. Each entry stands for both sides of
the face. Depths are millimetres at 80, and `onset` is the age at which one starts to grow.
"""

from dataclasses import dataclass

Place = tuple[float, float]
NEVER = 200
"""The onset of what only an expression or manhood brings."""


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
    "nasolabial fold": Fold(((17, 139), (24, 150), (30, 162), (36, 176), (39, 190), (38, 205)),
        2.7, 28, (3.6, 6), roll=0.7, softness=0.55, play=2.5),
    "marionette line": Fold(((22, 181), (29, 191), (34, 202), (37, 214), (37, 227)),
        1.45, 38, (3.8, 5), roll=0.8, softness=1.0, male=0.8),
    "cheek fold": Fold(((50, 152), (54, 174), (53, 195), (47, 213), (36, 230)),
        1.2, 40, (3.6, 5), roll=0.5, softness=0.9, play=3, male=1.3),
    "eye bag": Fold(((12, 111), (22, 125), (33, 132), (47, 133.5), (66, 125)),
        1.7, 31, (3.4, 4.5), roll=0.6, softness=0.7, male=1.2),
    "lid crease": Fold(((18, 115), (30, 123), (42, 124.5), (60, 117)),
        0.45, 30, (1.4, 1.8), roll=0.4, softness=0.25, play=1),
    "hood": Fold(((20, 108), (33, 104), (44, 105.5), (54, 111), (68, 122)),
        1.4, 35, (2.2, 2), roll=0.6, softness=0.3, play=1),
    "malar groove": Fold(((20, 123), (35, 138), (52, 145), (76, 137)),
        1.1, 38, (5, 5), roll=0.5, softness=1.8, play=2),
    "frown line": Fold(((10, 78), (6.5, 90), (6, 99), (9.5, 110)),
        0.7, 31, (3, 3.2), roll=0.8, softness=0.55, play=2.6, male=1.3),
    "nose root": Fold(((-9, 109.5), (1, 108), (13, 110)), 0.35, 42, (1.8, 1.8), roll=0.4, softness=0.35),
    "chin crease": Fold(((-12, 203), (2, 201.5), (14, 204), (25, 212)), 0.5, 40, (3, 3), softness=1.0),
    "under the chin": Fold(((-30, 244), (10, 244), (45, 240), (85, 228)), 1.2, 45, (4, 5), roll=0.6, softness=1.4),
    "neck band": Fold(((26, 234), (23, 250), (18, 268), (13, 296)), 2.3, 50, (5, 6), roll=-0.7, softness=1.6, play=3),
    "forehead": Lines((16, 77), (44, 12.5), (22, 380), False, 7.5, 210, 0.54, 30, male=1.3),
    "fine forehead": Lines((22, 76), (50, 18), (22, 260), False, 3.4, 40, 0.12, 41),
    "glabella": Lines((4, 92), (13, 12), (0, 140), True, 6, 44, 0.17, 46),
    "crow's feet": Lines((66, 117), (14, 18), (42, 112), True, 5, 60, 0.72, 30),
    "lower lid": Lines((38, 127), (21, 8), (37, 97), False, 2.8, 32, 0.36, 34),
    "nose": Lines((9, 121), (8, 9), (-8, 88), False, 4, 40, 0.9, NEVER),
    "upper lid": Lines((38, 102), (20, 4), (35, 135), False, 2.4, 30, 0.3, 38),
    "upper cheek": Lines((60, 141), (20, 16), (16, 112), False, 5, 44, 0.26, 43),
    "cheek": Lines((58, 182), (20, 30), (-10, 180), False, 8, 70, 0.38, 45, male=0.8),
    "upper lip": Lines((10, 171), (15, 6), (0, 225), True, 3.6, 30, 0.6, 48, male=0.3),
    "chin": Lines((16, 204), (18, 11), (0, 165), True, 5, 22, 0.42, 50, male=0.5),
    "neck rings": Lines((35, 258), (65, 20), (0, 60), False, 11, 150, 0.4, 33),
    "throat": Lines((22, 255), (45, 24), (0, 330), True, 13, 60, 0.2, 49),
    "temple": Pad((84, 98), (13, 18), 2.4, 45),
    "eye socket": Pad((19, 110), (7, 10), 1.8, 38),
    "hollow cheek": Pad((68, 172), (17, 20), 3.4, 40),
    "brow ridge": Pad((20, 90), (17, 7), -1.1, NEVER),
    "jowl": Pad((54, 207), (15, 15), -2.2, 44),
}
# fmt: on
FIRST_CREASE = min(part.onset for part in ANATOMY.values())
"""The age up to which skin has none of these."""
