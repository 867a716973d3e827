"""The chance in one person's skin: numbers and smooth noise that are theirs alone."""

from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.surface import unit
from facetide.model.face import Face

_SIZE, _PERIOD = 512, 16
"""Texels: the side of the table of noise, and its mean wavelength."""
_TRAITS = 8
"""The leading coefficients of shape, on which photos of one person agree best."""
_SHIFT = 1.5
"""Wavelengths by which noise is shifted for the usual face."""


@lru_cache(1)
def _table() -> Floats:
    """Smooth noise of unit variance in a narrow band of wavelengths. It tiles."""
    frequency = np.hypot(np.fft.fftfreq(_SIZE)[:, None], np.fft.rfftfreq(_SIZE)) * _PERIOD
    white = np.random.default_rng(0).standard_normal((_SIZE, _SIZE), np.float32)
    table = np.fft.irfft2(np.fft.rfft2(white) * (frequency * np.exp(-(frequency**2))).astype(np.float32))
    return np.pad(table / table.std(), (0, 1), "wrap").astype(np.float32)


@dataclass(frozen=True)
class Chance:
    """A stream of random values. They vary smoothly with the face, so a photo saved again keeps its wrinkles."""

    random: np.random.Generator
    traits: Floats

    @staticmethod
    def of(face: Face | None, seed: int, purpose: str) -> "Chance":
        """A person's stream for one purpose."""
        traits = np.ones(1) if face is None else unit(np.append(face.shape[:_TRAITS], np.float64(0.7)))
        return Chance(np.random.default_rng([seed, crc32(purpose.encode())]), traits)

    def normal(self, *shape: int) -> Floats:
        """The next values of unit variance."""
        return self.random.normal(size=(*shape, len(self.traits))) @ self.traits

    def noise(self, x: Floats, y: Floats) -> Floats:
        """The next field of smooth noise of unit variance, at places measured in its wavelengths."""
        start = (self.random.uniform(0, _SIZE, 2) + _SHIFT * _PERIOD * self.normal(2)).tolist()
        places = [axis * _PERIOD + offset for axis, offset in zip((x, y), start, strict=True)]
        places = [axis - _SIZE * np.floor(axis / _SIZE) for axis in places]  # OpenCV is slow to wrap
        across, down = (np.ascontiguousarray(axis, np.float32) for axis in np.broadcast_arrays(*places))
        return cv2.remap(_table(), across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
