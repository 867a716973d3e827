"""Training the parts network."""

from functools import partial

import torch

from facetide.geometry.unet import Network
from facetide.segmentation.parts import HeadPart
from facetide.training.segmentation.augment import HeadSet, example
from facetide.training.unet import train_unet

_WIDTHS = 24, 48, 88, 128
_SPREAD = 2.5
"""Scores must be large to be sure."""
_WORN_WEIGHT = 2
"""Beards and glasses cover few pixels."""


def _cross_entropy(scores: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    (parts, worn), (of_parts, of_worn) = (side.split(len(HeadPart), 1) for side in (scores, targets))
    seen = of_parts.sum(1, keepdim=True)
    on_worn = (seen * torch.nn.functional.softplus(worn) - of_worn * worn).sum()
    return (_WORN_WEIGHT * on_worn - (parts.log_softmax(1) * of_parts).sum()) / seen.sum()


def train(pool: HeadSet, steps: int) -> Network:
    """The parts network, trained from random weights."""
    return train_unet(partial(example, pool), len(HeadPart) + 2, _cross_entropy, steps, _SPREAD, _WIDTHS)
