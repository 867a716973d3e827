"""Fitting the model to a scan's depth, and to the landmarks and colours of its portrait."""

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
from facetide.registration.surface import Match, Placed, ScanRender

STILL = Similarity(1.0, np.eye(3), np.zeros(3))
_REACHES = (8.0, 5.0, 3.0, 2.0, 1.5, 1.2, 1.0, 1.0)
"""Millimetres at which a distance counts half, in each step: hair, glasses and debris drop out as the fit closes in."""
_ROUGH_REACHES = (25.0, 25.0, 18.0, 18.0, 12.0, 12.0, 8.0)
"""The steps before those, for a start that may be 30 degrees off."""
_DEPTH_ERROR = 0.45
"""Of that reach. It is set above the true error, since neighbouring samples err together."""
_OFF_FACE = 0.15
"""The weight of the scalp, ears and neck, which hair and collars cover."""
_COLOUR_STEPS = 2
_CLAY_TRUST = 0.25
"""The weight of landmarks that were found on clay, which shows neither brows nor lips."""
_FEATURES = topology.RIGHT_BROW + topology.LEFT_BROW + topology.RIGHT_EYE + topology.LEFT_EYE + topology.OUTER_LIPS
_FEATURE_REACH = 8.0
"""Millimetres."""
_HIT, _MISS_COST, _ODDNESS_COST = 2.5, 0.7, 0.001
"""Millimetres within which a vertex lies on a scan; the cost of one that does not, and of a squared deviation."""
_RELIEF_WIDTH, _RELIEFS = 18.0, (0.15, 0.45)
"""Millimetres below which shape is relief, and the shares of it that no face has and that every face has."""
_POSE_DAMPING = np.array([20, 20, 20, 0.005, 0.005, 2000, 0.005])
"""Keeps a step short where little of the face was seen, and the head from shrinking onto any patch."""


@dataclass(frozen=True)
class ScanLandmarks:
    """What the landmark network made of a scan's portrait."""

    picture: ScanRender
    landmarks: Landmarks


def pose_columns(points: Floats, normals: Floats) -> Floats:
    """How far points move along their normals with each part of a `pose_step`."""
    arms = points - PIVOT
    return np.column_stack([np.cross(arms, normals), normals[:, 0], -normals[:, 1], dot(arms, normals), normals[:, 2]])


def pose_step(step: Floats) -> Similarity:
    """As `Scene.moved`, but with a shift in depth where a photo has the camera's nearness."""
    scale, rotation = float(np.exp(step[5])), cv2.Rodrigues(np.asarray(step[:3], float))[0]
    return Similarity(scale, rotation, PIVOT - scale * rotation @ PIVOT + (step[3], -step[4], step[6]))


def probes(model: MorphableModel, count: int) -> Indices:
    """About `count` vertices, evenly chosen, that lie outside the eyes, the nostrils and the mouth."""
    template = model.template
    skin = np.setdiff1d(np.arange(len(template.uv)), np.append(template.triangles[template.caps], nostrils(model)))
    return np.random.default_rng(0).permutation(skin)[:count]


def _seen_terms(
    model: MorphableModel, sight: ScanLandmarks, pose: Similarity, coefficients: Floats, colour: bool
) -> Quadratic:
    """The photo's terms, for a head that `pose` takes to where the portrait's camera saw the scan."""
    camera = sight.picture.camera
    centre = camera.project(pose(PIVOT[None]))[0, :2]
    scene = replace(camera, rotation=pose.rotation, centre=centre, scale=camera.scale * pose.scale)
    solution = Solution(scene, coefficients, np.zeros(0))
    term = landmark_term(model, sight.landmarks.points, solution)
    if colour:
        usable = sample(sight.picture.covered.astype(np.float32), scene.project(model.sample_geometry.mean)[:, :2])
        term += pixel_term(model, Evidence.of(sight.picture.pixels, sight.landmarks, usable), solution, 1.0)
    # From the camera's axes to the head's. A portrait says nothing of distance.
    axes, shift = np.eye(len(term.slope)), np.ix_([3, 4, 6], [3, 4, 6])
    axes[:3, :3], axes[shift] = pose.rotation, np.diag([1, -1, 0]) @ pose.rotation * (1, -1, 1)
    return Quadratic(axes.T @ term.curvature @ axes, term.slope @ axes)


def fit_depth(
    model: MorphableModel, placed: Placed, sight: ScanLandmarks | None = None, count: int = 1500, rough: bool = False
) -> tuple[Placed, Floats]:
    """The scan in line with the head that fits it best, and that head's coefficients.

    Gauss-Newton on `sum_v w_v (normal_v . (closest_v - vertex_v))^2 + |coefficients|^2`, plus the terms of a photo.
    """
    chosen = probes(model, count)
    basis, coefficients, pose = model.geometry.at(chosen), np.zeros(len(model.geometry)), STILL
    normals = vertex_normals(model.geometry.mean, model.template.triangles)[chosen]
    importance = np.maximum(model.template.face[chosen], _OFF_FACE)
    prior = np.diag(np.append(_POSE_DAMPING, np.ones(len(coefficients))))
    for left, reach in reversed(list(enumerate((_ROUGH_REACHES * rough + _REACHES)[::-1]))):
        points = basis(coefficients)
        match = placed.moved(pose.inverse).match(points, normals)
        roots = np.sqrt(importance * match.agreement * cauchy(match.distances, reach) ** 2) / (_DEPTH_ERROR * reach)
        by_modes = (match.normals[:, None].astype(np.float32) @ basis.modes)[:, 0]
        jacobian = np.hstack([pose_columns(points, match.normals), by_modes]) * roots[:, None]
        term = Quadratic.of(jacobian.astype(np.float32), dot(match.offsets, match.normals) * roots)
        if sight is not None:
            painted = placed.surface.paint is not None
            colour = painted and left < _COLOUR_STEPS
            seen, trust = _seen_terms(model, sight, pose, coefficients, colour), 1 if painted else _CLAY_TRUST
            term += Quadratic(trust * seen.curvature, trust * seen.slope)
        move = np.linalg.solve(term.curvature + prior, term.slope - np.append(np.zeros(POSE_SIZE), coefficients))
        pose, coefficients = pose_step(move).then(pose), coefficients + move[POSE_SIZE:]
    return placed.moved(pose.inverse), coefficients


def aligned(placed: Placed, points: Floats, normals: Floats, weights: Floats, reaches: Sequence[float]) -> Placed:
    """The scan turned, shifted and scaled onto points that stay as they are."""
    columns = pose_columns(points, normals)
    for reach in reaches:
        match = placed.match(points, normals)
        roots = np.sqrt(weights * match.agreement) * cauchy(match.distances, reach) / (_DEPTH_ERROR * reach)
        term = Quadratic.of(columns * roots[:, None], dot(match.offsets, normals) * roots)
        placed = placed.moved(pose_step(term.best(_POSE_DAMPING**-0.5)).inverse)
    return placed


def on_surface(match: Match, within: float) -> float:
    """The share of points that lie on a surface, less a charge for those that it passes by."""
    hits = match.agreement * np.exp(-((match.distances / within) ** 2))
    return float(np.mean(hits - _MISS_COST * (match.overlap - hits)))


def feature_offsets(
    model: MorphableModel, placed: Placed, coefficients: Floats, sight: ScanLandmarks, seen: Placed
) -> Floats:
    """(V, 3) moves along the skin that put brows, lids and lips where the portrait of the scan, as `seen`, shows them.

    Depth says little of where they lie.
    """
    to_portrait, camera = placed.placement.inverse.then(seen.placement), sight.picture.camera
    misses = sight.landmarks.points - camera.project(to_portrait(model.landmark_geometry(coefficients)))
    misses = misses * (1, -1, 0) / (camera.scale * to_portrait.scale) @ to_portrait.rotation
    # The landmarks between those features follow them, by their nearness in the atlas.
    places = model.template.uv[: topology.COUNT] * ATLAS_MILLIMETRES
    weights = np.exp(-((places[:, None] - places[_FEATURES]) ** 2).sum(2) / _FEATURE_REACH**2)
    offsets = weights @ misses[_FEATURES] / (weights.sum(1, keepdims=True) + 0.3)
    return model.template.spread(offsets)


def _relief(points: Floats, normals: Floats, match: Match) -> float:
    """The share of the head's nose, lips and eye sockets that the scan has too: about 0 on an egg."""
    around = np.exp(-cdist(points, points, "sqeuclidean") / _RELIEF_WIDTH**2) * match.overlap + 1e-12
    ours, theirs = (field - around @ field / around.sum(1, keepdims=True) for field in (normals, match.normals))
    return float(match.overlap @ dot(ours, theirs) / (match.overlap @ dot(ours, ours) + 1e-9))


def likeness(model: MorphableModel, placed: Placed, coefficients: Floats) -> float:
    """The share of a fitted face that lies on the scan, less charges for what misses it and for an odd face."""
    chosen, vertices = probes(model, 1200), model.geometry(coefficients)
    face = chosen[model.template.face[chosen] > 0.5]
    points, normals = vertices[face], vertex_normals(vertices, model.template.triangles)[face]
    match = placed.match(points, normals)
    share = on_surface(match, _HIT) - _ODDNESS_COST * coefficients @ coefficients
    return float(share - 0.5 * ramp(_relief(points, normals, match), *_RELIEFS[::-1]))
