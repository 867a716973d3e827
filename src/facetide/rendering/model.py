"""Drawing the model itself: a textured head, under a scene's camera and light."""

from dataclasses import replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.texture import View, completed
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, per_channel, ramp, resize
from facetide.geometry.raster import rasterise, sample
from facetide.model.colour import from_log
from facetide.model.face import Face
from facetide.model.morphable import MorphableModel
from facetide.model.scene import Scene, rotation
from facetide.model.template import ATLAS_MILLIMETRES, Template

_TURNED_MILLIMETRES, _TURNED_PIXELS = 320, 1024
"""The side of the picture of a turned head, and the most pixels that its texture can fill."""
_GROUND = np.float32(205)


def atlas_places(template: Template, view: View, box: Box) -> tuple[Floats, Floats]:
    """For each cell of a box, the (u, v) that it shows and that surface's facing; (-1, -1) and 0 off the head."""
    drawn, covered = rasterise(
        box.from_photo(view.points), template.triangles, np.c_[template.uv, view.facing], box.shape, fill=-1
    )
    return np.ascontiguousarray(drawn[..., :2]), drawn[..., 2] * covered


def from_atlas(atlas: Floats, places: Floats) -> Floats:
    """An atlas image as seen at `atlas_places`; 0 off the head."""
    return sample(atlas, places * np.float32(len(atlas)) - np.float32(0.5), cv2.BORDER_CONSTANT)


def draw_head(template: Template, view: View, albedo: Floats, box: Box) -> tuple[Floats, Floats]:
    """The log colour of a head with this atlas of log albedo, and where it covers the box."""
    places, _ = atlas_places(template, view, box)
    texels_per_pixel = float(box.cell[0]) / view.scale * len(albedo) / ATLAS_MILLIMETRES
    if texels_per_pixel > 1.3:
        albedo = blur(albedo, 0.4 * texels_per_pixel)
    logs = from_atlas(albedo, places)
    logs += per_channel(from_atlas(view.shading_atlas(template), places), logs)
    return logs, (places[..., 0] >= 0).astype(np.float32)


def draw_turned(model: MorphableModel, face: Face, scene: Scene, degrees: float) -> Pixels:
    """The head alone on a plain ground, turned to its left from where `scene` has it. The light stays."""
    from facetide.registration.conform import without_nostrils  # it loads SciPy, which aging a photo does not need

    vertices, template = without_nostrils(model, face.vertices(model)), model.template
    scale = min(scene.scale, _TURNED_PIXELS / _TURNED_MILLIMETRES)
    side = round(_TURNED_MILLIMETRES * scale)
    camera = replace(scene, rotation=scene.rotation @ rotation(degrees), scale=2 * scale, centre=np.zeros(2))
    middle = camera.project(np.array([[0, 5, 45]]))[0, :2]
    view = View.of(template, vertices, replace(camera, centre=side - middle))
    box = Box(0, 0, 2 * side, 2 * side, (2 * side, 2 * side))  # twice the size, for a smooth outline
    logs, covered = draw_head(template, view, completed(model, face), box)
    inside = ramp(blur(template.to_atlas(np.ones(len(vertices)), 128), 2.5), 0.6, 0.98)
    cover = per_channel(covered * from_atlas(inside, atlas_places(template, view, box)[0]), logs)
    return resize(_GROUND + (from_log(logs).clip(0, 255) - _GROUND) * cover, (side, side)).round().astype(np.uint8)
