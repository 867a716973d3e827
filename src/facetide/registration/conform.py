"""Non-rigid ICP: moving a fitted head onto the measured surface, as far as the scans extend."""

from collections.abc import Sequence
from dataclasses import dataclass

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
from facetide.registration.surface import PlacedSurface


@dataclass(frozen=True)
class _Membrane:
    """The elastic sheet that smooths the offsets from the fit to the scans. Lengths are in millimetres."""

    stages: tuple[tuple[float, float], ...] = ((60.0, 8.0), (8.0, 4.0), (1.0, 2.0), (0.12, 1.2))
    """From broad to fine: the stiffness in square millimetres, and the distance at which a match counts half."""
    noise_stiffness: float = 3.0
    """Times the variance of a noisy cloud, the least stiffness."""
    fade: float = 25.0
    """The length over which the offsets die away in a hole."""
    edge_weight: float = 0.3
    shortest_edge: float = 0.5
    fold_cosine: float = 0.15
    """The least cosine between a triangle's normals before and after; below it the triangle has folded."""
    unfoldings: int = 6
    folded_weight: float = 0.02
    beside_fold_weight: float = 0.4
    """In each unfolding, these scale the weights of a folded triangle's corners and of their neighbours."""
    measured_weights: tuple[float, float] = (0.02, 0.2)
    measured_gaps: tuple[float, float] = (1.5, 0.5)
    """The weights, and the gaps left to the scan, over which a vertex goes from guessed to measured."""


_MEMBRANE = _Membrane()
_NOSTRIL_RADIUS, _NOSTRIL_AREA = 40.0, 0.2
"""A nostril lies within these millimetres of the nose's tip, and has less than this share of its area in the atlas."""


def _laplacian(vertices: Floats, triangles: Indices) -> sparse.csr_array:
    """The matrix of `sum_edges |d_i - d_j|^2 / length^2`: strain, so that short edges do not turn over."""
    first, second = triangles.ravel(), np.roll(triangles, 1, 1).ravel()
    edges = vertices[first] - vertices[second]
    stiffness = _MEMBRANE.edge_weight / (dot(edges, edges) + _MEMBRANE.shortest_edge**2)
    weights = sparse.csr_array((stiffness, (first, second)), (len(vertices),) * 2)
    weights = weights + weights.T
    return sparse.diags_array(weights.sum(1)) - weights


def _smoothed(laplacian: sparse.csr_array, stiffness: float, targets: Floats, weights: Floats) -> Floats:
    """`argmin_d sum_v w_v |d_v - target_v|^2 + stiffness (strain(d) + |d|^2 / fade^2)`."""
    system = (stiffness * laplacian + sparse.diags_array(weights + stiffness / _MEMBRANE.fade**2)).tocsc()
    # Its factors are so sparse that SuperLU's dense blocks only cost time.
    factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=1, options={"SymmetricMode": True})
    return factors.solve(weights[:, None] * targets)


def _triangle_normals(vertices: Floats, triangles: Indices) -> Floats:
    first, second, third = vertices[triangles.T]
    return np.cross(second - first, third - first)


def nostrils(model: MorphableModel) -> Indices:
    """The vertices on the walls of the nostrils."""
    mean, triangles = model.geometry.mean, model.template.triangles
    near = np.linalg.norm(mean - mean[topology.NOSE_TIP], axis=1) < _NOSTRIL_RADIUS
    triangles = triangles[near[triangles.T].any(0)]
    flat = np.pad(model.template.uv * ATLAS_MILLIMETRES, ((0, 0), (0, 1)))
    in_atlas, on_head = (
        np.bincount(triangles.ravel(), triangle_areas(at[triangles]).repeat(3), len(mean)) for at in (flat, mean)
    )
    return np.flatnonzero(near & (in_atlas < _NOSTRIL_AREA * on_head))


def without_nostrils(model: MorphableModel, vertices: Floats) -> Floats:
    """The head with skin stretched over its nostrils. Scanners do not see into them, and their walls would tangle."""
    inside, closed = nostrils(model), vertices.astype(float)
    triangles = model.template.triangles
    laplacian = _laplacian(np.zeros_like(closed), triangles[np.isin(triangles.T, inside).any(0)])[inside]
    closed[inside] -= np.linalg.solve(laplacian[:, inside].toarray(), laplacian @ closed)
    return closed


def folded(template: Template, fitted: Floats, vertices: Floats) -> Mask:
    """The triangles of skin that have turned over."""
    turned = (
        dot(*(unit(_triangle_normals(head, template.triangles)) for head in (fitted, vertices))) < _MEMBRANE.fold_cosine
    )
    turned[template.caps] = False
    return turned


def _offsets_to(
    scans: Sequence[PlacedSurface], vertices: Floats, normals: Floats, cauchy_scale: float, tries: int
) -> Floats:
    """(V, 4): the offset to the scans' mean surface, and its weight. Each scan fades out toward its border."""
    matches = [scan.match(vertices, normals, tries) for scan in scans]
    weights = np.array([match.agreement * cauchy(match.distances, cauchy_scale) ** 2 for match in matches])
    offsets = np.einsum("sv,svc->vc", weights, [match.offsets for match in matches]) / (weights.sum(0)[:, None] + 1e-9)
    return np.column_stack([offsets, weights.sum(0)])


def conform(model: MorphableModel, head: Floats, scans: Sequence[PlacedSurface]) -> tuple[Floats, Floats]:
    """The (V, 3) vertices on the scans, and for each how far it was measured, from 0 to 1."""
    template, fitted = model.template, without_nostrils(model, head)
    laplacian, vertices = _laplacian(fitted, template.triangles), fitted.astype(float)
    noise = min(scan.surface.noise * scan.placement.scale for scan in scans)
    for least, cauchy_scale in _MEMBRANE.stages:
        stiffness = max(least, _MEMBRANE.noise_stiffness * noise**2)
        normals = vertex_normals(vertices, template.triangles)
        found = _offsets_to(scans, vertices, normals, cauchy_scale, 3 if cauchy_scale == _MEMBRANE.stages[-1][1] else 1)
        targets, weights = vertices + found[:, :3] - fitted, found[:, 3]
        vertices = fitted + _smoothed(laplacian, stiffness, targets, weights)
    for _ in range(_MEMBRANE.unfoldings):
        corners = template.triangles[folded(template, fitted, vertices)]
        if not corners.size:
            break
        weights[corners] *= _MEMBRANE.folded_weight
        weights[np.unique(laplacian[corners.ravel()].indices)] *= _MEMBRANE.beside_fold_weight
        vertices = fitted + _smoothed(laplacian, stiffness, targets, weights)
    gaps = np.linalg.norm(vertices - fitted - targets, axis=1)
    return vertices, ramp(weights, *_MEMBRANE.measured_weights) * ramp(gaps, *_MEMBRANE.measured_gaps)
