"""The canvas: the mean face seen from the front, on which every face is laid so that its features line up.

Shapes are the 189 marks in millimetres, x to the right and y down from the point between the pupils.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.arrays import Floats, Indices
from facetide.geometry.box import Box
from facetide.geometry.fields import ramp
from facetide.geometry.frames import similarity
from facetide.geometry.polygons import hard_polygon
from facetide.geometry.raster import Stencil, rasterise
from facetide.landmarks import marks

SCALE = 3.0
"""Pixels to the millimetre."""
SHAPE = 1200, 1024
ORIGIN = np.array([511.5, 500], np.float32)
WHOLE = Box(0, 0, SHAPE[1], SHAPE[0], SHAPE)
SKIN_BOX = Box(224, 160, 576, 928, (928, 576))
"""All that can be bare: head, ears and neck."""
FACE_BOX = Box(288, 284, 448, 576, (288, 224))
"""The face from hairline to chin, at half the resolution, which is all that snapshots have."""
CHEEKS = 35, 32, 12
"""A `spot`."""
STEADY = marks.LIDS + marks.NOSE_BASE + marks.OUTER_LIPS + marks.JAW
"""The marks by which two shapes are set on each other."""


def to_pixels(millimetres: Floats) -> Floats:
    """The canvas's pixels at places of a shape."""
    return (millimetres * SCALE + ORIGIN).astype(np.float32)


def millimetre_grid(box: Box = WHOLE) -> tuple[Floats, Floats]:
    """The x and the y of each cell of the canvas, or of a box of it."""
    across, down = (
        (((np.arange(count) + 0.5) * cell - 0.5 + start - origin) / SCALE).astype(np.float32)
        for count, cell, start, origin in zip(box.shape[::-1], box.cell, (box.left, box.top), ORIGIN, strict=True)
    )
    return np.tile(across, (len(down), 1)), np.tile(down[:, None], len(across))


def spline(points: Floats, parts: int = 4) -> Floats:
    """A Catmull-Rom curve through (N, D) points, with this many parts between neighbours."""
    padded = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
    powers = np.vander(np.arange(parts) / parts, 4)
    blend = powers @ np.array([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]]) / 2
    return np.vstack([*(blend @ padded[start : start + 4] for start in range(len(points) - 1)), points[-1]])


def enclosed(shape: Floats, *curves: list[int]) -> Floats:
    """The outline, in the shape's unit, of the smooth curves that run through these marks one after another."""
    return np.vstack([spline(shape[curve]) for curve in curves])


def region(outlines: list[Floats], grow: float = 0.0, feather: float = 0.5, box: Box = WHOLE) -> Floats:
    """A mask of outlines on the canvas or on a box of it, grown and feathered. All are in millimetres."""
    inside = hard_polygon(box.shape, *(box.from_photo(to_pixels(outline)) for outline in outlines))
    distance = cv2.distanceTransform(1 - inside, cv2.DIST_L2, 5) - cv2.distanceTransform(inside, cv2.DIST_L2, 5)
    distance = cv2.GaussianBlur(distance, (0, 0), 1) * np.float32(box.cell[0] / SCALE)
    return ramp(distance, grow + feather, grow - feather)


def skin_region(outlines: list[Floats], grow: float, feather: float) -> Floats:
    """A `region` on the SKIN_BOX."""
    return region(outlines, grow, feather, SKIN_BOX)


def spot(box: Box, across: float, down: float, radius: float) -> Floats:
    """Weights on a box, summing to 1, round a place in millimetres and round its mirror image."""
    x, y = millimetre_grid(box)
    weights = np.exp(-((np.abs(x) - across) ** 2 + (y - down) ** 2) / radius**2)
    return weights / weights.sum()


@dataclass(frozen=True, eq=False)
class Canvas:
    """A mesh whose vertices follow the marks, so that any two shapes define a warp."""

    shape: Floats
    """(189, 2) the neutral mean."""
    vertices: Floats
    """(V, 2) for that shape."""
    follow: Floats
    """(V, 189) how each vertex moves with each mark."""
    triangles: Indices

    def mesh(self, shape: Floats) -> Floats:
        """The vertices for a shape in any unit and place. Far from the marks they move as one body."""
        place = similarity(self.shape[STEADY], shape[STEADY])
        return (place(self.vertices) + self.follow @ (shape - place(self.shape))).astype(np.float32)

    def drawn(self, mesh: Floats, values: Floats, shape: tuple[int, int]) -> Floats:
        """Values at the vertices, spread over a picture in whose pixels the mesh lies."""
        return np.ascontiguousarray(rasterise(mesh, self.triangles, values, shape)[0])

    def on_face(self, values: Floats) -> Floats:
        """Values at the vertices, spread over the FACE_BOX."""
        return self._face_stencil.paint(values)

    def stretch(self, mesh: Floats) -> Floats:
        """(V,) the mesh's area round each vertex, beside the canvas's. It is negative where the mesh has folded."""
        own, usual = (self._areas(vertices) for vertices in (mesh, self.vertices))
        return own / usual

    def _areas(self, vertices: Floats) -> Floats:
        (ax, ay), (bx, by) = (vertices[self.triangles[:, 1:]] - vertices[self.triangles[:, :1]]).transpose(1, 2, 0)
        return np.bincount(self.triangles.ravel(), np.repeat(ax * by - ay * bx, 3), len(vertices)).astype(float)

    @cached_property
    def _face_stencil(self) -> Stencil:
        return Stencil.of(FACE_BOX.from_photo(to_pixels(self.vertices)), self.triangles, FACE_BOX.shape)
