"""Checking that the arrays of a model file fit together, so that a damaged one fails as it is opened."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from facetide.arrays import Pixels
from facetide.attributes.aging import AgingModel
from facetide.estimation.estimator import Estimator
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.change import COLOUR_SIZE
from facetide.model.morphable import MorphableModel

_ANY = -1
_LARGEST = 1e6
"""No millimetre, coefficient or weight of a real model comes near this."""
Claim = tuple[str, Any, tuple[int, ...], int | None]
"""A name, an array, the shape that it must have, and for indices the number of things that they count."""


def _morphable_claims(model: MorphableModel) -> Iterator[Claim]:
    template, vertices, modes = model.template, len(model.template.uv), len(model.geometry)
    yield "triangles", template.triangles, (_ANY, 3), vertices
    yield "caps", template.caps, (_ANY,), len(template.triangles)
    yield "mirror", template.mirror, (vertices,), vertices
    yield "near landmarks", template.near_landmarks, (vertices, _ANY), topology.COUNT
    yield "near weights", template.near_weights, template.near_landmarks.shape, None
    yield "atlas", template.uv, (max(vertices, topology.COUNT), 2), None
    yield "face", template.face, (vertices,), None
    yield "samples", model.samples, (_ANY,), vertices
    for name, basis, rows, size in (
        ("geometry", model.geometry, vertices, modes),
        ("albedo", model.albedo, vertices, _ANY),
        ("normals", model.sample_normals, len(model.samples), modes),
    ):
        yield name, basis.mean, (rows, 3), None
        yield name, basis.modes, (rows, 3, size), None
    yield "landmark errors", model.landmark_errors.bias, (topology.COUNT, 3, 7), None
    yield "landmark errors", model.landmark_errors.modes, (topology.COUNT, 3, _ANY), None
    yield "shape size", np.array(model.shape_size), (), modes
    yield "expressions", model.named_expressions, (len(model.expression_names), model.expression_size), None


def _aging_claims(model: MorphableModel, aging: AgingModel) -> Iterator[Claim]:
    trend, knots, shapes, albedos = aging.trend, len(aging.trend.ages), model.shape_size, len(model.albedo)
    half = COLOUR_SIZE, COLOUR_SIZE // 2, 3
    tables = {"shape": (shapes,), "albedo": (albedos,), "offsets": model.geometry.mean.shape, "log_size": ()}
    for name, shape in (tables | {"half_colour": half}).items():
        yield f"trend of {name}", getattr(trend, name), (2, knots, *shape), None
    on_scans = trend.on_scans.offsets
    yield "trend on scans", trend.offsets[:, : on_scans.shape[1]] + on_scans, (2, on_scans.shape[1], _ANY, 3), None
    yield "ages", trend.ages, (max(knots, 2),), None
    yield "covariance", trend.shape_covariance, (2, shapes, shapes), None
    yield "covariance", trend.albedo_covariance, (2, albedos, albedos), None
    for line, most in ((aging.linear_shape, shapes), (aging.linear_albedo, albedos)):
        yield "linear function", line.slope, (2, min(line.size, most)), None
        yield "linear function", line.bias, (2,), None
    own = [(attribute.function, shapes) for attribute in aging.attributes]
    for function, most in ((aging.shape, shapes), (aging.albedo, albedos), *own):
        yield "radial function", function.centres, (_ANY, min(function.size, most)), None
        yield "radial function", function.weights, (2, len(function.centres)), None
        yield "radial function", function.bias, (2,), None
        yield "radial function", np.sqrt(np.array(function.gamma)), (), None
    for attribute in aging.attributes:
        yield "attribute", attribute.shape, (shapes,), None
        yield "attribute", attribute.albedo, (albedos,), None
        yield "attribute", np.array([np.log(attribute.spread), attribute.growth]), (2,), None


def _holds(array: np.ndarray, shape: tuple[int, ...], count: int | None) -> bool:
    if len(shape) != array.ndim or any(size not in (_ANY, own) for size, own in zip(shape, array.shape, strict=True)):
        return False
    if count is not None:
        return array.dtype.kind in "iu" and array.size > 0 and array.min() >= 0 and array.max() < count
    return array.dtype.kind in "fi" and bool((np.abs(array) < _LARGEST).all())


def find_fault(model: MorphableModel, aging: AgingModel, estimator: Estimator, portrait: Pixels) -> str | None:
    """What is wrong, if anything. The estimator is checked by asking it."""
    try:
        with np.errstate(all="ignore"):
            claims: list[Claim] = [
                *_morphable_claims(model),
                *_aging_claims(model, aging),
                ("portrait", portrait, (_ANY, _ANY, 3), 256),
            ]
            for name, array, shape, count in claims:
                if not _holds(array, shape, count):
                    return f"bad {name}"
            landmarks = Landmarks(model.landmark_geometry.mean * (1, -1, -1) + 128, np.ones((2, 3)), 1)
            return None if np.isfinite(estimator.estimate(portrait, landmarks).age) else "bad estimator"
    except Exception:  # arrays that do not fit together raise almost anything
        return "its parts do not fit together"
