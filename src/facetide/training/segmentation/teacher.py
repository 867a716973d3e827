"""The teacher, which draws a head's parts from DINOv2's patches and the picture. It learns from SAM's outlines.

It is far quicker than SAM, and it answers where SAM failed.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from facetide.arrays import Floats
from facetide.segmentation.parts import HeadPart
from facetide.training.precision import HALVED, PRECISION
from facetide.training.segmentation.features import GRID, PatchTokens

_STEPS, _BATCH, _RATE = 2000, 8, 4e-3
_BOUND = 0.25
"""The power of the generalised cross-entropy (Zhang and Sabuncu 2018), which lets wrong labels go."""


def _layer(inputs: int, outputs: int, side: int, stride: int = 1, spacing: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, side, stride, spacing * ((side - 1) // 2), spacing, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(True))


class Teacher(nn.Module):
    """A decoder from patches to pixels."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.names = nn.Sequential(nn.Dropout2d(0.1), _layer(384, 64, 1))
        self.layout = _layer(inputs, 64, 1)
        self.context = nn.Sequential(_layer(64, 64, 3), _layer(64, 64, 3, spacing=2))
        self.enlarged = nn.Sequential(nn.Conv2d(64, 32, 1), nn.Upsample(scale_factor=3, mode="bilinear"))
        self.edges = nn.Sequential(_layer(inputs, 32, 4, 2), _layer(32, 32, 3))
        self.parts = nn.Sequential(
            _layer(32, 32, 3, spacing=2), _layer(32, 32, 3), nn.Conv2d(32, 4 * len(HeadPart), 1), nn.PixelShuffle(2)
        )

    def forward(self, heads: Sequence[PatchTokens]) -> torch.Tensor:
        tokens = np.zeros((len(heads), GRID, GRID, 384), np.float16)
        for grid, head in zip(tokens, heads, strict=True):
            grid[head.patches] = head.tokens
        views = np.array([head.view.inputs() for head in heads])
        patches, pictures = (torch.from_numpy(part).permute(0, 3, 1, 2).to(PRECISION) for part in (tokens, views))
        with torch.autocast("cpu", enabled=HALVED):
            coarse = self.names(patches) + self.layout(nn.functional.adaptive_avg_pool2d(pictures, GRID))
            scores = self.parts(self.enlarged(coarse + self.context(coarse)) + self.edges(pictures))
        return scores.float().contiguous().log_softmax(1)

    @torch.inference_mode()
    def chances(self, head: PatchTokens) -> Floats:
        """(H, W, parts) probabilities. Beyond the photo, all is background."""
        chances = self([head])[0].exp().permute(1, 2, 0).contiguous().numpy()
        chances[head.view.seen < 0.5] = np.arange(len(HeadPart)) == HeadPart.BACKGROUND
        return chances


def train_teacher(heads: Sequence[PatchTokens], labels: Sequence[np.ndarray]) -> Teacher:
    """A teacher, from some heads and their (H, W, parts) chances from 0 to 255."""
    torch.manual_seed(0)
    teacher = Teacher(heads[0].view.inputs().shape[2])
    optimiser = torch.optim.AdamW(teacher.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=_STEPS, pct_start=0.1)
    for batch in np.random.default_rng(0).integers(len(heads), size=(_STEPS, _BATCH)):
        targets = torch.from_numpy(np.array([labels[n].transpose(2, 0, 1) * heads[n].view.seen for n in batch]))
        optimiser.zero_grad()
        (-(_BOUND * teacher([heads[n] for n in batch])).exp() * targets).sum().div(targets.sum()).backward()
        optimiser.step()
        schedule.step()
    return teacher.eval()
