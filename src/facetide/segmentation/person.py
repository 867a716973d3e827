"""The outline of one person, from MediaPipe's selfie network."""

from dataclasses import replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.frames import Window
from facetide.landmarks.network import run_network

_NETWORK_SIZE = 256
_CLOSE_UP = 0.75
"""The side of the second look, as a share of the window's."""


def _look(pixels: Pixels, window: Window, mirrored: bool) -> Floats:
    order = slice(None, None, -1 if mirrored else 1)
    crop = replace(window, size=_NETWORK_SIZE).cut(pixels)[:, order]
    chance = run_network("selfie_segmentation", crop / np.float32(255))[0][:, order, 0]
    return cv2.resize(chance, (window.size, window.size))


def person_chance(pixels: Pixels, window: Window) -> Floats:
    """The mean of a wide look and a mirrored close one, whose mistakes differ."""
    chance = _look(pixels, window, mirrored=False)
    size = 2 * round(_CLOSE_UP * window.size / 2)
    left = (window.size - size) // 2
    top = left // 2
    centre = window.to_photo(np.array([left, top]) + (size - 1) / 2)
    close = _look(pixels, Window(centre, size * window.step, window.angle, size), mirrored=True)
    from_edge = np.minimum(np.arange(size), np.arange(size)[::-1]).astype(np.float32)
    share = 0.5 * np.minimum(np.minimum.outer(from_edge, from_edge) / (0.08 * size), 1)
    part = chance[top : top + size, left : left + size]
    part += share * (close - part)
    return chance
