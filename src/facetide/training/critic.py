"""The critic, which tells changed faces from real ones by ResNet-18's features (Sauer et al. 2021, projected GANs)."""

from functools import cache

import torch
from torch import nn
from torch.nn import functional

from facetide.training.precision import HALVED, PRECISION

_RESNET = "timm/resnet18.a1_in1k"
_HEADS = ((64, 64, 4, 2), (64, 64, 3, 1)), ((128, 96, 1, 1), (96, 96, 4, 2)), ((256, 128, 1, 1), (128, 96, 3, 1))
"""For each of ResNet's first stages, the inputs, outputs, side and stride of each convolution that judges it."""
_GAIN = 2.2
"""On each of those. A layer of unit spectral norm would leave the critic too timid."""
_PLACES = 10
"""Across the face: how finely the critic may learn what belongs where."""


@cache
def _weights() -> dict[str, torch.Tensor]:
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    return load_file(hf_hub_download(_RESNET, "model.safetensors"))


@cache
def _folded(convolution: str, norm: str) -> tuple[torch.Tensor, torch.Tensor]:
    gain, bias, mean, variance = (_weights()[f"{norm}.{n}"] for n in ("weight", "bias", "running_mean", "running_var"))
    gain = gain / (variance + 1e-5).sqrt()
    kernel = _weights()[f"{convolution}.weight"] * gain[:, None, None, None]
    return kernel.to(PRECISION).contiguous(memory_format=torch.channels_last), (bias - gain * mean).to(PRECISION)


def features(pictures: torch.Tensor) -> list[torch.Tensor]:
    """The maps of ResNet's first three stages, for pictures from 0 to 1."""
    maps = ((pictures - 0.5) / 0.2).to(PRECISION).contiguous(memory_format=torch.channels_last)
    maps, stages = functional.max_pool2d(functional.conv2d(maps, *_folded("conv1", "bn1"), 2, 3).relu_(), 3, 2, 1), []
    for stage in 1, 2, 3:
        for block, stride in (f"layer{stage}.0", min(stage, 2)), (f"layer{stage}.1", 1):
            inner = functional.conv2d(maps, *_folded(f"{block}.conv1", f"{block}.bn1"), stride, 1).relu_()
            if stride > 1:
                maps = functional.conv2d(maps, *_folded(f"{block}.downsample.0", f"{block}.downsample.1"), stride)
            maps = (maps + functional.conv2d(inner, *_folded(f"{block}.conv2", f"{block}.bn2"), 1, 1)).relu_()
        stages.append(maps)
    return stages


class _Head(nn.Module):
    """The log odds that each place is real, from the maps of one stage."""

    def __init__(self, layers: tuple[tuple[int, int, int, int], ...], usual: torch.Tensor) -> None:
        super().__init__()
        spread = usual.float().std((0, 2, 3), keepdim=True) + 0.2 * usual.float().std()
        self.mean, self.gain = usual.mean((0, 2, 3), keepdim=True), spread.reciprocal().to(PRECISION)
        self.layers = nn.ModuleList(nn.utils.spectral_norm(nn.Conv2d(*one, (one[2] - 1) // 2)) for one in layers)
        self.anywhere = nn.Conv2d(layers[-1][1], 1, 1)
        self.places = nn.Parameter(0.03 * torch.randn(1, layers[-1][1], _PLACES, _PLACES))

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        maps = (maps - self.mean) * self.gain
        with torch.autocast("cpu", enabled=HALVED):
            for layer in self.layers:
                maps = functional.leaky_relu_(_GAIN * layer(maps), 0.2)
            places = functional.interpolate(self.places, maps.shape[2:], mode="bilinear").to(PRECISION)
            return (self.anywhere(maps) + (maps * places).sum(1, keepdim=True)).float()


class Critic(nn.ModuleList):
    """One head for each stage. It takes the scale of the features from some `real` pictures."""

    def __init__(self, real: torch.Tensor) -> None:
        super().__init__(map(_Head, _HEADS, features(real)))
        self.to(memory_format=torch.channels_last)

    def forward(self, stages: list[torch.Tensor]) -> list[torch.Tensor]:
        return [head(maps) for head, maps in zip(self, stages, strict=True)]


def surprise(odds: list[torch.Tensor], weight: torch.Tensor, *, real: bool) -> torch.Tensor:
    """The critic's cross-entropy if the pictures are real, or if they are not, under a weight for each pixel."""
    weights = (functional.adaptive_avg_pool2d(weight, one.shape[2:]) for one in odds)
    losses = (functional.softplus(-one if real else one) for one in odds)
    return torch.stack([(loss * share).sum() / share.sum() for loss, share in zip(losses, weights, strict=True)]).sum()
