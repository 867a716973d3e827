"""Fitting the model to a scan's depth, and to the landmarks and colours of its view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from facetide.arrays import Floats, Indices
from facetide.fitting.landmarks import landmark_term
from facetide.fitting.pixels import Evidence, pixel_term
from facetide.fitting.solver import Quadratic, Solution, cauchy
from facetide.geometry.closest import dot
from facetide.geometry.fields import ramp
from facetide.geometry.frames import Similarity
from facetide.geometry.raster import sample
from facetide.geometry.surface import vertex_normals
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.morphable import MorphableModel
from facetide.model.scene import PIVOT, POSE_SIZE
from facetide.model.template import ATLAS_MILLIMETRES
from facetide.registration.conform import nostrils
from facetide.registration.surface import Match, PlacedSurface, ScanRender

IDENTITY = Similarity(1.0, np.eye(3), np.zeros(3))
_FEATURES = topology.RIGHT_BROW + topology.LEFT_BROW + topology.RIGHT_EYE + topology.LEFT_EYE + topology.OUTER_LIPS
_POSE_DAMPING = np.array([20, 20, 20, 0.005, 0.005, 2000, 0.005])
"""Keeps a `pose_step` short where little of the face was seen, and the head from shrinking onto any patch."""


@dataclass(frozen=True)
class _DepthFit:
    """The weights of the fit. Lengths are in millimetres."""

    cauchy_scales: tuple[float, ...] = (8.0, 5.0, 3.0, 2.0, 1.5, 1.2, 1.0, 1.0)
    """The distance that counts half, in each step: hair, glasses and debris drop out as the fit closes in."""
    rough_scales: tuple[float, ...] = (25.0, 25.0, 18.0, 18.0, 12.0, 12.0, 8.0)
    """The steps before those, for a start that may be 30 degrees off."""
    depth_error: float = 0.45
    """As a share of that scale. It is set above the true error, since neighbouring samples err together."""
    off_face_weight: float = 0.15
    """Of the scalp, ears and neck, which hair and collars cover."""
    colour_steps: int = 2
    """How many of the last steps also compare colours."""
    clay_weight: float = 0.25
    """Of landmarks that were found on clay, which shows neither brows nor lips."""
    feature_radius: float = 8.0
    """How far around them the brows, lids and lips draw the skin along."""
    feature_damping: float = 0.3
    """The weight of staying in place, beside 1 for each landmark of those features."""


@dataclass(frozen=True)
class _Scoring:
    """What tells a face on a scan from a wall or an ear. Costs are in shares of the face."""

    samples: int = 1200
    hit_distance: float = 2.5
    """Millimetres within which a vertex lies on a scan."""
    miss_cost: float = 0.7
    """Of a vertex that the scan passes by."""
    deviation_cost: float = 0.001
    """Of each squared standard deviation from the mean face."""
    relief_width: float = 18.0
    """Millimetres below which shape is relief."""
    reliefs: tuple[float, float] = (0.45, 0.15)
    """The share of the model's relief that every face has, and that no face has."""
    smoothness_cost: float = 0.5
    """Of having no relief."""


_FIT, _SCORING = _DepthFit(), _Scoring()


@dataclass(frozen=True)
class ScanLandmarks:
    """A view of a scan, and the landmarks that the network found in it."""

    render: ScanRender
    landmarks: Landmarks


def pose_jacobian(points: Floats, normals: Floats) -> Floats:
    """The (N, 7) Jacobian of points' moves along their normals, by the parameters of a `pose_step`."""
    arms = points - PIVOT
    return np.column_stack([np.cross(arms, normals), normals[:, 0], -normals[:, 1], dot(arms, normals), normals[:, 2]])


def pose_step(step: Floats) -> Similarity:
    """The transform of seven parameters: a rotation vector, shifts right and down, a log scale, a shift in depth."""
    scale, rotation = float(np.exp(step[5])), cv2.Rodrigues(np.asarray(step[:3], float))[0]
    return Similarity(scale, rotation, PIVOT - scale * rotation @ PIVOT + (step[3], -step[4], step[6]))


def sample_vertices(model: MorphableModel, count: int) -> Indices:
    """About `count` vertices, evenly chosen, that lie outside the eyes, the nostrils and the mouth."""
    template = model.template
    skin = np.setdiff1d(np.arange(len(template.uv)), np.append(template.triangles[template.caps], nostrils(model)))
    return np.random.default_rng(0).permutation(skin)[:count]


def _photo_terms(
    model: MorphableModel, view: ScanLandmarks, pose: Similarity, coefficients: Floats, colour: bool
) -> Quadratic:
    """The landmark and pixel terms of a photo fit, for a head that `pose` moves into the view."""
    camera = view.render.camera
    centre = camera.project(pose(PIVOT[None]))[0, :2]
    scene = replace(camera, rotation=pose.rotation, centre=centre, scale=camera.scale * pose.scale)
    solution = Solution(scene, coefficients, np.zeros(0))
    term = landmark_term(model, view.landmarks.points, solution)
    if colour:
        usable = sample(view.render.covered.astype(np.float32), scene.project(model.sample_geometry.mean)[:, :2])
        term += pixel_term(model, Evidence.of(view.render.pixels, view.landmarks, usable), solution, 1.0)
    # From the camera's axes to the head's. A view says nothing of distance.
    axes, shift = np.eye(len(term.slope)), np.ix_([3, 4, 6], [3, 4, 6])
    axes[:3, :3], axes[shift] = pose.rotation, np.diag([1, -1, 0]) @ pose.rotation * (1, -1, 1)
    return Quadratic(axes.T @ term.curvature @ axes, term.slope @ axes)


def fit_depth(
    model: MorphableModel,
    placed: PlacedSurface,
    view: ScanLandmarks | None = None,
    count: int = 1500,
    rough: bool = False,
) -> tuple[PlacedSurface, Floats]:
    """The scan in line with the head that fits it best, and that head's coefficients.

    Gauss-Newton on `sum_v w_v (normal_v . (closest_v - vertex_v))^2 + |coefficients|^2`, plus the terms of a photo.
    """
    chosen = sample_vertices(model, count)
    basis, coefficients, pose = model.geometry.at(chosen), np.zeros(len(model.geometry)), IDENTITY
    normals = vertex_normals(model.geometry.mean, model.template.triangles)[chosen]
    importance = np.maximum(model.template.face[chosen], _FIT.off_face_weight)
    prior = np.diag(np.append(_POSE_DAMPING, np.ones(len(coefficients))))
    scales = _FIT.rough_scales * rough + _FIT.cauchy_scales
    for step, scale in enumerate(scales):
        points = basis(coefficients)
        match = placed.moved(pose.inverse).match(points, normals)
        weights = importance * match.agreement * cauchy(match.distances, scale) ** 2
        roots = np.sqrt(weights) / (_FIT.depth_error * scale)
        by_modes = (match.normals[:, None].astype(np.float32) @ basis.modes)[:, 0]
        jacobian = np.hstack([pose_jacobian(points, match.normals), by_modes]) * roots[:, None]
        term = Quadratic.of(jacobian.astype(np.float32), dot(match.offsets, match.normals) * roots)
        if view is not None:
            has_colour = placed.surface.colouring is not None
            colour = has_colour and step >= len(scales) - _FIT.colour_steps
            seen, trust = (
                _photo_terms(model, view, pose, coefficients, colour),
                1 if has_colour else _FIT.clay_weight,
            )
            term += Quadratic(trust * seen.curvature, trust * seen.slope)
        move = np.linalg.solve(term.curvature + prior, term.slope - np.append(np.zeros(POSE_SIZE), coefficients))
        pose, coefficients = pose_step(move).then(pose), coefficients + move[POSE_SIZE:]
    return placed.moved(pose.inverse), coefficients


def aligned(
    placed: PlacedSurface, points: Floats, normals: Floats, weights: Floats, cauchy_scales: Sequence[float]
) -> PlacedSurface:
    """The scan turned, shifted and scaled onto fixed points, by point-to-plane ICP with a step for each scale."""
    columns = pose_jacobian(points, normals)
    for scale in cauchy_scales:
        match = placed.match(points, normals)
        roots = np.sqrt(weights * match.agreement) * cauchy(match.distances, scale) / (_FIT.depth_error * scale)
        term = Quadratic.of(columns * roots[:, None], dot(match.offsets, normals) * roots)
        placed = placed.moved(pose_step(term.best(_POSE_DAMPING**-0.5)).inverse)
    return placed


def on_surface(match: Match, within: float) -> float:
    """The share of points that lie on a surface, less a charge for those that it passes by."""
    hits = match.agreement * np.exp(-((match.distances / within) ** 2))
    return float(np.mean(hits - _SCORING.miss_cost * (match.overlap - hits)))


def feature_offsets(
    model: MorphableModel, placed: PlacedSurface, coefficients: Floats, view: ScanLandmarks, seen: PlacedSurface
) -> Floats:
    """(V, 3) moves along the skin that put brows, lids and lips where the scan's view shows them.

    `seen` is the scan as it lay for that view. Depth says little of where these features lie.
    """
    to_portrait, camera = placed.placement.inverse.then(seen.placement), view.render.camera
    misses = view.landmarks.points - camera.project(to_portrait(model.landmark_geometry(coefficients)))
    misses = misses * (1, -1, 0) / (camera.scale * to_portrait.scale) @ to_portrait.rotation
    # The landmarks between those features follow them, by their nearness in the atlas.
    places = model.template.uv[: topology.COUNT] * ATLAS_MILLIMETRES
    weights = np.exp(-((places[:, None] - places[_FEATURES]) ** 2).sum(2) / _FIT.feature_radius**2)
    offsets = weights @ misses[_FEATURES] / (weights.sum(1, keepdims=True) + _FIT.feature_damping)
    return model.template.spread(offsets)


def _relief(points: Floats, normals: Floats, match: Match) -> float:
    """The share of the head's nose, lips and eye sockets that the scan has too: about 0 on an egg."""
    around = np.exp(-cdist(points, points, "sqeuclidean") / _SCORING.relief_width**2) * match.overlap + 1e-12
    ours, theirs = (field - around @ field / around.sum(1, keepdims=True) for field in (normals, match.normals))
    return float(match.overlap @ dot(ours, theirs) / (match.overlap @ dot(ours, ours) + 1e-9))


def face_score(model: MorphableModel, placed: PlacedSurface, coefficients: Floats) -> float:
    """The share of a fitted face that lies on the scan, less charges for what misses it and for an odd face."""
    chosen, vertices = sample_vertices(model, _SCORING.samples), model.geometry(coefficients)
    face = chosen[model.template.face[chosen] > 0.5]
    points, normals = vertices[face], vertex_normals(vertices, model.template.triangles)[face]
    match = placed.match(points, normals)
    share = on_surface(match, _SCORING.hit_distance) - _SCORING.deviation_cost * coefficients @ coefficients
    return float(share - _SCORING.smoothness_cost * ramp(_relief(points, normals, match), *_SCORING.reliefs))
