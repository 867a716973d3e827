"""Teaching a network to clear a residual of its accidents, by spoiling good photos with those of bad ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
import torch

from facetide.arrays import Floats, Indices
from facetide.geometry.fields import blur, ramp, warped
from facetide.geometry.unet import Network
from facetide.portrait.relief import LEFT, PER_MILLIMETRE, UNIT, Expectation, Residual, folded, plainly, strength
from facetide.portrait.zones import FaceZones
from facetide.training.spoiling import Random, smooth_noise
from facetide.training.unet import train_unet

_STEPS = 3500
_GOOD, _BAD = 3000, 700
"""How many photos are taken as good, and as examples of each accident."""
_STRIKING = 0.88
"""The quantile of oddness up to which a photo can be good."""
_MOST_BLUR, _MOST_GRAIN = 1.5, 0.04
"""Millimetres, and log brightness."""
_MOST_MISPLACED = 1.5
"""Millimetres."""
_BESIDE_COVER = 9
"""Millimetres round hair or glasses in which their strands, rims and shadows fall."""


@dataclass(frozen=True)
class Material:
    """Residuals to make lessons of."""

    good: Sequence[Residual]
    covered: Sequence[Residual]
    lights: Sequence[Floats]
    odd: Sequence[Residual]
    smiles: Sequence[tuple[Floats, float]]
    """What smiling added to the residuals of the studio's people, and how broadly they smiled."""


def faults(residual: Residual, zones: FaceZones) -> tuple[float, ...]:
    """How covered, how unevenly lit, how odd, how soft and how far from rest a face is."""
    lopsided = blur(np.abs(residual.values - residual.values[:, ::-1]) * residual.seen[:, ::-1], 2)
    odd = np.quantile(strength(residual.values * zones.telling)[::4, ::4], 0.97)
    covered = 1 - residual.seen.sum() / (zones.face * (1 - zones.openings)).sum()
    return (
        float(covered),
        float(np.average(lopsided, weights=residual.seen)),
        float(odd),
        -residual.sharpness,
        abs(residual.smile),
    )


def chosen(scores: Floats) -> tuple[Indices, ...]:
    """The numbers of the good, the covered and the odd photos, from their (N, 5) faults."""
    ranks = scores.argsort(0).argsort(0)
    covered, odd = (np.argsort(-ranks[:, n])[: 3 * _BAD : 3] for n in (0, 2))
    # A striking face is odd too. Were only bland ones good, the network would learn to make everybody bland.
    ranks[:, 2] = np.where(ranks[:, 2] > _STRIKING * len(ranks), ranks[:, 2], 0)
    return np.argsort(ranks.max(1) + ranks.mean(1))[:_GOOD], covered, odd


def _any(residuals: Sequence[Residual], random: Random) -> tuple[Floats, Floats]:
    residual, way = residuals[int(random.integers(len(residuals)))], random.choice([1, -1])
    return residual.values[:, ::way].astype(np.float32), residual.seen[:, ::way].astype(np.float32)


def _blemished(values: Floats, random: Random) -> Floats:
    """With scratches, dust and smears."""
    marks = np.zeros_like(values)
    for _ in range(random.integers(1, 6)):
        start = random.uniform(0, values.shape[::-1])
        end = start + random.normal(0, random.choice([1, 5, 50]), 2)
        width = int(random.choice([1, 1, 2, 4, 9]))
        cv2.line(marks, start.astype(int).tolist(), end.astype(int).tolist(), random.normal(0, 0.3), width)
    return values + blur(marks, 0.8)


def _lesson(material: Material, expectation: Expectation, zones: FaceZones, random: Random) -> tuple[Floats, Floats]:
    values, seen = _any(material.good, random)
    target, known = folded(values * zones.telling, seen)
    smile = random.normal(0, 0.2)
    if random.random() < 0.45:
        added, breadth = material.smiles[int(random.integers(len(material.smiles)))]
        values, smile = values + added[:, :: random.choice([1, -1])], smile + breadth
    if random.random() < 0.4:
        values = values + material.lights[int(random.integers(len(material.lights)))][:, :: random.choice([1, -1])]
    if random.random() < 0.45:
        other, bare = _any(material.covered, random)
        near = ramp(
            blur(np.maximum(zones.face - zones.openings - bare, 0), _BESIDE_COVER * PER_MILLIMETRE / 2), 0, 0.15
        )
        values, seen = values + near * np.minimum(other, 0) * (1 - 0.5 * zones.brows), np.minimum(seen, bare)
    if random.random() < 0.35:  # food, paint or a hand: the strongest part of an odd photo, moved off its features
        other = np.roll(_any(material.odd, random)[0], random.integers(-60, 60, 2), (0, 1))
        level = random.uniform(0.1, 0.17)
        values = values + other * ramp(strength(other), level, level + 0.04)
    if random.random() < 0.4:  # misplaced marks
        moves = smooth_noise((*values.shape, 2), 24, random) * random.uniform(0, _MOST_MISPLACED * PER_MILLIMETRE)
        values = warped(values + expectation.features, moves) - expectation.features
    if random.random() < 0.25:
        values = _blemished(values, random)
    values = blur(values, 0.1 + _MOST_BLUR * PER_MILLIMETRE * random.random() ** 1.5)
    values += smooth_noise(values.shape, random.uniform(1, 7), random) * (_MOST_GRAIN * random.random() ** 2)
    spoilt = Residual(values * np.minimum(3 * seen, 1), seen, smile, 1, 1)
    correction = (target - plainly(spoilt, zones)) / UNIT
    weight = np.maximum(known, 1 - zones.face[LEFT]) * (0.4 + zones.features[LEFT])
    return expectation.inputs(spoilt), cv2.merge([correction.astype(np.float32), weight])


def _error(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    errors = torch.nn.functional.smooth_l1_loss(outputs[:, 0], targets[:, 0], reduction="none", beta=0.3)
    return (errors * targets[:, 1]).mean()


def compact(residual: Residual) -> Residual:
    """In half precision, so that thousands can be held."""
    return replace(residual, values=residual.values.astype(np.float16), seen=residual.seen.astype(np.float16))


def learn_restoration(material: Material, expectation: Expectation, zones: FaceZones) -> Network:
    """The network of a ReliefModel."""
    return train_unet(partial(_lesson, material, expectation, zones), 1, _error, _STEPS, spread=0.1)
