"""Drawing the model itself: a textured head, under a scene's camera and light."""

from dataclasses import replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.cores import both, each
from facetide.fitting.texture import DEEPEST_SHADE, View, completed
from facetide.geometry.box import Box
from facetide.geometry.fields import bands, blur, per_channel, resize
from facetide.geometry.raster import rasterise, sample
from facetide.geometry.surface import vertex_normals
from facetide.model.colour import to_pixels
from facetide.model.face import Face
from facetide.model.morphable import MorphableModel
from facetide.model.scene import Scene, rotation
from facetide.model.skull import whole_head
from facetide.model.template import ATLAS_MILLIMETRES, Template

_TURNED_MILLIMETRES, _TURNED_PIXELS = 320, 1024
"""The side of the picture of a turned head, and the most pixels that its texture can fill."""
_TURNED_MIDDLE = np.array([[0, 0, 25]])
_GROUND = 205


def atlas_places(template: Template, view: View, box: Box) -> tuple[Floats, Floats]:
    """For each cell of a box, the (u, v) that it shows and that surface's facing; (-1, -1) and 0 off the head."""
    drawn, covered = rasterise(
        box.from_photo(view.points), template.triangles, np.c_[template.uv, view.facing], box.shape, fill=-1
    )
    *places, facing = cv2.split(drawn)
    return cv2.merge(places), facing * covered


def from_atlas(atlas: Floats, places: Floats) -> Floats:
    """An atlas image as seen at `atlas_places`; 0 off the head."""
    return sample(atlas, places * np.float32(len(atlas)) - np.float32(0.5), cv2.BORDER_CONSTANT)


def _prefiltered(atlas: Floats, millimetres_per_pixel: float) -> Floats:
    texels_per_pixel = millimetres_per_pixel * len(atlas) / ATLAS_MILLIMETRES
    return blur(atlas, 0.4 * texels_per_pixel) if texels_per_pixel > 1.3 else atlas


def draw_head(template: Template, view: View, albedo: Floats, box: Box) -> tuple[Floats, Floats]:
    """The log colour of a head with this atlas of log albedo, and where it covers the box."""
    places, _ = atlas_places(template, view, box)
    logs = from_atlas(_prefiltered(albedo, float(box.cell[0]) / view.scale), places)
    logs += per_channel(from_atlas(view.shading_atlas(template), places), logs)
    return logs, (places[..., 0] >= 0).astype(np.float32)


def draw_turned(model: MorphableModel, face: Face, scene: Scene, degrees: float) -> Pixels:
    """The head alone on a plain ground, turned to its left from where `scene` has it. The light stays."""
    from facetide.registration.conform import without_nostrils  # it loads SciPy, which aging a photo does not need

    head = whole_head(model, without_nostrils(model, face.vertices(model)))
    scale = min(scene.scale, _TURNED_PIXELS / _TURNED_MILLIMETRES)
    side = round(_TURNED_MILLIMETRES * scale)
    camera = replace(scene, rotation=scene.rotation @ rotation(degrees), scale=2 * scale, centre=np.zeros(2))
    camera = replace(camera, centre=side - camera.project(_TURNED_MIDDLE)[0, :2])
    shading = camera.shading(vertex_normals(head.vertices, head.triangles)).clip(-DEEPEST_SHADE, DEEPEST_SHADE)
    points = camera.project(head.vertices)
    first, second, third = (points[:, 0] + 1j * points[:, 1])[head.triangles.T]
    front = head.triangles[((second - first) * np.conj(third - first)).imag >= 0]  # a closed head hides the rest
    # It is drawn at twice the size, for a smooth outline.
    raster, albedo = both(
        lambda: rasterise(points, front, np.c_[head.uv, shading], (2 * side,) * 2),
        lambda: _prefiltered(completed(model, face), 1 / camera.scale),
    )
    drawn, covered = raster
    picture = np.full(drawn.shape, _GROUND, np.uint8)

    def draw_band(rows: slice) -> None:
        *places, shade = cv2.split(drawn[rows])
        logs = from_atlas(albedo, cv2.merge(places))
        cv2.copyTo(to_pixels(logs + per_channel(shade, logs)), covered[rows].view(np.uint8), picture[rows])

    each(draw_band, [rows for rows in bands(picture) if covered[rows].any()])
    return resize(picture, (side, side))
