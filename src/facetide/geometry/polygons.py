"""Masks of outlines, whose corners may lie between pixels."""

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels

_FRACTION_BITS = 4


def _filled(shape: tuple[int, ...], outlines: tuple[Floats, ...], level: int, edge: int) -> Pixels:
    canvas = np.zeros(shape[:2], np.uint8)
    for outline in outlines:  # one by one, or those that overlap would cancel
        cv2.fillPoly(canvas, [np.rint(outline * 2**_FRACTION_BITS).astype(np.int32)], level, edge, _FRACTION_BITS)
    return canvas


def polygon(shape: tuple[int, ...], *outlines: Floats) -> Floats:
    """1 inside the outlines and 0 outside, with a smooth edge."""
    return _filled(shape, outlines, 255, cv2.LINE_AA) / np.float32(255)


def hard_polygon(shape: tuple[int, ...], *outlines: Floats) -> Pixels:
    """1 inside the outlines and 0 outside, with nothing between."""
    return _filled(shape, outlines, 1, cv2.LINE_8)
