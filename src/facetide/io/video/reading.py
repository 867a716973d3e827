"""Reading clips, one frame at a time."""

import math
import threading
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
from PIL import Image

from facetide.arrays import Pixels
from facetide.cores import one_ahead
from facetide.errors import FacetideError
from facetide.io.files import AnyPath, check_input
from facetide.io.video.containers import is_cut_short
from facetide.io.video.hdr import HLG, PQ, tone_mapped
from facetide.io.video.planes import fields_blended, values_of
from facetide.io.video.timeline import is_broadcast, packets_in_time, start_of

CLIP_SUFFIXES = (
    ".mp4", ".m4v", ".mov", ".3gp", ".3g2", ".mkv", ".webm", ".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2t", ".m2ts",
    ".flv", ".avi", ".wmv", ".asf", ".dv", ".mxf", ".ogv", ".gif",
)  # fmt: skip
LONGEST_SIDE = 8192
"""Pixels; players go no further."""
_FORMATS = "mov,matroska,mpeg,mpegts,mpegvideo,flv,avi,asf,dv,mxf,ogg,gif"
"""Playlists are left out, since they name other files and hosts."""
BT709, _UNSPECIFIED, _BT601 = 1, 2, 6
"""Colour matrices, as ITU-T H.273 numbers them."""
_UNREADABLE = 8, *range(10, 256)
"""Those that FFmpeg cannot turn into RGB: YCgCo, constant luminance, ICtCp and later ones."""
_UPRIGHT = 65536, 0, 0, 0, 65536, 0, 0, 0, 1 << 30
"""The display matrix that does nothing."""
_NEARLY_SQUARE = 0.01
"""Scaling a clip to even sides leaves its pixels this far from square, which no face shows."""
_BATCH_PIXELS = 2_000_000
WithFrame = TypeVar("WithFrame", bound=tuple[Any, ...])
_CONVERTING = threading.Lock()  # a converter serves one frame at a time


def _is_still_gif(path: Path) -> bool:
    # If it cannot be opened, reading it will say what is wrong.
    with suppress(Exception), Image.open(check_input(path), formats=["GIF"]) as gif:
        return not getattr(gif, "is_animated", False)
    return False


def is_clip(source: object) -> bool:
    """Whether the source is a path with a clip's suffix. A GIF of one picture is a photo."""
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
    """One decoded picture of a clip."""

    clip: "Clip"
    number: int
    """Its place in the clip, counted from 0."""
    stored: Any
    """The av.VideoFrame, as the file holds it."""

    @cached_property
    def time(self) -> float:
        """Seconds since the clip's start."""
        return float(self.stored.pts * self.clip.time_base)

    @cached_property
    def rgb(self) -> Pixels:
        """The stored pixels in 8-bit RGB: the clip's own, or BT.709 if it is HDR."""
        clip = self.clip
        with _CONVERTING:
            rgb = clip.to_rgb.reformat(self.stored, *clip.size, "rgb48le" if clip.is_hdr else "rgb24", threads=1)
        values = rgb.to_ndarray()
        return tone_mapped(values, clip.first.color_trc, clip.first.color_primaries) if clip.is_hdr else values

    @cached_property
    def pixels(self) -> Pixels:
        """The RGB picture as a player shows it: upright, in square pixels, and not combed by interlacing."""
        return np.ascontiguousarray(self._shown(self.rgb))

    @cached_property
    def luma(self) -> Pixels:
        """That picture's brightness, on a scale of the clip's own. Most clips store it, so nothing is converted."""
        is_stored = self.stored.format.name == "yuv420p" and (self.stored.width, self.stored.height) == self.clip.size
        return self._shown(
            values_of(self.stored.planes[0]) if is_stored else cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)
        )

    def _shown(self, values: Pixels) -> Pixels:
        values = fields_blended(values) if self.stored.interlaced_frame else values
        if self.clip.square_size != self.clip.size:
            values = cv2.resize(values, self.clip.square_size, interpolation=cv2.INTER_CUBIC)
        return self.clip.upright(values)


@dataclass(frozen=True, eq=False)
class Clip:
    """A video file, with what is needed to show its frames. It holds no file open."""

    path: AnyPath
    size: tuple[int, int]
    """Width and height as stored, before `display` turns them."""
    display: tuple[int, ...]
    time_base: Fraction
    rate: Fraction
    """Frames a second, on average."""
    seconds: float
    """The length, or 0 if the file does not say."""
    states_length: bool
    """False if `seconds` is only a guess from the first and last timestamps."""
    pixel_aspect: Fraction
    field_order: int
    """FFmpeg's number for it: 0 is unknown, 1 is progressive, and the others are interlaced."""
    first: Any
    """The first av.VideoFrame, for its format and colour tags."""

    @cached_property
    def to_rgb(self) -> Any:
        from av.video.reformatter import VideoReformatter

        return VideoReformatter()

    @property
    def fingerprint(self) -> str:
        """What ties a track to this clip. The first release tracked an anamorphic one in its stored pixels."""
        return self.checksum + ("" if self.square_size == self.size else "-square")

    @property
    def checksum(self) -> str:
        """The file's size and a checksum of its beginning, which are quick, and outlive a change of name."""
        with Path(self.path).open("rb") as file:
            return f"{Path(self.path).stat().st_size}-{zlib.crc32(file.read(1 << 20)):08x}"

    @cached_property
    def square_size(self) -> tuple[int, int]:
        """The width and height in square pixels. One side of an anamorphic clip grows, to an even length."""
        (width, height), aspect = self.size, self.pixel_aspect
        if abs(aspect - 1) < _NEARLY_SQUARE:
            return self.size
        return (2 * round(width * aspect / 2), height) if aspect > 1 else (width, 2 * round(height / aspect / 2))

    @property
    def is_hdr(self) -> bool:
        return self.first.color_trc in (PQ, HLG)

    @property
    def matrix(self) -> int:
        """The colour matrix. Players take an untagged clip for BT.709 if it is large, and else for BT.601."""
        tag = int(self.first.colorspace)
        if self.first.format.is_rgb or self.first.format.has_palette or tag == 0:
            return BT709
        return tag if tag != _UNSPECIFIED else BT709 if self.size[0] >= 1280 or self.size[1] > 576 else _BT601

    @property
    def is_sideways(self) -> bool:
        """Whether the stored rows are shown as columns."""
        return self._turn[0]

    @cached_property
    def _turn(self) -> tuple[bool, int, int]:
        """Whether rows become columns, and then the directions in which to read down and across."""
        a, b, _, c, d, *_ = self.display
        swapped = abs(b) > abs(a)
        return swapped, -1 if (b if swapped else d) < 0 else 1, -1 if (c if swapped else a) < 0 else 1

    def upright(self, stored: Pixels) -> Pixels:
        """A stored picture, turned and mirrored as a player shows it."""
        swapped, down, across = self._turn
        return _flipped(cv2.transpose(stored) if swapped else stored, down, across)

    def as_stored(self, upright: Pixels) -> Pixels:
        """The inverse of `upright`."""
        swapped, down, across = self._turn
        flipped = _flipped(upright, down, across)
        return cv2.transpose(flipped) if swapped else flipped

    def frames(self) -> Generator[Frame]:
        """Every frame in turn. One whose timestamp is missing, or does not rise, follows the one before."""
        usual, last = max(round(1 / (self.rate * self.time_base)), 1), None
        with opened(self.path) as file:
            stream = file.streams.best("video")
            stream.codec_context.thread_type = "AUTO"
            packets = (packet for packet in packets_in_time(file) if packet.stream.index == stream.index)
            for number, stored in enumerate(stored for packet in packets for stored in packet.decode()):
                if stored.pts is None or (last is not None and stored.pts <= last):
                    stored.pts = 0 if last is None else last + usual
                stored.duration, last = stored.duration or usual, stored.pts
                if stored.colorspace == _UNSPECIFIED and not stored.format.is_rgb:
                    stored.colorspace = self.matrix
                yield Frame(self, number, stored)

    def share_done(self, frame: Frame) -> float:
        """The share of the clip that lies before a frame, or 0 if its length is unknown."""
        return min(frame.number / float(self.seconds * self.rate), 0.99) if self.seconds else 0.0


def _flipped(pixels: Pixels, down: int, across: int) -> Pixels:
    """`pixels[::down, ::across]`, at which OpenCV is many times as quick as NumPy."""
    return pixels if down == across == 1 else cv2.flip(pixels, -1 if down == across else int(across < 0))


def _fraction(rational: Any) -> Fraction:
    return Fraction(rational.numerator, rational.denominator)


def _check_size(path: AnyPath, size: tuple[int, int]) -> None:
    if max(size) > LONGEST_SIDE:
        raise FacetideError(f"{path}: larger than the limit of {LONGEST_SIDE} pixels a side. Export it smaller.")


def read_clip(path: AnyPath) -> Clip:
    """Check a video file, and read what it says of itself and its first frame."""
    if is_cut_short(check_input(path)):
        raise FacetideError(f"{path}: the clip is cut short. Copy it again, or export the part that plays.")
    with opened(path) as file:
        stream = file.streams.best("video")
        if codec := stream and stream.codec_context:
            _check_size(path, (codec.width, codec.height))
        if not codec or (first := next(file.decode(stream), None)) is None:
            raise FacetideError(f"{path}: holds no pictures that can be read. Check that it is the right file.")
        if first.colorspace in _UNREADABLE and not first.format.is_rgb:
            raise FacetideError(f"{path}: its colours are in a matrix that cannot be read. Export it as BT.709.")
        matrix = first.side_data.get("DISPLAYMATRIX")
        clip = Clip(
            path,
            (first.width, first.height),
            _UPRIGHT if matrix is None else tuple(np.frombuffer(bytes(matrix), np.int32).tolist()),
            _fraction(stream.time_base),
            _fraction(stream.average_rate or stream.guessed_rate or 25),
            max((file.duration or 0) / 1e6 - (0 if is_broadcast(file) else start_of(file)), 0),
            not is_broadcast(file),
            _fraction(stream.sample_aspect_ratio or codec.sample_aspect_ratio or 1),
            int(codec.field_order),
            first,
        )
    _check_size(path, clip.square_size)
    return clip


def frames_at(frames: Iterator[Frame], numbers: set[int]) -> dict[int, Frame]:
    """These frames, read on from where the iterator stands. Numbers past the end are left out."""
    found: dict[int, Frame] = {}
    while len(found) < len(numbers) and (frame := next(frames, None)) is not None:
        if frame.number in numbers:
            found[frame.number] = frame
    return found


def read_ahead(items: Iterable[WithFrame]) -> Iterator[WithFrame]:
    """Tuples that start with a frame, made in another thread. Small frames are handed over several at a time."""

    def batches() -> Iterator[list[WithFrame]]:
        rest = iter(items)
        for first in rest:
            yield [first, *islice(rest, _BATCH_PIXELS // math.prod(first[0].clip.size))]

    return chain.from_iterable(one_ahead(batches()))
