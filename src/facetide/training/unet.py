"""Training a U-Net, with PyTorch."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import nn

from facetide.arrays import Floats
from facetide.geometry.unet import NARROW, ConvLayer, Network, Widths, u_net
from facetide.training.precision import PRECISION

Lesson = Callable[[np.random.Generator], tuple[Floats, Floats]]
"""A function that makes up (H, W, C) inputs and their targets."""
Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
_BATCH = 16
_RATE, _DECAY = 6e-3, 0.05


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
    return inputs.to(PRECISION), targets.contiguous()


def optimisers(network: nn.Module, decay: float, momentum: float = 0.95) -> tuple[torch.optim.Optimizer, ...]:
    """Muon for the kernels of a network's `Layer`s, and Adam for the rest."""
    named = dict(network.named_parameters())
    matrices = [named.pop(name) for name in list(named) if name.endswith("matrix")]
    return (
        torch.optim.Muon(matrices, weight_decay=decay, momentum=momentum, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(named.values(), betas=(min(momentum, 0.9), 0.999), fused=True),
    )


def descend(steppers: Iterable[torch.optim.Optimizer], rate: float) -> None:
    """Take one step at this rate, and clear the gradients."""
    for optimiser in steppers:
        optimiser.param_groups[0]["lr"] = rate
        optimiser.step()
        optimiser.zero_grad()


def minimise(network: nn.Module, loss: Callable[[int], torch.Tensor], rates: Sequence[float], decay: float) -> None:
    """Train a network for one step at each rate. `loss` gives that of a numbered step's batch."""
    steppers, losses = optimisers(network, decay), []
    for step, rate in enumerate(rates):
        (error := loss(step)).backward()
        descend(steppers, rate)
        losses.append(error.item())
        if len(losses) % 200 == 0:
            print(f"Step {len(losses)} of {len(rates)}: loss {np.mean(losses[-200:]):.3f}", flush=True)


def train_unet(
    example: Lesson, outputs: int, error: Loss, steps: int, spread: float, widths: Widths = NARROW
) -> Network:
    """A network trained from random weights. Its outputs start with a deviation of `spread`."""
    torch.manual_seed(0)
    random, student = np.random.default_rng(0), Student()
    student(_batch(example, random)[0], outputs, widths)
    nn.init.constant_(student[-1].norm.weight, spread)

    def loss(_: int) -> torch.Tensor:
        inputs, targets = _batch(example, random)
        return error(student(inputs, outputs, widths).float().contiguous(), targets)

    minimise(student, loss, [_RATE * min((n + 1) / 30, 1, 1.4 * (1 - n / steps)) for n in range(steps)], _DECAY)
    return student.network()
