"""Whether `--face 1` changes one person, and nobody else, through made-up clips of two or three people.

uv run python benchmarks/video_people.py DATA/video/grid/labels.csv [FIRST_SEED COUNT]

Seeds below 5000 have been tuned on. A face is changed if its middle differs by over 2 grey levels on average.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
from staging.actors import read_actors
from staging.scenes import SHAPE, Staged, staged_clip
from timing.inputs import encode

import facetide
from facetide.arrays import Pixels
from facetide.io.video.reading import read_clip

CHANGED = 2.0
SHOWN, MAINLY = 0.9, 0.5
"""The shares of a face that must be visible: for it to be owed a change, and for a change to it to be wrong."""


def write_staged(frames: list[Staged], path: Path) -> None:
    encode((av.VideoFrame.from_ndarray(frame.pixels, "rgb24") for frame in frames), SHAPE[::-1], path)


def verdicts(frame: Staged, chosen: str, difference: Pixels) -> Counter:
    """Whether a frame shows the chosen person, whether they were changed in it, and whether anybody else was."""

    def is_changed(seen: np.ndarray) -> bool:
        return bool(seen.any() and difference[seen].mean() > CHANGED)

    owed = [face for name, face in frame.faces if name == chosen and face.share > SHOWN]
    others = [face for name, face in frame.faces if name != chosen and face.share > MAINLY]
    right, wrong = (any(is_changed(face.seen) for face in faces) for faces in (owed, others))
    return Counter(frames=1, shown=len(owed), right=int(right), wrong=int(wrong))


def main(table: str, first: str = "5000", count: str = "30") -> None:
    actors, total = read_actors(table), Counter()
    with TemporaryDirectory() as folder:
        for seed in range(int(first), int(first) + int(count)):
            (frames, chosen), path, found = staged_clip(actors, seed), Path(folder, f"{seed}.mp4"), Counter()
            write_staged(frames, path)
            aged = facetide.age(path, 75, from_age=30, sex="male", face=1)
            for frame, before, (_, after) in zip(frames, read_clip(path).frames(), aged, strict=True):
                found += verdicts(frame, chosen, cv2.absdiff(before.pixels, after))
            print(f"seed {seed}: right in {found['right']} of {found['shown']}, wrong in {found['wrong']}", flush=True)
            total += found
    print(f"right in {total['right'] / total['shown']:.1%} of {total['shown']} frames that show the face;")
    print(f"wrong in {total['wrong']} of {total['frames']} frames")


if __name__ == "__main__":
    main(*sys.argv[1:])
