"""Carrying a face's landmarks into the next frame by optical flow, at a fifth of the network's cost."""

from typing import Any

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.flow import FrameCrop
from facetide.landmarks import topology

_FOLLOWED = [
    61, 39, 0, 269, 291, 405, 17, 181, 159, 145, 386, 374, 33, 133, 362, 263, 70, 105, 107, 336, 334, 300,
    168, 5, 4, 240, 2, 460, 10, 67, 297, 21, 251, 234, 454, 58, 288, 150, 379, 152, 50, 280, 205, 425, 199,
]  # fmt: skip
"""The landmarks whose flow is measured. The others move as those nearest to them do."""
_MIDDLE = np.s_[48:144:8, 48:144:8]
"""Some pixels of a crop that lie on the face."""
_SEARCH: dict[str, Any] = {
    "winSize": (12, 12),
    "maxLevel": 1,
    "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02),
}


class Carrier:
    """Lucas and Kanade's flow at a few landmarks of one face, spread to the rest by inverse distance."""

    def __init__(self, points: Floats) -> None:
        squares = ((points[:, None] - points[_FOLLOWED]) ** 2).sum(2, np.float32)
        self._weights = (squares / squares.mean() + 1e-3) ** -2
        self._weights[topology.INNER_LIPS] = self._weights[topology.OUTER_LIPS]  # they touch, but move apart

    def flow(self, points: Floats, last: FrameCrop, crop: FrameCrop) -> tuple[Floats, float]:
        """The (468, 3) moves of the last frame's points, and the worst mismatch that is left, in shares of brightness.

        Flow cannot explain a blink, lips that part, or something that comes in front.
        """
        start = points[_FOLLOWED, :2]
        places = last.window.from_photo(start).astype(np.float32)
        ends, is_found, errors = cv2.calcOpticalFlowPyrLK(last.grey, crop.grey, places, places.copy(), **_SEARCH)
        moves = np.ones((len(start), 3), np.float32)
        moves[:, :2] = crop.window.to_photo(ends) - start
        sums = self._weights @ (moves * (is_found + np.float32(1e-4)))
        flow = sums / sums[:, 2:]
        flow[:, 2] = 0
        return flow, errors[is_found > 0].max() / (cv2.mean(last.grey[_MIDDLE])[0] + 1) if is_found.any() else np.inf
