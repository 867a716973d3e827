"""Random numbers and smooth noise that are one person's own, for the patterns of their skin."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil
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
_FREQUENCIES = 2 * np.pi * np.array([0.55, 0.9, 1.45], np.float32)
"""Of the waves that make up noise along a line, in radians per wavelength."""


@lru_cache(1)
def _table() -> Floats:
    """Smooth noise of unit variance in a narrow band of wavelengths. It tiles."""
    frequency = np.hypot(np.fft.fftfreq(_SIZE)[:, None], np.fft.rfftfreq(_SIZE)) * _PERIOD
    white = np.random.default_rng(0).standard_normal((_SIZE, _SIZE), np.float32)
    table = np.fft.irfft2(np.fft.rfft2(white) * (frequency * np.exp(-(frequency**2))).astype(np.float32))
    return (table / table.std()).astype(np.float32)


@lru_cache(1)
def _four_tables() -> Floats:
    """The table twice each way, since OpenCV is slow to wrap."""
    return np.tile(_table(), (2, 2))


@lru_cache(16)
def _tile(across: float, down: float) -> Floats:
    """The table with these wavelengths in texels."""
    return cv2.resize(_table(), None, fx=across / _PERIOD, fy=down / _PERIOD)


@dataclass(frozen=True)
class PersonalNoise:
    """A stream of random values. They vary smoothly with the face, so a photo saved again keeps its wrinkles."""

    random: np.random.Generator
    traits: Floats

    @staticmethod
    def of(face: Face | None, seed: int, purpose: str) -> "PersonalNoise":
        """A person's stream for one purpose."""
        traits = np.ones(1) if face is None else unit(np.array([*face.shape[:_TRAITS].tolist(), 0.7]))
        return PersonalNoise(np.random.default_rng([seed, crc32(purpose.encode())]), traits)

    def normal(self, *shape: int) -> Floats:
        """The next values of unit variance."""
        return self.random.standard_normal((*shape, len(self.traits))) @ self.traits

    def along(self, places: Floats) -> Floats:
        """The next smooth noise of unit variance along a line, at (N,) places measured in its wavelengths."""
        cosines, sines = self.normal(2, len(_FREQUENCIES)).astype(np.float32) / len(_FREQUENCIES) ** 0.5
        angles = places[:, None] * _FREQUENCIES
        return np.cos(angles) @ cosines + np.sin(angles) @ sines

    def at(self, x: Floats, y: Floats) -> Floats:
        """The next field of such noise, at (H, W) places in wavelengths. It is quickest within 16 of the origin."""
        left, top = (_SIZE * ((start - 0.5) % 1 + 0.5) for start in self._start())
        across, down = x * _PERIOD + left, y * _PERIOD + top
        return cv2.remap(_four_tables(), across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)

    def field(self, shape: tuple[int, ...], across: float, down: float) -> Floats:
        """The next (H, W) field of such noise, with these wavelengths in texels."""
        if (step := ceil(min(across, down) / _PERIOD)) > 1:
            coarse = self.field(tuple(ceil(side / step) for side in shape), across / step, down / step)
            return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
        tile, (left, top) = _tile(across, down), self._start()
        rows, columns = (
            np.arange(n) + round(at * side) for n, at, side in zip(shape, (top, left), tile.shape, strict=True)
        )
        return tile.take(columns, 1, mode="wrap").take(rows, 0, mode="wrap")

    def _start(self) -> list[float]:
        """The next place in the table, in shares of its side."""
        return (self.random.random(2) + _SHIFT * _PERIOD / _SIZE * self.normal(2)).tolist()
