"""The time and memory of the whole `facetide age` command on a looped clip, beside plain transcoding.

uv run python benchmarks/video_speed.py CLIP [SECONDS HEIGHT]

Without a length and a height, it runs the three cases that have aims, in under four minutes. The clip is scaled to the
height, and its right edge is extended or cut to 16:9. Everybody in it is aged. The plain copy has the same settings of
decoder and encoder, and is not charged for starting a program. Short cases give the median of three runs.
"""

import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
from timing.inputs import encode
from timing.measures import PROGRAM

from facetide.io.video.reading import read_clip
from facetide.io.video.recording import THREADS, X264

AIMS = {(3, 720): 3.0, (20, 720): 1.8, (600, 288): 3.0}
"""For seconds and height, the most time over that of the plain copy."""
AS_INSTALLED = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
"""Without cached bytecode, each run would compile NumPy and the rest anew."""


def filling(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    zoom = size[1] / len(pixels)
    tall = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)[:, : size[0]]
    return np.pad(tall, ((0, 0), (0, size[0] - tall.shape[1]), (0, 0)), "edge")


def write_loop(clip: str, count: int, size: tuple[int, int], path: Path) -> None:
    """The clip is encoded once, and its packets repeated."""
    wide = (filling(frame.pixels, size) for frame in read_clip(clip).frames())
    encode((av.VideoFrame.from_ndarray(picture, "rgb24") for picture in wide), size, path.with_stem("once"))
    with av.open(path.with_stem("once")) as once, av.open(path, "w") as file:
        source = once.streams.video[0]
        stream, packets = file.add_stream_from_template(source), [p for p in once.demux(source) if p.size]
        for index, packet in enumerate(islice(cycle(packets), count)):
            copy, shift = av.Packet(bytes(packet)), index // len(packets) * source.duration
            copy.stream, copy.time_base, copy.is_keyframe = stream, packet.time_base, packet.is_keyframe
            copy.pts, copy.dts, copy.duration = packet.pts + shift, packet.dts + shift, packet.duration
            file.mux(copy)


def transcode(source: Path, size: tuple[int, int], output: Path) -> None:
    with av.open(output, "w") as file:
        stream = file.add_stream("libx264", 25, X264, width=size[0], height=size[1])
        stream.codec_context.thread_count, stream.codec_context.thread_type = THREADS, "FRAME"
        for frame in read_clip(source).frames():
            frame.stored.pict_type = 0
            file.mux(stream.encode(frame.stored))
        file.mux(stream.encode())


def timed(loop: Path, size: tuple[int, int]) -> list[float]:
    """The clock's and the processor's seconds for the copy, the same for the command, and its peak megabytes."""
    start = np.array([time.perf_counter(), time.process_time()])
    transcode(loop, size, loop.with_stem("plain"))
    plain, began = np.array([time.perf_counter(), time.process_time()]) - start, time.perf_counter()
    command = [PROGRAM, "age", loop, "--from", "30", "--to", "70", "--face", "all", "-o", loop.with_stem("aged")]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=AS_INSTALLED
    ) as run:
        messages = run.stderr.read()
        _, status, used = os.wait4(run.pid, 0)
    if status:
        sys.exit(messages)
    return [*plain, time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]


def main(clip: str, *case: str) -> None:
    for seconds, height in [tuple(map(int, case))] if case else AIMS:
        size = 2 * round(height * 8 / 9), height
        with TemporaryDirectory() as folder:
            write_loop(clip, 25 * seconds, size, loop := Path(folder, "loop.mp4"))
            *times, peak = np.median([timed(loop, size) for _ in range(3 if seconds < 60 and not case else 1)], 0)
        print(f"{seconds} s of {height}p, aim {AIMS.get((seconds, height))}; peak memory {peak:.0f} MB")
        for name, plain, aged in zip(("clock", "processor"), times[:2], times[2:], strict=True):
            print(f"  {name} time: plain {plain:.1f} s, aged {aged:.1f} s, ratio {aged / plain:.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
