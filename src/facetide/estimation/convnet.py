"""A small convolutional network that reads age and sex from a portrait. It errs otherwise than the descriptors do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.estimation.descriptors import PORTRAIT_SIZE, Portrait
from facetide.estimation.perceptron import Perceptron
from facetide.geometry.frames import Window
from facetide.geometry.unet import ConvLayer, convolved

CROP = Window(np.full(2, (PORTRAIT_SIZE - 1) / 2), 136, 0, 112)
"""The part of a portrait that the network sees."""


def cells(crop: Portrait) -> Floats:
    """The network's input: a crop with unit contrast in its middle, and each square of four pixels as channels."""
    quarter = len(crop) // 4
    mean, deviation = (value.item() for value in cv2.meanStdDev(crop[quarter:-quarter, quarter:-quarter]))
    levels = ((np.arange(256, dtype=np.float32) - mean) / (deviation + 4)).clip(-5, 5)
    return cv2.LUT(cv2.merge([crop[row::2, column::2] for row, column in np.ndindex(2, 2)]), levels)


def residual_net(maps: Any, layer: Callable[[Any, int, int], Any], relu: Callable[[Any], Any]) -> Any:
    """The wiring, for NumPy and for training alike. `layer` takes maps, a number of outputs and a stride."""
    for width, depth in (32, 1), (64, 2), (128, 2), (128, 0):
        maps = relu(layer(maps, width, 2))
        for _ in range(depth):
            maps = relu(maps + layer(maps, width, 1))
    return maps


@dataclass(frozen=True)
class ConvNet:
    """The weights of the convolutions, and of the perceptron on their last maps."""

    layers: tuple[ConvLayer, ...]
    """In the order in which `residual_net` asks for them."""
    perceptron: Perceptron

    def __call__(self, picture: Portrait) -> Floats:
        """(2,): the expected maturity and the logit of male."""
        layers = iter(self.layers)
        maps = residual_net(
            cells(CROP.cut(picture)),
            lambda maps, _outputs, stride: convolved(maps, next(layers), stride),
            lambda maps: np.maximum(maps, 0, out=maps),
        )
        return self.perceptron(maps.reshape(1, -1))
