"""Our landmarks in the schemes of other programs."""

import numpy as np

from facetide.arrays import Floats
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.schemes import LANDMARK_OF_POINT

_EYE_SPAN = 90
"""Millimetres between the outer corners of the eyes, by which the offsets scale."""
_BESIDE = {
    # creases of the lids
    34: (247, -1, 0), 35: (29, -2, 0), 36: (27, 2, -1), 37: (56, -2, -2), 38: (190, -1, -1), 39: (414, 1, -1),
    40: (286, 2, -2), 41: (257, -2, -1), 42: (259, 2, 0), 43: (467, 1, 0), 44: (119, -1, 2), 45: (120, 1, 0),
    46: (128, -2, 0), 47: (357, 2, 0), 48: (349, -1, 0), 49: (348, 1, 2),
    # nose
    50: (193, 1, -2), 51: (122, 2, -2), 52: (196, 1, 1), 53: (51, 0, -3), 54: (45, -2, -1), 56: (417, -1, -2),
    57: (351, -2, -2), 58: (419, -1, 1), 59: (281, 0, -3), 60: (275, 2, -1), 64: (75, 0, 2), 65: (166, 2, 0),
    69: (305, 0, 2), 70: (392, -2, 0),
    # outer ends of the brows
    71: (70, -1, 5), 82: (300, 1, 5),
    # ears
    110: (234, -1, 7), 113: (454, 1, 7), 115: (127, -14, -7), 116: (127, -17, 6), 117: (234, -15, 7), 118: (93, -13, 5),
    119: (132, -8, 0), 120: (356, 14, -7), 121: (356, 17, 6), 122: (454, 15, 7), 123: (323, 13, 5), 124: (361, 8, 0),
    # hairline
    134: (21, -1, 2), 135: (54, -1, -7), 136: (103, -4, -14), 137: (67, -6, -20), 138: (109, -3, -22),
    139: (10, 0, -21), 140: (338, 3, -22), 141: (297, 6, -20), 142: (332, 4, -14), 143: (284, 1, -7), 144: (251, 1, 2),
    # neck and outline of the hair
    145: (150, -15, 19), 146: (215, -22, 7), 147: (127, -25, -6), 148: (21, -20, -14), 149: (103, -18, -24),
    150: (67, -8, -40), 151: (10, 0, -49), 152: (297, 8, -40), 153: (332, 18, -24), 154: (251, 20, -14),
    155: (356, 25, -6), 156: (435, 22, 7), 157: (379, 15, 19),
    # folds, cheekbones, philtrum and chin
    158: (203, 2, 0), 159: (206, 2, 2), 160: (216, 2, 3), 161: (423, -2, 0), 162: (426, -2, 2), 163: (436, -2, 3),
    164: (116, 5, 4), 165: (50, 3, -4), 166: (36, -2, -2), 167: (345, -5, 4), 168: (280, -3, -4), 169: (266, 2, -2),
    170: (97, 1, 1), 171: (37, 0, -3), 172: (326, -1, 1), 173: (267, 0, -3), 174: (200, 0, 2), 175: (199, 0, 2),
    176: (201, -2, -4), 177: (18, 0, 1), 178: (421, 2, -4),
    # nostrils and the base of the neck
    179: (238, -1, 0), 180: (242, 0, 1), 181: (462, 0, 1), 182: (458, 1, 0), 183: (148, -9, 28), 184: (377, 9, 28),
}  # fmt: skip
"""For WebMorph's points that are no landmark of ours: the nearest, and the usual millimetres rightward and down."""


def webmorph_points(face: Landmarks) -> Floats:
    """(189, 2). The ears, hair and neck are not looked for: they are put where they lie on most heads."""
    points, counterparts = np.zeros((189, 2)), LANDMARK_OF_POINT["webmorph189"]
    points[list(counterparts)] = face.points[list(counterparts.values()), :2]
    across = face.points[topology.LEFT_EYE_OUTER, :2] - face.points[topology.RIGHT_EYE_OUTER, :2]
    axes = np.array([across, across[::-1] * (-1, 1)]) / _EYE_SPAN
    beside = np.array(list(_BESIDE.values()))
    points[list(_BESIDE)] = face.points[beside[:, 0], :2] + beside[:, 1:] @ axes
    turns = np.arange(8) * np.pi / 4  # each iris runs anticlockwise from its top
    ring = -np.column_stack([np.sin(turns), np.cos(turns)]) @ axes / np.linalg.norm(axes[0])
    points[:18] = np.vstack([face.irises[:, :2], *(iris[:2] + iris[2] * ring for iris in face.irises)])
    return points


def points_for(face: Landmarks, suffix: str) -> Floats:
    """The points that a landmark file with this suffix holds."""
    if suffix.lower() == ".tem":
        return webmorph_points(face)
    return face.points[topology.IBUG if suffix.lower() == ".pts" else slice(None), :2]
