"""The direction in which hair runs, and smoothing along it."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Span
from facetide.geometry.fields import ramp, warped
from facetide.segmentation.colours import log_levels
from facetide.segmentation.filters import blur, floored, local_mean


@dataclass(frozen=True)
class _Directions:
    """Tuned values of the direction field. Widths are face sizes, and contrasts are in log lightness."""

    inside: float = 0.025  # the width of the hair's edge, where locks are not measured
    lock_widths: Span = 0.009, 0.018  # the band in which locks show
    lock_reach: float = 0.08  # the width over which their contrast is averaged
    locks: Span = 0.006, 0.02  # that contrast, in blank hair and in hair that is clearly seen
    strand: float = 0.01  # the width below which streaks are strands
    faint: float = 1e-4  # the squared slope below which they are more likely noise
    outline: tuple[float, float] = 0.04, 0.004  # the width of the hair's outline, and its weight
    level_edge: float = 0.2  # the share of that weight for a level edge, which hair falls across
    near_and_far: Span = 0.022, 0.07  # the widths over which directions are pooled
    far_weight: float = 0.6
    gravity: float = 0.02  # the weight of straight down
    coherence_gain: float = 2.2
    shortest: tuple[float, float] = 0.15, 0.8  # a vector's length in frizz, and where no locks are seen


_TUNED = _Directions()
STRAND_PIXELS = 300
"""The face's size in pixels at which a drawn strand is one pixel wide."""


def _structure_tensor(image: Floats) -> Floats:
    """(H, W, 3): the structure tensor as a vector at twice the gradient's angle, and the gradient's energy."""
    x, y = (cv2.Scharr(image, cv2.CV_32F, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    xx, yy = x * x, y * y
    return cv2.merge([xx - yy, 2 * x * y, xx + yy])


def lock_visibility(light: Floats, hair: Floats, size: float) -> Floats:
    """Where hair shows locks. Where it shows none, as in the black of a scan, its finer detail is only grain."""
    inside = ramp(blur(hair, _TUNED.inside * size), 0.85, 1)
    tone = blur(log_levels(light), _TUNED.lock_widths[0] * size)
    locks = abs(tone - blur(tone, _TUNED.lock_widths[1] * size))[None]
    return ramp(local_mean(locks, inside + 1e-3 * hair, _TUNED.lock_reach * size)[0], *_TUNED.locks)


def strand_directions(picture: Floats, hair: Floats, trust: Floats, size: float) -> Floats:
    """(2, h, w): coarse vectors along the strands of a (3, H, W) picture whose face is `size` pixels.

    They are shorter in frizz. Where the picture is not trusted, they follow the hair's outline.
    """
    light, (near, far), (width, weight) = log_levels(picture[1]), _TUNED.near_and_far, _TUNED.outline
    seen = _structure_tensor(light - blur(light, max(_TUNED.strand * size, 1)))
    seen = cv2.resize(seen, hair.shape[::-1], interpolation=cv2.INTER_AREA)
    size *= len(hair) / len(light)
    seen *= (hair * trust**2 / (blur(seen[..., 2], _TUNED.strand * size) + _TUNED.faint))[..., None]
    outline = _structure_tensor(blur(hair, width * size)) * np.float32(weight * size**2)
    outline[..., 0] *= floored(ramp(outline[..., 0], -0.02, 0), _TUNED.level_edge)
    x, y, energy = cv2.split(blur(seen, near * size) + blur(_TUNED.far_weight * seen + outline, far * size))
    strength, angle = cv2.cartToPolar(x + _TUNED.gravity, y)
    length = np.clip(_TUNED.coherence_gain * strength / (energy + _TUNED.gravity), _TUNED.shortest[0], 1)
    return np.array(cv2.polarToCart(np.maximum(length, _TUNED.shortest[1] * (1 - trust)), (angle + np.pi) / 2))


def comb(image: Floats, along: Floats, steps: list[float]) -> Floats:
    """Line integral convolution: each pass averages the points one step up and down the strand."""
    along = cv2.merge(list(along))
    for step in steps:
        ahead, behind = (warped(image, along * way, cv2.INTER_LINEAR) for way in (step, -step))
        image = (image + ahead + behind) / 3
    return image
