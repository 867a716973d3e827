"""Teaching a convolutional network the labelled groups, on faces that are lit and printed in every way."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np
import torch

from facetide.arrays import Floats, Indices
from facetide.geometry.unet import Network
from facetide.model.colour import from_log, to_log, with_colourfulness
from facetide.portrait.ancestry import GAIN, SIZE, miniature, network_inputs, pooling
from facetide.portrait.canvas import Canvas
from facetide.portrait.complexion import GROUPS
from facetide.portrait.zones import FaceZones, zones_of
from facetide.training.portrait.complexions import OLD_PRINT
from facetide.training.portrait.expectation import PackedFace
from facetide.training.spoiling import Random
from facetide.training.unet import train_unet

_STEPS, _CHILDHOOD = 3500, 13
_MIRRORED = np.array([1, 1, 1, 1, -1, 1], np.float32)


def _reprinted(logs: Floats, random: Random) -> Floats:
    """With another contrast, exposure, cast, haze, saturation, blur and grain."""
    cast = (
        random.normal(-0.08, 0.25)
        + random.normal(0, 0.07, 3)
        + random.exponential(0.35) * (random.random() < 0.25) * OLD_PRINT
    )
    haze = random.exponential(10)
    logs = to_log(
        (from_log(logs * random.lognormal(0, 0.18) + cast.astype(np.float32)) * (1 - haze / 255) + haze).clip(0, 255)
    )
    logs = with_colourfulness(logs, 0 if random.random() < 0.2 else random.lognormal(0, 0.3))
    grain = random.standard_normal((*SIZE, 1), np.float32) * (0.03 * random.random())
    return cv2.GaussianBlur(logs, (0, 0), 0.1 + random.random() ** 2) + grain


def _example(
    smalls: Floats, labels: Indices, ages: Floats, chances: Floats, zones: FaceZones, random: Random
) -> tuple[Floats, Floats]:
    number = random.choice(len(labels), p=chances)
    small = smalls[number].astype(np.float32)
    small = small[:, ::-1] * _MIRRORED if random.random() < 0.5 else small
    small[..., :3] = _reprinted(small[..., :3], random)
    return network_inputs(small, ages[number], zones), cv2.merge(
        [np.full(SIZE, labels[number], np.float32), pooling(zones.face)]
    )


def _error(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    scores = GAIN * (outputs * targets[:, 1:]).sum((2, 3))
    return torch.nn.functional.cross_entropy(scores, targets[:, 0, 0, 0].long(), label_smoothing=0.03)


def learn_ancestry(faces: Sequence[PackedFace], ages: Floats, groups: Sequence[str], canvas: Canvas) -> Network:
    """The network that `group_scores` runs. Children and the rarer groups are shown more often."""
    known = [number for number, group in enumerate(groups) if group in GROUPS]
    smalls = np.array([miniature(faces[number].unpacked(), canvas).astype(np.float16) for number in known])
    labels, ages = np.array([GROUPS.index(groups[number]) for number in known]), ages[known]
    chances = (1 + (ages < _CHILDHOOD)) / np.sqrt(np.bincount(labels)[labels])
    example = partial(_example, smalls, labels, ages, chances / chances.sum(), zones_of(canvas))
    return train_unet(example, len(GROUPS), _error, _STEPS, spread=0.3)
