"""The uneven pigment of older skin. It stays faint, since a distinct spot would be taken for a mark of the person."""

from dataclasses import dataclass

import numpy as np

from facetide.appearance.noise import Chance
from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.model.change import DETAIL_SIZE
from facetide.model.face import Face
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.model.zones import zones_of


@dataclass(frozen=True)
class _Mottling:
    """Tuned values. Wavelengths are millimetres, and strengths are log brightness at the later age."""

    ages: tuple[float, float] = 35, 90
    wavelengths: tuple[float, float, float] = 3.2, 10, 28
    strengths: tuple[float, float, float, float] = 0.016, 0.012, 0.012, 0.09  # of each of those, and of freckles
    rarity: tuple[float, float] = 1.5, 2.9  # of unit noise, at which a freckle starts and is whole


_MOTTLING = _Mottling()


def mottling(template: Template, face: Face | None, seed: int) -> Floats:
    """A person's pigment at its fullest, as a detail layer."""
    zones, chance = zones_of(template, DETAIL_SIZE), Chance.of(face, seed, "pigment")
    x = np.linspace(0, ATLAS_MILLIMETRES, DETAIL_SIZE, dtype=np.float32)[None]
    fine, middling, broad = (chance.noise(x / wave, x.T / wave) for wave in _MOTTLING.wavelengths)
    freckles = ramp(middling + 0.4 * (fine + broad), *_MOTTLING.rarity) * (1 - zones.beard)
    layers = zip(_MOTTLING.strengths, (fine, middling, broad, -freckles), strict=True)
    return np.sum([strength * layer for strength, layer in layers], 0) * zones.plain_skin


def mottled(age: float) -> float:
    """The share of that pigment which has come by an age."""
    return float(np.interp(age, _MOTTLING.ages, (0, 1)))
