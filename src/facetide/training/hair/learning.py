"""Training the hair's network against two critics: one looks at its outline, and the other at its strands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from facetide.geometry.unet import Network, Widths
from facetide.rendering.recolouring import OUTPUTS, SMOOTHING, HairModel, mixed
from facetide.segmentation.colours import BLACK
from facetide.training.adversarial import train_against
from facetide.training.corpus import Example
from facetide.training.critic import Critic, features, surprise
from facetide.training.hair.heads import find_heads
from facetide.training.hair.pairs import SIDE, Lesson, Pairs
from facetide.training.precision import PRECISION
from facetide.training.stages import Stages
from facetide.training.unet import Student


@dataclass(frozen=True)
class _Training:
    """How the network is trained. Lengths are coarse pixels."""

    steps: int = 6000
    widths: Widths = 32, 48, 64, 96
    batch: int = 8
    rates: tuple[float, float] = 1.3e-3, 2.5e-3  # of the network, and of the critics
    costs: tuple[float, ...] = (
        10,
        4,
        150,
        60,
        7,
        7,
        20,
    )  # of the terms of `_cost`, beside a critic's surprise of about 2.5
    texture: float = 2  # the cost of hair that has less contrast than the real one, which the critics let pass, or more
    cell: int = 8  # over which the colour is held to the one that was asked for
    play: float = 0.25  # the log colour by which its edge may pass both that and what was there
    near: int = 64  # the side of the part in which strands are judged
    shown: int = 13  # twice the reach of what a critic sees beside the hair, so that a face tells it no age
    jitter: tuple[float, float] = 0.12, 0.02  # the deviations of the log brightness and hue in which it sees a head
    gamma: float = 0.7  # which opens up dark hair to it


_TRAINING = _Training()
_SMOOTHING = torch.from_numpy(np.outer(SMOOTHING, SMOOTHING)).expand(len(OUTPUTS), 1, 3, 3)
_enlarged = partial(functional.interpolate, scale_factor=2, mode="bilinear")


def _batch(pairs: Pairs, count: int, random: np.random.Generator) -> list[torch.Tensor]:
    lessons: list[Lesson] = []
    while len(lessons) < count:
        lessons += pairs(random)
    return [torch.from_numpy(np.array(part, np.float32)) for part in zip(*lessons[:count], strict=True)]


def _recoloured(student: Student, inputs: torch.Tensor, *guides: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The pictures, and their shares of new hair."""
    outputs = student(inputs.to(PRECISION, memory_format=torch.channels_last), len(OUTPUTS), _TRAINING.widths)
    outputs = functional.conv2d(functional.pad(outputs.float(), [1] * 4, "reflect"), _SMOOTHING, groups=len(OUTPUTS))
    outputs, coarse, fine = (planes.split(1, 1) for planes in (outputs.contiguous(), *guides))
    planes, share = mixed(outputs, coarse, fine, _enlarged, torch)
    return torch.cat(planes, 1), share


def _boxed(planes: torch.Tensor, side: int) -> torch.Tensor:
    """The mean of the square round each pixel."""
    across = torch.ones(1, 1, 1, side) / side
    return functional.conv2d(functional.conv2d(functional.pad(planes, [side // 2] * 4, "replicate"), across), across.mT)


def _shown(pictures: torch.Tensor, hair: torch.Tensor, seed: int) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """What each critic sees of some heads, and the weight of each place in that."""
    tuned, random, count = _TRAINING, np.random.default_rng(seed), len(pictures)
    gains = random.normal(0, tuned.jitter[0], (count, 1, 1, 1)) + random.normal(0, tuned.jitter[1], (count, 3, 1, 1))
    near = _boxed(_boxed(hair, tuned.shown), tuned.shown)
    top, left = random.integers(0, SIDE - tuned.near + 1, 2)
    rows, columns = slice(top, top + tuned.near), slice(left, left + tuned.near)
    close = pictures[..., 2 * top : 2 * rows.stop, 2 * left : 2 * columns.stop]
    views, shown, weight = [], (30 * near).clamp(max=1), (8 * near).clamp(max=1) * (1.4 - near) + 1e-3
    for picture, share, part in (
        (functional.avg_pool2d(pictures, 2), shown, weight),
        (close, _enlarged(shown[..., rows, columns]), weight[..., rows, columns]),
    ):
        picture = ((picture + 4) * torch.from_numpy(np.exp(gains) / 259).float()) ** tuned.gamma
        views.append((0.5 + (picture - 0.5) * share, part))
    return views


def _cost(
    pictures: torch.Tensor, share: torch.Tensor, coarse: torch.Tensor, own: torch.Tensor, truth: torch.Tensor
) -> torch.Tensor:
    """What holds the network to its task: a wrong or uneven lightness or hue, a spill, a bare place, and a halo."""
    tuned, (hair, core) = _TRAINING, truth.split(1, 1)
    logs, before = ((functional.avg_pool2d(one, 2) + BLACK).log() for one in (pictures, own))
    wanted, weight = coarse[:, :3] + 0.6 * coarse[:, 6:7], functional.avg_pool2d(core, tuned.cell)
    errors = functional.avg_pool2d((logs - wanted) * core, tuned.cell) / (weight + 1e-3)
    weight, terms = weight / (weight.sum((2, 3), keepdim=True) + 2), []
    for error in (light := errors.mean(1, keepdim=True)), errors - light:
        mean = (error * weight).sum((2, 3), keepdim=True)
        terms += [mean.square().mean(), ((error - mean).square() * weight).sum((2, 3)).mean()]
    spill = (logs - before).abs() * (1 - 4 * _boxed(hair, 5)).relu()
    bare = (hair - functional.avg_pool2d(share, 2)).relu()
    halo = (logs - before.maximum(wanted + tuned.play)).relu() + (before.minimum(wanted - tuned.play) - logs).relu()
    terms += [spill.mean(), bare.mean(), (halo * (1 - _boxed(core, 5))).mean()]
    return torch.stack(terms) @ torch.tensor(tuned.costs, dtype=torch.float32)


def _textures(pictures: torch.Tensor, hair: torch.Tensor) -> torch.Tensor:
    """The log contrast of each picture's hair in three octaves, well inside its matte and at its edge."""
    light, inner = (pictures.mean(1, keepdim=True) + BLACK).log(), _boxed(hair, 5)
    weights, contrasts = torch.cat([inner**6, 4 * inner * (1 - inner)], 1) + 1e-3, []
    for _ in range(3):
        band = (light - _boxed(light, 3)).abs()
        light = functional.avg_pool2d(light, 2)
        band, share = functional.avg_pool2d(band, 2), functional.adaptive_avg_pool2d(weights, light.shape[2:])
        contrasts.append((band * share).sum((2, 3)) / share.sum((2, 3)))
    return (torch.cat(contrasts, 1) + 3e-3).log()


def train_network(pairs: Pairs) -> Network:
    """The network, from random weights."""
    torch.manual_seed(0)
    random, student = np.random.default_rng(0), Student()
    inputs, coarse, fine, _, real, hair = _batch(pairs, 120, random)
    critics = torch.nn.ModuleList(Critic(view) for view, _ in _shown(real, hair, 0))
    _recoloured(student, inputs[:8], coarse[:8], fine[:8])

    def losses(step: int) -> tuple[torch.Tensor, torch.Tensor]:
        inputs, coarse, fine, truth, real, hair = _batch(pairs, _TRAINING.batch, random)
        pictures, share = _recoloured(student, inputs, coarse, fine)
        own, theirs = _cost(pictures, share, coarse, fine[:, :3], truth), torch.zeros(())
        own += _TRAINING.texture * (_textures(pictures, truth[:, :1]) - _textures(real, hair)).square().mean()
        views = zip(critics, _shown(pictures, truth[:, :1], step), _shown(real, hair, step), strict=True)
        for critic, (made, of_made), (true, of_true) in views:
            odds = critic(features(made))
            own = own + surprise(odds, of_made, real=True) / 2
            theirs = theirs + surprise(odds, of_made, real=False) + surprise(critic(features(true)), of_true, real=True)
        return own, theirs

    return train_against(student, critics, losses, _TRAINING.steps, _TRAINING.rates)


def learn_hair(photos: Sequence[Example], stages: Stages) -> HairModel:
    """The model, from the everyday photos."""
    heads, scalp = find_heads(photos, stages)
    return HairModel(train_network(Pairs.of(heads)), scalp)
