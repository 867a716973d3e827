"""Which of our landmarks each point of another scheme stands for. Points with no counterpart are left out."""

from facetide.io.images.points import Scheme
from facetide.landmarks import topology


def _runs(runs: dict[int, list[int]]) -> dict[int, int]:
    """Expand lists of landmarks, each keyed by the number of its first point."""
    return {point: landmark for first, run in runs.items() for point, landmark in enumerate(run, first)}


_FGNET = {
    0: [127, 234, 132, 58, 136, 150, 176, 152, 400, 379, 365, 288, 361, 454, 356],  # outline
    15: [300, 293, 296, 285, 295, 283, 70, 63, 66, 55, 65, 53],  # brows
    27: [33, 159, 133, 145],  # right eye
    32: [263, 386, 362, 374],  # left eye
    39: [102, 240, 2, 460, 331],  # base of the nose
    48: [61, 39, 37, 0, 267, 269, 291, 321, 314, 17, 84, 91],  # outer lips
    60: [178, 14, 402, 311, 13, 81],  # inner lips
    67: [1],  # tip of the nose
}
_WEBMORPH = {
    18: [33, 160, 159, 157, 133, 362, 384, 386, 387, 263, 163, 145, 154, 381, 374, 390],  # lids
    55: [2],  # base of the nose
    61: [131, 49, 235],  # right wing of the nose
    66: [360, 279, 455],  # left wing
    72: [63, 105, 66, 107, 55, 285, 336, 296, 334, 293],  # brows, from above
    83: [53, 65, 295, 283],  # brows, from below
    87: [61, 39, 37, 0, 267, 269, 291],  # upper lip
    94: [80, 82, 13, 312, 310, 88, 87, 14, 317, 318],  # inner lips
    104: [91, 84, 17, 314, 321],  # lower lip
    109: [127, 93, 132, 356, 323, 361],  # outline by the ears
    125: [58, 172, 150, 176, 152, 400, 379, 397, 288],  # jaw
    185: [234, 93, 454, 323],  # outline by the ears
}

LANDMARK_OF_POINT: dict[Scheme, dict[int, int]] = {
    "ibug68": dict(enumerate(topology.IBUG)),
    "fgnet68": _runs(_FGNET),
    "webmorph189": _runs(_WEBMORPH),
    "facetide": dict(enumerate(range(topology.COUNT))),
}
