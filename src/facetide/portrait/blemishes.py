"""Moles and scars: bringing a person's own to the canvas, and taking a host's away."""

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import blur, fill, per_channel, ramp, resize, weighted_blur
from facetide.geometry.raster import sample
from facetide.landmarks.mesh import Landmarks
from facetide.model.colour import luma, to_log
from facetide.portrait.canvas import FACE_BOX, SCALE, SKIN_BOX, Canvas, to_pixels
from facetide.portrait.frontal import lifting_marks

_LARGEST = 9.0
"""Millimetres across the window in which a mole is a minority."""
_STANDS_OUT = 2.2, 3.6
"""Multiples of the skin's own unevenness between which a spot comes to count as a mole."""


def protected_marks(canvas: Canvas, photo: Pixels, face: Landmarks, mask: Pixels) -> Floats:
    """(H, W, 3) on the SKIN_BOX: how the protected parts of a photo differ in log colour from the skin round them."""
    mesh = canvas.mesh(lifting_marks(face))
    places = canvas.drawn(SKIN_BOX.from_photo(to_pixels(canvas.vertices)), mesh, SKIN_BOX.shape)
    logs = to_log(cv2.remap(photo, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE))
    kept = sample(mask, places, cv2.BORDER_CONSTANT) / np.float32(255)
    rim = cv2.dilate(kept, np.ones((9, 9))) * (1 - kept) ** 2
    own = logs - fill(weighted_blur(logs, rim, SCALE), rim)
    return own * per_channel(blur(kept, 0.4 * SCALE), own)


def unmarked(protected: Floats) -> Floats:
    """On the FACE_BOX: 0 where protected marks lie, and 1 elsewhere."""
    strength = np.abs(luma(protected[FACE_BOX.slices(SKIN_BOX)]))
    return 1 - cv2.dilate(resize(ramp(strength, 0.005, 0.03), FACE_BOX.shape), np.ones((3, 3)))


def without_moles(pixels: Pixels, plain: Floats, millimetre: float) -> Floats:
    """The picture with the spots on its `plain` skin evened out. `millimetre` is in pixels."""
    spotted = pixels.astype(np.float32)
    coarse = np.maximum(np.divide(pixels.shape[:2], _LARGEST * millimetre / 5), 1).astype(int).tolist()
    even = resize(cv2.medianBlur(resize(pixels, coarse), 5), pixels.shape)
    depth = blur(luma(to_log(even) - to_log(pixels)), 0.35 * millimetre + 0.1)
    usual = weighted_blur(np.abs(depth), plain, 8 * millimetre) + 0.004
    spots = cv2.dilate(ramp(depth / usual, *_STANDS_OUT), np.ones((2 * round(0.6 * millimetre) + 1,) * 2))
    return pixels + (even - spotted) * per_channel(blur(spots, 0.4 * millimetre + 0.1) * plain, spotted)
