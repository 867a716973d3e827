"""Training the estimator's convolutional network from random weights, with PyTorch."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import torch
from torch import nn

from facetide.arrays import Floats
from facetide.estimation.convnet import CROP, ConvNet, cells, residual_net
from facetide.estimation.descriptors import Portrait
from facetide.estimation.perceptron import STAGES, Perceptron
from facetide.training.estimation.perceptron import SEX_WEIGHT, soft_labels
from facetide.training.estimation.snapshots import degrade
from facetide.training.precision import PRECISION
from facetide.training.spoiling import Random, smooth_noise
from facetide.training.unet import Layer, minimise

_BATCH, _RATE, _DECAY, _WARM_UP_STEPS = 128, 3e-3, 0.15, 40
_HIDDEN_UNITS, _DROPOUT = 128, 0.15
_STEPS = 8000
_SHIFT, _LOG_ZOOM, _TURN = 2.0, 0.035, 0.04
"""Deviations of the crop, in portrait pixels and radians: somewhat more than the landmarks are led astray."""
_DEGRADED, _COVERED = 0.65, 0.3
"""The shares of crops that are degraded, and in which something hides a part of the face."""
_MOST_SHADE = 0.25
"""The deviation of the log of uneven light."""


def _varied(picture: Portrait, random: Random) -> Portrait:
    """The crop of a portrait as it might have been in another photo."""
    centre, side = CROP.centre + random.normal(0, _SHIFT, 2), CROP.side * random.lognormal(0, _LOG_ZOOM)
    crop = replace(CROP, centre=centre, side=side, angle=random.normal(0, _TURN)).cut(picture)
    if random.random() < _COVERED:
        middle, sides = random.random(2) * len(crop), random.uniform(0.2, 0.6, 2) * len(crop)
        cv2.ellipse(crop, (middle, sides, random.uniform(0, 180)), random.uniform(0, 255), cv2.FILLED)
    if random.random() < _DEGRADED:
        shade = smooth_noise(crop.shape, len(crop), random) * random.uniform(0, _MOST_SHADE)
        crop = degrade(cv2.convertScaleAbs(crop * np.exp(shade)), random)
    return cv2.flip(crop, 1) if random.random() < 0.5 else crop


class _Student(nn.Module):
    """The network in PyTorch. Its layers are made as the first pass asks for them."""

    def __init__(self) -> None:
        super().__init__()
        self.layers, self.output = nn.ModuleList(), nn.Linear(_HIDDEN_UNITS, len(STAGES) + 1)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        numbers = iter(range(99))

        def layer(maps: torch.Tensor, outputs: int, stride: int, side: int = 3) -> torch.Tensor:
            if (number := next(numbers)) == len(self.layers):
                self.layers.append(Layer(maps.shape[1], outputs, side))
            return self.layers[number](maps, stride)

        features = nn.functional.dropout(residual_net(inputs, layer, torch.relu_), _DROPOUT)
        hidden = layer(features.permute(0, 2, 3, 1).reshape(len(inputs), -1, 1, 1), _HIDDEN_UNITS, 1, 1)
        return self.output(hidden.float().flatten(1).relu())

    def folded(self) -> ConvNet:
        *layers, hidden = (layer.folded() for layer in self.layers)
        weights, biases = (part.detach().numpy() for part in (self.output.weight.T, self.output.bias))
        return ConvNet(tuple(layers), Perceptron(hidden.kernel[0, 0], hidden.bias, weights, biases))


def train_convnet(portraits: Sequence[Portrait], ages: Floats, male: Floats, weights: Floats) -> ConvNet:
    """A network whose answers expect faces to be as common as their `weights` say. A weight of 0 holds one out.

    Drawn that often, the rare faces would be learned by heart. So they are drawn by the root of their weight, and the
    stages' logits are adjusted for the difference (Menon et al. 2021).
    """
    torch.manual_seed(0)
    random, student, labels = np.random.default_rng(0), _Student(), soft_labels(ages)
    chances = np.sqrt(weights) / np.sqrt(weights).sum()
    adjustment = torch.tensor(np.log((chances @ labels + 1e-6) / (weights @ labels / weights.sum() + 1e-6)))

    def inputs(batch: Sequence[int]) -> torch.Tensor:
        maps = [cells(_varied(portraits[face], random)) for face in batch]
        return torch.from_numpy(np.array(maps)).to(PRECISION).permute(0, 3, 1, 2)

    student(inputs([0, 0]))
    batches = random.choice(len(ages), (_STEPS, _BATCH), p=chances)

    def loss(step: int) -> torch.Tensor:
        batch = batches[step]
        logits, sexes = student(inputs(batch)), torch.tensor(male[batch])
        on_age = nn.functional.cross_entropy(logits[:, :-1] + adjustment, torch.tensor(labels[batch]))
        on_sex = nn.functional.softplus((1 - 2 * sexes.nan_to_num()) * logits[:, -1]) * sexes.isfinite()
        return on_age + SEX_WEIGHT * on_sex.mean()

    rates = [_RATE * min((n + 1) / _WARM_UP_STEPS, 1, 1.2 * (1 - n / _STEPS)) for n in range(_STEPS)]
    minimise(student, loss, rates, _DECAY)
    return student.folded()
