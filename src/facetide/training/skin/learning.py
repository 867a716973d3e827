"""Training the skin's two networks against a critic, since nobody was photographed alike at both ages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from facetide.appearance.adult_skin import TO_COLOUR, WINDOW, SkinNetworks, changeable
from facetide.appearance.relief import SHADOW_COLOUR
from facetide.arrays import Floats
from facetide.bundle import load_model
from facetide.geometry.fields import blur
from facetide.geometry.unet import Network, Widths
from facetide.model.change import COLOUR_SIZE
from facetide.model.zones import Zones, zones_of
from facetide.training.adversarial import train_against
from facetide.training.corpus import Example
from facetide.training.critic import Critic, features, surprise
from facetide.training.precision import PRECISION
from facetide.training.skin.faces import find_adults
from facetide.training.skin.pairs import OLDER, YOUNGER, Pairs
from facetide.training.stages import Stages
from facetide.training.unet import Student


@dataclass(frozen=True)
class _Training:
    """How the networks are trained."""

    widths: Widths = 32, 48, 64, 96
    batch: int = 6
    rates: tuple[float, float] = 2e-3, 1.2e-3  # of the network, and of the critic
    halfway: float = 0.7  # the weight of the faces halfway there, among what the critic must reject
    costs: tuple[float, ...] = 0.6, 2.5, 8, 8  # of the terms of `_cost`, beside a critic's surprise of about 2
    broad: int = 16  # texels; what is broader is the person's skin tone, or the light
    fine: int = 9  # and what is finer is a mark
    shift: int = 4  # texels by which the critic's view moves, so that ResNet's strides leave no grid
    tone: tuple[float, float, float] = -0.25, -0.5, -0.65  # the log colour in which it sees all skin
    jitter: tuple[float, float] = 0.1, 0.03  # the deviations of its brightness and of its hue


_TRAINING = _Training()
_RESAMPLING = torch.tensor(np.outer([1, 2, 1], [1, 2, 1]) / 16).float().expand(3, 1, 3, 3)
"""The blur that a change gets on its way from the atlas into a photo."""


def _tensor(pictures: Sequence[np.ndarray]) -> torch.Tensor:
    return torch.from_numpy(np.array(pictures, np.float32)).permute(0, 3, 1, 2)


def _mask(zone: Floats) -> torch.Tensor:
    return torch.from_numpy(np.ascontiguousarray(zone, np.float32))


def _batch(pairs: Pairs, count: int, random: np.random.Generator) -> list[torch.Tensor]:
    return [_tensor(side) for side in zip(*(pairs(random) for _ in range(count)), strict=True)]


def _shown(faces: torch.Tensor, weight: torch.Tensor, average: torch.Tensor, seed: int) -> tuple[torch.Tensor, ...]:
    """Pictures of log albedos, with the average face where they have no weight, and that weight; moved at random."""
    random, (brightness, hue) = np.random.default_rng(seed), _TRAINING.jitter
    tones = _TRAINING.tone + random.normal(0, brightness, (len(faces), 1)) + random.normal(0, hue, (len(faces), 3))
    pictures = (average.lerp(faces, weight) + _tensor(list(tones[:, None, None]))).clamp(max=0.15).exp()
    shift = random.integers(-_TRAINING.shift, _TRAINING.shift + 1, 2).tolist()
    return pictures.roll(shift, (2, 3)), weight.roll(shift, (2, 3))


def _outputs(student: Student, inputs: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    """The network's outputs, computed at a random offset, so that its strides cannot tie a mark to one place."""
    shift = random.integers(-8, 8, 2)
    moved = inputs.to(PRECISION).roll(shift.tolist(), (2, 3)).contiguous(memory_format=torch.channels_last)
    return student(moved, 3, _TRAINING.widths).float().roll((-shift).tolist(), (2, 3))


def _change(outputs: torch.Tensor, weight: torch.Tensor, zones: Zones) -> torch.Tensor:
    """The log colour that these outputs will add to a photo."""
    mixing = TO_COLOUR * np.column_stack([SHADOW_COLOUR, np.ones((3, 2), np.float32)])  # renderers warm any shade
    colour = functional.conv2d(outputs, torch.from_numpy(mixing)[..., None, None])
    colour = functional.conv2d(colour, _RESAMPLING, padding=1, groups=3)
    cheeks = _mask(zones.cheeks[WINDOW]) * (weight + 1e-3)
    tone = (colour * cheeks).sum((2, 3), keepdim=True) / cheeks.sum((2, 3), keepdim=True)
    return (colour - tone) * _mask(changeable(zones))


def _cost(outputs: torch.Tensor, zones: Zones) -> torch.Tensor:
    """What holds the network back: any change, a broad one, a grid, and fine marks that several faces share."""
    tuned, shade = _TRAINING, outputs[:, :1]
    broad = functional.avg_pool2d(outputs, tuned.broad)
    grid = outputs - functional.conv2d(outputs, _RESAMPLING, padding=1, groups=3)
    fine = (shade - functional.avg_pool2d(shade, tuned.fine, 1, tuned.fine // 2)) * _mask(zones.plain_skin[WINDOW] ** 2)
    shared = (fine.sum(0).square() - fine.square().sum(0)).mean() / (len(fine) * (len(fine) - 1))
    terms = outputs.abs().mean(), broad.square().mean(), grid.square().mean(), shared
    return torch.stack(terms) @ torch.tensor(tuned.costs)


def train_network(pairs: Pairs) -> Network:
    """The network of one way, from random weights."""
    torch.manual_seed(0)
    tuned, random, student = _TRAINING, np.random.default_rng(0), Student()
    inputs, _, real, _, weight = _batch(pairs, 200, random)
    average = _tensor([blur(real.mean(0).permute(1, 2, 0).numpy(), 2)])
    critic = Critic(_shown(real, weight, average, 0)[0])
    _outputs(student, inputs[: tuned.batch], random)

    def losses(step: int) -> tuple[torch.Tensor, torch.Tensor]:
        inputs, start, real, halfway, weight = _batch(pairs, tuned.batch, random)
        outputs = _outputs(student, inputs, random)
        changed = start + _change(outputs, weight, pairs.zones)
        pictures, weights = zip(
            *(_shown(faces, weight, average, step) for faces in (changed, real, halfway)), strict=True
        )
        of_changed, of_real, of_halfway = (critic(features(picture)) for picture in pictures)
        error = partial(surprise, weight=weights[0])
        fooled = error(of_changed, real=False) + error(of_real, real=True)
        own = error(of_changed, real=True) + _cost(outputs, pairs.zones)
        return own, fooled + tuned.halfway * error(of_halfway, real=False)

    return train_against(student, critic, losses, pairs.way.steps, tuned.rates)


def learn_skin(photos: Sequence[Example], stages: Stages) -> SkinNetworks:
    """Both networks, from the everyday photos."""
    adults, zones = find_adults(photos, stages), zones_of(load_model().morphable.template, COLOUR_SIZE)
    return SkinNetworks(*(train_network(Pairs.of(adults, way, zones)) for way in (OLDER, YOUNGER)))
