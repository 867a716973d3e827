"""Fitting the model to a scan's depth, and to the landmarks and colours of its portrait."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Indices
from facetide.fitting.landmarks import landmark_term
from facetide.fitting.pixels import Evidence, pixel_term
from facetide.fitting.solver import Quadratic, Solution, cauchy
from facetide.geometry.closest import dot
from facetide.geometry.frames import Similarity
from facetide.geometry.raster import sample
from facetide.geometry.surface import vertex_normals
from facetide.landmarks.mesh import Landmarks
from facetide.model.morphable import MorphableModel
from facetide.model.scene import PIVOT, POSE_SIZE
from facetide.registration.surface import Picture, Placed

STILL = Similarity(1.0, np.eye(3), np.zeros(3))
_REACHES = (8.0, 5.0, 3.0, 2.0, 1.5, 1.2)
"""Millimetres at which a distance counts half, in each step: hair, glasses and debris drop out as the fit closes in."""
_ROUGH_REACHES = (25.0, 25.0, 18.0, 18.0, 12.0, 12.0, 8.0, 8.0)
"""The steps before those, for a start that may be 30 degrees off."""
_DEPTH_ERROR = 0.8
"""Of that reach. It is set above the true error, since neighbouring samples err together."""
_OFF_FACE = 0.15
"""The weight of the scalp, ears and neck, which hair and collars cover."""
_COLOUR_STEPS = 2
_POSE_DAMPING = np.array([50, 50, 50, 0.01, 0.01, 300, 0.01])
"""Keeps a step short where little of the face was seen."""


@dataclass(frozen=True)
class Sight:
    """What the landmark network made of a scan's portrait."""

    picture: Picture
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
    """About `count` vertices, evenly chosen, that lie neither in the eyes nor between the lips."""
    template = model.template
    skin = np.setdiff1d(np.arange(len(template.uv)), template.triangles[template.caps])
    return np.random.default_rng(0).permutation(skin)[:count]


def _seen_terms(model: MorphableModel, sight: Sight, pose: Similarity, coefficients: Floats, colour: bool) -> Quadratic:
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
    model: MorphableModel, placed: Placed, sight: Sight | None = None, count: int = 1500, rough: bool = False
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
            colour = placed.surface.paint is not None and left < _COLOUR_STEPS
            term += _seen_terms(model, sight, pose, coefficients, colour)
        move = np.linalg.solve(term.curvature + prior, term.slope - np.append(np.zeros(POSE_SIZE), coefficients))
        pose, coefficients = pose_step(move).then(pose), coefficients + move[POSE_SIZE:]
    return placed.moved(pose.inverse), coefficients


def likeness(model: MorphableModel, placed: Placed, coefficients: Floats) -> float:
    """The share of a fitted face that lies on the scan, less charges for what misses it and for an odd face."""
    face, vertices = np.flatnonzero(model.template.face > 0.5)[::4], model.geometry(coefficients)
    match = placed.match(vertices[face], vertex_normals(vertices, model.template.triangles)[face])
    hits = match.agreement * np.exp(-((match.distances / 2.5) ** 2))
    return float(np.mean(hits - 0.7 * (match.overlap - hits)) - 0.001 * coefficients @ coefficients)
