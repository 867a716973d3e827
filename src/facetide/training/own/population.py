"""A user's faces in a model that has been extended to hold them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats, Indices, Mask
from facetide.attributes.trend import Trend
from facetide.errors import FacetideError
from facetide.model.morphable import Basis, MorphableModel
from facetide.training.morphable.prior import importance, normal_basis
from facetide.training.own.extension import Extension, extend, unextended
from facetide.training.own.faces import NeutralFace
from facetide.training.own.functions import TrainingSet
from facetide.training.own.table import FEWEST_FACES, LabelledFace
from facetide.training.own.trend import Cohort, own_trend

FEWEST_PEOPLE = 10


@dataclass(frozen=True)
class Population:
    """An extended model and its trend, with each of the user's faces in its bases."""

    model: MorphableModel
    trend: Trend
    cohort: Cohort
    people: Indices
    shapes: Floats
    albedos: Floats
    log_sizes: Floats
    """NaN in the rows without colour, and without a known unit."""

    def sample(self, faces: Floats, values: Floats) -> TrainingSet:
        """The training set of the rows in which both the face and the value are known."""
        return TrainingSet(faces, self.cohort.male, values, self.people).at(np.isfinite(faces[:, 0] + values))


def enough(people: Indices, rows: Mask) -> bool:
    """Whether these rows hold enough faces, of enough people, to learn from."""
    return rows.sum() >= FEWEST_FACES and len(set(people[rows])) >= FEWEST_PEOPLE


def _extended(model: MorphableModel, faces: Sequence[NeutralFace], coloured: Mask) -> tuple[Extension, Extension]:
    weights = importance(model.template)
    shapes, missed = np.array([s.shape for s in faces]), np.array([s.missed_shape for s in faces])
    shape = extend(model.geometry.modes[..., : model.shape_size], shapes, missed, weights)
    if not coloured.any():
        return shape, unextended(model.albedo.modes)
    albedos, missed = np.array([s.albedo for s in faces]), np.array([s.missed_albedo for s in faces])
    return shape, extend(model.albedo.modes, albedos[coloured], missed[coloured], weights)


def _with_bases(model: MorphableModel, shape: Extension, albedo: Extension) -> MorphableModel:
    geometry = Basis(model.geometry.mean, np.dstack([shape.modes, model.geometry.modes[..., model.shape_size :]]))
    return replace(
        model,
        geometry=geometry,
        shape_size=shape.modes.shape[2],
        albedo=Basis(model.albedo.mean, albedo.modes),
        sample_normals=normal_basis(geometry, model.template, model.samples),
    )


def _in_bases(trend: Trend, shape: Extension, albedo: Extension) -> Trend:
    return replace(
        trend,
        shape=trend.shape @ shape.from_old,
        albedo=trend.albedo @ albedo.from_old,
        shape_covariance=shape.covariance(trend.shape_covariance),
        albedo_covariance=albedo.covariance(trend.albedo_covariance),
    )


def populate(
    model: MorphableModel, trend: Trend, entries: Sequence[LabelledFace], faces: Sequence[NeutralFace]
) -> Population:
    """The population of these faces, in the model extended to hold them."""
    people = np.unique([entry.person for entry in entries], return_inverse=True)[1]
    if not enough(people, people >= 0):
        raise FacetideError(
            f"only {len(entries)} faces of {len(set(people))} people could be used. "
            f"Training needs at least {FEWEST_FACES} faces of {FEWEST_PEOPLE} people; add rows."
        )
    ages, male = np.array([(entry.labels.age, entry.labels.male) for entry in entries]).T
    male = np.where(np.isnan(male), [face.male for face in faces], male)
    cohort = Cohort(ages, male, np.array([face.is_photo for face in faces]))
    coloured = np.array([face.has_colour for face in faces])
    coloured &= enough(people, coloured)

    shape, albedo = _extended(model, faces, coloured)
    model, log_sizes = _with_bases(model, shape, albedo), np.array([face.log_size for face in faces])
    albedos = np.full((len(ages), len(model.albedo)), np.nan)
    albedos[coloured] = albedo.faces
    trend = own_trend(_in_bases(trend, shape, albedo), model, cohort, shape.faces, albedos, log_sizes)
    return Population(model, trend, cohort, people, shape.faces, albedos, log_sizes)
