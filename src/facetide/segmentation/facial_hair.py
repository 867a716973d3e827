"""The hair of the face: brows, and a beard if there is one."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Span
from facetide.geometry.fields import ramp
from facetide.geometry.polygons import polygon
from facetide.landmarks import topology
from facetide.segmentation.colours import roughness_of
from facetide.segmentation.filters import blur, floored, local_mean
from facetide.segmentation.logistic import classifiers

_MOUSTACHE = [2, 326, 423, 426, 436, 410, 270, 269, 267, 0, 37, 39, 40, 186, 216, 206, 203, 97]
_CHIN = [18, 406, 424, 430, 379, 400, 152, 176, 150, 210, 204, 182]
_JOWLS = [[216, 207, 213, 58, 172, 136, 150, 210, 212], [436, 427, 433, 288, 397, 365, 379, 430, 432]]
_CHEEKS = [[117, 118, 101, 36, 205, 50, 123], [346, 347, 330, 266, 425, 280, 352]]
_BEARD_LINE = [234, 147, 207, 206, 165, 167, 164, 393, 391, 426, 427, 376, 454]
_SIDEBURNS = [[127, 234, 93, 132, 177, 137, 227, 34], [264, 447, 366, 401, 361, 323, 454, 356]]
"""Both run the same way round as they face the camera."""
_JAW = topology.OVAL[9:28]
_HANGING = ramp(abs(np.linspace(-1, 1, len(_JAW))), 1.15, 0.45)[:, None]
"""How far a beard hangs at each of those. By the ears it would take in their lobes."""
BEARD_ORIGIN, BROW_ORIGIN = 168, 197
"""The landmarks away from which the hairs of each run."""


@dataclass(frozen=True)
class _FacialHair:
    """Tuned values of the mattes of beard and brows. Widths are face sizes, and contrasts are in log lightness."""

    in_men: float = 2.3  # log odds added to the classifier's, which learned from women and children too
    hang: float = 0.28  # how far a beard reaches past the jaw, over the jaw's distance from the nose
    bristly: Span = 0.006, 0.019  # its roughness
    plain: Span = 0.3, 0.6  # the contrast with the cheeks of hair by the ear
    less_red: Span = -0.05, 0.03  # and the red that it lacks
    lip: Span = -0.12, -0.03  # its redness beside the cheeks
    brow_height: float = 0.06  # the most, from its middle
    dark_brow: Span = 0.1, 0.8  # its contrast with the skin above and below


_TUNED = _FacialHair()


def beard_cues(tones: Floats, points: Floats, size: float) -> Floats | None:
    """What tells whether there is a beard, or None if the picture misses the chin or the cheeks.

    A beard is rougher and less red than the cheeks, and darker than they or the lips; a shadow is only darker.
    """
    light, red, _ = tones
    moustache, chin, jowls, cheeks, mouth, teeth = (
        polygon(light.shape, *points[np.atleast_2d(zone)]) > 0.5
        for zone in (_MOUSTACHE, _CHIN, _JOWLS, _CHEEKS, topology.OUTER_LIPS, topology.INNER_LIPS)
    )
    lips = mouth & ~teeth
    if not all(zone.any() for zone in (moustache, chin, jowls, cheeks, lips)):
        return None
    rough = roughness_of(light)
    cues = (
        np.log(size / 90),  # skin is rougher per pixel on a smaller face
        np.log(np.median(rough[chin]) + 0.003),
        np.log((rough[jowls].mean() + 0.003) / (rough[cheeks].mean() + 0.003)),
        np.log(light[jowls].std() + 0.01),
        np.median(red[chin]) - np.median(red[cheeks]),
        np.median(red[cheeks]),
        np.median(light[moustache]) - np.median(light[lips]),
        np.percentile(light[moustache], 80) - np.median(light[cheeks]),
    )
    return np.array(cues)


@dataclass(frozen=True)
class Beard:
    """The place of a man's beard, and what shows there, in coarse pixels."""

    zone: Floats
    """Where it can grow."""
    goatee: Floats
    """The upper lip and the chin."""
    bare: Floats
    """(3, h, w) the tones that the skin has nearby."""
    bristly: Floats
    sure: float
    """How surely he has a whole beard."""
    sideburns: Floats
    """How densely dark ones cover each pixel, whether he has or not."""


def find_beard(tones: Floats, points: Floats, size: float, colourful: float) -> Beard:
    """A man's sideburns, and his beard if he has one. `size` is the face's in pixels, and should be at most about 90.

    A doubtful beard counts only in a `colourful` photo, since in a grey print a shadow passes for one.
    """
    light, cues = tones[0], beard_cues(tones, points, size)
    classifier = classifiers().beard
    bearded = 0 if cues is None else replace(classifier, bias=classifier.bias + colourful * _TUNED.in_men)(cues)
    below = points[_JAW] + _TUNED.hang * _HANGING * (points[_JAW] - points[topology.NOSE_TIP])
    zone = polygon(light.shape, np.vstack([points[_BEARD_LINE], below]), points[_MOUSTACHE])
    lips = ramp(blur(polygon(light.shape, points[topology.OUTER_LIPS]), 0.008 * size), 0.2, 0.6)
    bare = local_mean(tones, polygon(light.shape, *points[_CHEEKS]), 0.15 * size)
    bristly = ramp(blur(cv2.medianBlur(roughness_of(light), 5), 0.04 * size), *_TUNED.bristly)
    # A moustache can hang over the lip, which is then not red.
    mouth = ramp(blur(polygon(light.shape, points[topology.INNER_LIPS]), 0.012 * size), 0.05, 0.3)
    lips *= np.maximum(floored(ramp(tones[1] - bare[1], *_TUNED.lip), 1 - colourful), mouth)
    zone = ramp(blur(zone, 0.02 * size), 0.15, 0.7) * (1 - lips)
    return Beard(
        zone,
        polygon(light.shape, points[_MOUSTACHE], points[_CHIN]),
        bare,
        bristly,
        bearded,
        colourful * _sideburns(bare - tones, points, size),
    )


def _sideburns(lacking: Floats, points: Floats, size: float) -> Floats:
    """Dark sideburns, from what each pixel lacks of the skin's tones. A shadow on skin is as dark, but redder."""
    places = points[_SIDEBURNS].astype(np.float32)
    facing = [place for place in places if cv2.contourArea(place, oriented=True) < 0]
    zone = ramp(blur(polygon(lacking.shape[1:], *facing), 0.025 * size), 0.1, 0.45)
    dark = ramp(lacking[0], *_TUNED.plain) * ramp(lacking[1], *_TUNED.less_red)
    return zone * ramp(blur(dark, 0.015 * size), 0.1, 0.6)


def brow_zone(shape: tuple[int, ...], points: Floats, size: float) -> Floats:
    """Where the brows lie."""
    return ramp(blur(polygon(shape, points[topology.RIGHT_BROW], points[topology.LEFT_BROW]), 0.015 * size), 0.1, 0.6)


def find_brows(light: Floats, zone: Floats, size: float) -> Floats:
    """How densely the brows cover each pixel of their zone, from the log lightness."""
    bare = cv2.morphologyEx(light, cv2.MORPH_CLOSE, np.ones((2 * round(_TUNED.brow_height * size) + 1, 1), np.uint8))
    return zone * ramp(bare - light, *_TUNED.dark_brow)
