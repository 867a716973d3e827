"""Layers of hair and clothes on the canvas, stored without a colour, and the file that holds them."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from facetide.io.archive import read_archive, write_archive
from facetide.io.files import AnyPath

BUNDLED = Path(__file__).with_name("wardrobe.npz")
LOSS_STAGES = 5
"""A man's hairstyle is stored at this many even steps of hair loss, from none to a horseshoe."""
MEDIAN_SHADE = 110
"""The level of `shade` at which a layer has its nominal colour."""
_LABEL, _VERSION = "facetide wardrobe", 1
_PLANES = 5

Plane = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Layer:
    """A box of the canvas. Amounts of light are stored as square roots, much as in sRGB."""

    left: int
    top: int
    planes: Plane
    """(5, H, W): cover; shade, the light that takes the layer's colour; sheen, the light that does not; how early
    each pixel turns grey, evenly spread; and the shadow cast on what lies beneath."""

    @property
    def box(self) -> tuple[slice, slice]:
        _, height, width = self.planes.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    def encoded(self, quality: int) -> Plane:
        """The planes, one below another, as a WebP file."""
        return cv2.imencode(".webp", np.vstack(list(self.planes)), [cv2.IMWRITE_WEBP_QUALITY, quality])[1]


@dataclass(frozen=True, eq=False)
class Wardrobe:
    """Named layers, each decoded only when it is worn."""

    index: dict[str, list[int]]
    """For each name: left, top, and where its bytes start and end."""
    files: Plane

    @staticmethod
    def of(layers: dict[str, Layer], quality: int) -> "Wardrobe":
        files = [layer.encoded(quality) for layer in layers.values()]
        ends = np.cumsum([len(file) for file in files]).tolist()
        places = zip(layers.items(), [0, *ends], ends, strict=False)
        index = {name: [layer.left, layer.top, start, end] for (name, layer), start, end in places}
        return Wardrobe(index, np.concatenate(files))

    def layer(self, name: str) -> Layer:
        left, top, start, end = self.index[name]
        planes = cv2.imdecode(self.files[start:end], cv2.IMREAD_GRAYSCALE)
        return Layer(left, top, planes.reshape(_PLANES, -1, planes.shape[1]))

    def save(self, path: AnyPath) -> None:
        write_archive(self, path, _LABEL, _VERSION)


def hair_name(hairstyle: str, male: bool, stage: int = 0) -> str:
    """The name of a hairstyle's layer."""
    return f"male {hairstyle} {stage}" if male else f"female {hairstyle}"


@cache
def _bundled() -> Wardrobe:
    return read_archive(Wardrobe, BUNDLED, _LABEL, _VERSION)


@lru_cache(12)
def load_layer(name: str) -> Layer:
    """A layer of the bundled wardrobe."""
    return _bundled().layer(name)
