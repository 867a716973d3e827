"""The mesh that all faces share, and its texture atlas."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from facetide.arrays import Floats, Indices, Mask
from facetide.geometry.polygons import hard_polygon
from facetide.geometry.raster import Stencil
from facetide.landmarks import topology

ATLAS_MILLIMETRES = 300.0
"""The atlas's width, at the scale that holds in the middle of the face."""
OPENINGS = (topology.RIGHT_EYE, topology.LEFT_EYE, topology.INNER_LIPS)


@dataclass(frozen=True, eq=False)
class Template:
    """A head without its back. The first 468 vertices are the landmarks, in the network's order."""

    triangles: Indices
    """(T, 3), anticlockwise from outside. They include the caps over the openings."""
    caps: Indices
    """The triangles that span the eyes and the mouth."""
    uv: Floats
    """(V, 2) in 0..1, v down."""
    mirror: Indices
    """Each vertex's twin on the other side."""
    face: Floats
    """(V,) 1 on the face proper, falling to 0 toward the ears, scalp and neck."""
    near_landmarks: Indices
    near_weights: Floats
    """(V, 6) each vertex's nearest landmarks along the skin, and how much it follows each."""

    def texels(self, size: int) -> Floats:
        """The vertices in the pixel coordinates of an atlas."""
        return self.uv * np.float32(size) - np.float32(0.5)

    def to_atlas(self, values: Floats, size: int, fill: float = 0.0) -> Floats:
        """Paint (V,) or (V, C) values, with up to four channels, into the atlas."""
        return _stencil(self, size).paint(values, fill)

    def region(self, outlines: tuple[list[int], ...], size: int, grow: float = 0.0, feather: float = 1.0) -> Floats:
        """An atlas mask of landmark outlines, grown and feathered by millimetres."""
        inside = hard_polygon((size, size), *(self.texels(size)[outline] for outline in outlines))
        left, top, width, height = cv2.boundingRect(inside)
        reach = round(1.1 * max(grow + feather / 2, 0) * size / ATLAS_MILLIMETRES) + 3
        near = np.s_[max(top - reach, 0) : top + height + reach, max(left - reach, 0) : left + width + reach]
        outward, inward = (cv2.distanceTransform(side, cv2.DIST_L2, 5) for side in (1 - inside[near], inside[near]))
        mask = np.zeros((size, size), np.float32)
        mask[near] = np.clip(0.5 + (grow - (outward - inward) * (ATLAS_MILLIMETRES / size)) / feather, 0, 1)
        return mask

    def spread(self, offsets: Floats) -> Floats:
        """Carry (468, 3) offsets of the landmarks to all vertices."""
        return (self.near_weights[:, None] @ offsets[self.near_landmarks])[:, 0]


def on_ears(vertices: Floats) -> Mask:
    """Which vertices of a head of adult size, on the template's axes, belong to the ears and the skin round them."""
    x, y, z = vertices.T
    return (np.abs(x) > 55) & (((y - 8) / 36) ** 2 + ((z - 6) / 30) ** 2 < 1)


@lru_cache(8)
def _stencil(template: Template, size: int) -> Stencil:
    return Stencil.of(template.texels(size), template.triangles, (size, size))
