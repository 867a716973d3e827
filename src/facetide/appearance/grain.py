"""The grain and creases that a skin has of its own."""

from facetide.arrays import Floats
from facetide.geometry.fields import resize, weighted_blur
from facetide.model.colour import luma
from facetide.model.face import Face
from facetide.model.template import ATLAS_MILLIMETRES
from facetide.model.zones import Zones

CREASE_WIDTH = 4.0
"""Millimetres. Finer relief is a crease; broader is the colour and shape of the face."""


def creases(brightness: Floats, skin: Floats, zones: Zones, width: float = CREASE_WIDTH) -> Floats:
    """The fine band of an atlas of log brightness, unaffected by what is not plain skin."""
    weight = skin * zones.plain_skin + 1e-2
    return brightness - weighted_blur(brightness, weight, width * zones.size / ATLAS_MILLIMETRES)


def own_creases(face: Face, zones: Zones) -> tuple[Floats, Floats]:
    """The fine band of a face's log brightness, and how well each place shows skin."""
    skin = resize(face.texture.seen * face.texture.skin, zones.face.shape)
    return creases(resize(luma(face.texture.logs), skin.shape), skin, zones), skin
