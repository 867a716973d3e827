"""Training a U-Net against a critic, where no photo shows the right answer."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import nn

from facetide.geometry.unet import Network
from facetide.training.unet import Student, descend, optimisers


@dataclass(frozen=True)
class _Contest:
    """How both sides learn."""

    momentum: float = 0.7
    averaging: float = 0.997  # the decay of the running mean of the weights, which is what is kept
    decay: float = 0.02
    spread: float = 0.05  # of the network's first outputs


_CONTEST = _Contest()


def train_against(
    student: Student,
    critic: nn.Module,
    losses: Callable[[int], tuple[torch.Tensor, torch.Tensor]],
    steps: int,
    rates: tuple[float, float],
) -> Network:
    """The network after so many steps. `losses` gives those of a numbered step's batch.

    The losses and the rates are the network's, and then the critic's.
    """
    tuned = _CONTEST
    nn.init.constant_(student[-1].norm.weight, tuned.spread)
    of_student, kept = optimisers(student, tuned.decay, tuned.momentum), deepcopy(student)
    of_critic = torch.optim.Adam(critic.parameters(), betas=(0.0, 0.99))
    for step in range(steps):
        own, theirs = losses(step)
        own.backward(inputs=list(student.parameters()), retain_graph=True)
        theirs.backward(inputs=list(critic.parameters()))
        slowing = min(1, 0.05 + 1.2 * (1 - step / steps))
        descend(of_student, slowing * rates[0])
        descend([of_critic], slowing * rates[1])
        _follow(kept, student, 1 - min(tuned.averaging, step / (step + 10)))
        if step % 200 == 199:
            print(f"Step {step + 1} of {steps}: network {own.item():.2f}, critic {theirs.item():.2f}", flush=True)
    return kept.network()


def _follow(mean: Student, student: Student, share: float) -> None:
    for old, new in zip(mean.state_dict().values(), student.state_dict().values(), strict=True):
        if old.is_floating_point():
            old.lerp_(new, share)
