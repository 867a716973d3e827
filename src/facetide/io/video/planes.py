"""A frame as the planes that are written: luma and chroma, or red, green and blue.

Only differences are converted from RGB, so whatever was not changed keeps its exact value.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Pixels

Weights = tuple[float, ...]
"""What a difference in red, in green and in blue adds to a plane."""
_RED_AND_BLUE = {1: (0.2126, 0.0722), 4: (0.30, 0.11), 7: (0.212, 0.087), 9: (0.2627, 0.0593)}
_BT601 = 0.299, 0.114
"""Their weights in luma, by the matrix's number in ITU-T H.273."""


@dataclass(frozen=True)
class Plane:
    values: Pixels
    """(H, W), upright."""
    weights: Weights
    step: int = 1
    """The frame's pixels along each side of one of its own."""


PlaneEdit = Callable[[Plane], None]
"""Changes any plane of one frame, in place."""


def luma_and_chroma(matrix: int, full_range: bool) -> list[Weights]:
    """Of Y, Cb and Cr."""
    red, blue = _RED_AND_BLUE.get(matrix, _BT601)
    luma = np.array([red, 1 - red - blue, blue])
    rows = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    return [tuple(row) for row in (rows if full_range else rows * [[219], [224], [224]] / 255).tolist()]


def painted(pixels: Pixels, edits: Sequence[PlaneEdit]) -> Pixels:
    """A copy of RGB pixels."""
    channels = cv2.split(pixels)
    for values, weights in zip(channels, np.eye(3), strict=True):
        for edit in edits:
            edit(Plane(values, tuple(weights)))
    return cv2.merge(channels)
