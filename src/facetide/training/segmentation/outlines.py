"""Exact outlines of a head's parts, by SAM 2. It follows edges well but knows no names, so the probe points at each."""

from functools import cache
from typing import Any

import cv2
import numpy as np
import torch

from facetide.arrays import Floats, Mask
from facetide.geometry.fields import blur, pixel_grid, ramp, resize
from facetide.geometry.frames import Cuttable
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.parts import HeadPart
from facetide.segmentation.view import SIZE, HeadView, head_window
from facetide.training.precision import PRECISION
from facetide.training.segmentation.features import standardised

_NAME, _SIDE = "facebook/sam2.1-hiera-tiny", 512
"""Half the side that it was trained on is four times as quick, and still finer than the view."""
_POINTS = 5
"""On each thing, and as many off it."""
_ASKED = (
    ([HeadPart.HAIR], [HeadPart.SKIN, HeadPart.HAT, HeadPart.CLOTHES]),
    ([HeadPart.SKIN], [HeadPart.HAIR, HeadPart.HAT, HeadPart.CLOTHES]),
    ([HeadPart.HAT], [HeadPart.HAIR, HeadPart.SKIN]),
    ([HeadPart.HAIR, HeadPart.SKIN, HeadPart.CLOTHES, HeadPart.HAT], [HeadPart.BACKGROUND]),
)
"""The parts that make up each thing, and those that it is told from."""
_SURE, _AGREEMENT = 0.85, 0.65
"""The probe's chance at which it points, and the share of their union that its answer and SAM's must have in common."""
_MOST_ODDS, _LEAST_CHANCE = 5, 0.02
"""The most log odds that SAM adds, and the least chance that the probe leaves any part."""
_APART = 1.5
"""Pixels."""


@cache
def _sam() -> Any:
    from transformers import Sam2Config, Sam2Model

    config = Sam2Config.from_pretrained(_NAME)
    config.prompt_encoder_config.image_size = _SIDE
    config.vision_config.backbone_feature_sizes = [[_SIDE // stride] * 2 for stride in (4, 8, 16)]
    return Sam2Model.from_pretrained(_NAME, config=config).eval().to(PRECISION)


def _spread(region: Mask, count: int) -> list[Floats]:
    """Up to `count` points that lie well inside a region, and far apart."""
    depth = cv2.distanceTransform(np.pad(region, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    places, depths = pixel_grid(depth.shape)[depth > 1.5], depth[depth > 1.5]
    apart, points = np.full_like(depths, SIZE / 2), []
    for _ in range(min(count, len(places))):
        points.append(places[(np.minimum(depths, 4) * apart + depths).argmax()])
        apart = np.minimum(apart, np.linalg.norm(places - points[-1], axis=1))
    return points


def _prompts(sure: Mask) -> tuple[torch.Tensor, torch.Tensor]:
    """SAM's points for each thing, and their labels: 1 on it, 0 off it and -1 where there are too few."""
    points, labels = np.zeros((len(_ASKED), 2 * _POINTS, 2), np.float32), np.full((len(_ASKED), 2 * _POINTS), -1)
    for thing, (parts, others) in enumerate(_ASKED):
        on = _spread(sure[..., parts].max(2), _POINTS)
        off = [point for other in others for point in _spread(sure[..., other], 2)][:_POINTS]
        for number, point in enumerate(on + off):
            points[thing, number], labels[thing, number] = (point + 0.5) * _SIDE / SIZE, number < len(on)
    return torch.from_numpy(points)[None], torch.from_numpy(labels)[None]


@torch.inference_mode()
def outline_odds(pixels: Cuttable, landmarks: Landmarks, view: HeadView, rough: Floats) -> Floats:
    """(H, W, things) SAM's log odds, given the probe's `rough` chances. They are 0 for a thing that it did not find."""
    points, labels = _prompts((rough > _SURE) & (view.seen[..., None] > 0.5))
    picture = standardised(head_window(landmarks, _SIDE).cut(pixels))
    answers = _sam()(picture, input_points=points, input_labels=labels).pred_masks[0].float().numpy()
    odds = np.zeros((SIZE, SIZE, len(_ASKED)), np.float32)
    for thing, ((parts, _), masks) in enumerate(zip(_ASKED, answers, strict=True)):
        masks, expected = [resize(mask, odds.shape) for mask in masks], rough[..., parts].sum(2) * view.seen
        shared = [expected[mask > 0].sum() / (np.maximum(expected, (mask > 0) * view.seen).sum() + 1) for mask in masks]
        if max(shared) > _AGREEMENT:
            odds[..., thing] = masks[np.argmax(shared)]
    return odds


def outlined(view: HeadView, rough: Floats, odds: Floats) -> Floats:
    """(H, W, parts) chances: the product of the probe's and SAM's."""
    hair, skin, hat, person = cv2.split((2 * odds).clip(-_MOST_ODDS, _MOST_ODDS))
    scores = np.log(cv2.merge([blur(chance, 1.5) for chance in cv2.split(rough)]) + _LEAST_CHANCE)
    scores[..., HeadPart.HAIR] += hair
    scores[..., HeadPart.SKIN] += np.where(view.outside < -0.02, skin.clip(0), skin)  # it leaves out beards and glasses
    scores[..., HeadPart.HAT] += hat
    scores[..., HeadPart.BACKGROUND] -= 0.6 * person  # it often leaves out a part of the clothes
    chances = np.exp(scores)
    chances /= chances.sum(2, keepdims=True)
    # SAM outlines one piece, so it has no say on hair that lies apart from that: a nape, a sideburn, or the far side.
    apart = ramp(blur((hair > 0).astype(np.float32), _APART), 0.3, 0.1) * ramp(view.outside, 0.35, 0.2)
    sure = ramp(rough[..., HeadPart.HAIR], 0.55, 0.85)
    return chances + (apart * sure)[..., None] * (rough - chances)
