"""A small U-Net that runs in NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facetide.arrays import Floats

Widths = tuple[int, int, int, int]
"""The number of maps at a half, a quarter, an eighth and a sixteenth of the resolution."""
NARROW = 16, 32, 64, 96


@dataclass(frozen=True)
class ConvLayer:
    """The weights of one convolution."""

    kernel: Floats
    """(side, side, inputs, outputs)."""
    bias: Floats


@dataclass(frozen=True)
class Network:
    """The weights of the U-Net."""

    layers: tuple[ConvLayer, ...]
    """In the order in which `u_net` asks for them."""

    def __call__(self, inputs: Floats) -> Floats:
        """(outputs, H, W) for (H, W, inputs). The sides are multiples of 16."""
        layers = iter(self.layers)
        cells = u_net(
            inputs,
            len(self.layers[-1].bias) // 4,
            lambda maps, _outputs, _side, stride: convolved(maps, next(layers), stride),
            lambda maps: np.maximum(maps, 0, out=maps),
            lambda maps: cv2.resize(maps, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST),
        )
        return cells.reshape(*cells.shape[:2], -1, 2, 2).transpose(2, 0, 3, 1, 4).reshape(-1, *inputs.shape[:2])


def u_net(
    maps: Any,
    outputs: int,
    layer: Callable[..., Any],
    relu: Callable[[Any], Any],
    doubled: Callable[[Any], Any],
    widths: Widths = NARROW,
) -> Any:
    """The wiring, for NumPy and for training alike. `layer` takes maps, a number of outputs, a side and a stride.

    The result has half the resolution, with each output for the four pixels of a cell.
    """
    maps, skips = relu(layer(maps, widths[0], 4, 2)), []
    for width, depth in zip(widths[1:], (1, 1, 2), strict=True):
        skips.append(maps)
        maps = relu(layer(maps, width, 3, 2))
        for _ in range(depth):
            maps = relu(maps + layer(maps, width, 3, 1))
    for width in widths[2::-1]:
        maps = relu(skips.pop() + doubled(layer(maps, width, 1, 1)))
        maps = relu(maps + layer(maps, width, 3, 1))
    return layer(maps, 4 * outputs, 1, 1)


def convolved(maps: Floats, layer: ConvLayer, stride: int) -> Floats:
    """(H, W, C) maps after one layer, with zeros beyond their edges."""
    side, margin = len(layer.kernel), (len(layer.kernel) - 1) // 2
    padded = cv2.copyMakeBorder(maps, *[margin] * 4, cv2.BORDER_CONSTANT)
    patches = sliding_window_view(padded, layer.kernel.shape[:3])[::stride, ::stride, 0]
    flat = patches.reshape(-1, side * side * maps.shape[2]) @ layer.kernel.reshape(-1, len(layer.bias))
    return np.add(flat, layer.bias, out=flat).reshape(*patches.shape[:2], -1)
