"""The stages of training, in order."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from facetide.attributes.aging import AgingModel
from facetide.bundle import PORTRAIT_AGE, Model
from facetide.errors import FacetideError
from facetide.estimation.descriptors import Portrait, portrait
from facetide.estimation.estimator import Estimator
from facetide.model.colour import to_log
from facetide.notes import tell
from facetide.training.aging.growth import read_norms
from facetide.training.aging.regression import learn_linear, learn_radial
from facetide.training.aging.trend import learn_trend
from facetide.training.card import write_card
from facetide.training.corpus import REVISIONS, Example, survey
from facetide.training.demo_portrait import average_portrait
from facetide.training.estimation.estimator import HeldOut, balance, train_estimator, with_convnet
from facetide.training.fitted_corpus import fit_corpus, read_scans
from facetide.training.stages import Stages

FEWEST_PHOTOS = 40
_UNSEEN = slice(None, None, 12)
"""The photos that are kept from the convolutional network, to calibrate it and to measure its error."""
_STORED_BITS = 9
_PORTRAIT_TONE = 212, 166, 140


def _portraits(examples: Sequence[Example]) -> list[Portrait]:
    return [portrait(example.pixels(), example.landmarks) for example in examples]


def _learn_estimator(examples: Sequence[Example], stages: Stages) -> tuple[Estimator, HeldOut]:
    ages, male = np.array([(example.age, example.male) for example in examples]).T
    landmarks = [example.landmarks for example in examples]
    progress = partial(stages.report, "Learning to estimate age")
    sources = [example.source or "" for example in examples]
    return train_estimator(_portraits(examples), landmarks, ages, male, progress, stages.workers.local_threads, sources)


def estimate_corpus(examples: Sequence[Example], stages: Stages) -> tuple[list[Example], Estimator, HeldOut]:
    """The examples that show a face, the estimator learned from them, and its answers on those held out."""
    found, skipped = survey(examples, stages)
    for reason in skipped:
        tell("Skipped %s", reason)
    if len(found) < FEWEST_PHOTOS:
        raise FacetideError(f"only {len(found)} of the photos show a face. Training needs at least {FEWEST_PHOTOS}.")
    key = REVISIONS["landmarks"], REVISIONS["estimator"], found
    return found, *stages.once("Learning to estimate age", key, partial(_learn_estimator, found, stages))


def _add_convnet(
    estimator: Estimator, held_out: HeldOut, examples: Sequence[Example], stages: Stages
) -> tuple[Estimator, HeldOut]:
    from facetide.training.estimation.convnet import train_convnet

    ages, male = np.array([(example.age, example.male) for example in examples]).T
    weights = balance(ages, [example.source for example in examples])
    taught, key = weights.copy(), (REVISIONS["landmarks"], REVISIONS["estimator"], examples)
    taught[_UNSEEN] = 0
    convnet = stages.once("Learning convolutions", key, lambda: train_convnet(_portraits(examples), ages, male, taught))
    with stages.step("Calibrating the estimator"):
        pairs = zip(range(len(examples))[_UNSEEN], _portraits(examples[_UNSEEN]), strict=True)
        unseen = {face: (picture, examples[face].landmarks) for face, picture in pairs}
        return with_convnet(estimator, held_out, convnet, unseen, np.column_stack([ages, male, weights]))


def _rounded(record: Any) -> Any:
    """Large arrays rounded far below their own noise, so that they are stored in half precision."""
    if is_dataclass(record) and not isinstance(record, type):
        return replace(record, **{field.name: _rounded(getattr(record, field.name)) for field in fields(record)})
    if isinstance(record, np.ndarray) and record.dtype.kind == "f" and record.size > 100_000:
        step = 2 ** (np.ceil(np.log2(np.abs(record).max())) - _STORED_BITS - 1)
        return (np.rint(record / step) * step).astype(np.float16).astype(np.float32)
    return record


def learn_model(examples: Sequence[Example], heads: Path, stages: Stages, *, convolutional: bool = False) -> Model:
    """A whole model, from photos, and the folder of head statistics and growth norms.

    A `convolutional` one has a second network for estimating age, which takes PyTorch to train.
    """
    norms, scans = read_norms(heads / "growth-norms.csv"), read_scans(heads)
    found, estimator, held_out = estimate_corpus(examples, stages)
    corpus = fit_corpus(found, held_out.male, scans, stages)
    if convolutional:
        estimator, held_out = _add_convnet(estimator, held_out, found, stages)
    model, ages = corpus.model, corpus.ages
    with stages.step("Learning trajectories"):
        clear = corpus.clear
        lessons = [(faces[clear], ages[clear], corpus.male[clear]) for faces in (corpus.shapes, corpus.albedos)]
        shape, albedo = (learn_radial(*lesson) for lesson in lessons)
        lines = learn_linear(*lessons[0]), learn_linear(*lessons[1])
    with stages.step("Averaging faces"):
        trend = learn_trend(corpus, norms)
        aging = AgingModel(shape, albedo, *lines, trend)
        nearness = np.abs(ages - PORTRAIT_AGE) + 10 * corpus.male
        girls = [corpus.examples[index] for index in np.argsort(nearness)[: max(len(ages) // 12, FEWEST_PHOTOS)]]
        head = model.geometry.mean + trend.at(trend.offsets, PORTRAIT_AGE, 0)
        girl = average_portrait(model, girls, head, to_log(np.array(_PORTRAIT_TONE)))
    return Model(
        _rounded(model), _rounded(aging), _rounded(estimator), girl, write_card(found, held_out, trend, len(ages))
    )
