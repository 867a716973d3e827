"""The bare skin of a person at an age, on the canvas.

The face is the average of everyday photos at that age, plus the person's own relief, sharpened. It is set into the
studio's average, which has what snapshots lack: ears, scalp and neck, and crisp rims to the eyes, nostrils and lips.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA, blur, per_channel, ramp, resize, weighted_blur
from facetide.model.colour import luma, with_colourfulness
from facetide.portrait.canvas import FACE_BOX, SKIN_BOX
from facetide.portrait.figure import adulthood, peers_at
from facetide.portrait.likeness import Likeness
from facetide.portrait.model import STUDIO_AGE, PortraitModel
from facetide.portrait.relief import BROADEST, LEFT, PER_MILLIMETRE, unfolded
from facetide.portrait.sharpening import doubled, sharp_detail, softened
from facetide.portrait.zones import FaceZones, zones_of


@dataclass(frozen=True)
class SkinTuning:
    """The numbers of a portrait's skin that were set by eye."""

    childs_base: float = 0.45
    """How male the studio face is from which a child starts: women wear make-up, and men have stubble."""
    likeness: tuple[tuple[float, ...], tuple[float, ...]] = (14, 19), (1.0, 1.25)
    """Ages, and a gain on the person's relief. Clearing flattens it, but a child's skin shows every smudge."""
    features: tuple[float, float] = 3.5, 0.3
    plain: tuple[float, float] = 8.0, -0.6
    """Millimetres, and the share added to the relief that is finer than that, on the features and on plain skin. In
    photos of people who grew up, the first lasts best and the second worst."""
    pale_brows: float = 0.4
    """The share that goes of what would lighten the brows or the skin beside them, where marks are often misplaced."""
    shade_hue: tuple[float, float, float] = (0.88, 1.03, 1.16)
    """Darker skin is warmer."""
    rims: float = 1.7
    """Millimetres of blur, under which the rims of the features, and all hues, are the studio's."""
    lip_hue: float = 0.1
    """The share that is taken of the lips' hue in everyday photos, many of which show lipstick."""
    grain: tuple[tuple[float, ...], tuple[float, ...]] = (3, 14, 24, 70), (0.55, 0.7, 1.0, 1.2)
    """Ages, and the strength of pores."""
    brows: tuple[float, float] = -0.15, -1.7
    """The log brightnesses, beside the skin's, between which a brow comes to have the hue of the hair."""
    lashes: tuple[tuple[float, ...], tuple[float, ...]] = (35, 75), (2.0, 1.0)
    """Ages, and their darkness."""
    beard_ages: tuple[float, float] = 15, 26
    stubble: tuple[tuple[float, ...], tuple[float, ...]] = (-1.8, -0.7), (0.9, 0.1)
    """The log brightness of a man's hair, and how strongly his shaved beard shows."""
    old_relief: tuple[tuple[float, ...], tuple[float, ...]] = (35, 75), (0.0, 0.25)
    """Ages, and the share added to the trend. Old faces fold in different places, so their average is too flat."""


_TUNING = SkinTuning()


def _own_relief(person: Likeness, age: float, zones: FaceZones) -> Floats:
    """(H, W / 2) the person's relief at an age."""
    relief = person.relief
    # Someone made younger loses the lines of their own skin, and a boy his beard.
    if lost := float(np.clip((person.age - age) / 30, 0, 0.85)) * (person.age > 18):
        lines = relief - 0.5 * blur(relief, 6 * PER_MILLIMETRE)
        relief = relief * (1 - 0.35 * lost) - lines * (1 - zones.features[LEFT]) * lost
    for (width, share), zone in (_TUNING.features, zones.close_features), (_TUNING.plain, zones.plain):
        relief = relief + share * (relief - blur(relief, width * PER_MILLIMETRE)) * zone[LEFT]
    relief -= _TUNING.pale_brows * np.maximum(relief, 0) * zones.brows[LEFT]
    return relief * np.float32(np.interp(age, *_TUNING.likeness))


def _average(model: PortraitModel, person: Likeness, age: float) -> Floats:
    """(H, W / 2, 3) how people of this age and sex depart from the mean face."""
    peers = peers_at(model, person, age)
    peers = peers + np.interp(age, *_TUNING.old_relief) * (peers - model.peers(STUDIO_AGE, person.male))
    return model.relief.expectation.trend(peers)


def _shaded(brightness: Floats) -> Floats:
    """The log colour that skin takes with this log brightness."""
    return cv2.merge([brightness * np.float32(gain) for gain in _TUNING.shade_hue])


def _face(model: PortraitModel, person: Likeness, age: float) -> tuple[Floats, Floats]:
    """The person's face at an age: its soft (H, W, 3) log colour, and its sharp (2 H, 2 W) log brightness."""
    expectation, zones, average = model.relief.expectation, zones_of(model.canvas), _average(model, person, age)
    darkness = np.float32(model.studio.darkness(person.colours.skin))
    own = _own_relief(person, age, zones) + darkness * expectation.darkening
    soft = softened(luma(average) + own, zones)
    detail = sharp_detail(soft, expectation, model.sharpener, age, person.male)
    # The hairs of the brows are drawn later. The network's own come out as ribs, with a pale rim.
    detail += (np.minimum(blur(detail, 2), 0) - detail) * doubled(zones.brows[LEFT])
    brightness = unfolded(doubled(luma(expectation.mean)[LEFT] + soft) + detail)
    return expectation.mean + unfolded(average + _shaded(own)), brightness


def _hue(logs: Floats) -> Floats:
    return logs - with_colourfulness(logs, 0)


def _set_in(studio: Floats, colours: Floats, brightness: Floats, hair: Floats, zones: FaceZones) -> None:
    """Set a `_face` into the studio's, which keeps its light, its tone and its rims. `hair` is beside the skin."""
    sharp, small = brightness - luma(studio), resize(studio, FACE_BOX.shape)
    hues = _hue(colours - small) * per_channel(1 - (1 - _TUNING.lip_hue) * zones.lips, small)
    coarse = hues + per_channel(resize(sharp, FACE_BOX.shape), hues)
    light = weighted_blur(coarse, zones.face * (1 - zones.openings), BROADEST * PER_MILLIMETRE)
    smooth = weighted_blur(coarse, zones.clear_of_openings + 1e-3, _TUNING.rims * PER_MILLIMETRE)
    brows = per_channel(zones.brows * ramp(luma(colours), *_TUNING.brows), small)
    broad = (smooth - light) * per_channel(zones.inner, small) + brows * _hue(hair - (small + smooth - light))
    # Away from the rims, the sharp brightness takes the place of the smooth one.
    share = zones.inner * (1 - zones.rims)
    studio += doubled(broad - _shaded(share * luma(smooth))) + _shaded(sharp * doubled(share))


def smooth_skin(model: PortraitModel, person: Likeness, age: float) -> Floats:
    """(H, W, 3) log colour on the SKIN_BOX, without pores or wrinkles."""
    studio, tuning = model.studio, _TUNING
    sex = tuning.childs_base + (person.male - tuning.childs_base) * adulthood(age)
    logs = studio.face(sex, studio.darkness(person.colours.skin))
    if stubble := person.male * float(ramp(age, *tuning.beard_ages)):
        logs += studio.stubble.detail(stubble * float(np.interp(person.colours.hair @ LUMA, *tuning.stubble)))
    hair = person.colours.hair - person.colours.skin
    _set_in(logs[FACE_BOX.slices(SKIN_BOX)], *_face(model, person, age), hair, zones_of(model.canvas))
    return cv2.add(logs, (*person.colours.skin.tolist(), 0))


def grain(model: PortraitModel, person: Likeness, age: float) -> Floats:
    """(H, W, 3) log colour on the SKIN_BOX: pores, mottling, lashes, the lines of the lips and a shaved beard."""
    strength, shaved = np.interp(age, *_TUNING.grain), person.male * adulthood(age)
    hers, his = model.studio.grain
    logs = hers.detail(strength * np.sqrt(1 - shaved)) + his.detail(strength * np.sqrt(shaved))
    return logs + per_channel(model.studio.lashes.detail(np.interp(age, *_TUNING.lashes) - 0.5 * shaved), logs)
