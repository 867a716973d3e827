"""Optical flow between two pictures that show nearly the same thing."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.frames import Window
from facetide.geometry.raster import sample

_SMALLEST = 32
"""Pixels; the search needs room for its patches at two scales."""


def optical_flow(first: Pixels, second: Pixels) -> Floats:
    """(H, W, 2) from each pixel of the first picture to the same thing in the second."""
    if min(first.shape[:2]) < _SMALLEST:
        return np.zeros((*first.shape[:2], 2), np.float32)
    search = cv2.DISOpticalFlow_create(cv2.DISOpticalFlow_PRESET_ULTRAFAST)
    search.setFinestScale(1)
    return search.calc(*(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (first, second)), None)


def stretched(points: Floats, factors: Floats, shift: Floats | float = 0.0) -> Floats:
    """(H, W, 2) pixel coordinates, in a picture that is larger by these factors."""
    return cv2.transform(points, np.column_stack([np.diag(factors), (factors - 1) / 2 + shift]))


@dataclass(frozen=True)
class Glimpse:
    """A window of one frame."""

    window: Window
    pixels: Pixels

    @staticmethod
    def of(frame: Pixels, window: Window) -> "Glimpse":
        return Glimpse(window, window.cut(frame))

    def follow(self, points: Floats, other: "Glimpse") -> Floats:
        """Where (N, 2) points of this frame are in the other."""
        places = self.window.from_photo(points)
        return other.window.to_photo(places + sample(optical_flow(self.pixels, other.pixels), places))
