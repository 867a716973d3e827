"""Taking a beard out of a photo, by drawing an average chin in its place, in the colour of the person's cheeks."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels, Span
from facetide.geometry.fields import fill, per_channel, ramp, resize, weighted_blur
from facetide.model.colour import from_log, luma, to_log
from facetide.segmentation.beard import Beard
from facetide.segmentation.filters import blur


@dataclass(frozen=True)
class _Shaving:
    """Tuned values. Widths are face sizes."""

    nearby: float = 0.05  # the width over which the average is matched to the bare skin
    neck: Span = -0.25, -0.1  # below the chin, from where all that is bare counts
    form: float = 0.02  # the width beyond which a change of brightness is form, and not hair
    own_form: float = 0.25  # the log brightness beyond which that is hair all the same
    grain: tuple[float, float] = 0.05, 0.1  # log brightness of pores and of mottling, before they are blurred
    grain_widths: tuple[float, float] = 0.003, 0.012
    cover: Span = 0.05, 0.6  # of the beard's matte


_SHAVING = _Shaving()


def _grain(beard: Beard, shape: tuple[int, ...]) -> Floats:
    head = beard.head
    noise, size = np.random.default_rng(head.seed).standard_normal(shape[:2], np.float32), head.closeup.size
    widths = (max(width * size * shape[0] / len(head.skin), 0.6) for width in _SHAVING.grain_widths)
    pores, mottling = (strength * blur(noise, width) for strength, width in zip(_SHAVING.grain, widths, strict=True))
    return head.lighting.sharpness * pores + mottling


def shave(difference: Floats, pixels: Pixels, beard: Beard, average: Floats, share: float) -> None:
    """Add so much of the way to a bare chin to the difference that the closeup's pixels already take.

    `average` is the log colour of a face without a beard, as it lies on those pixels.
    """
    style, head, painted, shape = _SHAVING, beard.head, pixels + difference, pixels.shape
    layout, size = head.layout, head.closeup.size
    neck = ramp(layout.below_chin, *style.neck) * ramp(head.blurred(head.skin, style.form), 0.8, 1)
    bare = np.maximum(layout.cheeks, neck) * head.uncovered * (1 - beard.to_shave) ** 2
    own = resize(to_log(painted.clip(0)) - average, bare.shape)
    unlike = fill(weighted_blur(own, bare, style.nearby * size), bare + np.float32(1e-9))
    # Stubble hides little of the chin's own form, so what is near enough to the average's brightness stays.
    form = luma(weighted_blur(own, beard.to_shave, style.form * size) - unlike)
    unlike += per_channel(form * np.exp(-((form / style.own_form) ** 2)), unlike)
    skin = from_log(average + resize(unlike, shape) + per_channel(_grain(beard, shape), average))
    behind = resize(cv2.merge(list(beard.behind)), shape)
    for colours, weight in (behind, beard.rim), (skin, ramp(beard.to_shave, *style.cover)):
        painted += (colours - painted) * per_channel(share * resize(weight, shape), painted)
    np.subtract(painted, pixels, out=difference)
