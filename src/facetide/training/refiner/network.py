"""Fitting the probes' network, with PyTorch."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import torch

from facetide.arrays import Floats
from facetide.landmarks import marks, probes
from facetide.landmarks.probes import BREADTH, CHANNELS, DILATIONS, KINDS, LENGTH, PLACES, STEPS, ProbeNetwork
from facetide.training.precision import PRECISION
from facetide.training.refiner.examples import ProbeExample
from facetide.training.spoiling import Random

_WIDTH, _FACES, _RATE = 48, 3, 5e-3
_MARK_BLUR = 0.6
"""Samples. People's marks are no more exact than this."""
_JITTER = np.full(marks.COUNT, 1.0, np.float32)
_JITTER[probes.MARKS] = STEPS


def _untrained(random: Random) -> ProbeNetwork:
    def weights(*shape: int, gain: float) -> Floats:
        return (random.standard_normal(shape) * gain / np.sqrt(shape[-2])).astype(np.float32)

    kinds, layers = KINDS.max() + 1, len(DILATIONS)
    return ProbeNetwork(
        weights(3 * BREADTH * CHANNELS, _WIDTH, gain=1),
        np.zeros((LENGTH, _WIDTH), np.float32),
        weights(layers, 3 * _WIDTH, _WIDTH, gain=0.6),
        np.zeros((layers + 1, kinds, 1, _WIDTH), np.float32),
        np.tile(weights(_WIDTH, 1, gain=0.3), (kinds, 1, 1)),
    )


def _lesson(example: ProbeExample, random: Random) -> tuple[Floats, Floats]:
    """Strips that are off the marks as a first or a second guess would be, and where the curves cross them."""
    points = example.truth + (example.guess - example.truth) * random.uniform(0, 1.2)
    points = points + random.normal(0, 2.0, 2) * _JITTER[:, None]
    points = (points + random.normal(0, 0.5, points.shape) * _JITTER[:, None]).astype(np.float32)
    down = probes.axes(points)[0]
    places = (down * (example.truth - points)[probes.MARKS]).sum(1) / STEPS
    target = np.exp(-0.5 * ((PLACES - places.clip(PLACES[0], PLACES[-1])[:, None]) / _MARK_BLUR) ** 2)
    strips = example.view.strips(points)
    if random.random() < 0.3:  # the mattes can be wrong, and must not be all that is looked at
        strips[..., strips.shape[2] // 2 :] = 0
    return strips, (target / target.sum(1, keepdims=True)).astype(np.float32)


def train(examples: Sequence[ProbeExample], steps: int, start: ProbeNetwork | None = None) -> ProbeNetwork:
    random = np.random.default_rng(0)
    weights = [torch.tensor(array, requires_grad=True) for array in astuple(start or _untrained(random))]
    optimiser = torch.optim.AdamW(weights, weight_decay=0.03, betas=(0.9, 0.98), fused=True)
    kinds, losses = torch.from_numpy(np.tile(KINDS, _FACES)), []
    for step in range(steps):
        lessons = [_lesson(examples[index], random) for index in random.integers(len(examples), size=_FACES)]
        strips, targets = (torch.from_numpy(np.concatenate(side)) for side in zip(*lessons, strict=True))
        network = ProbeNetwork(*(array.to(PRECISION) for array in weights))  # type: ignore[arg-type]
        loss = -(network.scores(strips.to(PRECISION), kinds, torch).float().log_softmax(1) * targets).sum(1).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 50, 1 - step / steps)
        optimiser.step()
        losses.append(loss.item())
        if len(losses) % 500 == 0:
            print(f"Step {len(losses)} of {steps}: loss {np.mean(losses[-500:]):.3f}", flush=True)
    return ProbeNetwork(*(array.detach().half().float().numpy() for array in weights))
