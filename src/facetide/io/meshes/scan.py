"""A mesh or a point cloud as its file holds it: every vertex, in its order, unit and place."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from facetide.arrays import Floats, Indices, Mask, Pixels
from facetide.geometry.surface import area_normals, unit

SCAN_SUFFIXES = (".glb", ".obj", ".ply", ".stl", ".pcd")


@dataclass(frozen=True, eq=False)
class UVTexture:
    """A texture, and where each corner of each triangle lies on it."""

    image: Pixels
    """Empty where a mesh has texture coordinates and no picture."""
    uv: Floats
    """(U, 2) in 0..1, v down."""
    corners: Indices
    """(T, 3) rows of `uv`."""


@dataclass(frozen=True, eq=False)
class Scan:
    vertices: Floats = field(repr=False)
    """(V, 3). A depth camera's cloud has NaN where it saw nothing."""
    triangles: Indices = field(repr=False, default_factory=lambda: np.zeros((0, 3), int))
    colours: np.ndarray | None = field(repr=False, default=None)
    """(V, 3) uint8 sRGB."""
    skinning: UVTexture | None = field(repr=False, default=None)
    polygon_sizes: Indices | None = field(repr=False, default=None)
    """The corners of each polygon, where `triangles` are the fans of larger ones."""
    name: str = "scan"
    files: tuple[Path, ...] = ()
    """All that were read for it, so that none is written over."""

    @property
    def measured(self) -> Mask:
        return np.asarray(np.isfinite(self.vertices).all(1))

    @property
    def texture(self) -> Pixels | None:
        return self.skinning.image if self.skinning is not None and self.skinning.image.size else None

    @property
    def has_colour(self) -> bool:
        return self.colours is not None or self.texture is not None

    def normals(self) -> Floats:
        """Smooth even where vertices are doubled along a seam of the texture. A cloud's are 0."""
        if not len(self.triangles):
            return np.zeros_like(self.vertices)
        distinct, welded = np.unique(np.nan_to_num(self.vertices), axis=0, return_inverse=True)
        normals = unit(area_normals(distinct / np.ptp(distinct), welded[self.triangles]) * 1e6)[welded]
        normals[~normals.any(1)] = (0, 0, 1)  # glTF demands unit normals even of unused vertices
        return normals

    def vertex_colours(self) -> np.ndarray:
        """Its own, or those of its texture, or grey."""
        split = self.split_at_seams()[1]
        if split.skinning is None or split.texture is None:
            return np.full(self.vertices.shape, 200, np.uint8) if self.colours is None else self.colours
        columns, rows = np.floor(split.skinning.uv[: len(self.vertices)] * split.texture.shape[1::-1]).astype(int).T
        return split.texture[rows % split.texture.shape[0], columns % split.texture.shape[1]]

    def split_at_seams(self) -> tuple[Indices, "Scan"]:
        """The same mesh with one place on the texture for each vertex, and the vertex that each came from.

        The vertices keep their numbers; the copies that seams need follow them.
        """
        count = len(self.vertices)
        if self.skinning is None:
            return np.arange(count), self
        uv, size = self.skinning.uv, len(self.skinning.uv)
        pairs, corners = np.unique(self.triangles.astype(np.int64) * size + self.skinning.corners, return_inverse=True)
        owners = pairs // size
        is_copy = np.diff(owners, prepend=-1) == 0
        numbers = np.where(is_copy, count + np.cumsum(is_copy) - 1, owners)
        sources = np.append(np.arange(count), owners[is_copy])
        places = np.zeros((len(sources), 2))
        places[numbers] = uv[pairs % size]
        triangles = numbers[corners]
        skinning = UVTexture(self.skinning.image, places, triangles)
        colours = None if self.colours is None else self.colours[sources]
        split = replace(self, vertices=self.vertices[sources], triangles=triangles, colours=colours, skinning=skinning)
        return sources, split


def fans(sizes: Indices) -> Indices:
    """(T, 3) positions in a list of polygons' corners, of the triangles that cover those polygons."""
    first = np.repeat(np.cumsum(sizes) - sizes, sizes - 2)
    step = np.arange(len(first)) - np.repeat(np.cumsum(sizes - 2) - (sizes - 2), sizes - 2)
    return np.column_stack([first, first + step + 1, first + step + 2])


def side_by_side(images: Sequence[Pixels], uv: Floats, corners: Indices, pages: Indices) -> UVTexture:
    """One texture for triangles that each lie on their own page of several."""
    if len(images) == 1:
        return UVTexture(images[0], uv, corners)
    across = int(np.ceil(np.sqrt(len(images))))
    down, side = -(-len(images) // across), max(max(image.shape) for image in images)
    side = min(side, 8192 // across)
    sheet = np.zeros((down * side, across * side, 3), np.uint8)
    for page, image in enumerate(images):
        top, left = page // across * side, page % across * side
        sheet[top : top + side, left : left + side] = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    pairs, corners = np.unique(pages[:, None].astype(np.int64) * len(uv) + corners, return_inverse=True)
    rows, columns = np.divmod(pairs // len(uv), across)
    inside = uv[pairs % len(uv)].clip(0.5 / side, 1 - 0.5 / side)
    return UVTexture(sheet, (inside + np.column_stack([columns, rows])) / (across, down), corners)
