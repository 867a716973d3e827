"""Applying a Change to a photo's own pixels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.photo import PhotoFit
from facetide.fitting.texture import lift
from facetide.geometry.box import Box
from facetide.geometry.fields import bands, blur, enlarged, like, ramp, resize
from facetide.geometry.surface import vertex_normals
from facetide.io.photo import Photo
from facetide.model.change import COLOUR_SIZE, Change
from facetide.model.face import Texture
from facetide.model.morphable import MorphableModel
from facetide.model.zones import zones_of
from facetide.rendering.hair import FIRST_GREY, Hair, prepare_hair, recolour_hair
from facetide.rendering.reduced import reduced_fit
from facetide.rendering.skin import FINEST, Skin
from facetide.rendering.warp import CELL, flow_to, held_in_place, reach_of, reframed, resize_irises, warped_part

_MOST_SHADE = 0.15
"""Log brightness; the fitted light is too rough to be trusted further."""
_LARGE = 1.5 / FINEST
"""Pixels per millimetre above which skin and hair are drawn on a smaller copy."""


@dataclass(frozen=True)
class PhotoRenderer:
    """Draws any number of changes into one fitted photo."""

    model: MorphableModel
    fit: PhotoFit
    age: float
    male: float
    seed: int = 0
    protected: Pixels | None = None
    """255 where the photo keeps its own colour and detail. It still moves with the face."""

    def render(self, photo: Photo, change: Change) -> Photo:
        """`photo` is the fitted one, in which other faces may have been changed since."""
        if not change:
            return photo
        changed = self._vertices + change.displacement
        moved = reframed(self.model, changed, change.growth)
        moved += (
            (held_in_place(self.model, self._vertices, changed) - moved)
            * (1 - self._headroom)
            * ramp(change.growth, 0, 0.03)
        )
        scene, box = self.fit.scene, self._box
        flow = flow_to(self.model, self.fit, scene.project(moved), box.with_cells(CELL * scene.scale))
        patch = self.recoloured(photo.pixels, self.reshaded(change))
        parts = ((warped_part(patch, part, 0, rows.start), part) for rows, part in enlarged(flow, box.shape))
        return photo.edited_in_bands(parts, box.left, box.top)

    def reshaded(self, change: Change) -> Change:
        """With the colour that the new shape takes in the photo's light: a nose that has grown casts more shade."""
        template, scene = self.model.template, self.fit.scene
        turned = vertex_normals(self._vertices + change.displacement, template.triangles)
        shade = blur(template.to_atlas(scene.shading(turned) - scene.shading(self._normals), 128), 0.8)
        zones = zones_of(template, COLOUR_SIZE)
        shade = resize(shade, zones.face.shape).clip(-_MOST_SHADE, _MOST_SHADE) * zones.face * (1 - zones.openings)
        return replace(change, colour=change.colour + like(shade, change.colour))

    def unmoved(self, change: Change) -> Pixels:
        """The fitted photo with the skin and hair of the change, and nothing warped."""
        patch, pixels = self.recoloured(self.fit.pixels, change), self.fit.pixels.copy()
        pixels[self._box.slices()] = patch.clip(0, 255, out=patch).round(out=patch)
        return pixels

    def changed_texture(self, change: Change, size: int) -> Texture:
        """The person's skin and hair after the change, in an atlas, for drawing them from another side."""
        return lift(self.model.template, self.unmoved(change), self.fit.mattes, self.fit.view, size)

    def recoloured(self, pixels: Pixels, change: Change) -> Floats:
        """The pixels in `reach_of` the fit, with the change's skin and hair but not yet its shape."""
        own = pixels[self._box.slices()]
        patch = self._painted_small(own, change) if self.fit.scene.scale > _LARGE else self._painted(own, change)
        if change.growth:
            resize_irises(patch, self._box, self.fit.landmarks, change.growth)
        if self.protected is not None:
            for rows in bands(len(patch)):
                kept = self.protected[self._box.slices()][rows] / np.float32(255)
                patch[rows] += (own[rows] - patch[rows]) * like(kept, patch)
        return patch

    def _painted(self, own: Pixels, change: Change) -> Floats:
        patch = own.astype(np.float32)
        face = self._skin.box.slices(self._box)
        patch[face] = self._skin.changed(patch[face], change)
        later = self.age + change.hair_years
        if change.hair_years and max(self.age, later) > FIRST_GREY:
            patch = recolour_hair(patch, self._hair, self.age, later)
        return patch

    def _painted_small(self, own: Pixels, change: Change) -> Floats:
        """Only the difference is enlarged, so the photo keeps its finest detail."""
        small = self._small
        before, part = resize(own, small.fit.pixels.shape), small._box.slices()
        difference = np.zeros(before.shape, np.float32)
        difference[part] = small._painted(before[part], change) - before[part]
        patch = own.astype(np.float32)
        for rows, band in enlarged(difference, patch.shape):
            patch[rows] += band
        return patch

    @cached_property
    def _small(self) -> "PhotoRenderer":
        return replace(self, fit=reduced_fit(self.fit, self._box.with_cells(FINEST * self.fit.scene.scale)))

    @cached_property
    def _hair(self) -> Hair | None:
        fit, box = self.fit, self._box
        patch = fit.pixels[box.slices()].astype(np.float32)
        return prepare_hair(patch, (box.left, box.top), fit.mattes, fit.landmarks, self.seed, beardless=self.male < 0.5)

    @cached_property
    def _box(self) -> Box:
        return reach_of(self.fit)

    @cached_property
    def _skin(self) -> Skin:
        return Skin.of(self.model.template, self.fit)

    @cached_property
    def _headroom(self) -> float:
        """0 where the hair reaches the top of the photo: pinned there, a sinking crown would be drawn to a point."""
        return float(ramp(self.fit.view.points[:, 1].min() / self.fit.scene.scale, 35, 85))

    @cached_property
    def _normals(self) -> Floats:
        return vertex_normals(self._vertices, self.model.template.triangles)

    @cached_property
    def _vertices(self) -> Floats:
        return self.fit.face.vertices(self.model)
