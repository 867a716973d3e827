"""Areas and normals of triangle meshes."""

import numpy as np

from facetide.arrays import Floats, Indices


def triangle_areas(corners: Floats) -> Floats:
    """The (T,) areas of triangles with (T, 3, 3) corners."""
    return np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2


def area_normals(vertices: Floats, triangles: Indices) -> Floats:
    """(V, 3) normals whose length is the area that belongs to the vertex."""
    corners = triangles.T.astype(np.intp, order="C")
    first, second, third = (vertices.T.take(corner, axis=1) for corner in corners)
    (ax, ay, az), (bx, by, bz) = second - first, third - first
    crossed = (part.astype(float, copy=False) for part in (ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx))
    return np.column_stack([sum(np.bincount(each, part, len(vertices)) for each in corners) for part in crossed]) / 6


def lengths(vectors: Floats) -> Floats:
    """The vectors' lengths along the last axis, which are never quite 0."""
    return np.sqrt(np.einsum("...c,...c->...", vectors, vectors) + 1e-20)


def unit(vectors: Floats) -> Floats:
    """The vectors scaled to length 1 along the last axis. Zero stays zero."""
    return vectors / lengths(vectors)[..., None]


def vertex_normals(vertices: Floats, triangles: Indices) -> Floats:
    """(V, 3) unit normals, weighted by the areas of the triangles."""
    return unit(area_normals(vertices, triangles)).astype(np.float32)
