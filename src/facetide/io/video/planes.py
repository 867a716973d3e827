"""A frame as the planes that are written: luma and chroma, or red, green and blue.

Only differences are converted from RGB, so whatever was not changed keeps its exact value.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels

Weights = tuple[float, ...]
"""What a difference in red, in green and in blue adds to a plane."""
_RED_AND_BLUE = {1: (0.2126, 0.0722), 4: (0.30, 0.11), 7: (0.212, 0.087), 9: (0.2627, 0.0593)}
"""The weights of red and blue in luma, by the matrix's number in ITU-T H.273. Any other is taken for BT.601."""
_BT601 = 0.299, 0.114


@dataclass(frozen=True)
class Plane:
    """One channel of a frame."""

    values: Pixels
    """(H, W) bytes, upright and in square pixels."""
    weights: Weights
    step: int = 1
    """The frame's pixels along each side of one of its own."""

    @property
    def black(self) -> int:
        """Its value for black: chroma, which grey does not change, is centred, and limited luma starts at 16."""
        return {0: 128, 219: 16, 255: 0}[round(255 * sum(self.weights))]


PlaneEdit = Callable[[Plane], None]
"""Changes any plane of one frame, in place."""


def values_of(plane: Any) -> Pixels:
    """A view of an av.VideoPlane of bytes."""
    return np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]


def luma_and_chroma(matrix: int, full_range: bool) -> list[Weights]:
    """The weights of the planes Y, Cb and Cr."""
    red, blue = _RED_AND_BLUE.get(matrix, _BT601)
    luma = np.array([red, 1 - red - blue, blue])
    rows = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    return [tuple(row) for row in (rows if full_range else rows * [[219], [224], [224]] / 255).tolist()]


def fields_blended(values: Pixels) -> Pixels:
    """An interlaced picture without its combs: the mean of its two fields, each with its missing rows filled in."""
    return cv2.sepFilter2D(values, -1, np.ones(1), np.array([1, 2, 1]) / 4)


def edit_resampled(values: Pixels, size: tuple[int, int], fields: int, edit: Callable[[Pixels], Pixels]) -> None:
    """Edit an anamorphic or interlaced plane in place, as whole pictures of this width and height.

    Each field is edited by itself, since a warp would mix their moments. What the edit leaves alone keeps its value.
    """
    across, down = np.divide(size, values.shape[::-1])
    for row in range(fields):
        field = values[row::fields]
        matrix = np.array([[across, 0, (across - 1) / 2], [0, fields * down, row * down + (down - 1) / 2]])
        whole = _resampled(field, matrix, size)
        before, after = (
            _resampled(picture, cv2.invertAffineTransform(matrix), field.shape[::-1])
            for picture in (whole, edit(whole.copy()))
        )
        np.copyto(field, after, where=after != before)


def _resampled(values: Pixels, matrix: Floats, size: tuple[int, ...]) -> Pixels:
    return cv2.warpAffine(values, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def painted(pixels: Pixels, edits: Sequence[PlaneEdit]) -> Pixels:
    """A copy of RGB pixels, with the edits made."""
    channels = cv2.split(pixels)
    for values, weights in zip(channels, np.eye(3), strict=True):
        for edit in edits:
            edit(Plane(values, tuple(weights)))
    return cv2.merge(channels)
