"""Colours as logarithms, in which light and albedo add."""

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import LUMA

FLARE = 8.0
"""Grey levels added before the logarithm, so that noise in the shadows is not blown up."""
_TONED, _COLOURED = 0.015, 0.02
"""The spread of log hue that noise gives a toned print, and how much more makes a photo fully colourful."""


def to_log(colours: np.ndarray) -> Floats:
    """Log colours from sRGB in 0..255; white is 0."""
    return np.log((colours + np.float32(FLARE)) * np.float32(1 / (255 + FLARE)), dtype=np.float32)


def from_log(logs: Floats) -> Floats:
    """sRGB levels from log colours, unclipped."""
    return np.exp(logs) * np.float32(255 + FLARE) - np.float32(FLARE)


def to_pixels(logs: Floats) -> Pixels:
    """An 8-bit picture from log colours."""
    return cv2.addWeighted(light := np.exp(logs), 255 + FLARE, light, 0, -FLARE, dtype=cv2.CV_8U)


def luma(image: np.ndarray) -> Floats:
    """The (H, W) brightness of an (H, W, 3) image."""
    return cv2.transform(image, LUMA[None])


def colourfulness(logs: Floats) -> float:
    """0 for the (N, 3) log colours of a grey or sepia face, whose hue follows from brightness, up to 1."""
    brightness = logs @ LUMA
    chroma = logs - brightness[:, None]
    trend = np.vander(brightness - brightness.mean(), 4)
    unexplained = (chroma - trend @ np.linalg.lstsq(trend, chroma)[0])[:, :2].std(0).sum()
    return float(np.clip((unexplained - _TONED) / _COLOURED, 0, 1))


def with_colourfulness(logs: Floats, amount: float) -> Floats:
    """Log colours, or their differences, with the hue part scaled."""
    mix = (amount * np.eye(3) + (1 - amount) * LUMA).astype(np.float32)
    return cv2.transform(logs, mix) if logs.ndim == 3 else logs @ mix.T
