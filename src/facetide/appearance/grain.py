"""The grain and creases that a skin has of its own."""

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import blur, resize, weighted_blur
from facetide.model.change import DETAIL_SIZE
from facetide.model.colour import luma
from facetide.model.face import Face
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.model.zones import Zones, zones_of

CREASE_WIDTH = 4.0
"""Millimetres. Finer relief is a crease; broader is the colour and shape of the face."""
_STUBBLE = 0.028
"""A standard deviation of log brightness."""


def creases(brightness: Floats, skin: Floats, zones: Zones, width: float = CREASE_WIDTH) -> Floats:
    """The fine band of an atlas of log brightness, unaffected by what is not plain skin."""
    weight = skin * zones.plain_skin + 1e-2
    return brightness - weighted_blur(brightness, weight, width * zones.size / ATLAS_MILLIMETRES)


def own_creases(face: Face, zones: Zones) -> tuple[Floats, Floats]:
    """The fine band of a face's log brightness, and how well each place shows skin."""
    skin = resize(face.texture.seen * face.texture.skin, zones.face.shape)
    return creases(resize(luma(face.texture.logs), skin.shape), skin, zones), skin


def stubble(template: Template, seed: int) -> Floats:
    """The grain of a shaved beard, which averages wash out, as a detail layer."""
    zones = zones_of(template, DETAIL_SIZE)
    grain = blur(np.random.default_rng(seed).standard_normal(zones.beard.shape, np.float32), 0.6)
    return grain * (_STUBBLE / grain.std()) * zones.beard * zones.plain_skin
