"""Smooth fields on images."""

import math

import cv2
import numpy as np

from facetide.arrays import Floats

LUMA = np.array([0.3, 0.59, 0.11], np.float32)
"""The share of red, green and blue in brightness."""
_BAND = 2**17
"""Pixels worked on at a time, so that their floating-point copies stay in the processor's cache."""


def ramp(values: Floats | float, start: float, end: float) -> Floats:
    """Smoothstep: 0 at `start`, 1 at `end` and smooth between. `end` may be the smaller."""
    share = np.subtract(values, float(start))
    share /= float(end - start)
    share = share.clip(0, 1)
    smooth = share * -2
    smooth += 3
    smooth *= share
    smooth *= share
    return smooth


def resize(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The image at a (height, width), averaged by area where it shrinks."""
    if image.shape[:2] == shape[:2]:
        return image
    interpolation = cv2.INTER_AREA if shape[0] < image.shape[0] else cv2.INTER_LINEAR
    return cv2.resize(image, (shape[1], shape[0]), interpolation=interpolation)


def halved_by_area(image: np.ndarray) -> np.ndarray:
    """The means of squares of four pixels, without any odd last row or column. No other shrinking is as quick."""
    height, width = len(image) // 2, image.shape[1] // 2
    return resize(image[: 2 * height, : 2 * width], (height, width))


def bands(picture: np.ndarray, pixels: int = _BAND) -> list[slice]:
    """Slices that cover a picture's rows, a few at a time."""
    rows = max(pixels // picture.shape[1], 1)
    return [slice(top, top + rows) for top in range(0, len(picture), rows)]


def warped(patch: np.ndarray, flow: Floats, interpolation: int = cv2.INTER_CUBIC) -> np.ndarray:
    """The patch warped backward: each pixel is taken from where its offset in `flow` points."""
    return cv2.remap(patch, flow, None, interpolation | cv2.WARP_RELATIVE_MAP, borderMode=cv2.BORDER_REPLICATE)


def blur(image: Floats, sigma: float) -> Floats:
    """A Gaussian blur whose cost does not grow with `sigma`."""
    if sigma < 4 or min(image.shape[:2]) < 16:
        return cv2.GaussianBlur(image, (2 * math.ceil(3 * sigma) + 1,) * 2, sigma)
    coarse = blur(cv2.pyrDown(image), np.sqrt(sigma**2 - 2) / 2)
    return cv2.pyrUp(coarse, dstsize=image.shape[1::-1])


def per_channel(weight: Floats, image: Floats) -> Floats:
    """An (H, W) weight with the channels of `image`. NumPy broadcasts slowly over a short last axis."""
    return weight if image.ndim == 2 else cv2.merge([weight] * image.shape[2])


def weighted_blur(image: Floats, weight: Floats, sigma: float) -> Floats:
    """The local mean of the pixels that count, which falls to 0 far from any."""
    return blur(image * per_channel(weight, image), sigma) / per_channel(blur(weight, sigma) + 1e-4, image)


def fill(image: Floats, weight: Floats) -> Floats:
    """Keep the image where `weight` is 1, and continue it smoothly into where it is 0 (push-pull)."""
    share = per_channel(weight, image)
    kept = image * share
    if min(weight.shape) <= 2:
        return kept + kept.sum((0, 1)) / (weight.sum() + 1e-12) * (1 - share)
    support = cv2.pyrDown(weight)
    coarse = fill(cv2.pyrDown(kept) / per_channel(support + 1e-12, image), np.minimum(2 * support, 1))
    filled = cv2.pyrUp(coarse, dstsize=weight.shape[::-1])
    filled *= 1 - share
    filled += kept
    return filled


def pixel_grid(shape: tuple[int, ...]) -> Floats:
    """Each pixel's own (x, y)."""
    across, down = (np.arange(side, dtype=np.complex64) for side in shape[1::-1])
    return (across + 1j * down[:, None])[..., None].view(np.float32)
