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
from facetide.model.change import COLOUR_SIZE, DETAIL_SIZE, Change
from facetide.model.colour import FLARE, luma, to_log, with_colourfulness
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.model.zones import zones_of
from facetide.rendering.model import atlas_places, from_atlas
from facetide.rendering.quality import Quality, measure_quality

FINEST, _MAP_CELL = 0.3, 1.0
"""Millimetres: the finest that skin is worked on, and the grid on which the atlas is laid over the photo."""
_GRAIN_WIDTH = 0.8
"""Millimetres. Finer than this are pores, stubble and the photo's own noise."""
_DEEPEST = 0.35
"""Log brightness. A stronger edge is the form of the face, or a shadow, and not a crease."""
_MOLE_DEPTHS = 0.045, 0.08
"""Log brightness below its surroundings at which a spot begins to count as a mole, and surely does."""
_CREASE_COLOUR = np.array([0.88, 1.04, 1.12], np.float32)
"""Red light travels furthest under the skin, so a crease is warmer than the skin round it."""


@dataclass(frozen=True)
class Skin:
    """What does not depend on the change is worked out once."""

    template: Template
    fit: PhotoFit
    box: Box
    places: Floats
    bare: Floats
    """Where the box shows this person's skin."""
    squarely: Floats
    """Where the atlas lies on it evenly enough for fine detail."""

    @staticmethod
    def of(template: Template, fit: PhotoFit) -> "Skin":
        scale, mattes = fit.scene.scale, fit.mattes
        box = Box.around(fit.view.points[:, :2], 2, Box.whole(fit.pixels)).with_cells(max(1, FINEST * scale))
        grid = box.with_cells(max(1, _MAP_CELL * scale))
        places, facing = atlas_places(template, fit.view, grid)
        # Where one part of the head hides another the atlas jumps, and nothing may be drawn across the jump.
        steps = cv2.morphologyEx(places[..., 1] + 0.5 * places[..., 0], cv2.MORPH_GRADIENT, np.ones((3, 3)))
        smooth = blur(ramp(steps * ATLAS_MILLIMETRES * scale / grid.cell[0], 14, 8), 0.8) ** 2
        on_head = ramp(blur((places[..., 0] >= 0).astype(np.float32), 1.2), 0.5, 0.95)
        bare = grid.view(mattes.skin * (1 - mattes.glasses), mattes.window) * on_head
        layers = places, bare, ramp(facing, 0.05, 0.35) * smooth
        return Skin(template, fit, box, *(resize(layer, box.shape) for layer in layers))

    @property
    def _cells_per_millimetre(self) -> float:
        return self.fit.scene.scale / float(self.box.cell[0])

    @cached_property
    def _brightness(self) -> Floats:
        return to_log(luma(resize(self.fit.pixels[self.box.slices()], self.box.shape)))

    @cached_property
    def _plain(self) -> Floats:
        return self.bare * from_atlas(zones_of(self.template, DETAIL_SIZE).plain_skin, self.places)

    @cached_property
    def _quality(self) -> Quality:
        zones = zones_of(self.template, COLOUR_SIZE)
        features = from_atlas(np.maximum(zones.eyes, zones.openings), self.places)
        return measure_quality(self._brightness, self._plain, features, self._cells_per_millimetre)

    @cached_property
    def _relief(self) -> tuple[Floats, Floats]:
        """The skin's own grain and creases, in log brightness."""
        millimetre = self._cells_per_millimetre
        smooth = blur(self._brightness, _GRAIN_WIDTH * millimetre)
        creases = smooth - weighted_blur(smooth, self._plain + 1e-2, CREASE_WIDTH * millimetre)
        return self._brightness - smooth, _DEEPEST * np.tanh(creases / _DEEPEST)

    @cached_property
    def _moles(self) -> Floats:
        return _moles(self._brightness - self._relief[0], self._cells_per_millimetre)

    @cached_property
    def _fresh_grain(self) -> Floats:
        """Noise as strong as the grain of the smoothest skin, to stand in for what is smoothed away."""
        noise = np.random.default_rng(0).standard_normal(self.box.shape, np.float32)
        noise = blur(noise, max(0.3 * self._cells_per_millimetre, 0.5))
        grain = np.abs(self._relief[0][::3, ::3][self._plain[::3, ::3] > 0.5])
        return noise * np.float32(2 * np.quantile(grain, 0.3) / noise.std() if len(grain) else 0)

    def changed(self, patch: Floats, change: Change) -> Floats:
        """The box's float pixels with the change's colour, detail and smoothing."""
        quality, texels_per_millimetre = self._quality, DETAIL_SIZE / ATLAS_MILLIMETRES
        softness = np.hypot(quality.softness, 0.3 / self._cells_per_millimetre) * texels_per_millimetre
        detail = from_atlas(blur(change.detail, softness) if softness > 0.3 else change.detail, self.places)
        of_grain, of_creases = (from_atlas(share, self.places) for share in cv2.split(change.smoothing))
        grain, creases = self._relief
        relief = -of_creases * creases
        if of_grain.any():
            relief += of_grain * (self._fresh_grain - grain)
            relief *= 1 - self._moles * ramp(of_grain, 0.85, 0.65)  # moles stay, unless a beard goes with them
        relief += detail * self.squarely * (quality.relief * quality.contrast)
        warmth = with_colourfulness(_CREASE_COLOUR, self.fit.face.colourfulness)
        logs = from_atlas(change.colour, self.places) * quality.contrast**0.5 + cv2.merge(
            [relief * part for part in warmth]
        )
        # Skin that is nearly white has no room to lighten, and would lose its colour first.
        rise = np.maximum(luma(logs), 0)
        room = np.maximum(-0.6 * (self._brightness + 0.08), 0.02)
        logs -= like(rise - room * np.tanh(rise / room), logs)
        gain = resize(cv2.exp(logs * like(self.bare, logs)), patch.shape)
        return (patch + np.float32(FLARE)) * gain - np.float32(FLARE)


def _moles(smooth: Floats, millimetre: float) -> Floats:
    """1 on small dark spots: where brightness curves upward in every direction, which it does not along a crease."""
    step = max(round(1.6 * millimetre), 1)
    padded, (height, width) = np.pad(smooth, step, "edge"), smooth.shape
    ring = [
        padded[step + down : step + down + height, step + across : step + across + width]
        + padded[step - down : step - down + height, step - across : step - across + width]
        for across, down in ((step, 0), (0, step), (step, step), (step, -step))
    ]
    spots = ramp(np.minimum.reduce(ring) / 2 - smooth, *_MOLE_DEPTHS)
    spots *= ramp(blur(spots, 5 * millimetre), 0.035, 0.015)  # a crowd of them is stubble
    return blur(cv2.dilate(spots, np.ones((2 * step + 1,) * 2)), 0.5 * step)
