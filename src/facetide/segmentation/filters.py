"""Small image filters that the mattes are built from. Everything is float32."""

from typing import TypeVar

import cv2
import numpy as np

from facetide.arrays import Floats, Mask
from facetide.geometry.fields import resize

Share = TypeVar("Share", Floats, float)


def blur(image: Floats, sigma: float) -> Floats:
    """A Gaussian blur, in time that does not grow with `sigma`.

    Its kernel is shorter than that of `geometry.fields.blur`.
    """
    if sigma < 4:
        return cv2.GaussianBlur(image, (2 * round(2.5 * sigma) + 1,) * 2, sigma)
    return cv2.pyrUp(blur(cv2.pyrDown(image), 0.45 * sigma))[: image.shape[0], : image.shape[1]]


def floored(share: Share, floor: float) -> Share:
    """A share from 0 to 1, rescaled to run from `floor` to 1."""
    return floor + (1 - floor) * share


def weighted_mean(image: Floats, weights: Floats) -> float:
    """The mean of an image under weights, or 0 if there are none."""
    return float(np.vdot(image, weights) / (weights.sum() + 1e-6))


def local_mean(planes: Floats, weights: Floats, sigma: float) -> Floats:
    """The weighted mean of (C, H, W) planes near each pixel; where no weight is near, that of the whole plane."""
    trace = 1e-3
    near = [blur(plane * weights, sigma) + trace * weighted_mean(plane, weights) for plane in planes]
    return np.array(near) / (blur(weights, sigma) + trace)


def touching(region: Mask, place: Mask) -> Mask:
    """The pieces of a region that reach into a place."""
    labels = cv2.connectedComponents(region.astype(np.uint8), connectivity=4)[1]
    return np.isin(labels, labels[region & place])


def signed_distance(region: Floats) -> Floats:
    """Pixels from a region's edge, negative inside."""
    inside = (region > 0.5).astype(np.uint8)
    outward, inward = (cv2.distanceTransform(side, cv2.DIST_L2, 3) for side in (1 - inside, inside))
    return np.minimum(outward, len(region)) - np.minimum(inward, len(region))


def resized(planes: Floats, shape: tuple[int, ...]) -> Floats:
    """`resize` for (H, W) or (C, H, W) planes, to the last two lengths of `shape`."""
    if planes.ndim == 2:
        return resize(planes, shape[-2:])
    result = np.empty((len(planes), *shape[-2:]), planes.dtype)
    for plane, target in zip(planes, result, strict=True):
        target[:] = resize(plane, shape[-2:])
    return result
