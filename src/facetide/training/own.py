"""Learning a model from a user's own scans and photos, on top of an existing one."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from facetide.arrays import Floats, Indices, Mask
from facetide.attributes.attribute import Attribute
from facetide.attributes.maturity import maturity, years
from facetide.attributes.trend import Trend
from facetide.bundle import Model
from facetide.errors import FacetideError
from facetide.model.morphable import Basis, MorphableModel
from facetide.training.corpus import fingerprint
from facetide.training.extension import Extension, extend, unextended
from facetide.training.functions import Sample, held_out_answers, linear, radial
from facetide.training.prior import importance, normal_basis
from facetide.training.retrend import Cohort, own_trend
from facetide.training.roster import FEWEST_FACES, Column, Entry, other_columns
from facetide.training.specimens import REVISION, Specimen, measure
from facetide.training.stages import Stages

_FEWEST_PEOPLE = 10
_NARROWEST_AGES = 0.05
"""The standard deviation of maturity below which a table says nothing of aging: about 1.5 years at 25."""
_log = logging.getLogger("facetide")


@dataclass(frozen=True)
class Population:
    cohort: Cohort
    people: Indices
    shapes: Floats
    albedos: Floats
    log_sizes: Floats
    """NaN in the rows without colour, and without a known unit."""

    def sample(self, faces: Floats, values: Floats) -> Sample:
        return Sample(faces, self.cohort.male, values, self.people).at(np.isfinite(faces[:, 0] + values))


def _enough(people: Indices, rows: Mask) -> bool:
    return rows.sum() >= FEWEST_FACES and len(set(people[rows])) >= _FEWEST_PEOPLE


def _extended(model: MorphableModel, specimens: Sequence[Specimen], coloured: Mask) -> tuple[Extension, Extension]:
    weights = importance(model.template)
    shapes, missed = np.array([s.shape for s in specimens]), np.array([s.missed_shape for s in specimens])
    shape = extend(model.geometry.modes[..., : model.shape_size], shapes, missed, weights)
    if not coloured.any():
        return shape, unextended(model.albedo.modes, 0)
    albedos, missed = np.array([s.albedo for s in specimens]), np.array([s.missed_albedo for s in specimens])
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


def _errors(sample: Sample, unit: Callable[[Floats], Floats]) -> dict[str, float]:
    """Root mean square, of each method and of always answering the mean."""
    answers = held_out_answers(sample)
    errors = {name: np.sqrt(np.mean((unit(answer) - unit(sample.values)) ** 2)) for name, answer in answers.items()}
    return {"faces": len(sample.values)} | {name: float(f"{error:.3g}") for name, error in errors.items()}


def _attribute(column: Column, population: Population, trend: Trend) -> tuple[Attribute, dict[str, Any]]:
    cohort, spread = population.cohort, float(np.nanstd(column.values))
    shapes, albedos, log_sizes = (
        own - cohort.expected(trend, table)
        for own, table in (
            (population.shapes, trend.shape),
            (population.albedos, trend.albedo),
            (population.log_sizes, trend.log_size),
        )
    )
    sample = population.sample(shapes, column.values / spread)
    shape, albedo, growth = (cohort.slope(values, column.values) for values in (shapes, albedos, log_sizes))
    attribute = Attribute(column.name, column.groups, spread, radial(sample), shape, albedo, float(growth))
    meaning = f"from {column.groups[0]} to {column.groups[1]}" if column.groups else "one unit of the column"
    return attribute, _errors(sample, lambda values: values * spread) | {"an amount of 1 is": meaning}


def _registered(entries: Sequence[Entry], base: Model, stages: Stages) -> tuple[list[Entry], list[Specimen], list[str]]:
    key, sources = (REVISION, fingerprint(base.morphable)), [entry.source for entry in entries]
    results = list(zip(entries, replace(stages, chunk=1).map("Registering", key, measure, sources, base), strict=True))
    return (
        [entry for entry, result in results if isinstance(result, Specimen)],
        [result for _, result in results if isinstance(result, Specimen)],
        [str(entry.row.error(result)) for entry, result in results if isinstance(result, str)],
    )


def extend_model(base: Model, entries: Sequence[Entry], unread: Sequence[str], stages: Stages) -> Model:
    """`unread` says why rows were skipped before. The estimator for photos and the wrinkles stay those of `base`."""
    entries, specimens, failures = _registered(entries, base, stages)
    for reason in (*unread, *failures):
        _log.warning("Skipped %s", reason)
    people = np.unique([entry.person for entry in entries], return_inverse=True)[1]
    if not _enough(people, people >= 0):
        raise FacetideError(
            f"only {len(entries)} faces of {len(set(people))} people could be used. "
            f"Training needs at least {FEWEST_FACES} faces of {_FEWEST_PEOPLE} people; add rows."
        )
    ages, male = np.array([(entry.labels.age, entry.labels.male) for entry in entries]).T
    male = np.where(np.isnan(male), [specimen.male for specimen in specimens], male)
    cohort = Cohort(ages, male, np.array([specimen.is_photo for specimen in specimens]))
    coloured = np.array([specimen.has_colour for specimen in specimens])
    coloured &= _enough(people, coloured)

    with stages.step("Extending the model"):
        shape, albedo = _extended(base.morphable, specimens, coloured)
        morphable, albedos = (
            _with_bases(base.morphable, shape, albedo),
            np.full((len(ages), len(albedo.from_old.T)), np.nan),
        )
        albedos[coloured] = albedo.faces
        population = Population(cohort, people, shape.faces, albedos, np.array([s.log_size for s in specimens]))
        trend = _in_bases(base.aging.trend, shape, albedo)
        trend = own_trend(trend, morphable, cohort, population.shapes, albedos, population.log_sizes)
    aging, errors = replace(base.aging, trend=trend), {}
    with stages.step("Learning trajectories"):
        if maturity(ages).std() < _NARROWEST_AGES:
            _log.warning("The ages hardly differ, so faces age as the averages of the old model do.")
        by_shape = population.sample(population.shapes, maturity(ages))
        aging = replace(aging, shape=radial(by_shape), linear_shape=linear(by_shape))
        errors["age from shape"] = _errors(by_shape, years)
        if coloured.any():
            by_colour = population.sample(albedos, maturity(ages))
            aging = replace(aging, albedo=radial(by_colour), linear_albedo=linear(by_colour))
            errors["age from colour"] = _errors(by_colour, years)
        attributes = []
        for column in other_columns(entries):
            if not _enough(people, np.isfinite(column.values)):
                _log.warning("The column %r is not learned: it needs %d people.", column.name, _FEWEST_PEOPLE)
                continue
            attribute, errors[column.name] = _attribute(column, population, trend)
            attributes.append(attribute)
    card = {
        "id": hashlib.sha256(population.shapes.tobytes() + ages.tobytes() + repr(errors).encode()).hexdigest()[:8],
        "extends": base.card["id"],
        "scans": int((~cohort.is_photo).sum()),
        "photos": int(cohort.is_photo.sum()),
        "ages": [float(ages.min()), float(ages.max())],
        "new shape modes": morphable.shape_size - base.morphable.shape_size,
        "cross-validated root mean square error": errors,
        "skipped rows": len(unread) + len(failures),
        "terms": "Bound by the terms of its own data and of the model that it extends. It holds its faces' shapes.",
    }
    return replace(base, morphable=morphable, aging=replace(aging, attributes=tuple(attributes)), card=card)
