"""How much of a tiled wall moves behind a speaker whose head changes.

uv run python benchmarks/video_wall.py DATA/video/grid/labels.csv [PERSON...]

The wall is blue, so that the person can be keyed in the output too. A pixel counts if the person covers it in no frame,
before or after. It has moved if it differs by over 8 grey levels in any frame.
"""

import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
from staging.actors import Actor, lay_on, read_actors, tiled_wall
from timing.inputs import encode

import facetide
from facetide.arrays import Mask, Pixels
from facetide.io.video.reading import read_clip

SHAPE, FRAMES, PITCH, MOVED = (432, 768), 25, 24, 8
AGES = (30, 70), (22, 8), (8, 25)


def write_before_wall(actor: Actor, path: Path) -> Mask:
    """Write the clip, and return where the actor ever is."""
    greys = tiled_wall(SHAPE, PITCH, np.random.default_rng(0))[..., :1].astype(np.float32)
    wall, matrix = (greys * (0.6, 0.85, 1) + (0, 10, 50)).astype(np.uint8), np.array([[1.0, 0, 114], [0, 1, 0]])
    pictures = [wall.copy() for _ in range(FRAMES)]
    mattes = [lay_on(picture, actor.at(2 * number), matrix) for number, picture in enumerate(pictures)]
    encode((av.VideoFrame.from_ndarray(picture, "rgb24") for picture in pictures), SHAPE[::-1], path)
    return np.max(mattes, 0) > 0


def person_in(pixels: Pixels) -> Mask:
    """What is not blue, with the pixels at its edge."""
    return cv2.dilate((cv2.subtract(pixels[..., 2], pixels[..., 0]) < 30).view(np.uint8), None) > 0


def main(table: str, *people: str) -> None:
    actors, shares = {actor.person: actor for actor in reversed(read_actors(table, SHAPE[0]))}, defaultdict(list)
    with TemporaryDirectory() as folder:
        path = Path(folder, "wall.mp4")
        for name in people or sorted(actors):
            before, track = write_before_wall(actors.pop(name), path), facetide.track(path)
            for start, end in AGES:
                covered, moved = before.copy(), np.zeros(SHAPE, bool)
                changed = facetide.age(path, end, from_age=start, sex="male", track=track)
                for frame, (_, pixels) in zip(read_clip(path).frames(), changed, strict=True):
                    covered |= person_in(pixels)
                    moved |= cv2.absdiff(pixels, frame.pixels).max(2) > MOVED
                shares[start, end].append(moved[~covered].mean())
    for (start, end), values in shares.items():
        print(f"{start} to {end}: {np.mean(values):.2%} of the wall moves; at most {max(values):.2%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
