"""The colours of vertices and faces, in the encodings that mesh files use."""

import numpy as np

from facetide.arrays import Floats, Indices, Pixels


def to_linear(colours: Pixels) -> Floats:
    """Linear light from 0 to 1, of 8-bit sRGB."""
    levels = np.arange(256, dtype=np.float32) / 255
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)[colours]


def to_srgb(light: Floats) -> Pixels:
    """8-bit sRGB, of linear light from 0 to 1."""
    light = np.clip(light, 0, 1)
    return eight_bit(np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055), 1)


def eight_bit(values: np.ndarray, white: float | None = None) -> Pixels:
    """Colours from 0 to 255. Where a format does not say what white is, it is 1 or 255, as the values suggest."""
    white = white or (1 if values.max(initial=0) <= 1 else 255)
    return np.rint(np.nan_to_num(values * (255 / white)).clip(0, 255)).astype(np.uint8)


def of_faces(colours: Pixels, triangles: Indices, count: int) -> Pixels:
    """The colours of `count` vertices, each the mean of the (T, 3) colours of its triangles."""
    corners = triangles.ravel()
    if corners.max() >= count:
        raise IndexError("a triangle names no vertex")
    sums = np.column_stack([np.bincount(corners, channel.repeat(3), count) for channel in colours.T])
    return eight_bit(sums / np.bincount(corners, minlength=count).clip(1)[:, None], 255)
