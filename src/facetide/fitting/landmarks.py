"""The landmark term: pose, camera, shape and expression from the 468 points."""

import numpy as np

from facetide.arrays import Floats
from facetide.fitting.outline import outline_term
from facetide.fitting.solver import Quadratic, Solution, cauchy, step
from facetide.geometry.fields import ramp
from facetide.geometry.frames import similarity
from facetide.landmarks import marks, topology
from facetide.landmarks.marks import Marks
from facetide.model.morphable import MorphableModel
from facetide.model.scene import PIVOT, Scene

_ITERATIONS = 5
_DEPTH_ERROR = 14.0
"""Millimetres. The network's depths steady the pose, and say little about the person."""
_RENDERS_TRUSTED = 0.35
"""The landmarks' scatter is measured on bald renders, where they do worse than on people. This share of it counts."""
_OUTLIER = 6.0
"""Millimetres at which a landmark counts half."""
_MEASURED = marks.FEATURES + marks.NOSE_RIDGE + marks.JAW
_LEAST_ERROR, _ERROR_SLOPE = 0.4, 0.2
"""Millimetres of error that a landmark has beyond its nearest mark's, and more for each millimetre from it."""
_RESTING, _TAIL = 0.3, 2.0
"""The scale, in standard deviations, and the degrees of freedom of Student's t, which expressions follow."""


def _raw_errors() -> Floats:
    errors = np.full(topology.COUNT, 2.6, np.float32)
    errors[topology.OVAL + topology.RIGHT_BROW + topology.LEFT_BROW] = 1.6
    errors[topology.OUTER_LIPS + topology.INNER_LIPS] = 1.0
    errors[topology.RIGHT_EYE + topology.LEFT_EYE] = 0.8
    return errors


RAW_ERRORS = _raw_errors()
"""Millimetres across the picture, for landmarks as the network gives them. They allow for neighbours erring alike."""


def errors_of(model: MorphableModel, found: Marks | None) -> Floats:
    """(468,) millimetres across the picture. A refined landmark is as sure as the marks near it."""
    if found is None:
        return RAW_ERRORS
    places = model.landmark_geometry.mean
    anchors = places[marks.ANCHORS[_MEASURED]]
    squares = (places**2).sum(1)[:, None] - 2 * places @ anchors.T + (anchors**2).sum(1)
    variances = (found.deviations[_MEASURED] ** 2 + _ERROR_SLOPE**2 * squares).min(1)
    return np.sqrt(variances + _LEAST_ERROR**2, dtype=np.float32)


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


def linearised(
    model: MorphableModel, points: Floats, solution: Solution, errors: Floats = RAW_ERRORS
) -> tuple[Floats, Floats, Floats]:
    """The weighted Jacobian by pose, coefficients and the network's shared errors; the misses; their weights."""
    scene, basis, shared = solution.scene, model.landmark_geometry, _RENDERS_TRUSTED * model.landmark_errors.modes
    vertices = basis(solution.coefficients)
    offsets = misses(model, points, vertices, scene)
    weights = trust(model, scene) * cauchy(np.hypot(offsets[:, 0], offsets[:, 1]), _OUTLIER)
    roots = np.sqrt(weights)[:, None] / np.column_stack([errors, errors, np.full_like(errors, _DEPTH_ERROR)])
    upright = scene.unroll / np.float32(scene.scale)
    by_vertex, by_pose = scene.derivatives(vertices)
    jacobian = np.concatenate([upright @ by_pose, upright @ by_vertex @ basis.modes, shared], axis=2)
    jacobian[:, 2] -= jacobian[:, 2].mean(0)
    jacobian *= roots.astype(np.float32)[..., None]
    return jacobian.reshape(-1, jacobian.shape[2]), offsets.ravel(), roots.ravel()


def landmark_term(model: MorphableModel, points: Floats, solution: Solution, errors: Floats = RAW_ERRORS) -> Quadratic:
    """`min_e |e|^2 + sum_l w_l |project(vertex_l) + bias_l + modes_l e - point_l|^2`, linearised at a solution."""
    jacobian, offsets, roots = linearised(model, points, solution, errors)
    return Quadratic.of(jacobian, offsets * roots).eliminating(np.ones(model.landmark_errors.modes.shape[2]))


def _variances(model: MorphableModel, coefficients: Floats) -> Floats:
    """The prior's variances for the next step, by iteratively reweighted least squares.

    Most movements are absent from a face, and a few are strong. So a slight one, such as narrow lids, is taken for the
    person's lasting shape, and only a clear one for an expression.
    """
    variances = (_TAIL * _RESTING**2 + coefficients**2) / (_TAIL + 1)
    variances[: model.shape_size] = 1
    return variances


def fit_landmarks(model: MorphableModel, points: Floats, found: Marks | None = None) -> Solution:
    """The most probable head for (468, 3) landmarks, and for the marks with which they were refined."""
    rigid = similarity(model.landmark_geometry.mean - PIVOT, points * (1, -1, -1))
    scene = Scene(rigid.rotation, rigid.translation[:2] * (1, -1), rigid.scale)
    solution, errors = Solution(scene, np.zeros(len(model.geometry)), np.zeros(0)), errors_of(model, found)
    for iteration in range(_ITERATIONS):
        term, settled = landmark_term(model, points, solution, errors), iteration > 1
        if settled and found is not None:
            term += outline_term(model, found, solution)
        sparse = settled and model.shape_size > 0  # a known shape can take up nothing
        solution = step(solution, term, _variances(model, solution.coefficients) if sparse else 1.0)
    return solution
