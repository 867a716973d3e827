"""Sideburns. The matte of the hair mostly ends above them, since they are thin, and lie on skin.

In the tuned values, widths are face sizes, and a Span is the two ends of a ramp: where it is 0, and where it is 1.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Span
from facetide.geometry.fields import ramp
from facetide.geometry.polygons import polygon
from facetide.segmentation.filters import blur, local_mean, touching, weighted_mean

_PLACES = [[162, 127, 234, 93, 132, 177, 137, 227, 34], [264, 447, 366, 401, 361, 323, 454, 356, 389]]
"""Both run the same way round as they face the camera."""


@dataclass(frozen=True)
class _Sideburns:
    """Tuned values. A likeness runs from the colour of the cheek, 0, to that of the hair, or to grey, 1."""

    reach: float = 0.15  # the width over which those colours are carried to the ear
    weights: tuple[float, float, float] = 1.5, 4, 2  # of lightness, redness and yellowness
    least: float = 0.5  # the difference so weighted, below which little can be told
    like: Span = 0.25, 0.5
    no_ear: Span = -0.15, 0.05  # the likeness to grey, without which it is more likely the shade in an ear
    widest: float = 0.2
    above_sides: Span = 0.1, 0.3  # by which one is more like hair than the cheek and the ear; a shadow covers the ear
    longest: float = 0.15  # below the ears, that most reach
    plain: Span = 0.34, 0.26  # the weighted contrast with the cheek of a longer one
    gap: float = 0.08  # in its length, such as the arm of glasses makes


_TUNED = _Sideburns()


def before_ears(points: Floats, shape: tuple[int, ...], size: float) -> Floats:
    """Where sideburns grow, on the sides of a face with these landmarks that show."""
    facing = [place for place in points[_PLACES].astype(np.float32) if cv2.contourArea(place, oriented=True) < 0]
    return ramp(blur(polygon(shape, *facing), 0.04 * size), 0.04, 0.3)


def find_sideburns(
    tones: Floats, hair: Floats, cheeks: Floats, zone: Floats, below_ears: Floats, size: float
) -> Floats:
    """The matte of strips in a zone that hang from the hair, and have its colour or are grey."""
    tones = tones * np.array(_TUNED.weights, np.float32)[:, None, None]
    skin, head = (local_mean(tones, part, _TUNED.reach * size) for part in (cheeks, hair**4))
    like = ((tones - skin) * (head - skin)).sum(0) / np.maximum(((head - skin) ** 2).sum(0), _TUNED.least**2)
    grey = (skin[1] - tones[1]) / np.maximum(skin[1], _TUNED.least)
    like = np.maximum(like * ramp(grey, *_TUNED.no_ear), grey).clip(0, 1)
    ridge = cv2.morphologyEx(like, cv2.MORPH_TOPHAT, np.ones((1, round(_TUNED.widest * size) | 1)))
    matte = blur(zone * ramp(like, *_TUNED.like) * ramp(ridge, *_TUNED.above_sides), 0.7)
    bridged = cv2.dilate(matte, np.ones((round(_TUNED.gap * size) | 1, 3)))
    # Cold light from the side is as grey, and runs on down the jaw. So long a strip must be lighter or darker too.
    long = matte * (1 - hair) * touching(matte > 0.05, (matte > 0.5) & (below_ears > _TUNED.longest))
    doubt = float(ramp(weighted_mean(abs(tones[0] - skin[0]), long), *_TUNED.plain))
    return (matte - doubt * long) * touching(bridged > 0.2, hair > 0.5)
