"""The pictures that `age` makes, and the ways to save them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facetide.arrays import Pixels
from facetide.errors import UsageError
from facetide.geometry.box import Box
from facetide.io.files import AnyPath, check_output
from facetide.io.images.photo import PHOTO_SUFFIXES, Photo, read_photo, write_photo
from facetide.io.placeholders import PLACEHOLDER, filled
from facetide.io.video.animation import ANIMATION_SUFFIXES, write_animation
from facetide.notes import Note
from facetide.pipeline.observation import FaceObservation
from facetide.pipeline.request import Request
from facetide.rendering.warped_head import Head
from facetide.settings.ages import printed_age

OUTPUT_SUFFIXES = (*PHOTO_SUFFIXES, *ANIMATION_SUFFIXES)
CAUTION = "One likely appearance, not evidence of identity."
_TILE_HEIGHTS, _FRAME_HEIGHTS = (256, 640), (256, 720)
"""The least and the most pixels."""
_MOST_COLUMNS = 8
_SWEEP_FPS, _SLIDES_FPS, _FEWEST_IN_SWEEP = 12, 1, 16


def upright(pixels: Pixels, quarter_turns: int) -> Pixels:
    """The pixels turned anticlockwise by so many right angles."""
    return np.ascontiguousarray(np.rot90(pixels, quarter_turns))


@dataclass(frozen=True)
class Steps:
    """How a picture comes about."""

    draws: dict[str, Callable[[], Photo]] = field(default_factory=dict)
    """By name: from the photo that it is drawn into, to the picture itself."""
    head: Callable[[], Head] | None = None
    """Where they leave the head, if that is known without a search."""


@dataclass(frozen=True)
class Picture:
    """One likely appearance. It is drawn when it is asked for, so a long sweep needs no more memory than one age.

    Attributes:
        age: The age that it shows, in years.
        host: The number of its host photo, or of its hairstyle among several, from 1. Otherwise None.
    """

    age: float
    host: int | None
    draw: Callable[[], Photo] = field(repr=False)
    head: Box | None
    """The part that strips and animations show; None for all of it."""
    quarter_turns: int = 0
    """The right angles, anticlockwise, that set its face upright."""
    steps: Callable[[], Steps] = field(default=Steps, repr=False)
    """Does the work that its steps share, and returns them."""

    def to_pillow(self) -> Image.Image:
        """The whole picture as a Pillow image, with the photo's own mode, alpha and profile."""
        return self.draw().to_pillow()

    def to_array(self) -> Pixels:
        """The whole picture as an (H, W, 3) array of 8-bit sRGB."""
        return self.draw().pixels

    def tile(self, height: int) -> Pixels:
        """The head alone, upright and scaled to a height in pixels, for strips, animations and posters."""
        pixels = self.to_array()
        pixels = upright(pixels if self.head is None else pixels[self.head.slices()], self.quarter_turns)
        width = max(round(pixels.shape[1] * height / len(pixels)), 1)
        return cv2.resize(
            pixels, (width, height), interpolation=cv2.INTER_AREA if height < len(pixels) else cv2.INTER_CUBIC
        )

    def tile_height(self, limits: tuple[int, int]) -> int:
        """The height of the upright head in pixels, held within limits."""
        return int(np.clip(limits[1] if self.head is None else self.head.shape[self.quarter_turns % 2], *limits))


@dataclass(frozen=True)
class Progression(Sequence[Picture]):
    """What `age` and `transform` return for a photo: a sequence with a `Picture` for each host and age, by host.

    Attributes:
        original: The input as a `Picture`. Its `age` is the one that was given or estimated.
        age_is_known: Whether that age was given.
        notes: What was estimated or chosen on the way.
        saved: The files written so far.
    """

    original: Picture
    age_is_known: bool
    pictures: list[Picture]
    made_with: str
    """The settings in words, for the files' metadata."""
    inputs: list[AnyPath | None]
    observation: FaceObservation = field(repr=False)
    """The face that the ages refer to."""
    notes: list[Note]
    request: Request = field(repr=False)
    photos: list[FaceObservation] = field(repr=False)
    """The person in that photo, and then in their others."""
    relatives: list[FaceObservation] = field(repr=False)
    poster_pictures: list[Picture] = field(repr=False)
    """What a poster shows: the pictures, or portraits in their place where a child has outgrown their photo."""
    saved: list[Path] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, index: int) -> Picture:  # type: ignore[override]
        return self.pictures[index]

    def strip(self) -> Image.Image:
        """The original beside the results, labelled, with a row for each host."""
        from facetide.io.images.sheets import labelled_strip

        ages = len(self) // len({picture.host for picture in self})
        rows = (
            [self.pictures[start : start + ages] for start in range(0, len(self), ages)]
            if ages > 1
            else [self.pictures]
        )
        height = self.original.tile_height(_TILE_HEIGHTS if len(self) <= 2 * _MOST_COLUMNS else (_TILE_HEIGHTS[0],) * 2)
        start = self.original.age
        first = f"Photo, age {printed_age(start)}" if self.age_is_known else f"Photo, about {start:.2g}"
        shown = [picture for row in rows for picture in (self.original, *row)]
        labels = [
            first if picture is self.original else f"Predicted, age {printed_age(picture.age)}" for picture in shown
        ]
        columns = min(len(rows[0]) + 1, _MOST_COLUMNS)
        return Image.fromarray(labelled_strip([picture.tile(height) for picture in shown], labels, columns))

    def save(self, path: AnyPath) -> list[Path]:
        """Write the pictures, and return the files.

        `{age}` and `{host}` in the name give a file for each; .gif and .mp4 give an animation; otherwise one
        picture is written whole, and several as a strip.
        """
        paths = self.paths(path)
        if paths[0].suffix.lower() in ANIMATION_SUFFIXES:
            fps = _SWEEP_FPS if len(self) >= _FEWEST_IN_SWEEP else _SLIDES_FPS
            write_animation(self._frames(path), path, self.description(self), fps=fps)
        elif len(paths) < len(self):
            write_photo(read_photo(self.strip()), path, self.description(self))
        else:
            for picture, file in zip(self, paths, strict=True):
                write_photo(picture.draw(), file, self.description([picture]))
        self.saved.extend(paths)
        return paths

    def paths(self, path: AnyPath, suffixes: Collection[str] = ()) -> list[Path]:
        """The files that `save` would write, checked. With `suffixes`, files of another kind."""
        if not PLACEHOLDER.search(str(path)):
            return [check_output(path, suffixes or OUTPUT_SUFFIXES, self.inputs)]
        names = [filled(path, picture.age, picture.host or 1) for picture in self]
        if len(set(names)) < len(names):
            raise UsageError(f"{path}: two pictures would get one name. Use {{age}} and {{host}}, and each age once.")
        return [check_output(name, suffixes or PHOTO_SUFFIXES, self.inputs) for name in names]

    def _frames(self, path: AnyPath) -> Iterator[Pixels]:
        from facetide.io.images.sheets import labelled_strip

        if len({picture.host for picture in self}) > 1:
            raise UsageError(f"{path}: an animation has one host. Give one, or write a sheet as .png.")
        height = self[0].tile_height(_FRAME_HEIGHTS)
        return (labelled_strip([picture.tile(height)], [f"Age {int(picture.age)}"]) for picture in self)

    def description(self, pictures: Sequence[Picture]) -> str:
        """One line on how these pictures were made, for a file's metadata."""
        start = printed_age(self.original.age) + ("" if self.age_is_known else " (estimated)")
        same_age = all(picture.age == self.original.age for picture in pictures)
        what = f"Transform at age {start}" if same_age else f"Age progression from {start} to {ages_of(pictures)}"
        return f"{what}; {self.made_with}. {CAUTION}"


def ages_of(pictures: Sequence[Picture]) -> str:
    """The ages of some pictures as text: each of a few, or the range of many."""
    ages = sorted({picture.age for picture in pictures})
    return ", ".join(f"{age:g}" for age in ages) if len(ages) <= _MOST_COLUMNS else f"{ages[0]:g}..{ages[-1]:g}"


def of_photo(result: object) -> Progression:
    """The result, if it is a photo's."""
    if not isinstance(result, Progression):
        raise UsageError("a poster, layers and a report are made from what `age` returns for a photo. Give that.")
    return result
