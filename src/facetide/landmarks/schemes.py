"""Which of our landmarks each point of another scheme stands for. Points with no counterpart are left out."""

from facetide.io.images.points import Scheme
from facetide.landmarks import marks, topology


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

LANDMARK_OF_POINT: dict[Scheme, dict[int, int]] = {
    "ibug68": dict(enumerate(topology.IBUG)),
    "fgnet68": _runs(_FGNET),
    "webmorph189": {mark: int(marks.ANCHORS[mark]) for mark in marks.FEATURES + marks.JAW},
    "facetide": dict(enumerate(range(topology.COUNT))),
}
PUPILS_OF: dict[Scheme, list[int]] = {"fgnet68": [31, 36], "custom": [0, 1]}
"""The points that mark the pupils. In a custom template that is only a habit."""
