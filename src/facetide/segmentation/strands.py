"""The direction in which hair runs, and smoothing along it."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp, warped
from facetide.segmentation.filters import blur, local_mean

_LOCKS = 0.006, 0.02
"""Mean contrast in log lightness, at the scale of a lock, of hair that is blank and of hair that is clearly seen."""
_FAINT = 1e-4
"""Squared slope of log lightness, below which streaks are more likely noise than hair."""


def grain(image: Floats) -> Floats:
    """(H, W, 3): the structure tensor as a vector at twice the gradient's angle, and the gradient's energy."""
    x, y = (cv2.Scharr(image, cv2.CV_32F, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    return cv2.merge([x * x - y * y, 2 * x * y, x * x + y * y])


def stranded(light: Floats, hair: Floats, size: float) -> Floats:
    """Where hair shows locks. Where it shows none, as in the black of a scan, its finer detail is only grain."""
    inside = ramp(blur(hair, 0.025 * size), 0.85, 1)
    tone = blur(np.log(np.maximum(light, 0) + 20), 0.009 * size)
    locks = local_mean(abs(tone - blur(tone, 0.018 * size))[None], inside + 1e-3 * hair, 0.08 * size)[0]
    return ramp(locks, *_LOCKS)


def flow(picture: Floats, hair: Floats, trust: Floats, size: float) -> Floats:
    """(2, h, w): coarse vectors along the strands of a (3, H, W) picture whose face is `size` pixels.

    They are shorter in frizz. Where the picture is not trusted, they follow the hair's outline.
    """
    light = np.log(np.maximum(picture[1], 0) + 20)
    seen = cv2.resize(grain(light - blur(light, max(0.01 * size, 1))), hair.shape[::-1], interpolation=cv2.INTER_AREA)
    size *= len(hair) / len(light)
    seen *= (hair * trust**2 / (blur(seen[..., 2], 0.01 * size) + _FAINT))[..., None]
    outline = grain(blur(hair, 0.04 * size)) * np.float32(0.004 * size**2)
    outline[..., 0] *= ramp(outline[..., 0], -0.02, 0) * 0.8 + 0.2  # hair falls across a level edge, not along it
    x, y, energy = cv2.split(blur(seen, 0.022 * size) + blur(0.6 * seen + outline, 0.07 * size))
    strength, angle = cv2.cartToPolar(x + 0.02, y)
    length = np.clip(2.2 * strength / (energy + 0.02), 0.15, 1)
    return np.array(cv2.polarToCart(np.maximum(length, 0.8 * (1 - trust)), (angle + np.pi) / 2))


def comb(image: Floats, along: Floats, steps: tuple[float, ...]) -> Floats:
    """Line integral convolution: each pass averages the points one step up and down the strand."""
    along = cv2.merge(list(along))
    for step in steps:
        ahead, behind = (warped(image, along * way, cv2.INTER_LINEAR) for way in (step, -step))
        image = (image + ahead + behind) / 3
    return image
