"""Learning how the marks change with age and expression, and how they differ between people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from facetide.arrays import Floats
from facetide.landmarks import marks
from facetide.portrait.frontal import FrontalFace
from facetide.portrait.shape import MEASURED, ShapeModel, moment
from facetide.training.aging.design import Design, by_sex_and_age
from facetide.training.portrait.photos import symmetric

_LASTING_MODES, _LOPSIDED_MODES, _ACCIDENT_MODES = 80, 8, 18
_LOPSIDED_SHARE = 0.4
"""Of the asymmetry in photos. The rest is the turn of the head."""
_UNMEASURED = 0.2
"""By how much the measures of a moment may be off."""
_CALM = 0.6
"""The strongest smile, gape or turn of a face from which people's differences are learned."""


@dataclass(frozen=True)
class Pair:
    """Two studio photos of one person."""

    neutral: FrontalFace
    smiling: FrontalFace


def learn_smile(pairs: Sequence[Pair]) -> Floats:
    """Fisher's discriminant on the lips, which looks past how lips differ between people."""
    lips = np.zeros((marks.COUNT, 2), bool)
    lips[marks.OUTER_LIPS + marks.INNER_LIPS[:5]] = True
    rest, smiling = (
        symmetric(np.array([getattr(pair, side).shape for pair in pairs]))[:, lips] for side in ("neutral", "smiling")
    )
    centring = np.eye(lips.sum()) - np.kron(np.full((lips.sum() // 2,) * 2, 2 / lips.sum()), np.eye(2))
    direction = centring @ np.linalg.solve(
        np.cov(rest.T) + 0.4 * np.eye(lips.sum()), centring @ (smiling - rest).mean(0)
    )
    direction /= np.quantile((smiling - rest) @ direction, 0.75)
    weights = np.zeros(lips.shape)
    weights[lips] = direction
    return np.append(weights, -rest.mean(0) @ direction).astype(np.float32)


def _modes(covariance: Floats, count: int) -> Floats:
    variances, axes = eigh(covariance, subset_by_index=(len(covariance) - count, len(covariance) - 1))
    return (axes * np.sqrt(variances.clip(0)))[:, ::-1].reshape(marks.COUNT, 2, count).astype(np.float32)


def _covariance(values: Floats, known: Floats) -> Floats:
    """Of (N, 189, 2) values, each pair of marks from the faces that show both."""
    known = np.repeat(known * np.isin(np.arange(marks.COUNT), MEASURED), 2, 1)
    flat = values.reshape(len(values), -1) * known
    return flat.T @ flat / (known.T @ known + 20)


def learn_shape(faces: Sequence[FrontalFace], design: Design, smile: Floats, pairs: Sequence[Pair]) -> ShapeModel:
    shapes, deviations = np.array([face.shape for face in faces]), np.array([face.deviations for face in faces])
    known = 1 / (1 + (np.maximum(deviations, deviations[:, marks.TWINS]) / 8) ** 4)
    mean, effects = shapes.mean(0), np.zeros((design.columns.shape[1], marks.COUNT, 2), np.float32)
    for mark, weights in enumerate(known.T + 1e-3):
        weighted = design.columns.T * weights
        effects[:, mark] = np.linalg.solve(
            weighted @ design.columns + design.penalty, weighted @ (shapes[:, mark] - mean[mark])
        )
    trend = symmetric(by_sex_and_age(effects) + mean)
    # Ancestry stays in what is left, since it is part of the person.
    left = shapes - np.tensordot(design.columns[:, : trend[..., 0, 0].size], trend.reshape(-1, marks.COUNT, 2), 1)
    left -= np.tensordot(design.columns[:, design.posing], effects[design.posing], 1)
    calm = np.abs(design.columns[:, design.posing][:, [0, 2, 4, 6]]).max(1) < _CALM
    unrest = _covariance(left[~calm], known[~calm]) - _covariance(left[calm], known[calm])
    even, known = symmetric(left[calm]), known[calm]
    lopsided = _modes(_covariance(left[calm] - even, known), _LOPSIDED_MODES)
    lasting = np.concatenate([_modes(_covariance(even, known), _LASTING_MODES), _LOPSIDED_SHARE * lopsided], 2)
    changes = np.array([pair.smiling.shape - pair.neutral.shape for pair in pairs])
    moments = [moment(pair.smiling, smile) - moment(pair.neutral, smile) for pair in pairs]
    changes -= np.tensordot(moments, effects[design.posing], 1)
    moods = _modes(_covariance(changes - changes.mean(0), np.ones(changes.shape[:2])) / 2 + unrest, _ACCIDENT_MODES)
    unmeasured = _UNMEASURED * np.moveaxis(effects[design.posing], 0, 2)
    accidents = np.concatenate([lopsided, unmeasured], 2).astype(np.float32)
    return ShapeModel(smile, trend.astype(np.float32), effects[design.posing], lasting, moods, accidents)
