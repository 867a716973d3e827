"""DINOv2's description of each patch of a head."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import torch

from facetide.arrays import Floats, Mask, Pixels
from facetide.geometry.fields import resize
from facetide.geometry.frames import Cuttable
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.view import HeadView, head_window
from facetide.training.precision import PRECISION

GRID, _PATCH = 24, 14
"""Patches across the window, and pixels across a patch."""
_MEAN, _SPREAD = np.array([[124, 116, 104], [58.4, 57.1, 57.4]], np.float32)


@dataclass(frozen=True)
class PatchTokens:
    """A head, with DINOv2's token for each of its useful patches."""

    view: HeadView
    points: Floats
    """The landmarks, in the view's pixels."""
    patches: Mask
    tokens: Floats


def standardised(picture: Pixels) -> torch.Tensor:
    """A picture as networks that were trained on ImageNet expect it."""
    return torch.from_numpy((picture - _MEAN) / _SPREAD).permute(2, 0, 1)[None].to(PRECISION)


@cache
def _dino() -> torch.nn.Module:
    from transformers import AutoModel

    return AutoModel.from_pretrained("facebook/dinov2-small").eval().to(PRECISION)


@cache
def _positions() -> torch.Tensor:
    side = GRID * _PATCH
    return _dino().embeddings.interpolate_pos_encoding(torch.empty(1, 1 + GRID**2, 384), side, side)


def useful_patches(view: HeadView) -> Mask:
    """(GRID, GRID): the patches worth their cost. The rest are background, or off the photo."""
    seen, person, outside = (resize(plane, (GRID, GRID)) for plane in (view.seen, view.person, view.outside))
    return (seen > 0.3) & ((cv2.dilate(person, np.ones((3, 3))) > 0.3) | (outside < 0.45))


@torch.inference_mode()
def patch_tokens(pixels: Cuttable, landmarks: Landmarks, patches: Mask) -> Floats:
    """DINOv2's (patches, 384) tokens, in half precision."""
    dino = _dino()
    tokens = dino.embeddings.patch_embeddings(standardised(head_window(landmarks, GRID * _PATCH).cut(pixels)))
    tokens = (torch.cat([dino.embeddings.cls_token, tokens], 1) + _positions())[:, np.append(True, patches)]
    for layer in dino.encoder.layer:
        tokens = layer(tokens)
    return dino.layernorm(tokens)[0, 1:].half().numpy()
