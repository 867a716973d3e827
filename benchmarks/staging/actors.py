"""Speakers cut out of their blue screen, and the walls to put them before."""

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import ramp
from facetide.io.video.reading import read_clip
from facetide.landmarks import topology
from facetide.landmarks.search import find_faces


@dataclass(frozen=True)
class Actor:
    """One take of one speaker, scaled to a height."""

    person: str
    path: Path
    height: int = 288

    @cached_property
    def frames(self) -> list[Pixels]:
        """Each with its matte as a fourth channel. The first frame of some takes is damaged, and is left out."""
        size = self.height * 5 // 4, self.height
        scaled = [cv2.resize(one.pixels, size, interpolation=cv2.INTER_AREA) for one in read_clip(self.path).frames()]
        return [np.dstack([pixels, _keyed(pixels)]) for pixels in scaled[1:]]

    @cached_property
    def outline(self) -> Floats:
        """Of the face, in the middle of the take."""
        middle = np.ascontiguousarray(self.frames[len(self.frames) // 2][..., :3])
        return find_faces(middle)[0].points[topology.OVAL, :2]

    def at(self, number: int) -> Pixels:
        """A frame of the take, which plays forward and backward for ever."""
        last = len(self.frames) - 1
        return self.frames[last - abs(number % (2 * last) - last)]


def _keyed(pixels: Pixels) -> Pixels:
    """255 where the picture is much less blue than the screen."""
    red, _, blue = cv2.split(pixels.astype(np.float32))
    blueness = (blue - red) / (blue + red + 40)
    screen = np.quantile(blueness[: len(pixels) // 8], 0.1)
    matte = (255 * ramp(blueness, 0.7 * screen, 0.4 * screen)).astype(np.uint8)
    matte[-len(pixels) // 8 :] = np.maximum.accumulate(matte[-len(pixels) // 8 :])  # a shirt may be blue too
    _, parts, sizes, _ = cv2.connectedComponentsWithStats(cv2.erode(matte, np.ones((5, 5))) // 128)
    return matte * cv2.dilate((parts == 1 + sizes[1:, cv2.CC_STAT_AREA].argmax()).view(np.uint8), np.ones((9, 9)))


def read_actors(table: str, height: int = 288) -> list[Actor]:
    with Path(table).open() as file:
        return [Actor(row["person"], Path(table).with_name(row["file"]), height) for row in csv.DictReader(file)]


def tiled_wall(shape: tuple[int, int], pitch: int, random: np.random.Generator) -> Pixels:
    """Tiles of slightly different colours, with dark joints."""
    rows, columns = np.indices(shape)
    tiles = random.uniform(130, 210, 3) + random.normal(0, 6, (shape[0] // pitch + 1, shape[1] // pitch + 1, 1))
    joints = np.minimum(rows % pitch, columns % pitch) < 2
    return np.where(joints[..., None], 60, tiles[rows // pitch, columns // pitch]).astype(np.uint8)


def lay_on(picture: Pixels, sprite: Pixels, matrix: Floats) -> Pixels:
    """Draw a frame of an actor into a picture, and return its matte there."""
    placed = cv2.warpAffine(sprite, matrix, picture.shape[1::-1])
    cover = placed[..., 3] / np.float32(255)
    picture[:] = cv2.blendLinear(cv2.cvtColor(placed, cv2.COLOR_RGBA2RGB), picture, cover, 1 - cover)
    return placed[..., 3]
