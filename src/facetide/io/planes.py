"""Carrying an edit of a frame's RGB pixels back to its luma and chroma planes.

Only the difference is converted, so whatever was not changed keeps its exact value.
"""

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels

_RED_AND_BLUE = {1: (0.2126, 0.0722), 4: (0.30, 0.11), 7: (0.212, 0.087), 9: (0.2627, 0.0593)}
_BT601 = 0.299, 0.114
"""Their weights in luma, by the matrix's number in ITU-T H.273."""


def difference_matrix(matrix: int, full_range: bool) -> Floats:
    """(3, 3) from a difference in RGB to one in Y, Cb and Cr."""
    red, blue = _RED_AND_BLUE.get(matrix, _BT601)
    luma = np.array([red, 1 - red - blue, blue])
    rows = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    return rows if full_range else rows * [[219], [224], [224]] / 255


def add_difference(planes: list[np.ndarray], before: Pixels, after: Pixels, matrix: Floats) -> None:
    """In place, on Y, Cb and Cr. The last two may be half the size."""
    step = len(planes[0]) // len(planes[1])
    x, y, width, height = cv2.boundingRect(cv2.absdiff(before, after).reshape(len(before), -1))
    if not width:
        return
    left, right, top, bottom = x // 3 // step, -(-(x + width) // (3 * step)), y // step, -(-(y + height) // step)
    coarse, fine = (np.s_[top * size : bottom * size, left * size : right * size] for size in (1, step))
    difference = cv2.transform(cv2.subtract(after[fine], before[fine], dtype=cv2.CV_16S), matrix)
    for plane, part, change in zip(planes, (fine, coarse, coarse), cv2.split(difference), strict=True):
        change = cv2.resize(change, plane[part].shape[::-1], interpolation=cv2.INTER_AREA)
        cv2.add(plane[part], change, dst=plane[part], dtype=cv2.CV_8U)
