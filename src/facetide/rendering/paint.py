"""What a Change does to the colours round one head: its skin, hair and irises."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facetide.appearance.greying import GREYING
from facetide.arrays import Floats, Pixels
from facetide.cores import both
from facetide.fitting.photo import PhotoFit
from facetide.geometry.fields import per_channel
from facetide.model.change import Change
from facetide.model.template import Template
from facetide.rendering.hair import HairLayers, hair_difference, prepare_hair
from facetide.rendering.irises import keep_irises
from facetide.rendering.skin import SkinRenderer


@dataclass(frozen=True)
class Painter:
    """Computes the colour differences that changes make to one fitted picture."""

    template: Template
    fit: PhotoFit
    """Of a picture no finer than the skin is worked on."""
    vertices: Floats
    """Of the fitted face."""
    age: float
    male: float
    seed: int
    protected: Pixels | None

    def difference(self, pixels: Pixels, change: Change) -> Floats:
        """The sRGB levels to add to the fit's pixels, in which other faces may have been changed since."""
        later = self.age + change.hair_years
        skin, difference = both(
            lambda: self.skin.difference(pixels, change),
            lambda: hair_difference(self.hair_for(later), self.age, later, pixels.shape),
        )
        difference[self.skin.box.slices()] += skin
        if change.growth:
            keep_irises(difference, pixels, self.fit.landmarks, self.vertices, change)
        if self.protected is not None:
            difference *= per_channel(1 - self.protected / np.float32(255), difference)
        return difference

    def hair_for(self, later: float) -> HairLayers | None:
        """The hair layers, which are costly, or None where the hair would not change by that age."""
        return self._hair if later != self.age and max(self.age, later) > GREYING.first_grey else None

    @cached_property
    def skin(self) -> SkinRenderer:
        return SkinRenderer.of(self.template, self.fit)

    @cached_property
    def _hair(self) -> HairLayers | None:
        return prepare_hair(self.fit.pixels, self.fit.mattes, self.fit.landmarks, self.seed, beardless=self.male < 0.5)
