"""Learning a model from a user's own scans and photos, on top of an existing one."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.aging import AgingModel
from facetide.attributes.attribute import Attribute
from facetide.attributes.maturity import maturity, years
from facetide.bundle import Model
from facetide.model.morphable import MorphableModel
from facetide.notes import tell
from facetide.training.corpus import fingerprint
from facetide.training.morphable.prior import importance
from facetide.training.own.faces import REVISION, NeutralFace, neutral_face
from facetide.training.own.functions import TrainingSet, held_out_answers, linear, radial
from facetide.training.own.population import FEWEST_PEOPLE, Population, enough, populate
from facetide.training.own.table import AttributeColumn, LabelledFace, attribute_columns
from facetide.training.stages import Stages

Errors = dict[str, Any]
_NARROWEST_AGES = 0.05
"""The standard deviation of maturity below which a table says nothing of aging: about 1.5 years at 25."""
_CHANCE = 2.5
"""Squared standard errors. A vertex that moves less than this with a column is taken not to move."""


def _errors(sample: TrainingSet, unit: Callable[[Floats], Floats]) -> Errors:
    """The root mean square error of each method, and of always answering the mean."""
    answers = held_out_answers(sample)
    errors = {name: np.sqrt(np.mean((unit(answer) - unit(sample.values)) ** 2)) for name, answer in answers.items()}
    return {"faces": len(sample.values)} | {name: float(f"{error:.3g}") for name, error in errors.items()}


def _beyond_chance(model: MorphableModel, slope: Floats, shapes: Floats, values: Floats) -> Floats:
    """The slope, shrunk at each vertex by its uncertainty: in a small table, chance alone moves the whole face."""
    modes = model.geometry.modes[..., : model.shape_size]
    uncertainty = np.cov((shapes - np.outer(values, slope)).T) / (len(values) * values.var())
    moves, variances = modes @ slope, ((modes @ uncertainty) * modes).sum((1, 2))
    moves *= np.maximum(1 - (_CHANCE * variances / ((moves**2).sum(1) + 1e-12)) ** 2, 0)[:, None]
    flat, weights = modes.reshape(-1, len(slope)), np.repeat(importance(model.template), 3)
    return np.linalg.solve((flat.T * weights) @ flat + np.eye(len(slope)), flat.T @ (weights * moves.ravel()))


def _attribute(column: AttributeColumn, population: Population) -> tuple[Attribute, Errors]:
    cohort, trend, spread = population.cohort, population.trend, float(np.nanstd(column.values))
    tables = population.shapes, population.albedos, population.log_sizes
    shape, albedo, growth = (cohort.slope(trend.ages, values, column.values) for values in tables)
    sample = population.sample(population.shapes - cohort.expected(trend, trend.shape), column.values / spread)
    shape = _beyond_chance(population.model, shape, sample.faces, sample.values * spread)
    attribute = Attribute(column.name, column.groups, spread, radial(sample), shape, albedo, float(growth))
    meaning = f"from {column.groups[0]} to {column.groups[1]}" if column.groups else "one unit of the column"
    return attribute, _errors(sample, lambda values: values * spread) | {"an amount of 1 is": meaning}


def _learned(
    aging: AgingModel, population: Population, columns: Sequence[AttributeColumn]
) -> tuple[AgingModel, Errors]:
    maturities, attributes = maturity(population.cohort.ages), []
    if maturities.std() < _NARROWEST_AGES:
        tell("The ages hardly differ, so faces will age as the averages of the old model do.")
    by_shape, by_colour = (population.sample(faces, maturities) for faces in (population.shapes, population.albedos))
    aging = replace(aging, trend=population.trend, shape=radial(by_shape), linear_shape=linear(by_shape))
    errors = {"age from shape": _errors(by_shape, years)}
    if len(by_colour.values):
        aging = replace(aging, albedo=radial(by_colour), linear_albedo=linear(by_colour))
        errors["age from colour"] = _errors(by_colour, years)
    for column in columns:
        if enough(population.people, np.isfinite(column.values)):
            attribute, errors[column.name] = _attribute(column, population)
            attributes.append(attribute)
        else:
            tell("The column %r is not learned: it needs %d people.", column.name, FEWEST_PEOPLE)
    return replace(aging, attributes=tuple(attributes)), errors


def extend_model(base: Model, entries: Sequence[LabelledFace], unread: Sequence[str], stages: Stages) -> Model:
    """The model `base`, extended by a user's faces.

    `unread` says why rows were skipped before. The estimator for photos and the wrinkles stay those of `base`.
    """
    for reason in unread:
        tell("Skipped %s", reason)
    key, sources = (REVISION, fingerprint(base.morphable)), [entry.source for entry in entries]
    used, faces = [], []
    for entry, result in zip(
        entries, replace(stages, chunk=1).attempt("Registering", key, neutral_face, sources, base), strict=True
    ):
        if isinstance(result, NeutralFace):
            used.append(entry)
            faces.append(result)
        else:
            tell("Skipped %s", entry.row.error(result))
    with stages.step("Extending the model"):
        population = populate(base.morphable, base.aging.trend, used, faces)
    with stages.step("Learning trajectories"):
        aging, errors = _learned(base.aging, population, attribute_columns(used))
    ages, is_photo = population.cohort.ages, population.cohort.is_photo
    card = {
        "id": hashlib.sha256(population.shapes.tobytes() + ages.tobytes() + repr(errors).encode()).hexdigest()[:8],
        "extends": base.card["id"],
        "scans": int((~is_photo).sum()),
        "photos": int(is_photo.sum()),
        "skipped rows": len(unread) + len(entries) - len(used),
        "ages": [float(ages.min()), float(ages.max())],
        "new shape modes": population.model.shape_size - base.morphable.shape_size,
        "cross-validated root mean square error": errors,
        "terms": "Bound by the terms of its own data and of the model that it extends. It holds its faces' shapes.",
    }
    return replace(base, morphable=population.model, aging=aging, card=card)
