"""The bare skin of a person at an age, on the canvas."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA, blur, per_channel, ramp
from facetide.portrait.canvas import FACE_BOX, SKIN_BOX
from facetide.portrait.figure import adulthood, peers_at
from facetide.portrait.likeness import Likeness
from facetide.portrait.model import STUDIO_AGE, PortraitModel
from facetide.portrait.relief import HALF, PER_MILLIMETRE, unfolded
from facetide.portrait.zones import FaceZones, zones_of


@dataclass(frozen=True)
class SkinTuning:
    """The numbers of a portrait's skin that were set by eye."""

    childs_base: float = 0.45
    """How male the studio face is from which a child starts: women wear make-up, and men have stubble."""
    likeness: tuple[tuple[float, ...], tuple[float, ...]] = (14, 19), (1.1, 1.5)
    """Ages, and a gain on the person's relief. Clearing flattens it, but a child's skin shows every smudge."""
    specks: float = 0.9
    """Millimetres of blur, under which lashes and the ends of a fringe are lost."""
    muzzle: float = 0.6
    """The share that goes of the smaller shadows round the mouth, which are mostly food and pouts."""
    pale_lips: float = 0.7
    """The share that goes of what would lighten the lips, which is mostly a flash on wet ones."""
    shade_hue: tuple[float, float, float] = (0.92, 1.02, 1.1)
    """Darker skin is warmer."""
    grain: tuple[tuple[float, ...], tuple[float, ...]] = (3, 14, 24, 70), (0.45, 0.55, 0.95, 1.2)
    """Ages, and the strength of pores."""
    beard_ages: tuple[float, float] = 15, 26
    stubble: tuple[tuple[float, ...], tuple[float, ...]] = (-1.8, -0.7), (0.9, 0.1)
    """The log brightness of a man's hair, and how strongly his shaved beard shows."""
    old_relief: tuple[tuple[float, ...], tuple[float, ...]] = (35, 75), (1.0, 1.25)
    """Ages, and a gain on the trend. Old faces fold in different places, so their average is too flat."""


_TUNING = SkinTuning()


def _own_relief(model: PortraitModel, person: Likeness, age: float) -> Floats:
    """Someone made younger loses the lines of their own skin, and a boy his beard."""
    lost = np.clip((person.age - age) / 30, 0, 0.85) * (person.age > 18)
    if not lost:
        return person.relief
    zones = zones_of(model.canvas)
    plain = (1 - zones.features[:, : HALF[1]]) * np.float32(lost)
    return person.relief * (1 - 0.35 * lost) - (person.relief - 0.5 * blur(person.relief, 6 * PER_MILLIMETRE)) * plain


def _unblemished(relief: Floats, zones: FaceZones) -> Floats:
    """The relief without what would be taken for marks on the skin."""
    relief = blur(relief, _TUNING.specks * PER_MILLIMETRE)
    small = relief - blur(relief, 9 * PER_MILLIMETRE)
    return relief - _TUNING.muzzle * small * zones.muzzle[:, : HALF[1]]


def smooth_skin(model: PortraitModel, person: Likeness, age: float) -> Floats:
    """(H, W, 3) log colour on the SKIN_BOX, without pores or wrinkles."""
    studio, zones, tuning = model.studio, zones_of(model.canvas), _TUNING
    sex = tuning.childs_base + (person.male - tuning.childs_base) * adulthood(age)
    logs = studio.face(sex, studio.darkness(person.colours.skin))
    aging = model.relief.expectation.trend(peers_at(model, person, age) - model.peers(STUDIO_AGE, sex))
    relief = _unblemished(_own_relief(model, person, age), zones) * np.float32(np.interp(age, *tuning.likeness))
    relief -= tuning.pale_lips * np.maximum(relief, 0) * zones.lips[:, : HALF[1]]
    own = np.multiply.outer(relief, np.array(tuning.shade_hue, np.float32))
    face = unfolded(np.float32(np.interp(age, *tuning.old_relief)) * aging + own.astype(np.float32))
    face *= per_channel(zones.inner, face)
    size = FACE_BOX.width, FACE_BOX.height
    logs[FACE_BOX.slices(SKIN_BOX)] += cv2.resize(face, size, interpolation=cv2.INTER_CUBIC)
    if stubble := person.male * float(ramp(age, *tuning.beard_ages)):
        logs += studio.stubble.detail(stubble * float(np.interp(person.colours.hair @ LUMA, *tuning.stubble)))
    return cv2.add(logs, (*person.colours.skin.tolist(), 0))


def grain(model: PortraitModel, person: Likeness, age: float) -> Floats:
    """(H, W) log brightness on the SKIN_BOX: pores, the lines of the lips and a man's shaved beard."""
    strength, shaved = np.interp(age, *_TUNING.grain), person.male * adulthood(age)
    hers, his = model.studio.grain
    return hers.detail(strength * np.sqrt(1 - shaved)) + his.detail(strength * np.sqrt(shaved))
