"""Training the parts network."""

from functools import partial

import torch

from facetide.geometry.unet import Network
from facetide.segmentation.parts import HeadPart
from facetide.training.segmentation.augment import HeadSet, example
from facetide.training.unet import train_unet

_SPREAD = 2.5
"""Scores must be large to be sure."""


def _cross_entropy(scores: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    return -(scores.log_softmax(1) * targets).sum() / targets.sum()


def train(pool: HeadSet, steps: int) -> Network:
    """The parts network, trained from random weights."""
    return train_unet(partial(example, pool), len(HeadPart), _cross_entropy, steps, _SPREAD)
