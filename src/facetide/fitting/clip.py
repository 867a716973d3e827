"""Pose and expression in each frame, for a person whose shape is known."""

from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.landmarks import fit_landmarks, linearised, misses
from facetide.fitting.photo import PhotoFit, bare_skin, landmark_offsets
from facetide.fitting.pixels import fit_appearance
from facetide.fitting.solver import Quadratic, Solution, step
from facetide.fitting.texture import View
from facetide.geometry.frames import similarity
from facetide.geometry.surface import vertex_normals
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.coarse import coarse_model
from facetide.model.morphable import Basis, MorphableModel
from facetide.segmentation.mattes import Mattes

_MOVING = topology.RIGHT_EYE + topology.LEFT_EYE + topology.INNER_LIPS
"""Landmarks that each frame places more exactly than the bases can follow. The rest are steadier on the bases."""
_SETTLED = 0.03
"""Radians. After a step that turns the head less than this, another would change nothing that shows."""
_HEAD_RADIUS = 100
"""Millimetres of shift that count as much as one radian of turn."""
_MOST_STEPS = 3
_MOST_USES = 10
"""Steps that one Jacobian serves, if the head does not turn, before its weights are due again."""


@dataclass(frozen=True)
class FrameFit:
    """One person's pose and expression in one frame."""

    fit: PhotoFit
    """Its mattes and texture are still those of the frame that the person was learned from, and it has no light."""
    vertices: Floats
    """(V, 3) of the coarse mesh, in millimetres."""
    tracked: Floats
    """The landmarks that were given, before they were refined."""
    outline: Floats
    """On the full mesh: the offsets that put ears and neck where the person has them."""

    def in_full(self, model: MorphableModel, mattes: Mattes) -> PhotoFit:
        """The fit, which was posed on a coarse copy of this model, on all of its vertices and with its own light."""
        fit = self.fit
        face = replace(fit.face, fine=model.template.spread(fit.face.fine[: topology.COUNT]) + self.outline)
        solution = Solution(fit.scene, np.append(face.shape, face.expression), np.zeros(0))
        evidence = bare_skin(model, fit.pixels, fit.landmarks, mattes, solution)
        scene = replace(fit.scene, light=fit_appearance(model, evidence, solution).light)
        view = View.of(model.template, face.vertices(model), scene)
        return replace(fit, mattes=mattes, face=face, scene=scene, view=view)


class _Chord:
    """The landmark term with its Jacobian held fixed (the chord method), since a head moves little between frames."""

    def __init__(self, model: MorphableModel, points: Floats, solution: Solution) -> None:
        jacobian, _, roots = linearised(model, points, solution)
        own, shared = np.hsplit(jacobian, [-model.landmark_errors.modes.shape[2]])
        free = own - shared @ np.linalg.solve(shared.T @ shared + np.eye(shared.shape[1], dtype="f"), shared.T @ own)
        self._curvature, self._gain = (free.T @ own).astype(float), free.T * roots.astype(np.float32)
        self._model, self._rotation, self._uses = model, solution.scene.rotation, 0

    def holds_at(self, solution: Solution) -> bool:
        return self._uses < _MOST_USES and np.abs(solution.scene.rotation - self._rotation).max() < _SETTLED

    def term(self, points: Floats, solution: Solution) -> Quadratic:
        self._uses += 1
        offsets = misses(self._model, points, self._model.landmark_geometry(solution.coefficients), solution.scene)
        return Quadratic(self._curvature, self._gain @ offsets.ravel())


class ClipFitter:
    """One identity, posed anew in each frame, on a coarse copy of the model. Each solve starts from the one before."""

    def __init__(self, model: MorphableModel, fit: PhotoFit, raw: Floats) -> None:
        """`raw` are the network's own landmarks in the photo of `fit`, before they were refined."""
        self._raw, self._refinement = raw, fit.landmarks.points - raw
        self._outline = fit.face.fine - model.template.spread(fit.face.fine[: topology.COUNT])
        model, kept = coarse_model(model)
        neutral = Basis(
            model.geometry(fit.face.shape) + self._outline[kept],
            np.ascontiguousarray(model.geometry.modes[..., model.shape_size :]),
        )
        self._model, self._fit = replace(model, geometry=neutral, shape_size=0), fit
        self._normals = vertex_normals(neutral.mean, model.template.triangles)
        self._last: Solution | None = None
        self._chord: _Chord | None = None

    def forget(self) -> None:
        """Start afresh, since the next frame does not follow the last."""
        self._last = self._chord = None

    def _solved(self, points: Floats) -> Solution:
        if self._last is None:
            return fit_landmarks(self._model, points)
        solution = self._last
        for _ in range(_MOST_STEPS):
            if self._chord is None or not self._chord.holds_at(solution):
                self._chord = _Chord(self._model, points, solution)
            before, solution = solution, step(solution, self._chord.term(points, solution))
            turn = np.abs(solution.scene.rotation - before.scene.rotation).max()
            shift = np.abs(solution.scene.centre - before.scene.centre).max() / solution.scene.scale / _HEAD_RADIUS
            if max(turn, shift) < _SETTLED:
                break
        return solution

    def fit(self, pixels: Pixels, points: Floats) -> FrameFit:
        """The fit to the next frame's (468, 3) raw landmarks.

        The network errs on a person much the same in every frame, so the one refinement is carried along.
        """
        tracked, moved = points, similarity(self._raw, points)
        points = points + moved.scale * self._refinement @ moved.rotation.T
        self._last = solution = self._solved(points)
        offsets = self._fit.face.fine[: topology.COUNT].copy()
        offsets[_MOVING] = landmark_offsets(self._model, points, solution)[_MOVING]
        scene, fine = solution.scene, self._model.template.spread(offsets)
        vertices = self._model.geometry(solution.coefficients) + fine
        view = View(
            scene.project(vertices), scene.facing(vertices, self._normals), np.zeros(len(vertices)), scene.scale
        )
        face = replace(self._fit.face, expression=solution.coefficients, fine=fine)
        landmarks = landmarks_at(points)
        fit = replace(self._fit, pixels=pixels, landmarks=landmarks, face=face, scene=scene, view=view)
        return FrameFit(fit, vertices, tracked, self._outline)


def landmarks_at(points: Floats) -> Landmarks:
    """Tracked points as Landmarks, with the irises as if looking ahead, since gaze is not tracked."""
    eyes = points[[topology.RIGHT_EYE, topology.LEFT_EYE], :2]
    return Landmarks(points, np.column_stack([eyes.mean(1), np.linalg.norm(np.ptp(eyes, axis=1), axis=1) / 5]), 1.0)
