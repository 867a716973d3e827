"""Training the age and sex estimator, and calibrating it on faces held out by cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.optimize import minimize_scalar
from threadpoolctl import threadpool_limits

from facetide.arrays import Floats, Indices
from facetide.attributes.maturity import maturity
from facetide.estimation.convnet import ConvNet
from facetide.estimation.descriptors import Portrait
from facetide.estimation.estimator import Calibration, Estimator
from facetide.landmarks.mesh import Landmarks
from facetide.training.estimation.descriptors import learn_describer
from facetide.training.estimation.perceptron import age_balance, fit_perceptron
from facetide.training.estimation.snapshots import snapshots

_VIEWS = 4
"""Of each photo: itself, then degraded copies."""
_FOLDS = 2
_DESCRIBER_FACES = 1000
_DESCRIBING_SHARE = 0.75
"""Of the training time."""
_COVERAGE = 0.8
_FACES_PER_GROUP, _MOST_GROUPS = 200, 16
"""For the interval's quantiles, which are taken in groups of like estimated age."""
_SMALLEST_SET = 0.1
"""A set with less than this share of the photos counts for less than the others."""


@dataclass(frozen=True)
class HeldOut:
    """The Estimates of some training photos, from networks that had not seen them."""

    age: Floats
    low: Floats
    high: Floats
    male: Floats
    faces: Indices
    """The photos' numbers."""
    answers: Floats
    """(faces, views, 2) before their calibration."""


def _views(picture: Portrait, landmarks: Landmarks, face: int, count: int) -> list[tuple[Portrait, Landmarks]]:
    """A portrait and degraded copies of it, which are always the same for one number of face."""
    return list(islice(snapshots(picture, landmarks, np.random.default_rng(face)), count))


def calibrate(answers: Floats, ages: Floats, male: Floats, weights: Floats) -> Calibration:
    """The calibration of a network.

    From held-out (faces, views, 2) answers: quantiles of the error by estimated age, and a temperature for sex.
    """
    views = answers.shape[1]
    said, logits = answers.reshape(-1, 2).T
    errors, weights = np.repeat(maturity(ages), views) - said, np.repeat(weights, views)
    groups = np.array_split(np.argsort(said), np.clip(len(ages) // _FACES_PER_GROUP, 1, _MOST_GROUPS))
    tails = (1 - _COVERAGE) / 2, (1 + _COVERAGE) / 2
    low, high = np.transpose([np.quantile(errors[g], tails, weights=weights[g], method="inverted_cdf") for g in groups])
    margins = logits * np.repeat(2 * male - 1, views)
    known = np.isfinite(margins)

    def surprise(slope: float) -> float:
        # The last term keeps the slope finite for a few faces, and makes it 0 when no sex is known.
        return np.logaddexp(0, -slope * margins[known]).sum() + slope**2

    slope = float(minimize_scalar(surprise).x)
    return Calibration(np.array([said[g].mean() for g in groups]), np.maximum(-low, 0), np.maximum(high, 0), slope)


def balance(ages: Floats, sources: Sequence[str]) -> Floats:
    """Weights that sum to 1 and even out ages and sets, so that the quirks of the largest set's labels do not rule."""
    _, sets, sizes = np.unique(sources, return_inverse=True, return_counts=True)
    weights = age_balance(ages) / np.maximum(sizes, _SMALLEST_SET * len(ages))[sets]
    return weights / weights.sum()


def train_estimator(
    portraits: Sequence[Portrait],
    landmarks: Sequence[Landmarks],
    ages: Floats,
    male: Floats,
    progress: Callable[[float], None],
    threads: int,
    sources: Sequence[str] = ("",),
) -> tuple[Estimator, HeldOut]:
    """The estimator, and its answers on held-out faces.

    `male` is 1, 0 or NaN where it is unknown. `progress` is told the share that is done, up to 1.
    `sources` names each photo's set.
    """
    ages, male, count = np.asarray(ages, float), np.asarray(male, float), len(portraits)
    random = np.random.default_rng(0)

    def views(face: int, number: int) -> list[tuple[Portrait, Landmarks]]:
        return _views(portraits[face], landmarks[face], face, number)

    def describe(face: int) -> Floats:
        return np.array([describer(*view) for view in views(face, _VIEWS)])

    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        sample = random.permutation(count)[:_DESCRIBER_FACES]
        describer = learn_describer([views(face, 1 + face % 2)[-1] for face in sample], random)
        features = np.empty((count, *describe(0).shape), np.float16)
        for face, description in enumerate(pool.map(describe, range(count))):
            features[face] = description
            progress(_DESCRIBING_SHARE * (face + 1) / count)

        # No face belongs to the first of these folds, so its network learns from all.
        weights, folds = balance(ages, sources), 1 + random.permutation(count) % _FOLDS
        networks = pool.map(
            lambda n: fit_perceptron(features, ages, male, weights * (folds != n), n), range(_FOLDS + 1)
        )
        perceptron, answers = next(networks), np.empty((count, _VIEWS, 2))
        for fold, network in enumerate(networks, 1):
            answers[folds == fold] = [network(face.astype(np.float32)) for face in features[folds == fold]]
            progress(1 - (1 - _DESCRIBING_SHARE) * (1 - fold / _FOLDS))

    calibration = calibrate(answers, ages, male, weights)
    return Estimator(describer, perceptron, calibration), HeldOut(
        *calibration(*answers[:, 0].T), np.arange(count), answers
    )


def with_convnet(
    estimator: Estimator,
    held_out: HeldOut,
    convnet: ConvNet,
    unseen: Mapping[int, tuple[Portrait, Landmarks]],
    labels: Floats,
) -> tuple[Estimator, HeldOut]:
    """The estimator with a convolutional network beside it, calibrated anew on the faces that this had not seen.

    `labels` has a row of age, male and weight for each of all the faces.
    """
    faces = np.array([*unseen])
    own = [[convnet(picture) for picture, _ in _views(*seen, face, _VIEWS)] for face, seen in unseen.items()]
    answers = (held_out.answers[faces] + own) / 2
    calibration = calibrate(answers, *labels[faces].T)
    joined = replace(estimator, calibration=calibration, convnets=(convnet,))
    return joined, HeldOut(*calibration(*answers[:, 0].T), faces, answers)
