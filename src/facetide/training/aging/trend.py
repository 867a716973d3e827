"""Learning the average face of each age and sex."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.spatial import procrustes

from facetide.arrays import Floats
from facetide.attributes.trend import Trend
from facetide.geometry.fields import blur
from facetide.landmarks import topology
from facetide.model.change import COLOUR_SIZE
from facetide.model.morphable import Basis, MorphableModel
from facetide.model.scene import rotation
from facetide.model.template import Template
from facetide.model.zones import zones_of
from facetide.training.aging.design import KNOTS, Design, by_sex_and_age
from facetide.training.corpus import WEIGHT_SIZE, Fitted
from facetide.training.growth import GROWN, Norms, follow_norms
from facetide.training.morphable.prior import SYMMETRIC_MODES, mirrored

_NETWORK_SEES = 0.82, 0.56
"""The shares of growth, and of later aging, that the landmark network sees: it leans toward an average face.
Measured by warping training photos by the trend and detecting them again."""
_PIXELS_RECOVER = 0.3
"""The share of the rest that the pixel term is taken to have found."""
_USUAL_PITCH = -7.0
"""Degrees of the template in a level portrait."""
_BATCH = 256
_BLOCK = COLOUR_SIZE // WEIGHT_SIZE


def _mean_heads(prior: MorphableModel, fits: Sequence[Fitted], design: Design) -> Floats:
    """(2, A, V, 3), of all that was measured: a thin lip may have gone into shape, expression or the misses."""
    coefficients = by_sex_and_age(design.solve(np.array([fit.coefficients for fit in fits])))
    misses = by_sex_and_age(design.solve(np.array([fit.misses for fit in fits])))
    misses -= misses.mean((0, 1))
    heads = np.array(
        [
            [prior.geometry(known) + prior.template.spread(missed) for known, missed in zip(*sex, strict=True)]
            for sex in zip(coefficients, misses, strict=True)
        ]
    )
    heads = (heads + mirrored(prior.template, heads)) / 2
    grown = heads[:, [np.searchsorted(KNOTS, GROWN)]]
    seen = 1 - (1 - _PIXELS_RECOVER) * (1 - np.where(KNOTS < GROWN, *_NETWORK_SEES))
    return grown + (heads - grown) / seen[:, None, None]


def _mean_colours(fits: Sequence[Fitted], design: Design) -> Floats:
    """(P, 256, 128, 3) from each texel's own regression, on the photos that show skin there or opposite."""
    count, half = design.columns.shape[1], WEIGHT_SIZE // 2
    curvature = np.zeros((WEIGHT_SIZE, half, count, count))
    slope = np.zeros((count, COLOUR_SIZE, COLOUR_SIZE // 2, 3), np.float32)
    for start in range(0, len(fits), _BATCH):
        batch, columns = fits[start : start + _BATCH], design.columns[start : start + _BATCH]
        weights = np.array([fit.weight * (0.1 + 0.9 * fit.colourfulness) for fit in batch], np.float32) / 255
        logs = np.array([fit.logs() for fit in batch]).reshape(len(batch), WEIGHT_SIZE, _BLOCK, WEIGHT_SIZE, -1)
        logs = (logs * weights[:, :, None, :, None]).reshape(len(batch), COLOUR_SIZE, COLOUR_SIZE, 3)
        both = np.tensordot(columns.T, logs, 1)
        slope += (both + both[:, :, ::-1])[:, :, : COLOUR_SIZE // 2]
        curvature += np.tensordot(
            (weights + weights[..., ::-1])[..., :half], columns[:, None] * columns[..., None], (0, 0)
        )
    blocks = slope.reshape(count, WEIGHT_SIZE, _BLOCK, half, -1).transpose(1, 3, 0, 2, 4)
    effects = np.linalg.solve(curvature + design.penalty, blocks.reshape(WEIGHT_SIZE, half, count, -1))
    return effects.reshape(blocks.shape).transpose(2, 0, 3, 1, 4).reshape(slope.shape).astype(np.float32)


def _calmed(colours: Floats, template: Template) -> Floats:
    """Beyond the face few photos show skin, and the regression's blocks would show."""
    inner = zones_of(template, COLOUR_SIZE).inner_face[:, : COLOUR_SIZE // 2, None]
    blurred = np.array([blur(half, 3.0) for half in colours])
    return blurred + inner * (colours - blurred)


def _covariances(values: Floats, design: Design) -> Floats:
    scatter = values - design.columns @ design.solve(values)
    sexes = by_sex_and_age(design.columns.T)[:, KNOTS >= GROWN].sum(1) + 1e-3
    return np.array([np.cov(scatter.T, aweights=weights) for weights in sexes], np.float32)


def _levelled(head: Floats, adult: Floats) -> Floats:
    """Tilted to look most like the adult from the front, so that aging never reads as a nod."""

    def front(vertices: Floats, degrees: float) -> Floats:
        return (vertices[: topology.COUNT] @ rotation(pitch=_USUAL_PITCH + degrees).T)[:, :2]

    tilt = minimize_scalar(lambda degrees: procrustes(front(adult, 0), front(head, degrees))[2], bounds=(-15, 15)).x
    return head @ rotation(pitch=tilt).T


def _centre_and_size(head: Floats, template: Template) -> tuple[Floats, float]:
    centre = np.average(head, 0, template.face)
    return centre, float(np.sqrt(np.average(((head - centre) ** 2).sum(1), weights=template.face)))


def learn_trend(
    prior: MorphableModel, model: MorphableModel, fits: Sequence[Fitted], shapes: Floats, design: Design, norms: Norms
) -> Trend:
    """The average face of each age and sex.

    `fits` are in the basis of `prior`, and their `shapes` in that of `model`.
    """
    symmetric = Basis(prior.geometry.mean, np.ascontiguousarray(prior.geometry.modes[..., :SYMMETRIC_MODES]))
    heads, log_sizes = follow_norms(_mean_heads(prior, fits, design), KNOTS, symmetric, norms)
    adults = heads[:, np.searchsorted(KNOTS, GROWN)].copy()
    centre, size = _centre_and_size(model.geometry.mean, model.template)
    for index in np.ndindex(log_sizes.shape):
        heads[index] = _levelled(heads[index], adults[index[0]])
        own_centre, own_size = _centre_and_size(heads[index], model.template)
        heads[index] = centre + (heads[index] - own_centre) * (size / own_size)
        log_sizes[index] += np.log(own_size / size)
    log_sizes -= log_sizes[:, np.searchsorted(KNOTS, 30)].mean()
    colours = _calmed(_mean_colours(fits, design), model.template)
    albedos = np.array([fit.albedo for fit in fits])
    return Trend(
        KNOTS,
        by_sex_and_age(design.solve(shapes)),
        by_sex_and_age(design.solve(albedos)),
        (heads - model.geometry.mean).astype(np.float32),
        log_sizes,
        by_sex_and_age(colours),
        design.broad_smile(colours),
        _covariances(shapes, design),
        _covariances(albedos, design),
    )
