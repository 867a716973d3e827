"""The uneven pigment of older skin. It stays faint, since a distinct spot would be taken for a mark of the person."""

from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from facetide.appearance.noise import PersonalNoise
from facetide.arrays import Floats
from facetide.geometry.fields import ramp, resize
from facetide.model.change import COLOUR_SIZE, DETAIL_SIZE
from facetide.model.face import Face
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.model.zones import Zones, zones_of


@dataclass(frozen=True)
class _Mottling:
    """Tuned values. Wavelengths are millimetres, and strengths are log brightness at the later age."""

    ages: tuple[float, float] = 30, 88
    wavelengths: tuple[float, float, float] = 3.2, 10, 28
    strengths: tuple[float, float, float, float] = 0.016, 0.012, 0.012, 0.09  # of each of those, and of freckles
    flush: tuple[float, float, float] = 0.004, -0.009, -0.006  # log colour of the blotches of small veins
    ivory: tuple[float, float, float] = -0.1, -0.11, -0.125  # what old age does to the whites of the eyes, and to teeth
    white: tuple[float, float] = -0.6, -0.1  # log blue beside the skin's, at which a texel comes to count as those
    rarity: tuple[float, float] = 1.5, 2.9  # of unit noise, at which a freckle starts and is whole


_MOTTLING = _Mottling()


def _field(noise: PersonalNoise, size: int, millimetres: float) -> Floats:
    texels = millimetres * size / ATLAS_MILLIMETRES
    return noise.field((size, size), texels, texels)


def mottling(template: Template, face: Face | None, seed: int) -> Floats:
    """A person's pigment at its fullest, as a detail layer."""
    zones, noise = zones_of(template, COLOUR_SIZE), PersonalNoise.of(face, seed, "pigment")
    fine, middling, broad = (_field(noise, DETAIL_SIZE, wave) for wave in _MOTTLING.wavelengths)
    freckles = ramp(middling + 0.4 * (fine + broad), *_MOTTLING.rarity) * resize(1 - zones.beard, fine.shape)
    layers = zip(_MOTTLING.strengths, (fine, middling, broad, -freckles), strict=True)
    return reduce(cv2.add, (strength * layer for strength, layer in layers)) * resize(zones.plain_skin, fine.shape)


def dulling(face: Face, zones: Zones, seed: int) -> Floats:
    """The log colour that a whole life adds: blotches of red in the skin, and ivory in the eyes and teeth."""
    noise = PersonalNoise.of(face, seed, "flush")
    blotches = np.add(*(_field(noise, zones.size, wave) for wave in _MOTTLING.wavelengths[1:])) * zones.plain_skin
    white = ramp(resize(face.texture.logs, blotches.shape)[..., 2] - float(face.tone[2]), *_MOTTLING.white)
    return cv2.transform(cv2.merge([blotches, white * zones.openings]), np.array([_MOTTLING.flush, _MOTTLING.ivory]).T)


def mottled(age: float) -> float:
    """The share of that pigment which has come by an age."""
    return float(np.interp(age, _MOTTLING.ages, (0, 1)))
