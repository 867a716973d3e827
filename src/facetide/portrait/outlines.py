"""The outlines of the parts of a face, and of the head and body round it, in millimetres."""

import numpy as np

from facetide.arrays import Floats
from facetide.landmarks import marks
from facetide.portrait.canvas import enclosed, spline

_SKULL = [(-74, -8), (-76.5, -32), (-71, -63), (-53, -89), (-28, -104), (0, -109)]
"""The right half of a bald head, from above the ear to the crown."""
_NECK_AND_SHOULDER = [(-1.5, 8), (-8, 17), (-26, 27), (-70, 44), (-115, 62), (-150, 100)]
"""From the mark on the side of the neck."""


def mirrored(points: Floats) -> Floats:
    """The same curve on the other side, backward."""
    return points[::-1] * (-1, 1)


def eyes(shape: Floats) -> list[Floats]:
    """The openings between the lids. Like the rest, it gives a list of closed (N, 2) curves."""
    return [enclosed(shape, eye[:5], [*eye[4:], eye[0]]) for eye in (marks.RIGHT_EYE, marks.LEFT_EYE)]


def brows(shape: Floats) -> list[Floats]:
    return [enclosed(shape, brow[:6], [*brow[5:], brow[0]]) for brow in (marks.RIGHT_BROW, marks.LEFT_BROW)]


def lips(shape: Floats) -> list[Floats]:
    return [enclosed(shape, marks.LIPS[:7], [*marks.LIPS[6:], marks.LIPS[0]])]


def mouth(shape: Floats) -> list[Floats]:
    """The gap between the lips."""
    return [enclosed(shape, marks.MOUTH[:7], [*marks.MOUTH[6:], marks.MOUTH[0]])]


def nose(shape: Floats) -> list[Floats]:
    return [enclosed(shape, [50, 52, 61, 62, 63, 55, 68, 67, 66, 58, 56])]


def features(shape: Floats) -> list[Floats]:
    return brows(shape) + eyes(shape) + nose(shape) + lips(shape)


def face(shape: Floats) -> list[Floats]:
    """Within the jaw and the hairline."""
    return [enclosed(shape, marks.JAW, [112, *marks.HAIRLINE[::-1], 109])]


def ears(shape: Floats) -> list[Floats]:
    return [enclosed(shape, ear[:7], [*ear[6:], ear[0]]) for ear in (marks.RIGHT_EAR, marks.LEFT_EAR)]


def head(shape: Floats) -> list[Floats]:
    """A bald head without its ears, for the canvas's own shape."""
    skull = np.vstack([shape[109], _SKULL, mirrored(np.array(_SKULL[:-1])), shape[112]])
    return [np.vstack([enclosed(shape, marks.JAW), spline(skull)[::-1]])]


def body(shape: Floats) -> list[Floats]:
    """The neck, shoulders and chest, for the canvas's own shape."""
    right = spline(np.vstack([shape[125] + (6, 0), shape[126], shape[145], shape[145] + _NECK_AND_SHOULDER]), 8)
    right = np.vstack([right, right[-1] + (0, 100)])
    return [np.vstack([right, mirrored(right)])]
