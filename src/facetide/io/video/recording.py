"""Writing a changed clip: H.264 with the original's timestamps, tags and sound, or a PNG for each frame."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from facetide.arrays import Pixels
from facetide.errors import FacetideError, UsageError
from facetide.io.files import AnyPath, Inputs, check_output, writing
from facetide.io.images.photo import read_photo, write_photo
from facetide.io.placeholders import refuse_placeholders
from facetide.io.provenance import comment
from facetide.io.video.animation import REPEATABLE_X264
from facetide.io.video.planes import (
    Plane,
    PlaneEdit,
    Weights,
    edit_resampled,
    fields_blended,
    luma_and_chroma,
    painted,
    values_of,
)
from facetide.io.video.reading import BT709, Clip, Frame, opened, read_ahead
from facetide.io.video.sound import sound_packets

Edited = tuple[Frame, Sequence[PlaneEdit]]
"""A frame, and what changes it."""
_CONTAINERS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska"}
_NUMBER = "{frame}"
X264 = {"crf": "18", "preset": "veryfast", "a53cc": "0"} | REPEATABLE_X264
"""Closed captions would otherwise be copied from the decoded frames."""
THREADS = 4
"""The encoder's threads. Their number is fixed, since the bytes depend on it."""
_LIMITED, _FULL = 1, 2
_FINE_TIME = Fraction(1, 90000)


def check_clip_output(path: AnyPath, inputs: Inputs) -> Path:
    """Refuse, before any work is done, a name that a clip cannot be written under."""
    refuse_placeholders(path, "a clip")
    numbered = _NUMBER in str(path)
    if not numbered and Path(path).suffix.lower() == ".png":
        raise UsageError(f"{path}: a clip has many frames. Put {_NUMBER} in the name, or write an .mp4.")
    return check_output(path, [".png"] if numbered else _CONTAINERS, inputs)


class _VideoEncoder:
    """The H.264 stream of an output."""

    def __init__(self, clip: Clip, output: Any, tempo: float) -> None:
        from av.video.reformatter import VideoReformatter

        self.clip, self.converter = clip, VideoReformatter()
        self.time_base = clip.time_base if tempo == 1 else _FINE_TIME
        self.ticks = float(clip.time_base / self.time_base) / tempo
        (width, height), first = clip.size, clip.first
        # 4:2:0, which every player reads, needs even sides, and in each field too.
        self.padding = (0, 0), (0, height % 2), (0, width % 2)
        self.pix_fmt = "yuv444p" if width % 2 or height % 2 else "yuv420p"
        self.interlaced = (first.interlaced_frame or clip.field_order > 1) and not (width % 2 or height % 4)
        rate = Fraction(float(clip.rate) * tempo).limit_denominator(1001)
        options = X264 | ({"flags": "+ildct"} if self.interlaced else {})
        self.stream = output.add_stream("libx264", rate, options, time_base=self.time_base)
        self.stream.set_display_matrix(clip.display)
        codec = self.stream.codec_context
        codec.width, codec.height, codec.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
        tags = (BT709,) * 3 if clip.is_hdr else (clip.matrix, first.color_primaries, first.color_trc)
        codec.colorspace, codec.color_primaries, codec.color_trc = tags
        codec.color_range = _FULL if first.color_range == _FULL and not first.format.is_rgb else _LIMITED
        codec.sample_aspect_ratio = clip.pixel_aspect
        if self.interlaced:
            codec.field_order = clip.field_order
        codec.thread_count, codec.thread_type = THREADS, "FRAME"
        self.codec, self.weights = codec, luma_and_chroma(codec.colorspace, codec.color_range == _FULL)

    def _picture(self, frame: Frame, edits: Sequence[PlaneEdit]) -> Any:
        """The av.VideoFrame to encode. It may be the frame's own, which alone can tell x264 the order of its fields."""
        from av import VideoFrame
        from av.video.frame import PictureType
        from av.video.reformatter import Colorspace

        clip, codec, fields = self.clip, self.codec, 2 if frame.stored.interlaced_frame else 1
        names = {1: Colorspace.ITU709, 4: Colorspace.FCC, 7: Colorspace.SMPTE240M, 9: Colorspace.BT2020}
        tags = {"dst_colorspace": names.get(codec.colorspace, Colorspace.ITU601), "dst_color_range": codec.color_range}
        source = VideoFrame.from_ndarray(frame.rgb, "rgb24") if clip.is_hdr else frame.stored
        picture = self.converter.reformat(source, *clip.size, self.pix_fmt, threads=1, **tags)
        picture.make_writable()  # the decoder predicts other frames from its own
        picture.pict_type = PictureType.NONE
        for plane, weights in zip(picture.planes, self.weights, strict=True):
            values = values_of(plane)
            if edits:
                self._edit(values, weights, fields, edits)
            if fields > 1 and not self.interlaced:
                values[:] = fields_blended(values)
        if self.pix_fmt != codec.pix_fmt:
            padded: Any = np.pad(picture.to_ndarray(), self.padding, "edge")
            return VideoFrame.from_ndarray(padded, self.pix_fmt)
        return picture

    def _edit(self, values: Pixels, weights: Weights, fields: int, edits: Sequence[PlaneEdit]) -> None:
        """Make the edits in one stored plane, which they see as a player shows it."""
        clip, step = self.clip, self.clip.size[1] // len(values)

        def edited(stored: Pixels) -> Pixels:
            plane = Plane(clip.upright(stored), weights, step)
            for edit in edits:
                edit(plane)
            return clip.as_stored(plane.values)

        if fields == 1 and clip.square_size == clip.size:
            values[:] = edited(values)
        else:
            edit_resampled(values, (clip.square_size[0] // step, clip.square_size[1] // step), fields, edited)

    def packets(self, frames: Iterable[Edited]) -> Iterator[Any]:
        durations: dict[int, int] = {}

        def encoded(picture: Any) -> Iterator[Any]:
            for packet in self.stream.encode(picture):
                packet.duration = durations.pop(packet.pts)
                yield packet

        for frame, edits in frames:
            pts, picture = round(frame.stored.pts * self.ticks), self._picture(frame, edits)
            durations[pts] = round(frame.stored.duration * self.ticks)
            picture.pts, picture.time_base = pts, self.time_base
            yield from encoded(picture)
        yield from encoded(None)


def _write_movie(clip: Clip, frames: Iterable[Edited], path: Path, description: str, tempo: float) -> None:
    import av

    with opened(clip.path) as source, writing(path) as temporary:
        # The edit list that holds a stream's late start counts in the movie's own timescale.
        options = {"fflags": "+bitexact"} | ({} if path.suffix.lower() == ".mkv" else {"movie_timescale": "90000"})
        try:
            with av.open(
                f"file:{temporary}", "w", _CONTAINERS[path.suffix.lower()], container_options=options
            ) as output:
                output.metadata["comment"] = comment(description)
                pictures = _VideoEncoder(clip, output, tempo).packets(frames)
                sound = sound_packets(source, clip.path, output, tempo)
                for packet in heapq.merge(pictures, sound, key=lambda packet: packet.dts * packet.time_base):
                    output.mux(packet)
        except av.FFmpegError as error:
            advice = "Check the free space, and that the input plays."
            raise FacetideError(f"{path}: cannot be made from {clip.path} ({error.strerror}). {advice}") from error


def write_clip(
    clip: Clip, frames: Iterable[Edited], path: AnyPath, description: str, *, tempo: float = 1.0, inputs: Inputs = ()
) -> list[Path]:
    """Write the frames, marked as synthetic, and return the files.

    The frames are used up, since they may be edited in place. `tempo` above 1 plays picture and sound faster.
    """
    inputs = [clip.path, *inputs]
    output, frames = check_clip_output(path, inputs), read_ahead(frames)
    if _NUMBER not in str(path):
        _write_movie(clip, frames, output, description, tempo)
        return [output]
    files = []
    for frame, edits in frames:
        files.append(Path(str(path).replace(_NUMBER, f"{frame.number:06d}")))
        photo = read_photo(painted(frame.pixels, edits))
        write_photo(photo, files[-1], f"Frame at {frame.time / tempo:.6f} s. {description}", inputs=inputs)
    return files
