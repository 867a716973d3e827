"""Training a U-Net, with PyTorch."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from facetide.arrays import Floats
from facetide.geometry.unet import NARROW, ConvLayer, Network, Widths, u_net

Lesson = Callable[[np.random.Generator], tuple[Floats, Floats]]
"""A function that makes up (H, W, C) inputs and their targets."""
Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
_BATCH = 16
_RATE = 6e-3


class Layer(nn.Module):
    """A convolution with batch normalisation. Its kernel is kept as a matrix, which Muon needs."""

    def __init__(self, inputs: int, outputs: int, side: int) -> None:
        super().__init__()
        self.shape = outputs, side, side, inputs
        self.matrix = nn.Parameter(torch.randn(outputs, side * side * inputs) / (side * inputs**0.5))
        self.norm = nn.BatchNorm2d(outputs, momentum=0.03)

    def forward(self, maps: torch.Tensor, stride: int) -> torch.Tensor:
        kernel = self.matrix.view(self.shape).permute(0, 3, 1, 2).to(maps.dtype)
        return self.norm(nn.functional.conv2d(maps, kernel, None, stride, (self.shape[1] - 1) // 2))

    @torch.no_grad()
    def folded(self) -> ConvLayer:
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        kernel = (self.matrix * gain[:, None]).view(self.shape).permute(1, 2, 3, 0).contiguous()
        return ConvLayer(
            *(part.half().float().numpy() for part in (kernel, self.norm.bias - gain * self.norm.running_mean))
        )


class Student(nn.ModuleList):
    """The U-Net in PyTorch. Its layers are made as the first pass asks for them."""

    def forward(self, inputs: torch.Tensor, count: int, widths: Widths) -> torch.Tensor:
        numbers = iter(range(99))

        def layer(maps: torch.Tensor, outputs: int, side: int, stride: int) -> torch.Tensor:
            if (number := next(numbers)) == len(self):
                self.append(Layer(maps.shape[1], outputs, side))
            return self[number](maps, stride)

        cells = u_net(inputs, count, layer, torch.relu_, nn.Upsample(scale_factor=2), widths)
        return nn.functional.pixel_shuffle(cells, 2)

    def network(self) -> Network:
        """The weights for NumPy, with the batch normalisation folded in."""
        return Network(tuple(layer.folded() for layer in self))


def _batch(example: Lesson, random: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    examples = [example(random) for _ in range(_BATCH)]
    inputs, targets = (torch.from_numpy(np.array(side)).permute(0, 3, 1, 2) for side in zip(*examples, strict=True))
    return inputs.bfloat16(), targets.contiguous()


def train_unet(example: Lesson, outputs: int, error: Loss, steps: int, spread: float, widths: Widths = NARROW) -> Network:
    """A network trained from random weights. Its outputs start with a deviation of `spread`."""
    torch.manual_seed(0)
    random, student = np.random.default_rng(0), Student()
    student(_batch(example, random)[0], outputs, widths)
    nn.init.constant_(student[-1].norm.weight, spread)
    optimisers = (
        torch.optim.Muon(
            [layer.matrix for layer in student], weight_decay=0.05, ns_steps=4, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.Adam([weight for layer in student for weight in layer.norm.parameters()], fused=True),
    )
    losses = []
    for step in range(steps):
        inputs, targets = _batch(example, random)
        loss = error(student(inputs, outputs, widths).float().contiguous(), targets)
        student.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 30, 1, 1.4 * (1 - step / steps))
            optimiser.step()
        losses.append(loss.item())
        if len(losses) % 200 == 0:
            print(f"Step {len(losses)} of {steps}: loss {np.mean(losses[-200:]):.3f}", flush=True)
    return student.network()
