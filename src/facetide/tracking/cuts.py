"""Telling a cut from motion."""

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels

_SIZE = 32
"""Pixels along each side of the thumbnails that are compared."""
_LEAST, _SUDDEN = 7.0, 4.0
"""A cut changes the picture by this many grey levels, and by this many times as much as frames lately did."""
_MEMORY = 0.7
"""The share of the usual change that is kept from one frame to the next."""


class CutDetector:
    """Finds where the picture changes much more than it lately did."""

    def __init__(self) -> None:
        self._last: Floats | None = None
        self._usual = _LEAST

    def starts_shot(self, pixels: Pixels) -> bool:
        """Whether a frame is the first of a shot. Call it with each frame in turn."""
        coarse = cv2.resize(pixels, (4 * _SIZE, 4 * _SIZE), interpolation=cv2.INTER_NEAREST)
        thumbnail = cv2.resize(coarse, (_SIZE, _SIZE), interpolation=cv2.INTER_AREA).astype(np.float32)
        last, self._last = self._last, thumbnail
        if last is None:
            return True
        change = float(np.abs(self._last - last).mean())
        cut = change > max(_LEAST, _SUDDEN * self._usual)
        self._usual += (1 - _MEMORY) * (change - self._usual)
        return cut
