"""Named parts of the face, as soft masks in the atlas."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import blur, pixel_grid, ramp
from facetide.landmarks import topology
from facetide.model.template import ATLAS_MILLIMETRES, Template

_BROWS = topology.RIGHT_BROW, topology.LEFT_BROW
_EYES = topology.RIGHT_EYE, topology.LEFT_EYE
_NOSE_BASE = [4, 45, 220, 115, 48, 64, 98, 97, 2, 326, 327, 294, 278, 344, 440, 275]
_NOSE = [168, 193, 245, 217, 209, 129, 98, 2, 327, 358, 429, 437, 465, 417]
_BEARD = [2, 97, 203, 206, 207, 147, 93, 132, 58, 172, 136, 150, 149, 176, 148, 152]
_BEARD += [377, 400, 378, 379, 365, 397, 288, 361, 323, 376, 427, 426, 423, 326]
_CHEEKS = [117, 118, 101, 36, 205, 187, 123], [346, 347, 330, 266, 425, 411, 352]
FacePart = Literal["eyes", "nose", "mouth", "jaw"]
_PARTS = {"eyes": (*_EYES, *_BROWS), "nose": (_NOSE,), "mouth": (topology.OUTER_LIPS,)}


@dataclass(frozen=True)
class Zones:
    """Soft masks, from 0 to 1, in an atlas of `size` texels a side. Each is drawn when first asked for."""

    template: Template
    size: int

    def _below(self, landmark: int, millimetres: float, feather: float) -> Floats:
        """0 above and 1 below the level this far under a landmark."""
        down = (pixel_grid((self.size,) * 2)[..., 1] / self.size - self.template.uv[landmark, 1]) * ATLAS_MILLIMETRES
        return ramp(down, millimetres - feather, millimetres + feather)

    def _region(self, *outlines: list[int], grow: float, feather: float) -> Floats:
        return ramp(self.template.region(outlines, self.size, grow, feather), 0, 1)

    @cached_property
    def openings(self) -> Floats:
        """The eyes and the inside of the mouth, which keep their colour."""
        return self._region(*_EYES, topology.INNER_LIPS, grow=1.2, feather=2.5)

    @cached_property
    def insides(self) -> Floats:
        """Those openings without their rims."""
        return np.maximum(
            self._region(*_EYES, grow=-0.6, feather=2), self._region(topology.INNER_LIPS, grow=0.6, feather=2)
        )

    @cached_property
    def eyes(self) -> Floats:
        """The eyes with their lashes."""
        return self._region(*_EYES, grow=2.5, feather=3.5)

    @cached_property
    def around_eyes(self) -> Floats:
        return self._region(*_EYES, grow=13, feather=14)

    @cached_property
    def brows(self) -> Floats:
        return self._region(*_BROWS, grow=3, feather=6)

    @cached_property
    def lips(self) -> Floats:
        return self._region(topology.OUTER_LIPS, grow=1.5, feather=4)

    @cached_property
    def nose(self) -> Floats:
        return self._region(_NOSE, grow=3, feather=10)

    @cached_property
    def nostrils(self) -> Floats:
        return self._region(_NOSE_BASE, grow=2.5, feather=5)

    @cached_property
    def cheeks(self) -> Floats:
        return self._region(*_CHEEKS, grow=0, feather=6)

    @cached_property
    def beard(self) -> Floats:
        chin_and_throat = self._below(topology.CHIN, -8, 8) * (1 - self._below(topology.CHIN, 45, 12))
        return np.maximum(self._region(_BEARD, grow=3, feather=12), chin_and_throat) * (1 - self.lips)

    @cached_property
    def around_beard(self) -> Floats:
        """The beard with the lips, and a soft margin."""
        return np.minimum(2 * self.blurred(self.beard + self.lips, 3), 1)

    @cached_property
    def face(self) -> Floats:
        return self._region(topology.OVAL, grow=4, feather=20)

    @cached_property
    def face_and_forehead(self) -> Floats:
        """The face up to the hairline; the landmarks stop halfway up the forehead."""
        return np.maximum(self.face, self._region([10, 332, 9, 103], grow=20, feather=16))

    @cached_property
    def scalp(self) -> Floats:
        """Where hair usually grows: above the ears, beyond the forehead and temples."""
        bare = np.maximum(self.face_and_forehead, self._region(topology.OVAL, grow=8, feather=12))
        return (1 - bare) * (1 - self._below(127, -8, 8))

    @cached_property
    def inner_face(self) -> Floats:
        """The part of the face that is clear of the hair and the outline on nearly everybody."""
        return self._region(topology.OVAL, grow=-5, feather=16)

    @cached_property
    def moustache(self) -> Floats:
        return (
            self._region([97, 165, 40, 0, 270, 391, 326], [83, 194, 140, 175, 369, 418, 313], grow=0, feather=2)
            * self.plain_skin
        )

    @cached_property
    def features(self) -> Floats:
        """The eyes, nose and mouth, with the skin close to them."""
        return self._region(*_EYES, _NOSE, topology.OUTER_LIPS, grow=5, feather=8)

    @cached_property
    def plain_skin(self) -> Floats:
        """Everything but the features."""
        return (1 - self.eyes) * (1 - self.brows) * (1 - self.lips) * (1 - self.nostrils)

    @cached_property
    def contours(self) -> Floats:
        """Where a line on the skin is the form of the head at any age: the ears, and the edge of the jaw."""
        jaw = self._region(topology.OVAL, grow=7, feather=8) - self._region(topology.OVAL, grow=-7, feather=8)
        beside = (1 - self._region(topology.OVAL, grow=2, feather=6)) * (1 - self._below(58, 0, 8))
        return np.maximum(jaw * self._below(234, 0, 10), beside * self._below(127, -25, 8))

    @cached_property
    def bands(self) -> Floats:
        """(4, S, S), summing to 1: forehead, eyes, lower face, neck."""
        lines = [self._below(*line) for line in ((9, 2, 4), (5, -2, 6), (topology.CHIN, 10, 5))]
        levels = np.array([np.ones_like(lines[0]), *lines, np.zeros_like(lines[0])])
        return levels[:-1] - levels[1:]

    def part(self, name: FacePart) -> Floats:
        """A wide and soft mask of one feature, so that moving it bends the skin around it gently."""
        if name == "jaw":
            return self._below(0, -5, 22) * (1 - self.part("mouth"))
        return self._region(*_PARTS[name], grow=12, feather=22)

    def blurred(self, atlas: Floats, millimetres: float) -> Floats:
        """An atlas under a Gaussian blur of this standard deviation."""
        return blur(atlas, millimetres * self.size / ATLAS_MILLIMETRES)


@lru_cache(8)
def zones_of(template: Template, size: int) -> Zones:
    """The zones of a template. They are shared, so that each mask is drawn once."""
    return Zones(template, size)
