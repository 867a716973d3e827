"""The studio's average faces: sharp, bald and evenly lit, on the canvas's SKIN_BOX."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.cores import each
from facetide.geometry.fields import LUMA

_LEVELS, _ZERO = 75.0, 175.0
"""Log colours are stored as pictures, with this many levels to the unit and the skin's tone at this level."""
_DETAIL_LEVELS = 400.0


def packed(logs: Floats, *, detail: bool = False) -> np.ndarray:
    """The bytes of a JPEG. A `detail` layer is faint, and lies about 0."""
    levels = logs * _DETAIL_LEVELS + 128 if detail else logs * _LEVELS + _ZERO
    options = [cv2.IMWRITE_JPEG_QUALITY, 98, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    pixels = np.rint(levels).clip(0, 255).astype(np.uint8)
    return cv2.imencode(".jpg", pixels if pixels.ndim == 2 else pixels[..., ::-1], options)[1].ravel()


@dataclass(frozen=True)
class StoredPicture:
    """A picture, stored as the bytes of its file."""

    encoded: np.ndarray

    @cached_property
    def levels(self) -> np.ndarray:
        pixels = cv2.imdecode(self.encoded, cv2.IMREAD_UNCHANGED)
        return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)

    def detail(self, strength: float = 1.0) -> Floats:
        gain = strength / _DETAIL_LEVELS
        return cv2.addWeighted(self.levels, gain, self.levels, 0, -128 * gain, dtype=cv2.CV_32F)


@dataclass(frozen=True)
class Studio:
    """Each picture is a regression over all the studio's people, and each detail a mix of several."""

    shapes: Floats
    """(2, 189, 2) of the women and of the men."""
    smile: Floats
    """(189, 2) what a broad smile adds."""
    tones: Floats
    """(2, 3) the log colour of fair and of dark skin, between which `darkness` runs from 0 to 1."""
    silhouette: StoredPicture
    """Of the whole canvas: 255 on the head, ears and body."""
    faces: tuple[StoredPicture, ...]
    """Fair woman, fair man, dark woman and dark man, less their tone, and with no irises."""
    grain: tuple[StoredPicture, ...]
    """The finest detail of a woman's skin, and of a shaved man's."""
    lashes: StoredPicture
    stubble: StoredPicture
    """What the usual shaved beard adds to a man's colours."""
    smiling: StoredPicture
    """What a broad smile adds to the colours, with the lips closed."""

    def darkness(self, tone: Floats) -> float:
        fair, dark = self.tones @ LUMA
        return float(np.clip((tone @ LUMA - fair) / (dark - fair), -0.15, 1.1))

    def face(self, male: float, darkness: float) -> Floats:
        """(H, W, 3) log colour, less the tone."""
        woman, man, dark_woman, dark_man = each(lambda layer: layer.levels, self.faces)
        fair, dark = (
            cv2.addWeighted(her, 1 - male, his, male, -_ZERO, dtype=cv2.CV_32F)
            for her, his in ((woman, man), (dark_woman, dark_man))
        )
        return cv2.addWeighted(fair, (1 - darkness) / _LEVELS, dark, darkness / _LEVELS, 0)
