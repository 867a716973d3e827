"""Reading clips, one frame at a time."""

import threading
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from facetide.arrays import Pixels
from facetide.errors import FacetideError
from facetide.io.files import AnyPath, check_input
from facetide.io.video.containers import is_cut_short

CLIP_SUFFIXES = (
    ".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts", ".flv", ".avi",
    ".wmv", ".gif",
)  # fmt: skip
LONGEST_SIDE = 8192
"""Pixels; players go no further."""
_FORMATS = "mov,matroska,mpeg,mpegts,mpegvideo,flv,avi,asf,gif"
"""Playlists are left out, since they name other files and hosts."""
_BT709, _UNSPECIFIED, _BT601 = 1, 2, 6
"""Colour matrices, as ITU-T H.273 numbers them."""
_UNREADABLE = 8, *range(10, 256)
"""Those that FFmpeg cannot turn into RGB: YCgCo, constant luminance, ICtCp and later ones."""
_UPRIGHT = 65536, 0, 0, 0, 65536, 0, 0, 0, 1 << 30
"""The display matrix that does nothing."""
_CONVERTING = threading.Lock()  # a converter serves one frame at a time


def _is_still_gif(path: Path) -> bool:
    with (
        suppress(Exception),
        Image.open(check_input(path), formats=["GIF"]) as gif,
    ):  # reading it will say what is wrong
        return not getattr(gif, "is_animated", False)
    return False


def is_clip(source: object) -> bool:
    suffix = Path(source).suffix.lower() if isinstance(source, str | Path) else None
    return suffix in CLIP_SUFFIXES and not (suffix == ".gif" and _is_still_gif(Path(str(source))))


@contextmanager
def opened(path: AnyPath) -> Iterator[Any]:
    """The file's container. Whatever FFmpeg cannot read in it becomes one line."""
    import av

    # Before version 19, PyAV must be told to bear with tags that are not UTF-8.
    lenient: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
    try:
        with av.open(f"file:{check_input(path)}", options={"format_whitelist": _FORMATS}, **lenient) as file:
            yield file
    except av.FFmpegError as error:
        raise FacetideError(f"{path}: not a clip, or damaged ({error.strerror}). Copy or export it again.") from error


@dataclass(frozen=True, eq=False)
class Frame:
    clip: "Clip"
    number: int
    """From 0."""
    stored: Any
    """The av.VideoFrame, as the file holds it."""

    @property
    def time(self) -> float:
        return float(self.stored.pts * self.clip.time_base)

    @cached_property
    def pixels(self) -> Pixels:
        """Upright, in the clip's own RGB."""
        width, height = self.clip.size
        with _CONVERTING:
            rgb = self.clip.to_rgb.reformat(self.stored, width, height, "rgb24", threads=1)
        return np.ascontiguousarray(self.clip.upright(rgb.to_ndarray()))


@dataclass(frozen=True, eq=False)
class Clip:
    path: AnyPath
    size: tuple[int, int]
    """Width and height as stored, before `display` turns them."""
    display: tuple[int, ...]
    time_base: Fraction
    rate: Fraction
    """Frames a second, on average."""
    seconds: float
    """0 if the file does not say."""
    pixel_aspect: Fraction
    first: Any
    """The first av.VideoFrame, for its format and colour tags."""

    @cached_property
    def to_rgb(self) -> Any:
        from av.video.reformatter import VideoReformatter

        return VideoReformatter()

    @property
    def fingerprint(self) -> str:
        """Of the file's size and beginning, so that it is quick, and outlives a change of name."""
        with Path(self.path).open("rb") as file:
            return f"{Path(self.path).stat().st_size}-{zlib.crc32(file.read(1 << 20)):08x}"

    @property
    def matrix(self) -> int:
        """The colour matrix. Players take an untagged clip for BT.709 if it is large, and else for BT.601."""
        tag = int(self.first.colorspace)
        if self.first.format.is_rgb or self.first.format.has_palette or tag == 0:
            return _BT709
        return tag if tag != _UNSPECIFIED else _BT709 if self.size[0] >= 1280 or self.size[1] > 576 else _BT601

    @property
    def _turn(self) -> tuple[bool, int, int]:
        """Whether rows become columns, and then the directions in which to read down and across."""
        a, b, _, c, d, *_ = self.display
        swapped = abs(b) > abs(a)
        return swapped, -1 if (b if swapped else d) < 0 else 1, -1 if (c if swapped else a) < 0 else 1

    def upright(self, stored: Pixels) -> Pixels:
        swapped, down, across = self._turn
        return _flipped(cv2.transpose(stored) if swapped else stored, down, across)

    def as_stored(self, upright: Pixels) -> Pixels:
        swapped, down, across = self._turn
        flipped = _flipped(upright, down, across)
        return cv2.transpose(flipped) if swapped else flipped

    def frames(self) -> Generator[Frame]:
        """A frame whose timestamp is missing, or does not rise, follows the one before."""
        usual, last = max(round(1 / (self.rate * self.time_base)), 1), None
        with opened(self.path) as file:
            stream = file.streams.best("video")
            stream.codec_context.thread_type = "AUTO"
            for number, stored in enumerate(file.decode(stream)):
                if stored.pts is None or (last is not None and stored.pts <= last):
                    stored.pts = 0 if last is None else last + usual
                stored.duration, last = stored.duration or usual, stored.pts
                if stored.colorspace == _UNSPECIFIED and not stored.format.is_rgb:
                    stored.colorspace = self.matrix
                yield Frame(self, number, stored)

    def share_done(self, frame: Frame) -> float:
        return min(frame.number / float(self.seconds * self.rate), 0.99) if self.seconds else 0.0


def _flipped(pixels: Pixels, down: int, across: int) -> Pixels:
    """OpenCV is many times as quick at this as NumPy."""
    return pixels if down == across == 1 else cv2.flip(pixels, -1 if down == across else int(across < 0))


def _fraction(rational: Any) -> Fraction:
    return Fraction(rational.numerator, rational.denominator)


def read_clip(path: AnyPath) -> Clip:
    if is_cut_short(check_input(path)):
        raise FacetideError(f"{path}: the clip is cut short. Copy it again, or export the part that plays.")
    with opened(path) as file:
        stream = file.streams.best("video")
        codec = stream and stream.codec_context
        if codec and max(codec.width, codec.height) > LONGEST_SIDE:
            raise FacetideError(f"{path}: larger than the limit of {LONGEST_SIDE} pixels a side. Export it smaller.")
        if not codec or (first := next(file.decode(stream), None)) is None:
            raise FacetideError(f"{path}: holds no pictures that can be read. Check that it is the right file.")
        if first.colorspace in _UNREADABLE and not first.format.is_rgb:
            raise FacetideError(f"{path}: its colours are in a matrix that cannot be read. Export it as BT.709.")
        matrix = first.side_data.get("DISPLAYMATRIX")
        return Clip(
            path,
            (first.width, first.height),
            _UPRIGHT if matrix is None else tuple(np.frombuffer(bytes(matrix), np.int32).tolist()),
            _fraction(stream.time_base),
            _fraction(stream.average_rate or stream.guessed_rate or 25),
            (file.duration or 0) / 1e6,
            _fraction(stream.sample_aspect_ratio or 1),
            first,
        )


def frames_at(frames: Iterator[Frame], numbers: set[int]) -> dict[int, Frame]:
    """These frames, read on from where the iterator stands. Numbers past the end are left out."""
    found: dict[int, Frame] = {}
    while len(found) < len(numbers) and (frame := next(frames, None)) is not None:
        if frame.number in numbers:
            found[frame.number] = frame
    return found
