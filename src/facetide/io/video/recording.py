"""Writing a changed clip: H.264 with the original's timestamps, tags and sound, or a PNG for each frame."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from facetide.arrays import Pixels
from facetide.cores import one_ahead
from facetide.errors import FacetideError, UsageError
from facetide.io.files import AnyPath, Inputs, check_output, writing
from facetide.io.images.photo import read_photo, write_photo
from facetide.io.placeholders import refuse_placeholders
from facetide.io.provenance import comment
from facetide.io.video.animation import REPEATABLE_X264
from facetide.io.video.planes import Plane, PlaneEdit, luma_and_chroma, painted
from facetide.io.video.reading import Clip, Frame, opened
from facetide.io.video.sound import sound_packets

Edited = tuple[Frame, Sequence[PlaneEdit]]
"""A frame, and what changes it."""
_CONTAINERS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska"}
_NUMBER = "{frame}"
_X264 = {"crf": "18", "preset": "veryfast"} | REPEATABLE_X264
_THREADS = 4
"""Fixed, since the bytes depend on it."""
_LIMITED, _FULL = 1, 2
_FINE_TIME = Fraction(1, 90000)


def check_clip_output(path: AnyPath, inputs: Inputs) -> Path:
    refuse_placeholders(path, "a clip")
    numbered = _NUMBER in str(path)
    if not numbered and Path(path).suffix.lower() == ".png":
        raise UsageError(f"{path}: a clip has many frames. Put {_NUMBER} in the name, or write an .mp4.")
    return check_output(path, [".png"] if numbered else _CONTAINERS, inputs)


def _values(plane: Any) -> Pixels:
    """A view of an av.VideoPlane."""
    return np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]


class _Pictures:
    """The video stream of an output."""

    def __init__(self, clip: Clip, output: Any, tempo: float) -> None:
        from av.video.reformatter import VideoReformatter

        self.clip, self.converter = clip, VideoReformatter()
        self.time_base = clip.time_base if tempo == 1 else _FINE_TIME
        self.ticks = float(clip.time_base / self.time_base) / tempo
        rate = Fraction(float(clip.rate) * tempo).limit_denominator(1001)
        self.stream = output.add_stream("libx264", rate, _X264, time_base=self.time_base)
        self.stream.set_display_matrix(clip.display)
        codec, first = self.stream.codec_context, clip.first
        codec.width, codec.height = clip.size
        # The usual 4:2:0 cannot hold an odd side.
        codec.pix_fmt = "yuv444p" if codec.width % 2 or codec.height % 2 else "yuv420p"
        codec.colorspace, codec.color_primaries, codec.color_trc = clip.matrix, first.color_primaries, first.color_trc
        codec.color_range = _FULL if first.color_range == _FULL and not first.format.is_rgb else _LIMITED
        codec.sample_aspect_ratio = clip.pixel_aspect
        codec.thread_count, codec.thread_type = _THREADS, "FRAME"
        self.codec, self.weights = codec, luma_and_chroma(clip.matrix, codec.color_range == _FULL)

    def _picture(self, frame: Frame, edits: Sequence[PlaneEdit]) -> Any:
        from av import VideoFrame
        from av.video.reformatter import Colorspace

        clip, codec = self.clip, self.codec
        names = {1: Colorspace.ITU709, 4: Colorspace.FCC, 7: Colorspace.SMPTE240M, 9: Colorspace.BT2020}
        tags = {"dst_colorspace": names.get(clip.matrix, Colorspace.ITU601), "dst_color_range": codec.color_range}
        source = self.converter.reformat(frame.stored, *clip.size, codec.pix_fmt, threads=1, **tags)
        picture = VideoFrame(*clip.size, codec.pix_fmt)  # a copy, since the decoder predicts other frames from its own
        for old, new, weights in zip(source.planes, picture.planes, self.weights, strict=True):
            values = _values(new)
            values[:] = _values(old)
            if edits:
                plane = Plane(clip.upright(values), weights, codec.height // new.height)
                for edit in edits:
                    edit(plane)
                values[:] = clip.as_stored(plane.values)
        return picture

    def packets(self, frames: Iterable[Edited]) -> Iterator[Any]:
        durations: dict[int, int] = {}

        def encoded(picture: Any) -> Iterator[Any]:
            for packet in self.stream.encode(picture):
                packet.duration = durations.pop(packet.pts)
                yield packet

        for frame, edits in frames:
            picture = self._picture(frame, edits)
            picture.pts, picture.time_base = round(frame.stored.pts * self.ticks), self.time_base
            durations[picture.pts] = round(frame.stored.duration * self.ticks)
            yield from encoded(picture)
        yield from encoded(None)


def _write_movie(clip: Clip, frames: Iterable[Edited], path: Path, description: str, tempo: float) -> None:
    import av

    with opened(clip.path) as source, writing(path) as temporary:
        # The edit list that holds a late start counts in the movie's own timescale.
        options = {"fflags": "+bitexact"} | ({} if path.suffix.lower() == ".mkv" else {"movie_timescale": "90000"})
        try:
            with av.open(
                f"file:{temporary}", "w", _CONTAINERS[path.suffix.lower()], container_options=options
            ) as output:
                output.metadata["comment"] = comment(description)
                streams = _Pictures(clip, output, tempo).packets(frames), sound_packets(source, output, tempo)
                for packet in heapq.merge(*streams, key=lambda packet: packet.dts * packet.time_base):
                    output.mux(packet)
        except av.FFmpegError as error:
            advice = "Check the input and the free space, or write an .mkv."
            raise FacetideError(f"{path}: cannot be made from {clip.path} ({error.strerror}). {advice}") from error


def write_clip(
    clip: Clip, frames: Iterable[Edited], path: AnyPath, description: str, *, tempo: float = 1.0, inputs: Inputs = ()
) -> list[Path]:
    """Write the frames, marked as synthetic, and return the files. `tempo` above 1 plays picture and sound faster."""
    inputs = [clip.path, *inputs]
    output, frames = check_clip_output(path, inputs), one_ahead(frames)
    if _NUMBER not in str(path):
        _write_movie(clip, frames, output, description, tempo)
        return [output]
    files = []
    for frame, edits in frames:
        files.append(Path(str(path).replace(_NUMBER, f"{frame.number:06d}")))
        photo = read_photo(painted(frame.pixels, edits))
        write_photo(photo, files[-1], f"Frame at {frame.time / tempo:.6f} s. {description}", inputs=inputs)
    return files
