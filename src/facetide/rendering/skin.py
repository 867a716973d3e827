"""Changing the colour and relief of the skin in a photo, as a ratio on its own pixels, so that its light stays."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.attributes.wrinkles import CREASE_WIDTH
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, like, ramp, resize, weighted_blur
from facetide.model.change import DETAIL_SIZE, Change
from facetide.model.colour import FLARE, luma, to_log
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.model.zones import zones_of
from facetide.rendering.model import atlas_places, from_atlas

_FINEST, _MAP_CELL = 0.3, 1.0
"""Millimetres: the finest that skin is worked on, and the grid on which the atlas is laid over the photo."""
_GRAIN_WIDTH = 0.8
"""Millimetres. Finer than this are pores, stubble and the photo's own noise."""


@dataclass(frozen=True)
class Skin:
    """What does not depend on the change is worked out once."""

    template: Template
    fit: PhotoFit
    box: Box
    places: Floats
    bare: Floats
    """Where the box shows this person's skin, facing the camera."""

    @staticmethod
    def of(template: Template, fit: PhotoFit) -> "Skin":
        scale, mattes = fit.scene.scale, fit.mattes
        box = Box.around(fit.view.points[:, :2], 2, Box.whole(fit.pixels)).with_cells(max(1, _FINEST * scale))
        grid = box.with_cells(max(1, _MAP_CELL * scale))
        places, facing = atlas_places(template, fit.view, grid)
        # Where one part of the head hides another the atlas jumps, and nothing may be drawn across the jump.
        steps = cv2.morphologyEx(places[..., 1] + 0.5 * places[..., 0], cv2.MORPH_GRADIENT, np.ones((3, 3)))
        smooth = blur(ramp(steps * ATLAS_MILLIMETRES * scale / grid.cell[0], 14, 8), 0.8) ** 2
        bare = grid.view(mattes.skin * (1 - mattes.glasses), mattes.window) * ramp(facing, 0.05, 0.35) * smooth
        return Skin(template, fit, box, resize(places, box.shape), resize(bare, box.shape))

    @property
    def _cells_per_millimetre(self) -> float:
        return self.fit.scene.scale / float(self.box.cell[0])

    @cached_property
    def _brightness(self) -> Floats:
        return to_log(luma(resize(self.fit.pixels[self.box.slices()], self.box.shape)))

    @cached_property
    def _relief(self) -> tuple[Floats, Floats]:
        """The skin's own grain and creases, in log brightness."""
        plain = self.bare * from_atlas(zones_of(self.template, DETAIL_SIZE).plain_skin, self.places) + 1e-2
        smooth = blur(self._brightness, _GRAIN_WIDTH * self._cells_per_millimetre)
        creases = smooth - weighted_blur(smooth, plain, CREASE_WIDTH * self._cells_per_millimetre)
        return self._brightness - smooth, creases

    def changed(self, patch: Floats, change: Change) -> Floats:
        """The box's float pixels with the change's colour, detail and smoothing."""
        texels_per_cell = DETAIL_SIZE / ATLAS_MILLIMETRES / self._cells_per_millimetre
        detail = blur(change.detail, 0.45 * texels_per_cell) if texels_per_cell > 1 else change.detail
        smoothing = from_atlas(change.smoothing, self.places)
        grain, creases = self._relief
        relief = from_atlas(detail, self.places) - smoothing[..., 0] * grain - smoothing[..., 1] * creases
        logs = (from_atlas(change.colour, self.places) + like(relief, patch)) * like(self.bare, patch)
        return (patch + np.float32(FLARE)) * resize(cv2.exp(logs), patch.shape) - np.float32(FLARE)
