"""Lifting a photo's texture into the atlas, and merging several views of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.cores import each
from facetide.geometry.fields import bands, blur, fill, per_channel, resize, weighted_blur
from facetide.geometry.frames import Cuttable, Window
from facetide.geometry.raster import sample, unhidden
from facetide.geometry.surface import vertex_normals
from facetide.model.colour import to_log
from facetide.model.face import Face, FaceTexture
from facetide.model.morphable import MorphableModel
from facetide.model.scene import Scene
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.model.zones import zones_of
from facetide.segmentation.mattes import Mattes

FULL_VIEW, NO_VIEW = 40.0, 80.0
"""Degrees between normal and view, up to which a texel counts fully and from which it does not count."""
DEEPEST_SHADE = 0.8
"""The most log shading that is divided out; the light is only fitted to the front of the face."""
_CAST_SIZE = 256
"""The texels across on which two views' difference in colour is smoothed."""
_SHADING_BLUR = 2.5
"""Millimetres. A fit's nostrils and lids are not exact enough for their shading to be divided out."""


def view_weight(cosine: Floats) -> Floats:
    """A raised cosine of the angle between normal and view."""
    share = np.clip((np.degrees(np.arccos(np.clip(cosine, -1, 1))) - FULL_VIEW) / (NO_VIEW - FULL_VIEW), 0, 1)
    return (1 + np.cos(np.pi * share)) / 2


@dataclass(frozen=True)
class View:
    """A head's vertices as one camera sees them."""

    points: Floats
    """(V, 3) in the photo's pixels, with depth."""
    facing: Floats
    """(V,) the cosine between normal and view, or 0 where something is in the way."""
    shading: Floats
    scale: float

    @staticmethod
    def of(template: Template, vertices: Floats, scene: Scene) -> "View":
        points, normals = scene.project(vertices), vertex_normals(vertices, template.triangles)
        facing = np.maximum(scene.facing(vertices, normals), 0) * unhidden(points, template.triangles, 4 * scene.scale)
        return View(points, facing, scene.shading(normals).clip(-DEEPEST_SHADE, DEEPEST_SHADE), scene.scale)

    def shading_atlas(self, template: Template) -> Floats:
        return blur(template.to_atlas(self.shading, 128), _SHADING_BLUR * 128 / ATLAS_MILLIMETRES)

    def window(self, millimetres_per_pixel: float) -> Window:
        """The square that holds the head."""
        axes = np.ascontiguousarray(self.points.T[:2])
        low, high = axes.min(1), axes.max(1)
        side = float((high - low).max())
        return Window((low + high) / 2, side, 0, round(side / self.scale / millimetres_per_pixel))


def lift(template: Template, pixels: Cuttable, mattes: Mattes, view: View, size: int) -> FaceTexture:
    """The photo's pixels in an atlas of this size, with the light divided out."""
    window = view.window(ATLAS_MILLIMETRES / size)
    drawn = template.to_atlas(np.c_[window.from_photo(view.points[:, :2]), view_weight(view.facing)], min(size, 512))
    places = np.ascontiguousarray(drawn[..., :2])
    logs = to_log(sample(window.cut(pixels), resize(places, (size, size))))
    logs -= per_channel(resize(view.shading_atlas(template), logs.shape), logs)
    covers = cv2.merge([np.maximum(mattes.skin, mattes.hair), mattes.bare, mattes.beard])
    head, skin, beard = cv2.split(
        sample(covers, cv2.transform(places, window.onto(mattes.window)), cv2.BORDER_CONSTANT)
    )
    return FaceTexture(logs, resize(head * drawn[..., 2], logs.shape), resize(skin, logs.shape), beard)


def merge(template: Template, textures: Sequence[FaceTexture]) -> FaceTexture:
    """Several views of one person, blended by weight and brought to the first one's colour."""
    first = textures[0]
    if len(textures) == 1:
        return first
    # Gaze and teeth differ from photo to photo, so they come from the first wherever it shows them.
    taken = resize(zones_of(template, 256).openings, first.seen.shape) * np.minimum(3 * first.seen, 1) * first.skin
    # Bare skin in one photo outweighs the hair or glasses that cover it in another.
    weights = [one.seen * (one.skin + 0.02) * (1 if one is first else 1 - taken) + 1e-6 for one in textures]
    shown = [texture.seen * texture.skin for texture in textures]
    coarse = (min(len(first.logs), _CAST_SIZE),) * 2

    def cast(number: int) -> Floats:
        difference = resize(first.logs, coarse) - resize(textures[number].logs, coarse)
        return fill(blur(difference, len(difference) / 40), 0.2 * resize(shown[0] * shown[number], coarse))

    logs, total = first.logs, weights[0]
    for texture, weight, towards in zip(textures[1:], weights[1:], each(cast, range(1, len(textures))), strict=True):
        total = total + weight
        logs = cv2.blendLinear(logs, texture.logs + resize(towards, logs.shape), 1 - weight / total, weight / total)
    seen = reduce(np.maximum, (texture.seen for texture in textures))
    return FaceTexture(logs, seen, reduce(np.maximum, shown) / (seen + 1e-6), first.beard)


def completed(model: MorphableModel, face: Face, *, bare: bool = False) -> Floats:
    """The face's log albedo everywhere: as seen, else from the other side, else the model's estimate.

    Hair counts as unseen where it hangs over the ears and neck. With `bare`, so does all that covers any skin.
    """
    texture, size = face.texture, len(face.texture.logs)
    zones, coarse = zones_of(model.template, 256), (256, 256)
    covers = 0 if bare else resize(np.minimum(zones.face_and_forehead + zones.scalp, 1), texture.skin.shape)
    weight: Floats = np.minimum(4 * texture.seen, 1) * np.maximum(texture.skin if bare else texture.skin**4, covers)
    weight = blur(cv2.erode(weight, np.ones((3, 3)), iterations=size // 256), size / 400)
    on_head = model.template.to_atlas(np.ones(len(face.fine)), 256)
    estimate = resize(fill(model.template.to_atlas(face.modelled_albedo(model), 256), on_head), weight.shape)
    own = texture.logs - estimate
    # What the model misses continues into the gaps, so that they have no edge: hair on the scalp, skin elsewhere.
    known, skin, small = resize(weight, coarse), resize(texture.skin, coarse), resize(own, coarse)
    gaps = _continued(small, known * skin * resize(np.minimum(2 * texture.seen, 1), coarse) ** 2)
    if not bare:
        gaps += (_continued(small, known * zones.scalp * (1.01 - skin)) - gaps) * per_channel(zones.scalp, gaps)
    gaps, logs = resize(gaps, own.shape), np.empty_like(own)

    def complete(rows: slice) -> None:
        share = per_channel(weight[rows], own)
        seen = (own[rows] - gaps[rows]) * share
        logs[rows] = estimate[rows] + gaps[rows] + seen + cv2.flip(seen, 1) * (1 - share)

    each(complete, bands(own))
    return logs


def _continued(image: Floats, weight: Floats) -> Floats:
    return fill(weighted_blur(image, weight, 2.5), weight)
