"""Shape from shading: the depth that a photo's light shows, and its landmarks do not.

A face in its own photo looks the same at any depth, so only a head that is turned or saved needs this.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facetide.arrays import Floats
from facetide.fitting.landmarks import errors_of, landmark_term
from facetide.fitting.photo import PhotoFit, bare_skin
from facetide.fitting.pixels import pixel_term
from facetide.fitting.solver import Solution, step
from facetide.geometry.surface import vertex_normals
from facetide.model.face import Face
from facetide.model.morphable import Basis, MorphableModel
from facetide.model.scene import POSE_SIZE

_STEPS, _BLUR = 3, 1.0
_WEIGHT = 2.0
"""Of the pixel term. From 2 to 4 does as well on renders of ICT FaceKit's heads, and photos also have cast shadows."""


def _offsets(model: MorphableModel, fit: PhotoFit, face: Face) -> Floats:
    """(V, 3) millimetres that bring `face`, the person in this fit, nearer to the photo's shading.

    The move `d` of pose and coefficients minimises `d' P d + pixel_term(d)`, where `P` is the precision that the
    landmarks leave. So the head changes only in ways that they cannot see.
    """
    if fit.is_scanned:
        return np.zeros_like(face.fine)
    fitted = Solution(fit.scene, np.concatenate([fit.face.shape, fit.face.expression]), np.zeros(0))
    errors = errors_of(model, fit.landmarks.marks)
    precision = step(fitted, landmark_term(model, fit.landmarks.points, fitted, errors)).precision
    head = face.vertices(model)
    normals = Basis(vertex_normals(head, model.template.triangles)[model.samples], model.sample_normals.modes)
    own = replace(model, geometry=Basis(head, model.geometry.modes), sample_normals=normals)
    evidence, move = bare_skin(model, fit.pixels, fit.landmarks, fit.mattes, fitted), np.zeros(len(precision))
    for _ in range(_STEPS):
        term = pixel_term(own, evidence, Solution(fit.scene.moved(move), move[POSE_SIZE:], precision), _BLUR)
        move += np.linalg.solve(precision + _WEIGHT * term.curvature, _WEIGHT * term.slope - precision @ move)
    return model.geometry.offset(move[POSE_SIZE:])


def with_shading(model: MorphableModel, face: Face, fits: Sequence[PhotoFit], seen: Sequence[Face]) -> Face:
    """The face with the mean depth that shading adds in some photos. `seen` is the person as each one shows them."""
    return replace(face, fine=face.fine + np.mean([_offsets(model, *view) for view in zip(fits, seen, strict=True)], 0))
