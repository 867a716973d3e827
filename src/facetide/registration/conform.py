"""Moving a fitted head onto the measured surface, as far as the scans reach."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from facetide.arrays import Floats, Indices, Mask
from facetide.fitting.solver import cauchy
from facetide.geometry.closest import dot
from facetide.geometry.fields import ramp
from facetide.geometry.surface import triangle_areas, unit, vertex_normals
from facetide.landmarks import topology
from facetide.model.morphable import MorphableModel
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.registration.surface import Placed

_STAGES = ((60.0, 8.0), (8.0, 4.0), (1.0, 2.0), (0.12, 1.2))
"""Stiffness in square millimetres, and the millimetres at which a distance counts half. From broad to fine."""
_NOISE_STIFFNESS = 3.0
"""Times the variance of a noisy cloud, the least stiffness."""
_FADE = 25.0
"""Millimetres over which the departure from the fit dies away in a hole."""
_SHORTEST_EDGE = 0.5
_MOST_TURN = 0.15
"""The least cosine between a triangle's normals before and after; beyond it the triangle is folding."""
_UNFOLDINGS = 6
_NOSTRIL_REACH, _SQUEEZED = 40.0, 0.2
"""A nostril lies within these millimetres of the nose's tip, and has less than this share of its area in the atlas."""


def _membrane(vertices: Floats, triangles: Indices) -> sparse.csr_array:
    """The matrix of `sum_edges |d_i - d_j|^2 / length^2`: strain, so that short edges do not turn over."""
    first, second = triangles.ravel(), np.roll(triangles, 1, 1).ravel()
    edges = vertices[first] - vertices[second]
    weights = sparse.csr_array((0.3 / (dot(edges, edges) + _SHORTEST_EDGE**2), (first, second)), (len(vertices),) * 2)
    weights = weights + weights.T
    return sparse.diags_array(weights.sum(1)) - weights


def _smoothed(membrane: sparse.csr_array, stiffness: float, targets: Floats, weights: Floats) -> Floats:
    """`argmin_d sum_v w_v |d_v - target_v|^2 + stiffness (strain(d) + |d|^2 / fade^2)`."""
    system = (stiffness * membrane + sparse.diags_array(weights + stiffness / _FADE**2)).tocsc()
    factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return factors.solve(weights[:, None] * targets)


def _facing(vertices: Floats, triangles: Indices) -> Floats:
    first, second, third = vertices[triangles.T]
    return np.cross(second - first, third - first)


def nostrils(model: MorphableModel) -> Indices:
    """The vertices on their walls."""
    mean, triangles = model.geometry.mean, model.template.triangles
    flat = np.pad(model.template.uv * ATLAS_MILLIMETRES, ((0, 0), (0, 1)))
    in_atlas, on_head = (np.bincount(triangles.ravel(), triangle_areas(at[triangles]).repeat(3)) for at in (flat, mean))
    near = np.linalg.norm(mean - mean[topology.NOSE_TIP], axis=1) < _NOSTRIL_REACH
    return np.flatnonzero(near & (in_atlas < _SQUEEZED * on_head))


def without_nostrils(model: MorphableModel, vertices: Floats) -> Floats:
    """The head with skin stretched over its nostrils. Scanners do not see into them, and their walls would tangle."""
    inside, closed = nostrils(model), vertices.astype(float)
    membrane = _membrane(np.zeros_like(closed), model.template.triangles)[inside]
    closed[inside] -= np.linalg.solve(membrane[:, inside].toarray(), membrane @ closed)
    return closed


def folded(template: Template, fitted: Floats, vertices: Floats) -> Mask:
    """The triangles of skin that have turned over."""
    turned = dot(*(unit(_facing(head, template.triangles)) for head in (fitted, vertices))) < _MOST_TURN
    turned[template.caps] = False
    return turned


def _measured(scans: Sequence[Placed], vertices: Floats, normals: Floats, reach: float, tries: int) -> Floats:
    """(V, 4): the way to the scans' mean surface, and how far to trust it. Each scan fades out toward its border."""
    matches = [scan.match(vertices, normals, tries) for scan in scans]
    weights = np.array([match.agreement * cauchy(match.distances, reach) ** 2 for match in matches])
    offsets = np.einsum("sv,svc->vc", weights, [match.offsets for match in matches]) / (weights.sum(0)[:, None] + 1e-9)
    return np.column_stack([offsets, weights.sum(0)])


def conform(model: MorphableModel, head: Floats, scans: Sequence[Placed]) -> tuple[Floats, Floats]:
    """The (V, 3) vertices on the scans, and for each how far it was measured, from 0 to 1."""
    template, fitted = model.template, without_nostrils(model, head)
    membrane, vertices = _membrane(fitted, template.triangles), fitted.astype(float)
    noise = min(scan.surface.noise * scan.placement.scale for scan in scans)
    for least, reach in _STAGES:
        stiffness = max(least, _NOISE_STIFFNESS * noise**2)
        normals = vertex_normals(vertices, template.triangles)
        found = _measured(scans, vertices, normals, reach, 3 if reach == _STAGES[-1][1] else 1)
        targets, weights = vertices + found[:, :3] - fitted, found[:, 3]
        vertices = fitted + _smoothed(membrane, stiffness, targets, weights)
    for _ in range(_UNFOLDINGS):
        corners = template.triangles[folded(template, fitted, vertices)]
        if not corners.size:
            break
        weights[corners] *= 0.02
        weights[np.unique(membrane[corners.ravel()].indices)] *= 0.4
        vertices = fitted + _smoothed(membrane, stiffness, targets, weights)
    return vertices, ramp(weights, 0.02, 0.2) * ramp(np.linalg.norm(vertices - fitted - targets, axis=1), 1.5, 0.5)
