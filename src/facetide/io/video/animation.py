"""Short animations, as GIF or MP4."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path

import numpy as np
from PIL import Image

from facetide.arrays import Pixels
from facetide.errors import FacetideError
from facetide.io.files import AnyPath, check_output, writing
from facetide.io.provenance import comment
from facetide.io.video.reading import LONGEST_SIDE

REPEATABLE_X264 = {"x264-params": "cpu-independent=1"}
"""Without these options, on a processor with AVX-512, the bytes depend on what the memory held before."""
ANIMATION_SUFFIXES = (".gif", ".mp4")
_MOST_GIF_PIXELS = 200_000_000
"""The pixels of all frames together, which are held in memory to choose the palette."""
_PALETTE_SAMPLES = 40_000


def _same_size(first: Pixels, others: Iterator[Pixels], path: AnyPath) -> Iterator[Pixels]:
    for frame in chain([first], others):
        if frame.shape != first.shape:
            raise FacetideError(f"{path}: the frames differ in size. Give pictures of one size.")
        yield frame


def _palette(frames: list[Pixels]) -> Image.Image:
    """One palette for all frames, so that colours do not flicker."""
    random, count = np.random.default_rng(0), _PALETTE_SAMPLES // len(frames) + 1
    samples = np.vstack([random.choice(frame.reshape(-1, 3), count) for frame in frames])
    # Maximum coverage reaches the extreme colours, which dithering cannot make; k-means then favours skin.
    return Image.fromarray(samples[None]).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=_PALETTE_SAMPLES // 200)


def _gif(frames: list[Pixels], path: Path, mark: str, fps: float) -> None:
    palette = _palette(frames)
    images = [Image.fromarray(frame).quantize(palette=palette) for frame in frames]
    for index in range(1, len(frames)):  # dithering would make still parts shimmer
        images[index].paste(images[index - 1], mask=Image.fromarray((frames[index] == frames[index - 1]).all(2)))
    # GIF counts in hundredths of a second: round the times, not the durations, so that errors do not add up.
    durations = (10 * np.diff(np.rint(np.arange(len(frames) + 1) * 100 / fps))).astype(int).tolist()
    colours = bytes(palette.getpalette() or ())
    duration = durations if len(frames) > 1 else durations[0]  # Pillow takes no list for a single frame
    images[0].save(path, "GIF", append_images=images[1:], duration=duration, loop=0, comment=mark, palette=colours)


def _mp4(frames: Iterator[Pixels], size: tuple[int, int], path: Path, mark: str, fps: float) -> None:
    import av
    from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

    height, width = size
    with av.open(f"file:{path}", "w", format="mp4") as container:  # or FFmpeg takes "a:b/" for a protocol
        container.metadata["comment"] = mark
        options = {"crf": "17", "preset": "fast"} | REPEATABLE_X264
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        codec = stream.codec_context
        # The usual 4:2:0 needs even sides, so an odd one repeats its last line.
        codec.width, codec.height, codec.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1
        codec.thread_count = 2  # the bytes depend on it
        for pixels in frames:
            frame = av.VideoFrame.from_ndarray(
                np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge"), "rgb24"
            )
            frame = frame.reformat(format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def write_animation(frames: Iterable[Pixels], path: AnyPath, description: str, *, fps: float) -> None:
    """Write one or more frames of one size as a looping GIF or an H.264 MP4, marked as synthetic."""
    suffix = check_output(path, ANIMATION_SUFFIXES).suffix.lower()
    others = iter(frames)
    first = next(others)
    height, width = first.shape[:2]
    if max(height, width) > LONGEST_SIDE:
        raise FacetideError(f"{path}: an animation is at most {LONGEST_SIDE} pixels a side. Use a smaller photo.")
    checked = _same_size(first, others, path)
    with writing(path) as temporary:
        if suffix == ".mp4":
            _mp4(checked, (height, width), temporary, comment(description), fps)
            return
        held = [frame.copy() for frame in islice(checked, _MOST_GIF_PIXELS // (height * width))]
        if next(checked, None) is not None:
            raise FacetideError(f"{path}: too long for a GIF of this size, at over {len(held)} frames. Write an .mp4.")
        _gif(held, temporary, comment(description), fps)
