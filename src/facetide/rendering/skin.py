"""Changing the colour and relief of the skin in a photo, as a ratio on its own pixels, so that its light stays."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.appearance.relief import FROM_ABOVE, SHADOW_COLOUR, creasable, shaded
from facetide.arrays import Floats, Pixels
from facetide.cores import each
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import bands, blur, fill, per_channel, ramp, resize
from facetide.model.change import COLOUR_SIZE, RELIEF_SIZE, Change
from facetide.model.colour import FLARE, LUMA, luma, to_log, with_colourfulness
from facetide.model.scene import shading_gradient
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.model.zones import zones_of
from facetide.rendering.model import atlas_places, from_atlas
from facetide.rendering.quality import Quality, measure_quality
from facetide.rendering.smoothing import OwnRelief
from facetide.segmentation.filters import weighted_mean

_MAP_CELL = 1.0
"""Millimetres: the grid on which the atlas is laid over the photo."""
_BAND = 2**15
"""Pixels that are drawn at a time, so that all their planes stay in a core's cache."""
_USUAL_WEIGHT = 0.02
"""The variance of log brightness at which a skin's own colour of shadow counts as much as the usual one."""
_BURNT = 0.42, -0.04, -0.3
"""The share of detail that shows on white skin, and the log brightnesses of that and of skin that shows all."""
_PALE, _PALE_HUE, _PALE_TINT = (-0.42, -0.16), 0.65, 1.9
"""The log brightness at which skin comes to count as nearly white, the share of a change of hue that it does not take,
and the tint that it gains for each unit of shade. Any other hue would show on it as lilac or green."""
_CLIPPED, _CLIPPED_SHARE = (238, 254), 0.65
"""The levels at which red comes to count as clipped, and the share of its change that it then does not take."""


@dataclass(frozen=True)
class SkinRenderer:
    """Draws changes into one fitted photo's skin. What does not depend on the change is worked out once."""

    template: Template
    fit: PhotoFit
    softness: float
    box: Box
    places: Floats
    """On the coarse grid."""
    bare: Floats
    """Where the box shows this person's skin."""
    squarely: Floats
    """Where the atlas lies on it evenly enough for fine detail."""

    @staticmethod
    def of(template: Template, fit: PhotoFit, softness: float) -> "SkinRenderer":
        """The renderer for a fit, with the atlas laid over its photo."""
        scale, mattes = fit.scene.scale, fit.mattes
        box = Box.around(fit.view.points[:, :2], 2, Box.whole(fit.pixels))
        grid = box.with_cells(max(1, _MAP_CELL * scale))
        places, facing = atlas_places(template, fit.view, grid)
        # Where one part of the head hides another the atlas jumps, and nothing may be drawn across the jump.
        steps = cv2.morphologyEx(places[..., 1] + 0.5 * places[..., 0], cv2.MORPH_GRADIENT, np.ones((3, 3)))
        smooth = blur(ramp(steps * ATLAS_MILLIMETRES * scale / grid.cell[0], 14, 8), 0.8) ** 2
        on_head = ramp(blur((places[..., 0] >= 0).astype(np.float32), 1.2), 0.5, 0.95)
        bare = grid.view(mattes.bare, mattes.window) * on_head
        squarely = ramp(facing, 0.05, 0.35) * smooth
        return SkinRenderer(template, fit, softness, box, places, resize(bare, box.shape), resize(squarely, box.shape))

    def prepare(self) -> None:
        """Do the work that needs no change yet, so that another core can make the change meanwhile."""
        _ = self.quality, self._own.grain, self._own.creases, self._room

    def _laid(self, atlas: Floats) -> Floats:
        """An atlas, no finer than the grid, as it lies on the box."""
        return resize(from_atlas(atlas, self.places), self.box.shape)

    @cached_property
    def _fine_places(self) -> Floats:
        return resize(self.places, self.box.shape)

    @cached_property
    def _brightness(self) -> Floats:
        return to_log(luma(self.fit.pixels[self.box.slices()]))

    @cached_property
    def _light(self) -> tuple[float, float]:
        """The log brightness that skin gains by turning to the atlas's right, and up.

        The fitted light is only what this photo has beyond the usual one, which the model's albedo holds.
        """
        scene = self.fit.scene
        right, up, _ = shading_gradient(scene.rotation[None, :, 2], scene.light)[0] @ scene.rotation
        return float(np.clip(right, -0.6, 0.6)), float(np.clip(FROM_ABOVE + up, 0.15, 0.7))

    @cached_property
    def _room(self) -> Floats:
        """The log brightness that each pixel may gain. Skin that is nearly white would lose its colour first."""
        return np.maximum(-0.6 * (self._brightness + 0.08), 0.02)

    @cached_property
    def _red_room(self) -> Floats:
        """The share of a change that red takes. Clipped red is truly higher, and a shade on it would look green."""
        levels = 1 - _CLIPPED_SHARE * self.fit.face.colourfulness * ramp(np.arange(256, dtype=np.float32), *_CLIPPED)
        return cv2.LUT(cv2.extractChannel(self.fit.pixels[self.box.slices()], 0), levels)

    @cached_property
    def _showing(self) -> Floats:
        """How much new detail shows. A camera flattens its highlights, so lines on burnt-out skin would look drawn."""
        least, *burnt = _BURNT
        showing = ramp(self._brightness - self._own.grain, *burnt)
        showing *= (1 - least) * self.quality.contrast
        showing += least * self.quality.contrast
        showing *= self.squarely
        return showing

    @cached_property
    def _plain(self) -> Floats:
        return self.bare * self._laid(zones_of(self.template, COLOUR_SIZE).plain_skin)

    @cached_property
    def quality(self) -> Quality:
        """How sharp and how contrasty the photo is on this face."""
        zones = zones_of(self.template, COLOUR_SIZE)
        features = self._laid(np.maximum(zones.eyes, zones.openings))
        return measure_quality(self._brightness, self._plain, features, self.softness)

    @cached_property
    def _own(self) -> OwnRelief:
        return OwnRelief(self.fit, self.box, self._brightness, self._plain)

    def _softened(self, atlas: Floats, blurred: float = 0.0) -> Floats:
        """A fine atlas, which already has so many millimetres of blur, no sharper than the photo."""
        softness = max(self._blur**2 - blurred**2, 0) ** 0.5 * len(atlas) / ATLAS_MILLIMETRES
        return blur(atlas, softness) if softness > 0.3 else atlas

    @property
    def _blur(self) -> float:
        """The millimetres of blur that the photo would give new detail."""
        return float(np.hypot(self.softness, 0.3 / self.fit.scene.scale))

    def _detail(self, change: Change) -> Floats:
        """An atlas of the log brightness of the change's pigment and relief, as far as the photo can show them."""
        if not change.relief.any():
            return self._softened(change.detail)
        texel = ATLAS_MILLIMETRES / RELIEF_SIZE
        step = 2 if self._blur > 2 * texel else 1
        shape = (RELIEF_SIZE // step,) * 2
        light = shaded(resize(change.relief, shape), *self._light, step * texel)
        light *= resize(creasable(self.template), shape)
        cv2.scaleAdd(light, self.quality.relief, cv2.resize(change.detail, shape), light)
        return self._softened(light, (step - 1) * texel)

    def cover(self, atlas: Floats) -> Floats:
        """A fine atlas as it lies on the bare skin of the box."""
        fine, coarse = from_atlas(self._softened(atlas), self._fine_places), self._laid(resize(atlas, (128, 128)))
        return (coarse + (fine - coarse) * per_channel(self.squarely, fine)) * per_channel(self.bare, fine)

    def lit(self, albedo: Floats) -> Floats:
        """An atlas of log albedo under the photo's light, on all its pixels. Beyond the head, it is continued."""
        shading = resize(self.fit.view.shading_atlas(self.template), albedo.shape)
        logs, known = (np.zeros(self.fit.pixels.shape[:axes], np.float32) for axes in (3, 2))
        logs[self.box.slices()] = self._laid(albedo + per_channel(shading, albedo))
        known[self.box.slices()] = ramp(self.squarely, 0.3, 0.9)
        return fill(logs, known)

    @cached_property
    def _paleness(self) -> float:
        """From 0 to 1: how near to white the skin is."""
        return float(ramp(weighted_mean(self._brightness[::4, ::4], self._plain[::4, ::4]), *_PALE))

    @cached_property
    def shadow_colour(self) -> Floats:
        """How each channel follows the brightness of this skin. In a toned print, darker is also more saturated."""
        logs = to_log(self.fit.pixels[self.box.slices()][::4, ::4][self._plain[::4, ::4] > 0.9])
        tone = logs.sum(0) / max(len(logs), 1)
        logs -= tone
        brightness, usual = logs @ LUMA, with_colourfulness(SHADOW_COLOUR, self.fit.face.colourfulness)
        slopes = (brightness @ logs + _USUAL_WEIGHT * (len(logs) + 1) * usual) / (
            brightness @ brightness + _USUAL_WEIGHT * (len(logs) + 1)
        )
        # White skin shows too little shade to learn from, so it takes the usual warmth, and its own tint deepens.
        slopes += self._paleness * (1 + _PALE_TINT * (usual - 1 - tone + tone @ LUMA) - slopes)
        return np.clip(slopes, np.minimum(usual, (0.45, 1, 1)), np.maximum(usual, (1, 1.25, 1.8)))

    def difference(self, pixels: Pixels, change: Change) -> Floats:
        """The sRGB levels, on the box, that the change's colour, detail and smoothing add to the photo."""
        quality, detail = self.quality, self._detail(change)
        warmth = self.shadow_colour  # a change of brightness takes the colour of this skin's own shadows
        hues = (1 - _PALE_HUE * self._paleness) * (np.eye(3) - LUMA)
        mix = (hues + np.outer(warmth, LUMA)) * quality.contrast**0.5
        colour = [self._laid(plane) for plane in cv2.split(cv2.transform(change.colour, mix))]
        of_grain, of_creases = map(self._laid, cv2.split(change.smoothing))
        relief, lines = self._own.smoothed(of_grain, of_creases, self.squarely)
        pixels, (red, green, blue) = pixels[self.box.slices()], LUMA.tolist()
        difference = np.empty(pixels.shape, np.float32)

        def draw_band(rows: slice) -> None:
            depth = relief[rows] + from_atlas(detail, self._fine_places[rows]) * self._showing[rows]
            logs = [cv2.scaleAdd(depth, part, plane[rows]) for part, plane in zip(warmth.tolist(), colour, strict=True)]
            logs[0] *= self._red_room[rows]
            rise = np.maximum(cv2.scaleAdd(logs[2], blue, cv2.addWeighted(logs[0], red, logs[1], green, 0)), 0)
            excess, bare = rise - self._room[rows] * np.tanh(rise / self._room[rows]), self.bare[rows]
            for plane, removed in zip(logs, lines, strict=False):  # a filled crease is no lighter than its banks
                plane -= removed[rows]
            gains = cv2.merge([cv2.exp((plane - excess) * bare) - 1 for plane in logs])
            np.multiply(pixels[rows] + np.float32(FLARE), gains, out=difference[rows])

        each(draw_band, bands(pixels, _BAND))
        return difference
