"""Triangulating points on a surface, and the Laplacian of the result."""

import numpy as np
from scipy import sparse
from scipy.spatial import Delaunay

from facetide.arrays import Floats, Indices, Mask

_LONGEST_EDGE = 14.0
"""Millimetres, for a triangle on the outline."""
_MOST_SWEEPS = 40


def _cotangents(vertices: Floats, triangles: Indices) -> tuple[Indices, Indices, Indices, Floats]:
    """Each directed edge's two ends, the corner that faces it, and the cotangent of that corner."""
    first, second, apex = (np.roll(triangles, -shift, 1).ravel() for shift in range(3))
    left, right = vertices[first] - vertices[apex], vertices[second] - vertices[apex]
    return first, second, apex, (left * right).sum(1) / (np.linalg.norm(np.cross(left, right), axis=1) + 1e-9)


def laplacian(vertices: Floats, triangles: Indices) -> sparse.csr_array:
    """The cotangent Laplacian, with weights kept positive so that harmonic maps do not fold."""
    first, second, _, cotangent = _cotangents(vertices, triangles)
    weights = sparse.csr_array((cotangent / 2, (first, second)), shape=(len(vertices),) * 2)
    weights = weights + weights.T
    weights.data = np.clip(weights.data, 0.02, 20)
    return sparse.diags_array(weights.sum(1)) - weights


def _twins(first: Indices, second: Indices) -> Indices:
    """For each directed edge, the one that runs back along it; -1 on the outline."""
    edges = list(zip(first.tolist(), second.tolist(), strict=True))
    number = {edge: index for index, edge in enumerate(edges)}
    return np.array([number.get(edge[::-1], -1) for edge in edges])


def _flipped(triangles: Indices, places: Floats, points: Floats, pinned: Mask) -> Indices:
    """Flip edges until they are Delaunay on the surface, wherever that does not fold the atlas."""
    for _ in range(_MOST_SWEEPS):
        first, second, apex, cotangent = _cotangents(points, triangles)
        twin = _twins(first, second)
        poor = (twin > np.arange(len(twin))) & (cotangent + cotangent[twin] < -1e-3) & ~(pinned[first] | pinned[second])
        touched: set[int] = set()
        for edge in np.flatnonzero(poor):
            pair = [int(edge) // 3, int(twin[edge]) // 3]
            new = np.array([[apex[edge], first[edge], apex[twin[edge]]], [apex[twin[edge]], second[edge], apex[edge]]])
            if touched.isdisjoint(pair) and (np.linalg.det(places[new[:, 1:]] - places[new[:, :1]]) > 1e-6).all():
                triangles[pair] = new
                touched.update(pair)
        if not touched:
            break
    return triangles


def _peeled(triangles: Indices, points: Floats) -> Indices:
    """Without the long slivers that round off the outline."""
    while True:
        first, second, *_ = _cotangents(points, triangles)
        long = np.linalg.norm(points[first] - points[second], axis=1) > _LONGEST_EDGE
        outer = (long & (_twins(first, second) < 0)).reshape(-1, 3).any(1)
        if not outer.any():
            return triangles
        triangles = triangles[~outer]


def triangulate(places: Floats, points: Floats, pinned: Mask) -> Indices:
    """Well-shaped triangles over 3D `points` whose flat `places` are known. `pinned` ones keep their flat edges."""
    return _peeled(_flipped(Delaunay(places).simplices.astype(np.int32), places, points, pinned), points)
