"""The colours of vertices and faces, in the encodings that mesh files use."""

import numpy as np

from facetide.arrays import Floats, Indices, Pixels
from facetide.io.images.srgb import light_of, signal_of


def to_linear(colours: Pixels) -> Floats:
    """Linear light from 0 to 1, of 8-bit sRGB."""
    return light_of(np.arange(256, dtype=np.float32) / 255)[colours]


def to_srgb(light: Floats) -> Pixels:
    """8-bit sRGB, of linear light from 0 to 1."""
    return to_levels(signal_of(light), 1)


def to_levels(values: np.ndarray, white: float | None = None) -> Pixels:
    """Colours from 0 to 255. Where a format does not say what white is, it is 1 or 255, as the values suggest."""
    white = white or (1 if values.max(initial=0) <= 1 else 255)
    return np.rint(np.nan_to_num(values * (255 / white)).clip(0, 255)).astype(np.uint8)


def of_faces(colours: Pixels, triangles: Indices, count: int) -> Pixels:
    """The colours of `count` vertices, each the mean of the (T, 3) colours of its triangles."""
    corners = triangles.ravel()
    if corners.max() >= count:
        raise IndexError("a triangle names no vertex")
    sums = np.column_stack([np.bincount(corners, channel.repeat(3), count) for channel in colours.T])
    return to_levels(sums / np.bincount(corners, minlength=count).clip(1)[:, None], 255)
