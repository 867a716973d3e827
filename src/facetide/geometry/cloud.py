"""Giving a point cloud a surface, thinning it, and taking it apart."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from facetide.arrays import Floats, Indices
from facetide.geometry.closest import dot
from facetide.geometry.surface import unit

_NEIGHBOURS, _FAN = 16, 8
"""How many neighbours give a point its normal, and its fan of triangles."""
_WIDEST_ANGLE = 0.8 * np.pi
"""Of a fan's triangle. A wider gap is the border of the surface."""
_WELD = 2e-6
"""The share of a mesh's extent within which vertices are the same."""
_LONGEST_EDGE = 2.5
"""In the spacings of the points around it. Longer edges would bridge holes and jumps in depth."""


def triangulate(points: Floats) -> tuple[Floats, Floats, Indices]:
    """How far to move each point to even out the noise, normals of either sign, and a fan of triangles round each."""
    distances, near = KDTree(points, balanced_tree=False).query(points, min(_NEIGHBOURS, len(points)))
    around = points[near] - points[:, None]
    centred = around - around.mean(1, keepdims=True)
    axes = np.linalg.eigh(centred.transpose(0, 2, 1) @ centred)[1]
    normals = axes[..., 0]
    normals = unit(np.einsum("nk,nkc->nc", dot(normals[near], normals[:, None]), normals[near]))
    # Measured along the mean of two points' normals, a curved surface has no height, so it does not shrink.
    theirs = normals[near] * np.sign(dot(normals[near], normals[:, None]))[..., None]
    heights = dot(around, unit(theirs + normals[:, None])).mean(1)

    flat = around[:, 1 : _FAN + 1] @ axes[..., 1:]
    angles = np.arctan2(flat[..., 1], flat[..., 0])
    order = angles.argsort(1)
    ring, angles, lengths = (np.take_along_axis(a, order, 1) for a in (near[:, 1:], angles, distances[:, 1:]))
    short = lengths <= _LONGEST_EDGE * distances[:, 4][near].min(1, keepdims=True)
    kept = short & np.roll(short, -1, 1) & ((np.roll(angles, -1, 1) - angles) % (2 * np.pi) < _WIDEST_ANGLE)
    triangles = np.stack([np.broadcast_to(near[:, :1], ring.shape), ring, np.roll(ring, -1, 1)], 2)[kept]
    return heights[:, None] * normals, normals, triangles


def cells(points: Floats, side: float) -> Indices:
    """For each point, the number of the cube of this side that holds it, counting only those in use."""
    keys = np.zeros(len(points), np.int64)
    for axis in points.T[::-1]:  # one by one, since NumPy is slow over a short last axis
        keys = (keys << 21) + np.rint((axis - axis.min()) / side).astype(np.int64)
    return np.unique(keys, return_inverse=True)[1]


def weld(points: Floats) -> Indices:
    """For each point, a number that it shares with those in the same place."""
    return cells(points, _WELD * max(map(np.ptp, points.T)))


def group_means(values: np.ndarray, groups: Indices) -> Floats:
    """The mean of the (N, C) values in each numbered group."""
    return np.column_stack([np.bincount(groups, column) for column in values.T]) / np.bincount(groups)[:, None]


def clusters(points: Floats, most: int) -> Indices:
    """For each point, the number of its cube in the finest grid that leaves no more than `most` in use."""
    side = float(np.ptp(np.percentile(points[::7], [2, 98], axis=0), axis=0).max()) / np.sqrt(most) / 2
    while (groups := cells(points, side)).max() >= most:
        side *= 1.05 * np.sqrt((groups.max() + 1) / most)
    return groups


def pieces(count: int, triangles: Indices) -> Indices:
    """For each vertex, the number of the connected piece that it belongs to."""
    ends = triangles.ravel(), np.roll(triangles, 1, 1).ravel()
    return connected_components(sparse.coo_array((np.ones(triangles.size, bool), ends), (count, count)), False)[1]
