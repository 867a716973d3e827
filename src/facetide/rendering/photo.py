"""Applying a Change to a photo's own pixels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.photo import PhotoFit
from facetide.fitting.texture import lift
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, like, ramp, resize
from facetide.geometry.surface import vertex_normals
from facetide.io.photo import Photo
from facetide.model.change import COLOUR_SIZE, Change
from facetide.model.face import Texture
from facetide.model.morphable import MorphableModel
from facetide.model.zones import zones_of
from facetide.rendering.hair import Hair, prepare_hair, recolour_hair
from facetide.rendering.skin import Skin
from facetide.rendering.warp import flow_to, reach_of, reframed, resize_irises, warped

_MOST_SHADE = 0.15
"""Log brightness; the fitted light is too rough to be trusted further."""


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
        moved = reframed(self.model, self._vertices + change.displacement, change.growth * self._headroom)
        flow = flow_to(self.model, self.fit, self.fit.scene.project(moved), self._box)
        patch = self.recoloured(photo.pixels, self.reshaded(change))
        return photo.edited(warped(patch, flow), self._box.left, self._box.top, flow)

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
        pixels = self.fit.pixels.copy()
        pixels[self._box.slices()] = self.recoloured(pixels, change).clip(0, 255).round()
        return pixels

    def changed_texture(self, change: Change, size: int) -> Texture:
        """The person's skin and hair after the change, in an atlas, for drawing them from another side."""
        return lift(self.model.template, self.unmoved(change), self.fit.mattes, self.fit.view, size)

    def recoloured(self, pixels: Pixels, change: Change) -> Floats:
        """The pixels in `reach_of` the fit, with the change's skin and hair but not yet its shape."""
        patch = pixels[self._box.slices()].astype(np.float32)
        face = self._skin.box.slices(self._box)
        patch[face] = self._skin.changed(patch[face], change)
        if change.growth:
            resize_irises(patch, self._box, self.fit.landmarks, change.growth)
        later = self.age + change.hair_years
        if change.hair_years and max(self.age, later) > 30:
            patch = recolour_hair(patch, self._hair, self.age, later)
        if self.protected is not None:
            kept = self.protected[self._box.slices()] / np.float32(255)
            patch += (pixels[self._box.slices()] - patch) * like(kept, patch)
        return patch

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
        """0 where the photo cuts off the hair, which leaves nothing to show above a smaller head."""
        return float(ramp(self.fit.view.points[:, 1].min() / self.fit.scene.scale, 10, 45))

    @cached_property
    def _normals(self) -> Floats:
        return vertex_normals(self._vertices, self.model.template.triangles)

    @cached_property
    def _vertices(self) -> Floats:
        return self.fit.face.vertices(self.model)
