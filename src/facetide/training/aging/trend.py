"""Learning the average face of each age and sex."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.spatial import procrustes

from facetide.arrays import Floats
from facetide.attributes.trend import Correction, Trend
from facetide.fitting.photo import along_skin
from facetide.geometry.fields import blur, ramp, resize
from facetide.geometry.frames import similarity
from facetide.geometry.raster import sample
from facetide.landmarks import marks, topology
from facetide.model.change import COLOUR_SIZE
from facetide.model.morphable import MorphableModel
from facetide.model.scene import rotation
from facetide.model.template import Template
from facetide.model.zones import zones_of
from facetide.training.aging.design import GROWN, KNOTS, Design, by_sex_and_age
from facetide.training.aging.growth import Norms, grown_back, log_sizes
from facetide.training.corpus import WEIGHT_SIZE, Fitted
from facetide.training.fitted_corpus import Corpus
from facetide.training.morphable.children import Growth
from facetide.training.morphable.prior import importance, mirrored
from facetide.training.morphable.shape import unknown_shape

_FROM_PHOTOS = 0.5
"""The photos' share in the front view of a face, beside the scanned children's. Lids, brows and lips are all theirs."""
_FRONTAL = 18.0, 10.0
"""Degrees of yaw within which both ears, and both sides of the neck, come into view."""
_USUAL_PITCH = -7.0
"""Degrees of the template in a level portrait."""
_GROWN_KNOT = int(np.searchsorted(KNOTS, GROWN))
_BATCH = 256


def _mean_heads(prior: MorphableModel, fits: Sequence[Fitted], design: Design, weights: Floats) -> Floats:
    """(2, A, V, 3), of all that was measured: a thin lip may have gone into shape, expression or the misses."""
    coefficients = by_sex_and_age(design.solve(np.array([fit.coefficients for fit in fits]), weights))
    misses = by_sex_and_age(design.solve(np.array([fit.misses for fit in fits]), weights))
    misses = along_skin(prior, misses)
    heads = np.array(
        [
            [prior.geometry(known) + prior.template.spread(missed) for known, missed in zip(*sex, strict=True)]
            for sex in zip(coefficients, misses, strict=True)
        ]
    )
    return (heads + mirrored(prior.template, heads)) / 2


def _photographed_heads(corpus: Corpus) -> Floats:
    """(2, A, V, 3). The face, the ears and the neck each count most in the photos that show them clearly."""
    prior, parts = corpus.prior, []
    frontal = ramp(np.abs([fit.scene.yaw_and_pitch[0] for fit in corpus.fits]), *_FRONTAL) + 0.01
    for part, power, shown in ((marks.FEATURES + marks.JAW, 2, 1), (marks.EARS, 4, frontal), (marks.NECK, 4, frontal)):
        weights = shown * np.array([example.deviation(part) + 0.1 for example in corpus.examples]) ** -power
        parts.append(_mean_heads(prior, corpus.fits, corpus.design, weights / weights.mean()))
    face, ears, neck = (_in_line(heads, parts[0], prior.template) for heads in parts)
    beyond = (1 - prior.template.near_weights.sum(1)).clip(0)[:, None]
    return face + beyond * (ears + _on_neck(prior)[:, None] * (neck - ears) - face)


def _in_line(heads: Floats, others: Floats, template: Template) -> Floats:
    """Each head turned, shifted and scaled onto its counterpart's face."""
    pairs = zip(np.concatenate(heads), np.concatenate(np.broadcast_to(others, heads.shape)), strict=True)
    return np.reshape([similarity(head, other, template.face)(head) for head, other in pairs], heads.shape)


def _on_neck(model: MorphableModel) -> Floats:
    return ramp(model.geometry.mean[:, 1], -45, -80) * (1 - model.template.near_weights.sum(1)).clip(0)


def _with_growth(heads: Floats, model: MorphableModel, growth: Growth) -> tuple[Floats, Floats]:
    """The photographed heads with the depth, skull and ears of the scanned children.

    The first have half of their front view, for photos, and the second all of it, for scans.
    """
    template, zones = model.template, zones_of(model.template, COLOUR_SIZE)
    heads = _in_line(heads, model.geometry.mean, template)
    scanned = grown_back(heads, KNOTS, (growth.offsets + mirrored(template, growth.offsets)) / 2, growth)
    for index in np.ndindex(heads.shape[:2]):  # a photo cannot tell a child's face from a nod
        heads[index] = _levelled(heads[index], scanned[index])
        front = similarity(heads[index][:, :2], scanned[index][:, :2], template.face)
        heads[index][:, :2] = front(heads[index][:, :2])
    painted = zones.blurred(np.maximum.reduce([zones.eyes, zones.brows, zones.lips]), 6)
    share = np.maximum(_FROM_PHOTOS * zones.blurred(zones.face, 6), ramp(painted, 0, 0.6))
    neck = np.outer(_on_neck(model), (1, 0, 0))
    shares = np.maximum(np.outer(sample(share, template.texels(COLOUR_SIZE)), (1, 1, 0)), neck)
    return scanned + shares * (heads - scanned), scanned + neck * (heads - scanned)


def _mean_colours(fits: Sequence[Fitted], design: Design) -> Floats:
    """(P, 256, 128, 3) from each texel's own regression, on the photos that show skin there or opposite.

    The weights are interpolated from a coarse atlas. So are the normal equations, which are linear in them.
    """
    count, half = design.columns.shape[1], COLOUR_SIZE // 2
    finer = resize(np.eye(WEIGHT_SIZE, dtype=np.float32), (COLOUR_SIZE, WEIGHT_SIZE))
    curvature = np.zeros((WEIGHT_SIZE, WEIGHT_SIZE, count, count))
    slope = np.zeros((count, COLOUR_SIZE, COLOUR_SIZE, 3), np.float32)
    for start in range(0, len(fits), _BATCH):
        batch, columns = fits[start : start + _BATCH], design.columns[start : start + _BATCH]
        weights = np.array([fit.weight * (0.1 + 0.9 * fit.colourfulness) for fit in batch], np.float32) / 255
        logs = np.array([fit.logs() for fit in batch])
        slope += np.tensordot(columns.T, logs * (finer @ weights @ finer.T)[..., None], 1)
        curvature += np.tensordot(weights, columns[:, None] * columns[..., None], (0, 0))
    across, slope = finer[:half] + finer[:half, ::-1], (slope + slope[:, :, ::-1])[:, :, :half]
    curvatures = (np.tensordot(across, np.tensordot(down, curvature, 1), 1) for down in finer)
    rows = [np.linalg.solve(row + design.penalty, slope[:, y].swapaxes(0, 1)) for y, row in enumerate(curvatures)]
    return np.array(rows, np.float32).transpose(2, 0, 1, 3)


def _calmed(colours: Floats, template: Template) -> Floats:
    """The colours blurred beyond the face, where few photos show skin."""
    inner = zones_of(template, COLOUR_SIZE).inner_face[:, : COLOUR_SIZE // 2, None]
    blurred = np.array([blur(half, 3.0) for half in colours])
    return blurred + inner * (colours - blurred)


def _covariances(values: Floats, design: Design) -> Floats:
    scatter = values - design.columns @ design.solve(values)
    sexes = by_sex_and_age(design.columns.T)[:, KNOTS >= GROWN].sum(1) + 1e-3
    return np.array([np.cov(scatter.T, aweights=weights) for weights in sexes], np.float32)


def _levelled(head: Floats, adult: Floats) -> Floats:
    """Tilted to look most like the `adult` from the front, so that aging never reads as a nod."""

    def front(vertices: Floats, degrees: float) -> Floats:
        return (vertices[: topology.COUNT] @ rotation(pitch=_USUAL_PITCH + degrees).T)[:, :2]

    tilt = minimize_scalar(lambda degrees: procrustes(front(adult, 0), front(head, degrees))[2], bounds=(-15, 15)).x
    return head @ rotation(pitch=tilt).T


def _centre_and_size(head: Floats, template: Template) -> tuple[Floats, float]:
    centre = np.average(head, 0, template.face)
    return centre, float(np.sqrt(np.average(((head - centre) ** 2).sum(1), weights=template.face)))


def _coefficients(model: MorphableModel, heads: Floats) -> Floats:
    """(2, A, K) the most probable shapes of these heads, whatever their place, tilt and size."""
    roots, (_, y, z) = np.sqrt(importance(model.template))[:, None], model.geometry.mean.T
    nod, shifts = np.column_stack([0 * y, -z, y]), np.broadcast_to(np.eye(3), (len(y), 3, 3))
    free = 100 * np.dstack([model.geometry.mean / 100, nod / 100, shifts])
    modes = np.dstack([model.geometry.modes[..., : model.shape_size], free]) * roots[..., None]
    modes, targets = modes.reshape(-1, modes.shape[2]), (heads - model.geometry.mean) * roots
    normal = modes.T @ modes + np.eye(modes.shape[1])
    return (targets.reshape(*heads.shape[:2], -1) @ modes @ np.linalg.inv(normal))[..., : model.shape_size]


def _evened(heads: Floats, model: MorphableModel) -> Floats:
    """(2, A, V, 3) heads, all level and of one size."""
    heads, adults = heads.copy(), heads[:, _GROWN_KNOT]
    centre, size = _centre_and_size(model.geometry.mean, model.template)
    for index in np.ndindex(heads.shape[:2]):
        heads[index] = _levelled(heads[index], adults[index[0]])
        own_centre, own_size = _centre_and_size(heads[index], model.template)
        heads[index] = centre + (heads[index] - own_centre) * (size / own_size)
    return heads


def learn_trend(corpus: Corpus, norms: Norms) -> Trend:
    """The average face of each age and sex."""
    model, design, growth, heads = corpus.model, corpus.design, corpus.growth, _photographed_heads(corpus)
    sizes, scanned = log_sizes(norms, KNOTS), heads
    if growth is not None:
        heads, scanned = _with_growth(heads, model, growth)
        sizes = grown_back(sizes, KNOTS, growth.log_sizes, growth)
    heads, scanned = _evened(heads, model), _evened(scanned, model)
    colours = _calmed(_mean_colours(corpus.fits, design), model.template)
    albedos = np.array([fit.albedo for fit in corpus.fits])
    unseen = _coefficients(model, heads) @ unknown_shape(model, corpus.examples)
    return Trend(
        KNOTS,
        (by_sex_and_age(design.solve(corpus.shapes)) + unseen).astype(np.float32),
        by_sex_and_age(design.solve(albedos)),
        (heads - model.geometry.mean).astype(np.float32),
        sizes - sizes[:, np.searchsorted(KNOTS, 30)].mean(),
        by_sex_and_age(colours),
        _covariances(corpus.shapes, design),
        _covariances(albedos, design),
        Correction((scanned - heads)[:, : _GROWN_KNOT + 1].astype(np.float32)),
    )
