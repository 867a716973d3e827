"""Probes: narrow strips of a photo that cross the curves of a face, and the network that finds the curve in each."""

from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

import cv2
import numpy as np

from facetide.arrays import Floats, Indices, Pixels
from facetide.cores import each
from facetide.geometry.fields import halved_by_area
from facetide.geometry.frames import Cuttable, Window
from facetide.geometry.raster import sample
from facetide.io.images.webmorph import WEBMORPH_LINES
from facetide.landmarks import marks
from facetide.segmentation.mattes import Mattes

LENGTH, BREADTH, CHANNELS = 28, 10, 6
"""Samples across the curve and along it. The channels are brightness, two hues and three mattes."""
MILLIMETRES, _SIZE = 0.6, 448
"""Of a pixel of the view from which strips are cut, and that view's side."""
PLACES = np.arange(LENGTH, dtype=np.float32) - np.float32((LENGTH - 1) / 2)
_STEPS = (
    (marks.LIDS + marks.INNER_LIPS, 0.45),
    (marks.LID_CREASES + marks.NOSE_BASE + marks.OUTER_LIPS, 0.6),
    (marks.BROWS + marks.NOSE_RIDGE, 0.9),
    (marks.JAW + marks.EARS + marks.NECK, 1.3),
    (marks.HAIRLINE, 2.6),
)
"""Marks, and the millimetres between the samples of their strips: the less sure a first guess, the longer the strip."""
_CORNERS = {18: 22, 22: 18, 71: 73, 87: 93, 109: 185, 111: 186, 115: 117, 119: 117}
"""Marks of the right side that are fixed along their curve too, and a mark in that direction."""
DILATIONS = 1, 2, 4, 8


def _table() -> tuple[Indices, Floats]:
    """Rows of mark, the two marks that set its direction, kind, and whether it crosses that direction; and steps."""
    neighbours: dict[int, tuple[int, int]] = {}
    for line in WEBMORPH_LINES:
        neighbours = {line[n]: (line[n - 1], line[n + 1]) for n in range(1, len(line) - 1)} | neighbours
    neighbours |= {mark: (mark, other) for mark, other in _CORNERS.items()}
    neighbours |= {55: (180, 181), 61: (61, 62), 76: (75, 84), 126: (125, 127), 145: (126, 145), 34: (34, 35)}
    neighbours |= {38: (37, 38), 50: (50, 51), 111: (186, 125), 115: (109, 116), 119: (118, 111)}
    rows: list[tuple[int, ...]] = []
    steps: list[float] = []
    kind = 0
    for group, step in _STEPS:
        for mark in (mark for mark in group if mark <= marks.TWINS[mark]):
            for ends, crosses in [(neighbours[mark], 1)] + [((mark, _CORNERS.get(mark, 0)), 0)] * (mark in _CORNERS):
                rows.append((mark, *ends, kind, crosses, 1))
                if marks.TWINS[mark] != mark:
                    rows.append((*marks.TWINS[[mark, *ends]], kind, crosses, -1))
                steps += [step] * (len(rows) - len(steps))
                kind += 1
    return np.array(rows).T, np.array(steps, np.float32)


(MARKS, _FROM, _TO, KINDS, _CROSSES, _HAND), STEPS = _table()
_BATCHES = [slice(start, start + 48) for start in range(0, len(MARKS), 48)]
"""Probes that are scored together: few enough to stay in a core's cache, and to be shared between cores."""


def axes(points: Floats) -> tuple[Floats, Floats]:
    """(P, 2) unit vectors down each strip and across it. Twin probes are each other's mirror image."""
    along = points[_TO] - points[_FROM]
    along /= np.linalg.norm(along, axis=1, keepdims=True) + 1e-6
    normal = along[:, ::-1] * (1, -1) * _HAND[:, None]
    return np.where(_CROSSES[:, None], normal, along), np.where(_CROSSES[:, None], along, normal)


@dataclass(frozen=True)
class FaceView:
    """An upright head at a fixed scale. Points on it are in millimetres from its first pixel."""

    window: Window
    pixels: Pixels
    mattes: Pixels
    """Skin, hair and person, at half the size."""

    @staticmethod
    def of(photo: Cuttable, face: Window, scale: float, mattes: Mattes) -> "FaceView":
        """`scale` is the photo's pixels to the millimetre."""
        window = replace(face, side=_SIZE * MILLIMETRES * scale, size=_SIZE)
        half = replace(window, size=_SIZE // 2).onto(mattes.window)
        layers = cv2.convertScaleAbs(cv2.merge([mattes.skin, mattes.hair, mattes.person]), alpha=255)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return FaceView(window, window.cut(photo), cv2.warpAffine(layers, half, (_SIZE // 2,) * 2, flags=flags))

    def from_photo(self, points: Floats) -> Floats:
        return (self.window.from_photo(points) * MILLIMETRES).astype(np.float32)

    def to_photo(self, points: Floats) -> Floats:
        return self.window.to_photo(points / MILLIMETRES)

    def strips(self, points: Floats) -> Floats:
        """(P, LENGTH, BREADTH * CHANNELS), centred on these marks."""
        down, across = ((axis * STEPS[:, None] / MILLIMETRES).astype(np.float32) for axis in axes(points))
        sideways = 1.6 * (np.arange(BREADTH, dtype=np.float32) - (BREADTH - 1) / 2)
        rows = (points[MARKS] / np.float32(MILLIMETRES))[:, None] + PLACES[:, None] * down[:, None]
        grid = np.tile(rows, BREADTH) + (sideways[:, None] * across[:, None]).reshape(-1, 1, 2 * BREADTH)
        grid, fine = grid.reshape(len(rows), -1, 2).astype(np.float32), np.searchsorted(STEPS, 1.0)
        halved = grid / 2 - np.float32(0.25)
        coarse = halved_by_area(self.pixels)
        logs = cv2.LUT(np.vstack([sample(self.pixels, grid[:fine]), sample(coarse, halved[fine:])]), _LOGS)
        tones = cv2.transform(logs, _OPPONENT).transpose(0, 2, 1).copy()
        tones -= tones.mean(2, keepdims=True)
        tones /= np.sqrt((tones[:, :1] ** 2).mean(2, keepdims=True)) + np.float32(0.04)
        mattes = sample(self.mattes, halved).reshape(len(rows), LENGTH, -1) * np.float32(1 / 128) - np.float32(1)
        return np.concatenate([tones.transpose(0, 2, 1).reshape(len(rows), LENGTH, -1), mattes], 2)


_LOGS = np.log(np.arange(256, dtype=np.float32) + 24)
_OPPONENT = np.array([[0.3, 0.6, 0.1], [2, -2, 0], [0, 2, -2]], np.float32)


@dataclass(frozen=True)
class ProbeNetwork:
    """Dilated convolutions down a strip. They are shared by all probes, and told which kind this one is."""

    entry: Floats
    """(3 * BREADTH * CHANNELS, W)."""
    places: Floats
    """(LENGTH, W)."""
    kernels: Floats
    """(layers, 3 * W, W)."""
    biases: Floats
    """(layers + 1, kinds, 1, W)."""
    readout: Floats
    """(kinds, W, 1)."""

    def scores(self, strips: Any, kinds: Any = KINDS, arrays: ModuleType = np) -> Any:
        """(P, LENGTH) log odds that the curve crosses at each place. `arrays` is NumPy, or PyTorch in training."""

        def with_neighbours(maps: Any, step: int) -> Any:
            ring = arrays.concatenate([maps[:, -step:], maps, maps[:, :step]], 1)
            return arrays.concatenate([ring[:, :LENGTH], maps, ring[:, -LENGTH:]], 2)

        def dense(maps: Any, weights: Any) -> Any:
            return (maps.reshape(-1, maps.shape[2]) @ weights).reshape(*maps.shape[:2], -1)

        maps = (dense(with_neighbours(strips, 1), self.entry) + self.biases[0][kinds]).clip(min=0) + self.places
        for step, kernel, bias in zip(DILATIONS, self.kernels, self.biases[1:], strict=True):
            maps = maps + (dense(with_neighbours(maps, step), kernel) + bias[kinds]).clip(min=0)
        return (maps @ self.readout[kinds])[..., 0]

    def measure(self, view: FaceView, points: Floats) -> tuple[Floats, Floats]:
        """How far down each strip its curve lies, and the variance of that, in millimetres."""
        strips = view.strips(points)
        scores = np.vstack(each(lambda part: self.scores(strips[part], KINDS[part]), _BATCHES))
        chances = np.exp(scores - scores.max(1, keepdims=True))
        chances /= chances.sum(1, keepdims=True)
        mean = chances @ PLACES
        return mean * STEPS, np.maximum(chances @ PLACES**2 - mean**2, 0.05) * STEPS**2
