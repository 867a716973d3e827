"""The pictures that the researchers' verbs make, and the ways to save them."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import numpy as np
from PIL import Image, ImageColor

from facetide import __version__
from facetide.arrays import Pixels
from facetide.bundle import Model, load_model
from facetide.cores import one_blas_thread, streamed
from facetide.errors import UsageError
from facetide.geometry.fields import resize
from facetide.geometry.frames import Similarity
from facetide.io.files import AnyPath, check_output
from facetide.io.images.photo import PHOTO_SUFFIXES, read_photo, write_photo
from facetide.io.images.points import POINT_SUFFIXES
from facetide.io.images.sheets import labelled_strip
from facetide.io.video.animation import ANIMATION_SUFFIXES, write_animation
from facetide.landmarks.export import write_delineation
from facetide.pipeline.progression import OUTPUT_SUFFIXES
from facetide.rendering.blend import FramedFace
from facetide.rendering.frame import Alignment, Anchor, Colour, Delineated
from facetide.rendering.masks import Mask, masked
from facetide.settings.kinds import number_between, one_of
from facetide.settings.stimuli import ANCHOR, SIZE

_TILE_HEIGHT, _MOST_COLUMNS, _FPS = 400, 7, 12
WHITE = 255, 255, 255
_MOST_STEPS = 1001
_SIDES = 64, 4096
"""The least and the most pixels of an aligned picture."""


def steps_between(first: float, last: float, steps: int | str) -> dict[str, float]:
    """Even amounts with both ends, each under its percentage."""
    count = number_between(steps, 2, _MOST_STEPS, "the number of steps")
    amounts = np.linspace(first, last, int(count)).round(12).tolist()
    named = {f"{round(100 * amount, 2) + 0:g}": amount for amount in amounts}
    if len(named) != count:
        raise UsageError(f"{steps} different steps cannot be made. Give a whole number, and ends that lie apart.")
    return named


def parse_colour(text: str) -> Colour:
    """The colour that a name, #808080 or rgb(128,128,128) stands for."""
    try:
        red, green, blue, *_ = ImageColor.getrgb(str(text))
    except ValueError as error:
        raise UsageError(f"{text!r} is not a colour. Write it like white, #808080 or rgb(0,0,0).") from error
    if max(red, green, blue) > 255:
        raise UsageError(f"{text!r} is not a colour. Keep each part from 0 to 255.")
    return red, green, blue


@dataclass(frozen=True)
class OutputOptions:
    """The mask, background and landmark file that each picture gets."""

    mask: Mask | None = None
    ground: Colour | None = None
    transparent: bool = False
    points_suffix: str | None = None

    @staticmethod
    def checked(
        mask: str | None = None, background: str | None = None, save_points: str | None = None
    ) -> "OutputOptions":
        transparent = str(background).strip().lower() == "transparent"
        if transparent and mask is None:
            raise UsageError("only what a mask hides can be transparent. Add --mask face, or give a colour.")
        kinds = [suffix[1:] for suffix in POINT_SUFFIXES]
        return OutputOptions(
            None if mask is None else Mask.parse(mask),
            None if background is None or transparent else parse_colour(background),
            transparent,
            None if save_points is None else "." + one_of(save_points.lstrip("."), kinds, "the landmark file"),
        )

    def applied(self, picture: Delineated) -> Delineated:
        if self.mask is None:
            return picture
        photo = masked(picture.photo, picture.shape, self.mask, self.ground or WHITE, self.transparent)
        return Delineated(photo, picture.shape)


@dataclass(frozen=True)
class StimulusOptions:
    """The checked options that the verbs for research share."""

    frame: Alignment
    finish: OutputOptions
    detect: bool
    model: Model

    @staticmethod
    def checked(
        size: Any = SIZE, by: str = ANCHOR, detect: bool = False, model: Any = None, **finish: Any
    ) -> "StimulusOptions":
        sides = re.split(r"[xX\N{MULTIPLICATION SIGN},]", size) if isinstance(size, str) else size
        if not isinstance(sides, list | tuple) or len(sides) != 2:
            raise UsageError(f"{size!r} is not a size. Write the width and the height, like {SIZE}.")
        width, height = (round(number_between(side, *_SIDES, "a side of the picture")) for side in sides)
        frame = Alignment(width, height, one_of(by, get_args(Anchor), "the alignment"))
        return StimulusOptions(frame, OutputOptions.checked(**finish), detect, load_model(model))

    def placing(self, picture: Delineated) -> Similarity:
        """From a photo to the frame."""
        return self.frame.placing(self.model.morphable, picture.shape)

    def framed(self, picture: Delineated) -> FramedFace:
        """A photo with its place in the frame, not yet drawn there."""
        return FramedFace(picture, self.frame, self.placing(picture), self.finish.ground)

    def aligned(self, picture: Delineated) -> Delineated:
        """A photo and its points in the frame."""
        return picture.placed(self.frame, self.placing(picture), self.finish.ground)


@dataclass(frozen=True)
class Stimulus:
    """One picture for an experiment. It is drawn each time that it is asked for.

    Attributes:
        name: Its photo's stem, or its amount in percent.
    """

    name: str
    source: Callable[[], Delineated] = field(repr=False)
    finish: OutputOptions = field(repr=False)

    @one_blas_thread()
    def draw(self) -> Delineated:
        """The picture and its points."""
        return self.finish.applied(self.source())

    def to_pillow(self) -> Image.Image:
        """The picture as a Pillow image."""
        return self.draw().photo.to_pillow()

    def to_array(self) -> Pixels:
        """The picture as an (H, W, 3) array of 8-bit sRGB."""
        return self.draw().photo.pixels


def file_names(pattern: AnyPath, names: Sequence[str]) -> list[str]:
    """A name for each picture, with `{name}` and `{n}` filled in. Numbers are padded, so that files sort in order."""
    digits = len(str(len(names)))
    files = [str(pattern).replace("{n}", f"{n:0{digits}}").replace("{name}", name) for n, name in enumerate(names, 1)]
    if len(set(map(os.path.realpath, files))) < len(files):
        if "{name}" in str(pattern):
            twice = Counter(names).most_common(1)[0][0]
            raise UsageError(f"{pattern}: two photos are called {twice!r}, so would get one name. Add {{n}} to it.")
        raise UsageError(f"{pattern}: two results would get one name. Put {{name}} or {{n}} in it.")
    return files


@dataclass(frozen=True)
class Stimuli(Sequence[Stimulus]):
    """What the verbs for research return: a sequence of `Stimulus` pictures.

    Attributes:
        saved: The files written so far.
    """

    pictures: list[Stimulus]
    how: str
    """How they were made, for the files' metadata."""
    model: Model = field(repr=False)
    inputs: list[AnyPath | None] = field(repr=False)
    saved: list[Path] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, index: int) -> Stimulus:  # type: ignore[override]
        return self.pictures[index]

    def strip(self) -> Image.Image:
        """All the pictures, small and labelled, as one Pillow image."""
        arrays = (drawn.photo.pixels for drawn in self._drawn())
        tiles = [resize(each, (_TILE_HEIGHT, max(_TILE_HEIGHT * each.shape[1] // len(each), 1))) for each in arrays]
        return Image.fromarray(labelled_strip(tiles, [picture.name for picture in self], _MOST_COLUMNS))

    def save(self, path: AnyPath) -> list[Path]:
        """Write the pictures, and return the files.

        `{name}` or `{n}` gives a file for each, .gif and .mp4 an animation, and otherwise several make a strip.
        """
        animated, suffix = Path(path).suffix.lower() in ANIMATION_SUFFIXES, self[0].finish.points_suffix
        if re.search(r"\{(name|n)\}", str(path)) or (len(self) == 1 and not animated):
            return self._save_each(path, suffix)
        if suffix is not None:
            raise UsageError(f"{path}: landmarks go beside single pictures. Put {{name}} or {{n}} in the name.")
        file = check_output(path, OUTPUT_SUFFIXES, self.inputs)
        if animated:
            write_animation((drawn.photo.pixels for drawn in self._drawn()), file, self._description(self), fps=_FPS)
        else:
            write_photo(read_photo(self.strip()), file, self._description(self))
        self.saved.append(file)
        return [file]

    def saved_as(self, output: AnyPath | None) -> "Stimuli":
        """These stimuli, after saving them if an output is given."""
        if output is not None:
            self.save(output)
        return self

    def _drawn(self) -> Iterator[Delineated]:
        return streamed(Stimulus.draw, self)

    def _save_each(self, pattern: AnyPath, suffix: str | None) -> list[Path]:
        names, start = file_names(pattern, [picture.name for picture in self]), len(self.saved)
        files = [check_output(name, PHOTO_SUFFIXES, self.inputs) for name in names]
        beside = [suffix and check_output(file.with_suffix(suffix), None, self.inputs) for file in files]
        for picture, drawn, file, points in zip(self, self._drawn(), files, beside, strict=True):
            write_photo(drawn.photo, file, self._description([picture]))
            self.saved.append(file)
            if points:
                write_delineation(points, drawn.shape)
                self.saved.append(points)
        return self.saved[start:]

    def _description(self, pictures: Sequence[Stimulus]) -> str:
        which = f", picture {pictures[0].name}" if len(pictures) < len(self) else ""
        mask = f", mask {self[0].finish.mask.text}" if self[0].finish.mask else ""
        return f"{self.how}{which}{mask}; facetide {__version__}, model {self.model.card['id']}."
