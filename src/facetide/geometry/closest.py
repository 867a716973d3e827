"""The closest points of a triangle mesh."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from facetide.arrays import Floats, Indices
from facetide.cores import each
from facetide.geometry.surface import triangle_areas

_SAMPLES = 30_000
"""Samples spread by area, beside each triangle's centre, so that large and thin triangles are found too."""
_AT_ONCE = 2000
"""Points in a batch, so that a large scan needs little memory and the work can be shared."""


def dot(first: Floats, second: Floats) -> Floats:
    """The dot products along the last axis."""
    return np.einsum("...c,...c->...", first, second)


def mixed(values: Floats, corners: Indices, weights: Floats) -> Floats:
    """(N, C) values of vertices, interpolated between (N, K) corners."""
    return np.einsum("nk,nkc->nc", weights, values[corners])


def _barycentric(points: Floats, corners: Floats) -> Floats:
    """The (N, 3) weights of each (3, 3) triangle's point that is closest to its own point."""
    edges, offsets = np.roll(corners, -1, 1) - corners, points[:, None] - corners
    normals = np.cross(edges[:, 0], edges[:, 1])
    areas = np.roll(dot(np.cross(edges, offsets), normals[:, None]), -1, 1)
    along = np.clip(dot(offsets, edges) / (dot(edges, edges) + 1e-20), 0, 1)
    gaps = offsets - along[..., None] * edges
    rows, edge = np.arange(len(points)), dot(gaps, gaps).argmin(1)
    on_edge = np.zeros_like(along)
    on_edge[rows, edge], on_edge[rows, (edge + 1) % 3] = 1 - along[rows, edge], along[rows, edge]
    return np.where((areas > 0).all(1, keepdims=True), areas / (np.abs(areas).sum(1, keepdims=True) + 1e-30), on_edge)


@dataclass(frozen=True)
class Closest:
    """A search for the closest points of a mesh, by a k-d tree of samples on its triangles."""

    vertices: Floats
    triangles: Indices
    tree: KDTree
    owners: Indices
    """The triangle of each of the tree's points."""

    @staticmethod
    def of(vertices: Floats, triangles: Indices) -> "Closest":
        """The search for a mesh of (V, 3) vertices and (T, 3) triangles."""
        random, corners = np.random.default_rng(0), vertices[triangles]
        areas = triangle_areas(corners)
        owners = np.repeat(np.arange(len(areas)), (areas * (_SAMPLES / (areas.sum() + 1e-20))).astype(int))
        samples = mixed(vertices, triangles[owners], random.dirichlet(np.ones(3), len(owners)))
        tree = KDTree(
            np.vstack([corners.swapaxes(0, 1).sum(0) / 3, samples]), 32, compact_nodes=False, balanced_tree=False
        )
        return Closest(vertices, triangles, tree, np.append(np.arange(len(areas)), owners))

    def __call__(self, points: Floats, tries: int = 2, slack: float = 0.0) -> tuple[Indices, Floats]:
        """The (N, 3) corners and weights of the closest point among `tries` nearby triangles.

        `slack` is the share by which a far point's answer may be too far, which is much quicker to find.
        """
        parts = np.array_split(points.astype(self.vertices.dtype), 1 + len(points) // _AT_ONCE)
        corners, weights = zip(*each(lambda part: self._closest(part, tries, slack), parts), strict=True)
        return np.vstack(corners), np.vstack(weights)

    def _closest(self, points: Floats, tries: int, slack: float) -> tuple[Indices, Floats]:
        corners = self.triangles[self.owners[self.tree.query(points, tries, slack)[1].ravel()]]
        repeated = np.repeat(points, tries, 0)
        weights = _barycentric(repeated, self.vertices[corners])
        gaps = mixed(self.vertices, corners, weights) - repeated
        best = dot(gaps, gaps).reshape(-1, tries).argmin(1) + tries * np.arange(len(points))
        return corners[best], weights[best]
