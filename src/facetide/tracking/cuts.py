"""Telling a cut or a dissolve from motion, and from a change of light."""

from collections import deque

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels

_SIZE = 32
"""Pixels along each side of the thumbnails that are compared."""
_LEAST, _SUDDEN = 7.0, 4.0
"""A cut changes the picture by this many grey levels, and by this many times as much as frames lately did."""
_MEMORY = 0.7
"""The share of the usual change that is kept from one frame to the next."""
_SPAN, _SHORTEST = 4, 3
"""Frames to each side of one that is tested for a dissolve, and how many in a row must pass."""
_CHANGED, _LEAST_AREA, _BLENDED = 14, 0.01, 0.6
"""In a dissolve, this share of the picture gains so many grey levels and as much loses them, most of it evenly."""


def _is_blend(first: Pixels, middle: Pixels, last: Pixels) -> bool:
    """Whether a grey picture is the mean of two that differ. What moves leaves a pixel as it was, or as it will be."""
    change = cv2.subtract(last, first, dtype=cv2.CV_16S)
    if np.count_nonzero(change > _CHANGED) <= _LEAST_AREA * change.size:
        return False
    even = 4 * cv2.absdiff(middle, cv2.addWeighted(first, 0.5, last, 0.5, 0)).astype(np.int16) < abs(change)
    parts = change > _CHANGED, change < -_CHANGED
    return all(part.mean() > _LEAST_AREA and even[part].mean() > _BLENDED for part in parts)


def _unexplained(first: Floats, second: Floats) -> float:
    """The grey levels by which the second picture differs from the first in any light: a flash is no cut."""
    first, second = first.reshape(-1, 3), second.reshape(-1, 3)
    if second.std(0).max() < _LEAST:  # any picture becomes a blank one in some light
        return float(np.abs(second - first).mean())
    return float(np.abs(np.take_along_axis(second, first.argsort(0), 0) - np.sort(second, 0)).mean())


class CutDetector:
    """Finds where the picture changes much more than it lately did."""

    def __init__(self) -> None:
        self._last: Floats | None = None
        self._usual, self._count, self._blends = _LEAST, 0, 0
        self._recent: deque[Pixels] = deque(maxlen=2 * _SPAN + 1)
        self.dissolving: list[int] = []
        """The frames so far that blend two shots."""

    def add(self, pixels: Pixels) -> tuple[Floats, bool]:
        """The next frame's thumbnail, and whether it is the first of a shot."""
        coarse = cv2.resize(pixels, (4 * _SIZE, 4 * _SIZE), interpolation=cv2.INTER_NEAREST)
        self._recent.append(cv2.cvtColor(coarse, cv2.COLOR_RGB2GRAY))
        self._blends = self._blends + 1 if self._count >= 2 * _SPAN and _is_blend(*list(self._recent)[::_SPAN]) else 0
        if self._blends >= _SHORTEST:
            self.dissolving.append(self._count - _SPAN)
        self._count += 1
        thumbnail = cv2.resize(coarse, (_SIZE, _SIZE), interpolation=cv2.INTER_AREA).astype(np.float32)
        last, self._last = self._last, thumbnail
        if last is None:
            return thumbnail, True
        change, least = float(np.abs(thumbnail - last).mean()), max(_LEAST, _SUDDEN * self._usual)
        if change > least:
            change = min(_unexplained(last, thumbnail), _unexplained(thumbnail, last))
        self._usual += (1 - _MEMORY) * (change - self._usual)
        return thumbnail, change > least
