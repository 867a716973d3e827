"""Optical flow between two pictures that show nearly the same thing."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.frames import LONGEST_STEP, Window

_SMALLEST = 32
"""Pixels; the search needs room for its patches at two scales."""


def optical_flow(first: Pixels, second: Pixels) -> Floats:
    """The (H, W, 2) offsets from each pixel of the first picture to the same thing in the second."""
    if min(first.shape[:2]) < _SMALLEST:
        return np.zeros((*first.shape[:2], 2), np.float32)
    search = cv2.DISOpticalFlow_create(cv2.DISOpticalFlow_PRESET_ULTRAFAST)
    search.setFinestScale(1)
    return search.calc(*(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (first, second)), None)


def stretched(points: Floats, factors: Floats, shift: Floats | float = 0.0) -> Floats:
    """(H, W, 2) pixel coordinates, in a picture that is larger by these factors."""
    return cv2.transform(points, np.column_stack([np.diag(factors), (factors - 1) / 2 + shift]))


@dataclass(frozen=True)
class FrameCrop:
    """A window of one frame."""

    window: Window
    pixels: Pixels

    @staticmethod
    def of(frame: Pixels, window: Window) -> "FrameCrop":
        """The window cut from a frame. Averaging halves it six times as fast as the Gaussian of `Window.cut`."""
        whole = Box.whole(frame)
        reach = window.side / 2 * (abs(np.cos(window.angle)) + abs(np.sin(window.angle))) + 2 * window.step
        box = Box.around(window.centre[None], reach, whole).even(whole)
        if window.step <= LONGEST_STEP or min(box.shape) < 2:
            return FrameCrop(window, window.cut(frame))
        half = cv2.resize(frame[box.slices()], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        shifted = replace(window, centre=window.centre - (box.left + 0.5, box.top + 0.5))
        return FrameCrop(window, shifted.scaled(0.5).cut(half))

    @cached_property
    def grey(self) -> Pixels:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)
