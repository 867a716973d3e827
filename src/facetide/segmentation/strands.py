"""The strands of a head of hair: the way they run, those that the photo shows, and made-up ones beside them."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Span
from facetide.geometry.fields import ramp, resize, warped
from facetide.segmentation.closeup import Closeup
from facetide.segmentation.colours import log_levels, luma_of_planes
from facetide.segmentation.filters import blur, floored, local_mean, resized, weighted_mean


@dataclass(frozen=True)
class _Directions:
    """Tuned values of the direction field. Widths are face sizes, and contrasts are in log lightness."""

    inside: float = 0.025  # the width of the hair's edge, where locks are not measured
    lock_widths: Span = 0.009, 0.018  # the band in which locks show
    lock_reach: float = 0.08  # the width over which their contrast is averaged
    locks: Span = 0.006, 0.02  # that contrast, in blank hair and in hair that is clearly seen
    lit: Span = 6, 30  # grey levels; what shows in darker hair is mostly its file's blocks
    strand: float = 0.01  # the width over which the strength of streaks is evened out
    faint: float = 1e-4  # the squared slope below which they are more likely noise
    outline: tuple[float, float] = 0.04, 0.004  # the width of the hair's outline, and its weight
    level_edge: float = 0.2  # the share of that weight for a level edge, which hair falls across
    near_and_far: Span = 0.028, 0.09  # the widths over which directions are pooled
    far_weight: float = 0.9
    gravity: float = 0.02  # the weight of straight down
    coherence_gain: float = 2.2
    shortest: tuple[float, float] = 0.15, 0.8  # a vector's length in frizz, and where no locks are seen


@dataclass(frozen=True)
class _Texture:
    """Tuned values of the strands. Widths are face sizes, and contrasts are in log lightness."""

    black: float = 10  # grey levels; detail in darker hair is mostly noise
    shading: float = 0.022  # the width beyond which a contrast is shading
    local: float = 0.03  # the width over which that of strands is averaged
    fine_steps: tuple[float, ...] = 0.005, -0.011, 0.023, -0.046  # along a made-up strand
    coarse_steps: tuple[float, ...] = 0.014, -0.028, 0.05, -0.08  # and along a lock
    locks: tuple[float, float] = (
        0.42,
        0.2,
    )  # their weight beside the strands, in blank hair and where the photo has some
    clumps: float = 1.6  # the weight of broader ones among those
    grain_kept: float = 0.25  # the share of the photo's detail where it shows no locks
    glint: float = 0.24  # the most local contrast, or glints would turn to wire
    blank: Span = 0.25, 0.05  # contrast at which made-up strands are weakest, and strongest
    least_noise: float = 0.55  # their share at the weakest
    thickness: float = 0.1  # a width
    long: Span = 0.3, 0.65  # of the hair so blurred, as it is thick enough not to be cropped
    least_blur: float = 0.6  # pixels, that the sharpest photo has


@dataclass(frozen=True)
class Strands:
    """The texture of hair, in fine pixels."""

    shading: Floats
    """Coarse log lightness, beside the usual."""
    detail: Floats
    """The log lightness of the photo's own strands."""
    contrast: Floats
    """Coarse: the deviation of that detail."""
    seen: Floats
    """Coarse: how well the photo shows locks."""
    noise: Floats
    """Made-up strands and locks, as far as the photo lacks its own. It and the rest have unit variance at most."""
    hairs: Floats
    """Those strands alone."""
    locks: Floats
    """Coarse: those locks alone."""


_TUNED, _TEXTURE = _Directions(), _Texture()


def _structure_tensor(image: Floats) -> Floats:
    """(H, W, 3): the structure tensor as a vector at twice the gradient's angle, and the gradient's energy."""
    x, y = (cv2.Scharr(image, cv2.CV_32F, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    xx, yy = x * x, y * y
    return cv2.merge([xx - yy, 2 * x * y, xx + yy])


def lock_visibility(light: Floats, hair: Floats, size: float) -> Floats:
    """Where hair shows locks. Where it shows none, as in the black of a scan, its finer detail is only grain."""
    inside = ramp(blur(hair, _TUNED.inside * size), 0.85, 1)
    tone = blur(log_levels(light), _TUNED.lock_widths[0] * size)
    locks = abs(tone - blur(tone, _TUNED.lock_widths[1] * size))
    return ramp(local_mean(locks[None], inside + 1e-3 * hair, _TUNED.lock_reach * size)[0], *_TUNED.locks)


def strand_directions(detail: Floats, hair: Floats, trust: Floats, size: float) -> Floats:
    """(h, w, 2) coarse vectors along the strands of some fine detail. `size` is the face's in coarse pixels.

    They are shorter in frizz. Where the picture is not trusted, they follow the hair's outline.
    """
    (near, far), (width, weight) = _TUNED.near_and_far, _TUNED.outline
    seen = resize(_structure_tensor(detail), hair.shape)
    seen *= (hair * trust**2 / (blur(seen[..., 2], _TUNED.strand * size) + _TUNED.faint))[..., None]
    outline = _structure_tensor(blur(hair, width * size)) * np.float32(weight * size**2)
    outline[..., 0] *= floored(ramp(outline[..., 0], -0.02, 0), _TUNED.level_edge)
    x, y, energy = cv2.split(blur(seen, near * size) + blur(_TUNED.far_weight * seen + outline, far * size))
    # A vector's sign must flip somewhere, and does so where hair runs level, which is rarest.
    strength, angle = cv2.cartToPolar(-x - _TUNED.gravity, -y)
    length = np.clip(_TUNED.coherence_gain * strength / (energy + _TUNED.gravity), _TUNED.shortest[0], 1)
    guessed = _TUNED.shortest[1] * floored(
        ramp(blur(hair, _TEXTURE.thickness * size), *_TEXTURE.long), _TUNED.shortest[0]
    )
    return cv2.merge(cv2.polarToCart(guessed + (length - guessed) * trust, angle / 2))


def combed_noise(along: Floats, steps: Iterable[float], random: np.random.Generator) -> Floats:
    """Noise of unit variance, drawn out along (H, W, 2) vectors by line integral convolution."""
    image = random.random(along.shape[:2], np.float32) - 0.5
    for step in steps:
        image += warped(image, along * step, cv2.INTER_LINEAR)
    return image / (image[::3, ::3].std() + 1e-6)


def softened(noise: Floats, softness: float) -> Floats:
    """Made-up hairs, as a photo would show them that has so many pixels of blur beyond a sharp one."""
    return blur(noise, float(np.hypot(softness, _TEXTURE.least_blur)))


def trace_strands(closeup: Closeup, light: Floats, hair: Floats, softness: float, seed: int) -> Strands:
    """The strands of hair whose own fine luma is `light`, and whose coarse matte is `hair`."""
    style, size, shape, random = _TEXTURE, closeup.size, light.shape, np.random.default_rng(seed)
    coarse = luma_of_planes(closeup.coarse)
    tone = cv2.log((light + style.black) * (1 / (weighted_mean(coarse, hair) + style.black)))
    shading = blur(resized(tone, hair.shape), style.shading * size)
    detail, trust = tone - resized(shading, shape), lock_visibility(coarse, hair, size)
    lit = ramp(blur(coarse, style.local * size), *_TUNED.lit)
    along = strand_directions(detail - blur(detail, 0.4 * closeup.zoom + 0.6), hair, trust * lit, size)
    trust *= floored(lit, 0.6)
    contrast = np.sqrt(blur(resized(detail * detail, hair.shape), style.local * size))
    kept = floored(trust, style.grain_kept) / np.sqrt(1 + (contrast / style.glint) ** 2)
    detail *= resized(kept, shape)
    if softness > _TEXTURE.least_blur:  # what is finer than the photo's edges is noise, which grey hair would magnify
        detail = blur(detail, softness / 2)
    hairs = combed_noise(resize(along, shape), [step * closeup.fine_size for step in style.fine_steps], random)
    locks = combed_noise(along, [step * size for step in style.coarse_steps], random)
    locks += style.clumps * blur(locks, 1.2)
    weight = np.interp(trust, (0, 1), style.locks).astype(np.float32) * ramp(cv2.magnitude(*cv2.split(along)), 0.2, 0.8)
    noise = softened(hairs + cv2.resize(weight * locks, shape[::-1], None, 0, 0, cv2.INTER_CUBIC), softness)
    return Strands(
        shading,
        detail,
        kept * contrast,
        trust,
        noise * resized(0.8 * floored(ramp(contrast, *style.blank) * trust, style.least_noise), shape),
        softened(hairs, softness),
        locks / style.clumps,
    )
