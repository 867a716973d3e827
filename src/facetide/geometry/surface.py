"""Areas and normals of triangle meshes."""

import numpy as np

from facetide.arrays import Floats, Indices


def triangle_areas(corners: Floats) -> Floats:
    """The (T,) areas of triangles with (T, 3, 3) corners."""
    return np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2


def area_normals(vertices: Floats, triangles: Indices) -> Floats:
    """(V, 3) normals whose length is the area that belongs to the vertex."""
    first, second, third = vertices.T.take(triangles.T, axis=1).swapaxes(0, 1)
    crossed = np.cross(second - first, third - first, axis=0) / 6
    corners = triangles.T.ravel()
    return np.column_stack([np.bincount(corners, np.tile(axis, 3), len(vertices)) for axis in crossed])


def unit(vectors: Floats) -> Floats:
    """The vectors scaled to length 1 along the last axis. Zero stays zero."""
    return vectors / np.sqrt(np.einsum("...c,...c->...", vectors, vectors) + 1e-20)[..., None]


def vertex_normals(vertices: Floats, triangles: Indices) -> Floats:
    """(V, 3) unit normals, weighted by the areas of the triangles."""
    return unit(area_normals(vertices, triangles)).astype(np.float32)
