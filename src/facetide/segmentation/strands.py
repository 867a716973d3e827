"""The direction in which hair runs, and smoothing along it."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.segmentation.filters import blur

_FAINT = 1e-4
"""Squared slope of log lightness, below which streaks are more likely noise than hair."""


def grain(image: Floats) -> Floats:
    """(H, W, 3): the structure tensor as a vector at twice the gradient's angle, and the gradient's energy."""
    x, y = (cv2.Scharr(image, cv2.CV_32F, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    return cv2.merge([x * x - y * y, 2 * x * y, x * x + y * y])


def flow(picture: Floats, hair: Floats, size: float) -> Floats:
    """(2, h, w): coarse vectors along the strands of a (3, H, W) picture whose face is `size` pixels.

    They are shorter in frizz. Hair that shows no strands follows its outline.
    """
    light = np.log(np.maximum(picture[1], 0) + 20)
    seen = cv2.resize(grain(light - blur(light, max(0.01 * size, 1))), hair.shape[::-1], interpolation=cv2.INTER_AREA)
    size *= len(hair) / len(light)
    seen *= (hair / (blur(seen[..., 2], 0.01 * size) + _FAINT))[..., None]
    outline = grain(blur(hair, 0.04 * size)) * np.float32(0.004 * size**2)
    x, y, energy = cv2.split(blur(seen, 0.022 * size) + blur(0.6 * seen + outline, 0.07 * size))
    strength, angle = cv2.cartToPolar(x + 0.01, y)
    return np.array(cv2.polarToCart(np.clip(2.2 * strength / (energy + 0.01), 0.15, 1), (angle + np.pi) / 2))


def comb(image: Floats, along: Floats, steps: tuple[float, ...]) -> Floats:
    """Line integral convolution: each pass averages the points one step up and down the strand."""
    rows, columns = np.indices(image.shape, np.float32)
    for step in steps:
        x, y = step * along
        ahead = cv2.remap(image, columns + x, rows + y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        behind = cv2.remap(image, columns - x, rows - y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        image = (image + ahead + behind) / 3
    return image
