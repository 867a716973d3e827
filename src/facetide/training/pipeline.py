"""The stages of training, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.aging import AgingModel
from facetide.bundle import PORTRAIT_AGE, Model
from facetide.errors import FacetideError
from facetide.estimation.descriptors import portrait
from facetide.estimation.estimator import Estimator
from facetide.model.colour import to_log
from facetide.model.morphable import MorphableModel
from facetide.notes import tell
from facetide.training.aging.design import Design, build_design
from facetide.training.aging.regression import balanced, learn_linear, learn_radial
from facetide.training.aging.trend import learn_trend
from facetide.training.card import write_card
from facetide.training.corpus import REVISIONS, Example, Fitted, fit_all, survey, with_mattes
from facetide.training.demo_portrait import average_portrait
from facetide.training.estimation.estimator import HeldOut, train_estimator
from facetide.training.growth import read_norms
from facetide.training.morphable.albedo import learn_albedo
from facetide.training.morphable.calibration import measure_landmark_errors
from facetide.training.morphable.heads import read_heads
from facetide.training.morphable.prior import build_prior
from facetide.training.morphable.shape import learn_shape
from facetide.training.stages import Stages

FEWEST_PHOTOS = 40
_STORED_BITS = 9
_MOST_FITTED = 8000
"""More photos, mostly of young adults, no longer change the averages."""
_BOOTSTRAP_PHOTOS, _CALIBRATION_RENDERS = 1000, 600
_MOST_TURNED = 35
"""Degrees; further round, a photo says too little of the face."""
_PORTRAIT_TONE = 212, 166, 140


@dataclass(frozen=True)
class Corpus:
    """The fitted photos, each in the neutral pose and expression."""

    examples: list[Example]
    fits: list[Fitted]
    male: Floats
    """Labelled, or else estimated."""
    prior: MorphableModel
    design: Design
    model: MorphableModel
    shapes: Floats
    albedos: Floats

    @property
    def ages(self) -> Floats:
        return np.array([example.age for example in self.examples])


def _learn_estimator(examples: Sequence[Example], stages: Stages) -> tuple[Estimator, HeldOut]:
    ages, male = np.array([(example.age, example.male) for example in examples]).T
    portraits = [portrait(example.pixels(), example.landmarks) for example in examples]
    landmarks = [example.landmarks for example in examples]
    progress = partial(stages.report, "Learning to estimate age")
    return train_estimator(portraits, landmarks, ages, male, progress, stages.workers.local_threads)


def _bootstrap(examples: Sequence[Example], heads: Path, stages: Stages) -> MorphableModel:
    """A prior that can fit pixels. Albedo is learned from landmark fits, and again from the sharper fits it allows."""
    prior = build_prior(read_heads(heads))
    fits = fit_all("Fitting landmarks", examples, prior, stages)
    errors = measure_landmark_errors(prior, fits, min(_CALIBRATION_RENDERS, 2 * len(fits)))
    prior = replace(prior, albedo=learn_albedo(prior.template, fits), landmark_errors=errors)
    return replace(prior, albedo=learn_albedo(prior.template, fit_all("Fitting pixels", examples, prior, stages)))


def fit_corpus(examples: Sequence[Example], held_out: HeldOut, heads: Path, stages: Stages) -> Corpus:
    """The corpus fitted, and the morphable model that is learned from it."""
    chosen = balanced(np.array([example.age for example in examples]), _MOST_FITTED)
    matted = with_mattes([examples[index] for index in chosen], stages)
    first = matted[:_BOOTSTRAP_PHOTOS]
    key = REVISIONS, first, heads.stat().st_size
    prior = stages.once("Building the template", key, partial(_bootstrap, first, heads, stages))
    fits = fit_all("Fitting the corpus", matted, prior, stages)
    kept = [index for index, fit in enumerate(fits) if abs(fit.scene.yaw_and_pitch[0]) < _MOST_TURNED]
    matted, fits = [matted[index] for index in kept], [fits[index] for index in kept]
    labelled = np.array([example.male for example in matted])
    male = np.where(np.isnan(labelled), held_out.male[chosen[kept]], labelled)
    design = build_design(prior, matted, fits, male)
    shapes = design.unposed(np.array([fit.coefficients[: prior.shape_size] for fit in fits]))
    model, shapes = learn_shape(prior, matted, shapes)
    return Corpus(
        matted, fits, male, prior, design, model, shapes, design.unposed(np.array([fit.albedo for fit in fits]))
    )


def estimate_corpus(examples: Sequence[Example], stages: Stages) -> tuple[list[Example], Estimator, HeldOut]:
    """The examples that show a face, the estimator learned from them, and its answers on those held out."""
    found, skipped = survey(examples, stages)
    for reason in skipped:
        tell("Skipped %s", reason)
    if len(found) < FEWEST_PHOTOS:
        raise FacetideError(f"only {len(found)} of the photos show a face. Training needs at least {FEWEST_PHOTOS}.")
    key = REVISIONS["landmarks"], REVISIONS["estimator"], found
    return found, *stages.once("Learning to estimate age", key, partial(_learn_estimator, found, stages))


def _rounded(record: Any) -> Any:
    """Large arrays rounded far below their own noise, so that they are stored in half precision."""
    if is_dataclass(record) and not isinstance(record, type):
        return replace(record, **{field.name: _rounded(getattr(record, field.name)) for field in fields(record)})
    if isinstance(record, np.ndarray) and record.dtype.kind == "f" and record.size > 100_000:
        step = 2 ** (np.ceil(np.log2(np.abs(record).max())) - _STORED_BITS - 1)
        return (np.rint(record / step) * step).astype(np.float16).astype(np.float32)
    return record


def learn_model(examples: Sequence[Example], heads: Path, growth: Path, stages: Stages) -> Model:
    """A whole model, from photos, head statistics and growth norms."""
    norms = read_norms(growth)
    read_heads(heads)  # fail now, not after the photos
    found, estimator, held_out = estimate_corpus(examples, stages)
    corpus = fit_corpus(found, held_out, heads, stages)
    model, ages = corpus.model, corpus.ages
    with stages.step("Learning trajectories"):
        shape, albedo = (learn_radial(faces, ages, corpus.male) for faces in (corpus.shapes, corpus.albedos))
        lines = learn_linear(corpus.shapes, ages, corpus.male), learn_linear(corpus.albedos, ages, corpus.male)
    with stages.step("Averaging faces"):
        trend = learn_trend(corpus.prior, model, corpus.fits, corpus.shapes, corpus.design, norms)
        aging = AgingModel(shape, albedo, *lines, trend)
        nearness = np.abs(ages - PORTRAIT_AGE) + 10 * corpus.male
        girls = [corpus.examples[index] for index in np.argsort(nearness)[: max(len(ages) // 12, FEWEST_PHOTOS)]]
        head = model.geometry.mean + trend.at(trend.offsets, PORTRAIT_AGE, 0)
        girl = average_portrait(model, girls, head, to_log(np.array(_PORTRAIT_TONE)))
    return Model(_rounded(model), _rounded(aging), estimator, girl, write_card(found, held_out, trend, len(ages)))
