"""The time and memory of the whole `facetide age` command on a looped clip, beside plain transcoding.

uv run python benchmarks/video_speed.py CLIP SECONDS [HEIGHT...]

The clip is scaled to each height (720 and 1080 by default), and its right edge is extended or cut to 16:9.
Everybody in it is aged.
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
from timing.inputs import copy_clip, encode
from timing.measures import PROGRAM

from facetide.io.video.reading import read_clip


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


def measure(clip: str, count: int, size: tuple[int, int]) -> None:
    with TemporaryDirectory() as folder:
        loop = Path(folder, "loop.mp4")
        write_loop(clip, count, size, loop)
        start = np.array([time.perf_counter(), time.process_time()])
        copy_clip(loop, Path(folder, "plain.mp4"))
        plain, began = np.array([time.perf_counter(), time.process_time()]) - start, time.perf_counter()
        command = [PROGRAM, "age", loop, "--from", "30", "--to", "70", "--face", "all", "-o", Path(folder, "aged.mp4")]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
            messages = run.stderr.read()
            _, status, used = os.wait4(run.pid, 0)
        if status:
            sys.exit(messages)
        ours = np.array([time.perf_counter() - began, used.ru_utime + used.ru_stime])
    print(f"{count} frames of {size[0]} x {size[1]}; peak memory {used.ru_maxrss / 1024:.0f} MB")
    for name, theirs, own in zip(("clock", "processor"), plain, ours, strict=True):
        print(f"{name} time: plain {theirs:.1f} s, aged {own:.1f} s, ratio {own / theirs:.2f}")


def main(clip: str, seconds: str, *heights: str) -> None:
    for height in map(int, heights or (720, 1080)):
        measure(clip, 25 * int(seconds), (2 * round(height * 8 / 9), height))


if __name__ == "__main__":
    main(*sys.argv[1:])
