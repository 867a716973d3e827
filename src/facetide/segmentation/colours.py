"""Colour and texture models that are learned from the photo itself."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from facetide.arrays import Floats, Indices
from facetide.geometry.fields import LUMA
from facetide.segmentation.filters import weighted_mean

_BINS = 22
"""Per axis."""
_BLACK = 20
"""Grey levels added before the logarithm, so that noise in the shadows does not pass for colour."""
_FINE_CHROMA = 0.09
"""Log ratio. Bins are narrowest within this of the skin's colour, where fair hair must be told from it."""


def luma(planes: Floats) -> Floats:
    return np.einsum("c,c...->...", LUMA, planes)


def tones_of(planes: Floats) -> Floats:
    """Log lightness, redness and yellowness of (3, H, W) sRGB. A shadow changes the first alone."""
    logs = np.log(np.maximum(planes, 0) + _BLACK)
    return np.array([luma(logs), logs[0] - logs[1], logs[1] - logs[2]])


def off_colour(red: Floats, yellow: Floats) -> Floats:
    """The size of a change of colour. Light makes skin and hair paler or deeper, but hardly changes their hue."""
    return cv2.magnitude(0.6 * (red + yellow), 1.3 * (red - yellow))


def roughness_of(light: Floats) -> Floats:
    """The size of fine detail. A clean edge has none."""
    return abs(light - cv2.medianBlur(light, 5))


@cache
def _smoothing(sigma: float) -> Floats:
    kernel = np.exp(-0.5 * (np.subtract.outer(np.arange(_BINS), np.arange(_BINS)) / sigma) ** 2)
    return (kernel / kernel.sum(0)).astype(np.float32)


@dataclass(frozen=True)
class Looks:
    """Each pixel's bin in a histogram of colour and in one of texture."""

    colour: Indices
    texture: Indices

    def colour_fit(self, sample: Floats, shading: float) -> Floats:
        """How common each pixel's colour is among the weighted sample, give or take `shading` bins of lightness."""
        counts: Floats = np.bincount(self.colour.ravel(), sample.ravel(), _BINS**3).astype(np.float32)
        counts = (_smoothing(shading) @ counts.reshape(_BINS, -1)).reshape(_BINS, _BINS, _BINS)
        counts = _smoothing(0.9) @ counts @ _smoothing(0.9).T
        return (counts.ravel() / (counts.sum() + 20)).take(self.colour)  # a handful of pixels makes a weak model

    def texture_fit(self, sample: Floats) -> Floats:
        counts = _smoothing(1.2) @ np.bincount(self.texture.ravel(), sample.ravel(), _BINS)
        return (counts / (counts.sum() + 1e-6) + 0.01).astype(np.float32).take(self.texture)


def bin_looks(tones: Floats, texture: Floats, cheeks: Floats) -> Looks:
    def binned(axis: Floats) -> Indices:
        return np.clip(axis, 0, _BINS - 1).astype(np.intp)

    light = binned((tones[0] - np.float32(np.log(_BLACK))) * (_BINS / 2.7))
    red, yellow = (
        binned(np.arcsinh((chroma - weighted_mean(chroma, cheeks)) / _FINE_CHROMA) * 3.6 + _BINS / 2)
        for chroma in tones[1:]
    )
    return Looks((light * _BINS + red) * _BINS + yellow, binned(4 * np.log(texture / 0.003 + 1)))
