"""Redoing the shape PCA with the corpus, so that it covers every age."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facetide.arrays import Floats
from facetide.fitting.landmarks import fit_landmarks
from facetide.fitting.photo import along_skin, shape_precision
from facetide.geometry.frames import similarity
from facetide.model.morphable import Basis, MorphableModel
from facetide.training.corpus import Example
from facetide.training.morphable.prior import SYMMETRIC_MODES, mirrored, normal_basis, principal_axes, shape_importance

SHAPE_MODES = 120
_UNCERTAINTY_PHOTOS = 40


def unknown_shape(model: MorphableModel, examples: Sequence[Example]) -> Floats:
    """The covariance of the shape coefficients that remains once a typical photo has been fitted."""
    faces = [example.landmarks for example in examples[:_UNCERTAINTY_PHOTOS]]
    solutions = [fit_landmarks(model, face.points, face.marks) for face in faces]
    return np.mean([np.linalg.inv(shape_precision(model, solution)) for solution in solutions], axis=0)


def at_true_depth(prior: MorphableModel, adult: Floats) -> MorphableModel:
    """The prior, moved so that the mean `adult` shape of the fits is as deep as the scanned adults' mean.

    Where the landmarks' conventions differ from the template's, the fits guess a depth to go with that difference.
    """
    scanned, fitted = prior.geometry.mean, prior.geometry(adult)
    excess = (similarity(fitted, scanned, prior.template.face)(fitted) - scanned) * (0, 0, 1)
    excess = (excess + mirrored(prior.template, excess)) / 2
    return replace(prior, geometry=Basis((scanned - excess).astype(np.float32), prior.geometry.modes))


def learn_shape(
    prior: MorphableModel, examples: Sequence[Example], shapes: Floats, by_expression: Floats, missed: Floats
) -> tuple[MorphableModel, Floats]:
    """The new model, and the (N, K) neutral `shapes` in its basis.

    One step of expectation-maximisation: the covariance is that of the fits plus what each photo left unknown,
    without which the model would forget all variation in depth. `by_expression` is the (K, E) change of shape that
    came with each expression, as narrowed eyes do with a smile. It becomes part of that expression. `missed` is
    the (468, 3) mean of what the fits missed, which becomes part of the mean.
    """
    unknown = unknown_shape(prior, examples)
    symmetric = np.arange(prior.shape_size) < SYMMETRIC_MODES  # each face's mirror image is as likely as itself
    mean = shapes.mean(0) * symmetric
    covariance = ((shapes - mean).T @ (shapes - mean) / len(shapes) + unknown) * (symmetric[:, None] == symmetric)
    root = np.linalg.cholesky(covariance)
    shape_modes, expression_modes = np.split(prior.geometry.modes, [prior.shape_size], axis=2)
    axes = principal_axes(np.moveaxis(shape_modes @ root, 2, 0), shape_importance(prior), SHAPE_MODES)
    expression_modes = expression_modes + shape_modes @ by_expression
    modes = np.concatenate([shape_modes @ (root @ axes.T), expression_modes], axis=2).astype(np.float32)
    usual = prior.template.spread(along_skin(prior, missed))
    geometry = Basis(prior.geometry(mean) + (usual + mirrored(prior.template, usual)) / 2, modes)
    normals = normal_basis(geometry, prior.template, prior.samples)
    model = replace(prior, geometry=geometry, shape_size=SHAPE_MODES, sample_normals=normals)
    return model, (axes @ np.linalg.solve(root, (shapes - mean).T)).T
