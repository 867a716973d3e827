"""Pose and expression in each frame, for a person whose shape is known."""

from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.landmarks import fit_landmarks, landmark_term
from facetide.fitting.photo import PhotoFit, fine_shape
from facetide.fitting.solver import Solution, step
from facetide.fitting.texture import View
from facetide.geometry.surface import vertex_normals
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.morphable import Basis, MorphableModel

_SETTLED = 0.03
"""Radians. After a step that turns the head less than this, another would change nothing that shows."""
_MOST_STEPS = 3


@dataclass(frozen=True)
class Moment:
    """One person in one frame."""

    fit: PhotoFit
    """Its mattes and texture are still those of the frame that the person was learned from, and it has no light."""
    vertices: Floats


class Actor:
    """One identity, posed anew in each frame. Each solve starts from the one before."""

    def __init__(self, model: MorphableModel, fit: PhotoFit) -> None:
        neutral = Basis(
            model.geometry(fit.face.shape), np.ascontiguousarray(model.geometry.modes[..., model.shape_size :])
        )
        self._model, self._fit = replace(model, geometry=neutral, shape_size=0), fit
        self._normals = vertex_normals(neutral.mean, model.template.triangles)
        self._last: Solution | None = None

    def forget(self) -> None:
        """The next frame does not follow the last."""
        self._last = None

    def _solved(self, points: Floats) -> Solution:
        if self._last is None:
            return fit_landmarks(self._model, points)
        solution = self._last
        for _ in range(_MOST_STEPS):
            before, solution = solution, step(solution, landmark_term(self._model, points, solution))
            turn = np.abs(solution.scene.rotation - before.scene.rotation).max()
            shift = np.abs(solution.scene.centre - before.scene.centre).max() / solution.scene.scale / 100
            if max(turn, shift) < _SETTLED:
                break
        return solution

    def moment(self, pixels: Pixels, points: Floats) -> Moment:
        self._last = solution = self._solved(points)
        scene, fine = solution.scene, fine_shape(self._model, points, solution)
        vertices = self._model.geometry(solution.coefficients) + fine
        view = View(
            scene.project(vertices), scene.facing(vertices, self._normals), np.zeros(len(vertices)), scene.scale
        )
        face = replace(self._fit.face, expression=solution.coefficients, fine=fine)
        landmarks = landmarks_at(points)
        return Moment(
            replace(self._fit, pixels=pixels, landmarks=landmarks, face=face, scene=scene, view=view), vertices
        )


def landmarks_at(points: Floats) -> Landmarks:
    """With the irises as if looking ahead, since gaze is not tracked."""
    eyes = points[[topology.RIGHT_EYE, topology.LEFT_EYE], :2]
    return Landmarks(points, np.column_stack([eyes.mean(1), np.linalg.norm(np.ptp(eyes, axis=1), axis=1) / 5]), 1.0)
