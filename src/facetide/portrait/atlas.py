"""Carrying what lives on the morphable model's template, such as a Change, over to the canvas."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from facetide.arrays import Floats, Indices
from facetide.geometry.fields import per_channel
from facetide.geometry.frames import similarity
from facetide.geometry.raster import rasterise, sample
from facetide.landmarks import marks, topology
from facetide.landmarks.refinement import bundled
from facetide.model.morphable import MorphableModel
from facetide.model.template import Template
from facetide.portrait import outlines
from facetide.portrait.canvas import SKIN_BOX, STEADY, Canvas, region, to_pixels


@dataclass(frozen=True)
class AtlasView:
    """The template's mean head, lying on the canvas's face."""

    places: Floats
    """(H, W, 2) the (u, v) that each pixel of the SKIN_BOX shows."""
    skin: Floats
    """(H, W) 0 on the eyeballs and off the head."""
    depth: Floats
    """(H, W) millimetres toward the camera."""
    vertices: Indices
    """The vertex that each mark moves with."""
    rotation: Floats
    """(3, 2) from the template's millimetres to the canvas's."""

    def picture(self, atlas: Floats) -> Floats:
        """A layer of the atlas on the SKIN_BOX."""
        seen = sample(atlas, self.places * np.float32(len(atlas)) - np.float32(0.5), cv2.BORDER_CONSTANT)
        return seen * per_channel(self.skin, seen)

    def moves(self, displacement: Floats) -> Floats:
        """(189, 2) how the marks move when the vertices do."""
        return displacement[self.vertices] @ self.rotation


def atlas_view(canvas: Canvas, model: MorphableModel) -> AtlasView:
    """The view of a model's mean head, which is worked out once."""
    return _view(canvas, model.template, model.geometry.mean.tobytes())


@lru_cache(2)
def _view(canvas: Canvas, template: Template, mean_head: bytes) -> AtlasView:
    mean, head = bundled().mean, np.frombuffer(mean_head, np.float32).reshape(-1, 3) * np.array([1, -1, -1], np.float32)
    onto = similarity((mean.landmarks[marks.ANCHORS] + mean.offsets)[STEADY, :2], canvas.shape[STEADY])
    landmarks = np.column_stack([onto(mean.landmarks[:, :2]), onto.scale * mean.landmarks[:, 2]])
    place = similarity(head[: topology.COUNT], landmarks)
    head = place(head)
    head += template.spread((landmarks - head[: topology.COUNT]) * (1, 1, 0))
    points = np.column_stack([SKIN_BOX.from_photo(to_pixels(head[:, :2])), head[:, 2]])
    values = np.column_stack([template.uv, -head[:, 2]])
    drawn, covered = rasterise(points, template.triangles, values, SKIN_BOX.shape, fill=-1)
    inside = cv2.blur(cv2.erode(covered.astype(np.float32), np.ones((13, 13))), (11, 11))
    vertices = marks.ANCHORS.copy()
    for mark in marks.EARS + marks.NECK:
        vertices[mark] = np.linalg.norm(head[:, :2] - canvas.shape[mark], axis=1).argmin()
    skin = inside * (1 - region(outlines.eyes(canvas.shape), 0, 0.7, SKIN_BOX))
    depth = np.where(covered, drawn[..., 2], drawn[..., 2].min())
    return AtlasView(
        np.ascontiguousarray(drawn[..., :2]), skin, depth, vertices, place.rotation.T[:, :2] * np.c_[[1, -1, -1]]
    )
