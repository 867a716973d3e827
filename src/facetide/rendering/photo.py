"""Applying a Change to a photo's own pixels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import cv2
import numpy as np

from facetide.appearance.lips import shows_inside
from facetide.arrays import Floats, Pixels
from facetide.cores import both, shared_property
from facetide.fitting.photo import PhotoFit
from facetide.fitting.texture import lift
from facetide.geometry.banded import add_to
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, per_channel, ramp, resize
from facetide.geometry.raster import sample
from facetide.geometry.surface import area_normals, lengths, unit, vertex_normals
from facetide.io.images.photo import Photo
from facetide.landmarks import topology
from facetide.model.change import COLOUR_SIZE, Change, Step
from facetide.model.face import FaceTexture
from facetide.model.morphable import MorphableModel
from facetide.model.zones import zones_of
from facetide.rendering.backdrop import Silhouette
from facetide.rendering.crop import HeadCrop
from facetide.rendering.figure import CHILDHOOD, GrowingFigure
from facetide.rendering.hair import UsualHair
from facetide.rendering.mouth import share_redrawn, with_mouth
from facetide.rendering.paint import Painter
from facetide.rendering.person_warp import PersonWarp
from facetide.rendering.reduced import reduced, reduced_fit
from facetide.rendering.warp import CELL, as_framed, flow_to, interpolation_at
from facetide.rendering.warped_head import Head, warped_head

_MOST_SHADE = 0.15
"""Log brightness; the fitted light is too rough to be trusted further."""
_UNBLURRING = np.array([-1, 14, -1], np.float32) / 12
"""Takes out in advance the blur of a linear enlargement, whose variance is a sixth of a cell's square."""
_CROWN, _HAIR_DEPTH = 120, 7
"""Millimetres: the height on the template above which hair is looked for, and how far off the skull."""
_HAIRY, _SLIDING = (0.4, 0.85), (0.05, 0.55)
"""The share of hair there, and a vertex's cosine to the camera, at which the hairline comes to move."""


@dataclass(frozen=True)
class Drawing:
    """One change, ready to be drawn."""

    draw: Callable[[Photo, Step], Photo]
    """Draws it into a photo, as far as a step."""
    head: Callable[[], Head]
    """Where it leaves the head."""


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
    crop: HeadCrop | None = None
    """The fit's crop, if it has been made already."""
    usual_hair: Callable[[], UsualHair] = UsualHair
    """Tells what kind of hair a bald or white head gets back."""

    def render(self, photo: Photo, change: Change) -> Photo:
        """The photo with the change. `photo` is the fitted one, in which other faces may have been changed since."""
        return self.drawing(change).draw(photo, "hair")

    def drawing(self, change: Change) -> Drawing:
        """The drawing of a change. Its steps share one warp."""
        if not change:
            return Drawing(lambda photo, _: photo, lambda: Head(self.fit.landmarks, self.fit.mattes))
        fit, box, silhouette = self.fit, self._box, self.silhouette
        displacement = self.displacement(change) + change.parting
        figure = GrowingFigure(self.model, fit, silhouette, change.growth)
        if grows_up := self.age < CHILDHOOD and change.growth > 0:
            moved = figure.framed(self._vertices, self._vertices + displacement)
        else:
            moved = as_framed(self.model, fit.view, self._vertices, displacement, change.growth)
        teeth, was_open = change.teeth * self._teeth_may_change, shows_inside(self.model.template, fit.face)
        share = share_redrawn(self._vertices, moved, teeth, was_open=was_open)
        reshaded = self.reshaded(change)

        @cache
        def flow() -> Floats:
            points = fit.scene.project(moved)
            return figure.flow_to(points) if grows_up else flow_to(self.model, fit, points, silhouette.grid)

        @cache
        def warp() -> PersonWarp:
            return figure.warp(flow()) if grows_up else PersonWarp.of(silhouette, flow())

        def draw(photo: Photo, step: Step) -> Photo:
            before = self.painter.fit.pixels if photo.pixels is fit.pixels else reduced(photo.pixels, box)
            shaded = reshaded.up_to(step)
            difference, _ = both(lambda: self._crisp(self.painter.difference(before, shaded, irises=True)), warp)
            move = partial(warp().apply, interpolation=interpolation_at(fit.scene.scale))
            photo = photo.recoloured(box, before, difference, move)
            photo = figure.rounded_off(photo, flow()) if grows_up else photo
            if share and (lighting := self.painter.lighting):
                return with_mouth(photo, fit, moved, lighting, self.painter.crop.softness, share)
            return photo

        return Drawing(draw, lambda: warped_head(fit, fit.scene.project(moved), warp().flow, silhouette.grid))

    def with_older_hair(self, photo: Photo, years: float) -> Photo:
        """The fitted photo with its hair aged, and nothing else changed or protected."""
        return photo.recoloured(self._box, self.painter.fit.pixels, self._crisp(self.painter.aged_hair(years)))

    def displacement(self, change: Change) -> Floats:
        """The change's (V, 3) displacement, with its hairline as far as this head has hair to give way."""
        return change.displacement + change.hairline * (self._hair_room if change.hairline.any() else 0)

    def reshaded(self, change: Change) -> Change:
        """The change, with the shading of the new shape in the photo's light: a grown nose casts more shade."""
        template, scene = self.model.template, self.fit.scene
        turned = vertex_normals(self._vertices + change.displacement, template.triangles)
        shade = blur(template.to_atlas(scene.shading(turned) - scene.shading(self._normals), 128), 0.8)
        zones = zones_of(template, COLOUR_SIZE)
        shade = resize(shade, zones.face.shape).clip(-_MOST_SHADE, _MOST_SHADE) * zones.face * (1 - zones.openings)
        return replace(change, colour=change.colour + per_channel(shade, change.colour))

    def unmoved(self, change: Change) -> Pixels:
        """The fitted photo with the skin and hair of the change, and nothing warped."""
        pixels = self.fit.pixels.copy()
        difference = self.painter.difference(self.painter.fit.pixels, change, irises=bool(change.growth))
        add_to(pixels[self._box.slices()], self._crisp(difference))
        return pixels

    def laid(self, atlas: Floats) -> Floats:
        """A fine atlas of one channel, as it lies on the bare skin in the fitted photo."""
        skin, part = self.painter.skin, np.zeros(self._box.shape, np.float32)
        part[skin.box.slices()] = skin.cover(atlas)
        whole = np.zeros(self.fit.pixels.shape[:2], np.float32)
        whole[self._box.slices()] = resize(part, (self._box.height, self._box.width))
        return whole

    def changed_texture(self, change: Change, size: int) -> FaceTexture:
        """The person's skin and hair after the change, in an atlas, for drawing them from another side."""
        fit = self.painter.fit
        pixels = cv2.add(fit.pixels, self.painter.difference(fit.pixels, change, irises=True), dtype=cv2.CV_8U)
        return lift(self.model.template, pixels, fit.mattes, fit.view, size)

    def _crisp(self, difference: Floats) -> Floats:
        """A painted difference, made ready in place to be enlarged to the photo's pixels."""
        if self._box.cell[0] >= 2:
            cv2.sepFilter2D(difference, -1, _UNBLURRING, _UNBLURRING, difference)
        return difference

    @shared_property
    def painter(self) -> Painter:
        model, fit = self.model, self.fit
        crop = self.crop or HeadCrop.of(model, fit.pixels, fit.landmarks, fit.mattes, self.male, self.seed)
        protected = None if self.protected is None else reduced(self.protected, crop.box)
        small = reduced_fit(fit, crop.box, crop.pixels)
        return Painter(model.template, crop, small, self._vertices, self._squeeze, self.age, protected, self.usual_hair)

    @shared_property
    def silhouette(self) -> Silhouette:
        """What moves with the person, on the grid of the warp."""
        grid, small = self._box.with_cells(CELL * self.fit.scene.scale), self.painter.fit
        return replace(Silhouette.of(small, replace(Box.whole(small.pixels), shape=grid.shape)), grid=grid)

    @property
    def _box(self) -> Box:
        return self.painter.crop.box

    @property
    def _teeth_may_change(self) -> bool:
        lips = self.fit.view.points[topology.INNER_LIPS, :2]
        return self.protected is None or not sample(self.protected, lips).any()

    @shared_property
    def _hair_room(self) -> Floats:
        """(V, 1) how far each vertex may slide. The outline of a close-cropped head or of a hat must stay."""
        fit, (_, y, z) = self.fit, self.model.geometry.mean.T
        above = (self._vertices + _HAIR_DEPTH * self._normals)[(y > _CROWN) & (z > 0)]
        hair = sample(fit.mattes.hair, fit.mattes.window.from_photo(fit.scene.project(above)[:, :2]))
        return (ramp(float(hair.mean()), *_HAIRY) * ramp(fit.view.facing, *_SLIDING))[:, None]

    @shared_property
    def _squeeze(self) -> Floats:
        """(V,) the share of its area that the face's expression takes from the skin."""
        model, vertices = self.model, self._vertices
        movements = model.geometry.modes.reshape(vertices.size, -1)[:, model.shape_size :]
        rest = vertices - (movements @ self.fit.face.expression.astype(np.float32)).reshape(-1, 3)
        now, at_rest = (
            lengths(normals) for normals in (self._area_normals, area_normals(rest, model.template.triangles))
        )
        return 1 - now / (at_rest + 1e-9)

    @shared_property
    def _normals(self) -> Floats:
        return unit(self._area_normals).astype(np.float32)

    @shared_property
    def _area_normals(self) -> Floats:
        return area_normals(self._vertices, self.model.template.triangles)

    @shared_property
    def _vertices(self) -> Floats:
        return self.fit.face.vertices(self.model)
