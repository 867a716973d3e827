"""The landmark term: pose, camera, shape and expression from the 468 points."""

import numpy as np

from facetide.arrays import Floats
from facetide.fitting.solver import Quadratic, Solution, cauchy, step
from facetide.geometry.fields import ramp
from facetide.geometry.frames import similarity
from facetide.landmarks import topology
from facetide.model.morphable import MorphableModel
from facetide.model.scene import PIVOT, Scene

_ITERATIONS = 4
_DEPTH_ERROR = 14.0
"""Millimetres. The network's depths steady the pose, and say little about the person."""
_RENDERS_TRUSTED = 0.35
"""The network's scatter is measured on bald renders, where it does worse than on people. This share of it counts."""
_OUTLIER = 6.0
"""Millimetres at which a landmark counts half."""


def _errors() -> Floats:
    """Millimetres across the picture. They are set above the true errors, since neighbours err together."""
    errors = np.full(topology.COUNT, 2.6, np.float32)
    errors[topology.OVAL + topology.RIGHT_BROW + topology.LEFT_BROW] = 1.6
    errors[topology.OUTER_LIPS + topology.INNER_LIPS] = 1.0
    errors[topology.RIGHT_EYE + topology.LEFT_EYE] = 0.8
    return errors


_ERRORS = _errors()


def trust(model: MorphableModel, scene: Scene) -> Floats:
    """From 1 down to 0.1 for landmarks that have turned away, which the network only guesses."""
    facing = model.landmark_normals @ scene.rotation[2]
    return (0.1 + 0.9 * ramp(facing - np.minimum(model.landmark_normals[:, 2], 0.3), -0.45, -0.1)).astype(np.float32)


def misses(model: MorphableModel, points: Floats, vertices: Floats, scene: Scene) -> Floats:
    """(468, 3) upright millimetres from each vertex's image to its landmark, less the network's bias."""
    errors = model.landmark_errors
    offsets = (points - scene.project(vertices)) @ scene.unroll.T / scene.scale - errors.bias @ errors.pose_terms(scene)
    offsets[:, 2] -= offsets[:, 2].mean()  # the network's depths have no origin
    return offsets


def linearised(model: MorphableModel, points: Floats, solution: Solution) -> tuple[Floats, Floats, Floats]:
    """The weighted Jacobian by pose, coefficients and the network's shared errors; the misses; their weights."""
    scene, basis, shared = solution.scene, model.landmark_geometry, _RENDERS_TRUSTED * model.landmark_errors.modes
    vertices = basis(solution.coefficients)
    offsets = misses(model, points, vertices, scene)
    weights = trust(model, scene) * cauchy(np.hypot(offsets[:, 0], offsets[:, 1]), _OUTLIER)
    roots = np.sqrt(weights)[:, None] / np.column_stack([_ERRORS, _ERRORS, np.full_like(_ERRORS, _DEPTH_ERROR)])
    upright = scene.unroll / np.float32(scene.scale)
    by_vertex, by_pose = scene.derivatives(vertices)
    jacobian = np.concatenate([upright @ by_pose, upright @ by_vertex @ basis.modes, shared], axis=2)
    jacobian[:, 2] -= jacobian[:, 2].mean(0)
    jacobian *= roots.astype(np.float32)[..., None]
    return jacobian.reshape(-1, jacobian.shape[2]), offsets.ravel(), roots.ravel()


def landmark_term(model: MorphableModel, points: Floats, solution: Solution) -> Quadratic:
    """`min_e |e|^2 + sum_l w_l |project(vertex_l) + bias_l + modes_l e - point_l|^2`, linearised at a solution."""
    jacobian, offsets, roots = linearised(model, points, solution)
    return Quadratic.of(jacobian, offsets * roots).eliminating(np.ones(model.landmark_errors.modes.shape[2]))


def fit_landmarks(model: MorphableModel, points: Floats) -> Solution:
    """The most probable head for (468, 3) detected points."""
    rigid = similarity(model.landmark_geometry.mean - PIVOT, points * (1, -1, -1))
    scene = Scene(rigid.rotation, rigid.translation[:2] * (1, -1), rigid.scale)
    solution = Solution(scene, np.zeros(len(model.geometry)), np.zeros(0))
    for _ in range(_ITERATIONS):
        solution = step(solution, landmark_term(model, points, solution))
    return solution
