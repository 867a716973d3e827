"""A mesh or a point cloud as its file holds it: every vertex, in its order, unit and place."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from facetide.arrays import Floats, Indices, Mask, Pixels
from facetide.geometry.surface import area_normals, unit

SCAN_SUFFIXES = (".glb", ".gltf", ".obj", ".ply", ".off", ".stl", ".pcd")
"""Of the files that are read."""
NO_IMAGE = np.zeros((0, 0, 3), np.uint8)
GREY = 200
"""The sRGB level of a surface that has no colour."""


@dataclass(frozen=True, eq=False)
class UVTexture:
    """A texture, and where each corner of each triangle lies on it."""

    image: Pixels
    """Empty where a mesh has texture coordinates and no picture."""
    uv: Floats
    """(U, 2) with v down. The image spans 0..1, and repeats beyond."""
    corners: Indices
    """(T, 3) rows of `uv`."""
    normal_map: Pixels | None = None
    """Fine relief in tangent space, with green up, as glTF has it."""

    @staticmethod
    def by_corner(image: Pixels, uv: Floats) -> "UVTexture":
        """From the (T, 3, 2) coordinates of every corner. Equal ones become one row."""
        distinct, corners = np.unique(np.ascontiguousarray(uv, float).view(complex)[..., 0], return_inverse=True)
        return UVTexture(image, distinct.view(float).reshape(-1, 2), corners)

    def in_first_tile(self) -> "UVTexture":
        """The same mapping, with the middle of every triangle in 0..1."""
        tiles = np.floor(self.uv[self.corners].mean(1, keepdims=True))
        return UVTexture.by_corner(self.image, self.uv[self.corners] - tiles) if tiles.any() else self


@dataclass(frozen=True, eq=False)
class Scan:
    """A mesh or a point cloud, with vertex colours, a texture or neither."""

    vertices: Floats = field(repr=False)
    """(V, 3). A depth camera's cloud has NaN where it saw nothing."""
    triangles: Indices = field(repr=False, default_factory=lambda: np.zeros((0, 3), int))
    """(T, 3) vertex numbers. A cloud has none."""
    colours: np.ndarray | None = field(repr=False, default=None)
    """(V, 3) uint8 sRGB."""
    uv_texture: UVTexture | None = field(repr=False, default=None)
    polygon_sizes: Indices | None = field(repr=False, default=None)
    """The number of corners of each polygon, where `triangles` are the fans of larger ones."""
    name: str = "scan"
    """What messages call it."""
    files: tuple[Path, ...] = ()
    """The files that were read for it, so that none is written over."""
    metres_per_unit: float | None = None
    """Known once its face has been found, and from the start for glTF."""

    @property
    def measured(self) -> Mask:
        """(V,) which vertices have a position."""
        return np.asarray(np.isfinite(self.vertices).all(1))

    @property
    def measured_triangles(self) -> Indices:
        """The triangles whose corners all have a position."""
        return self.triangles[self.measured[self.triangles].all(1)]

    @property
    def texture(self) -> Pixels | None:
        """The 8-bit sRGB image of its texture, if it has one."""
        return self.uv_texture.image if self.uv_texture is not None and self.uv_texture.image.size else None

    @property
    def has_colour(self) -> bool:
        """Whether it has vertex colours or a texture."""
        return self.colours is not None or self.texture is not None

    def normals(self) -> Floats:
        """(V, 3) unit normals, smooth even where vertices are doubled along a texture seam. A cloud's are 0."""
        if not len(self.triangles):
            return np.zeros_like(self.vertices)
        vertices = np.nan_to_num(self.vertices)
        order = np.lexsort(vertices.T)  # several times as quick as `np.unique` along an axis
        is_new = np.append(True, np.diff(vertices[order], axis=0).any(1))
        distinct, welded = vertices[order[is_new]], (np.cumsum(is_new) - 1)[np.argsort(order)]
        normals = unit(area_normals(distinct / np.ptp(distinct), welded[self.measured_triangles]) * 1e6)[welded]
        normals[~normals.any(1)] = (0, 0, 1)  # glTF demands unit normals even of unused vertices
        return normals

    def vertex_colours(self) -> np.ndarray:
        """(V, 3) uint8 sRGB: its vertex colours, or its texture at each vertex, or grey."""
        split = self.split_at_seams()[1]
        if split.uv_texture is None or split.texture is None:
            return np.full(self.vertices.shape, GREY, np.uint8) if self.colours is None else self.colours
        columns, rows = np.floor(split.uv_texture.uv[: len(self.vertices)] * split.texture.shape[1::-1]).astype(int).T
        return split.texture[rows % split.texture.shape[0], columns % split.texture.shape[1]]

    def split_at_seams(self) -> tuple[Indices, "Scan"]:
        """The same mesh with one texture coordinate for each vertex, and the vertex that each came from.

        The vertices keep their numbers; the copies that seams need follow them.
        """
        count = len(self.vertices)
        if self.uv_texture is None:
            return np.arange(count), self
        uv, size = self.uv_texture.uv, len(self.uv_texture.uv)
        pairs, corners = np.unique(
            self.triangles.astype(np.int64) * size + self.uv_texture.corners, return_inverse=True
        )
        owners = pairs // size
        is_copy = np.diff(owners, prepend=-1) == 0
        numbers = np.where(is_copy, count + np.cumsum(is_copy) - 1, owners)
        sources = np.append(np.arange(count), owners[is_copy])
        places = np.zeros((len(sources), 2))
        places[numbers] = uv[pairs % size]
        triangles = numbers[corners]
        uv_texture = UVTexture(self.uv_texture.image, places, triangles)
        colours = None if self.colours is None else self.colours[sources]
        split = replace(
            self, vertices=self.vertices[sources], triangles=triangles, colours=colours, uv_texture=uv_texture
        )
        return sources, split


def fans(sizes: Indices) -> Indices:
    """(T, 3) positions in a list of polygons' corners, of the triangles that cover those polygons."""
    counts = (sizes - 2).clip(0)
    first = np.repeat(np.cumsum(sizes) - sizes, counts)
    step = np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.column_stack([first, first + step + 1, first + step + 2])


def strip(vertices: Indices) -> Indices:
    """The (T, 3) triangles of a triangle strip, all wound alike. A negative number starts a new strip."""
    steps = np.arange(len(vertices) - 2)
    odd = (steps - np.maximum.accumulate(np.where(vertices[steps] < 0, steps + 1, 0))) % 2
    triangles = vertices[np.column_stack([steps, steps + 1 + odd, steps + 2 - odd])]
    return triangles[((triangles >= 0) & (triangles != np.roll(triangles, 1, 1))).all(1)]
