"""Measures of lightness, colour and texture."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA

BLACK = 20
"""Grey levels added before the logarithm, so that noise in the shadows does not pass for colour."""


def luma_of_planes(planes: Floats) -> Floats:
    """The brightness of (3, ...) colour planes."""
    return np.einsum("c,c...->...", LUMA, planes)


def log_levels(levels: Floats) -> Floats:
    """The logarithm of grey levels, which a shadow shifts without scaling."""
    return np.log(np.maximum(levels, 0) + BLACK)


def levels_of(logs: Floats) -> Floats:
    """The grey levels whose `log_levels` these are."""
    return np.exp(logs) - BLACK


def tones_of(planes: Floats) -> Floats:
    """Log lightness, redness and yellowness of (3, H, W) sRGB. A shadow changes the first alone."""
    logs = log_levels(planes)
    return np.array([luma_of_planes(logs), logs[0] - logs[1], logs[1] - logs[2]])


def roughness_of(light: Floats) -> Floats:
    """The size of fine detail. A clean edge has none."""
    return abs(light - cv2.medianBlur(light, 5))
