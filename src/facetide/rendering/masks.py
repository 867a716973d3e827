"""Outlines that hide hair, clothes and background. They come from the landmarks alone, so they are repeatable."""

from dataclasses import replace
from typing import Literal

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.io.images.photo import Photo, read_photo
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.rendering.frame import Colour

Mask = Literal["face", "oval"]
_FOREHEAD = 0.075
"""Of the face's size, how far the usual hairline lies above the topmost landmark."""
_WIDTH = 0.95
"""Of the face's own, so that no background shows beside the jaw."""
_EDGE = 0.004
"""Of the face's size."""


def _border(face: Landmarks, mask: Mask) -> Floats:
    """Points round the outline."""
    window = replace(face.window, side=face.size, size=1)
    border = window.from_photo(face.points[topology.OVAL, :2])
    border[:, 1] -= _FOREHEAD * ramp(border[:, 1], -0.2, -0.55)
    if mask == "oval":
        low, high, turns = border.min(0), border.max(0), np.linspace(0, 2 * np.pi, len(border), endpoint=False)
        border = (low + high) / 2 + (high - low) / 2 * np.column_stack([np.cos(turns), np.sin(turns)])
    # The smooth closed curve through them, from their Fourier series without its ripples.
    smooth = np.fft.irfft(np.fft.rfft(border * (_WIDTH, 1), axis=0)[:9], 16 * len(border), axis=0) * 16
    return window.to_photo(smooth)


def outline(face: Landmarks, mask: Mask, shape: tuple[int, ...]) -> Floats:
    """1 inside and 0 outside, with a soft edge."""
    inside = np.zeros(shape[:2], np.uint8)
    cv2.fillPoly(inside, [np.rint(16 * _border(face, mask)).astype(np.int32)], 255, cv2.LINE_AA, shift=4)
    return cv2.GaussianBlur(inside, (0, 0), _EDGE * face.size) / np.float32(255)


def masked(photo: Photo, face: Landmarks, mask: Mask, ground: Colour, transparent: bool) -> Photo:
    """What lies outside is painted over even where it is transparent, so that the file no longer holds it."""
    inside = outline(face, mask, photo.pixels.shape)
    kept = (inside > 0).astype(np.float32) if transparent else inside
    result = read_photo(cv2.blendLinear(photo.pixels, np.full_like(photo.pixels, ground), kept, 1 - kept))
    if transparent:
        return replace(result, raster=replace(result.raster, alpha=np.rint(255 * inside).astype(np.uint8)))
    return result
