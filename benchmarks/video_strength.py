"""Whether a frame of a changed clip looks as old, or as male, to a judge as the same frame changed as a photo.

uv run python benchmarks/video_strength.py JUDGE age|sex CLIP...

JUDGE is a program that takes pictures, and prints a JSON line for each with its path, age and male (0 to 1).
The clip is encoded as usual, and the photo is not. The next frame, changed as a photo, shows how far photos differ.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import facetide
from facetide.io.video.reading import frames_at, read_clip

FRAMES = {25, 45}
CHANGES = {"age": {"to": 70, "sex": "male"}, "sex": {"masculine": 1, "sex": "female"}}


def main(judge: str, change: str, *clips: str) -> None:
    pictures, asked = [], CHANGES[change] | {"from_age": 30}
    with TemporaryDirectory() as folder:
        for clip in clips:
            (output,) = facetide.transform(clip, output=Path(folder, "changed.mp4"), **asked).saved
            before, after = (frames_at(read_clip(path).frames(), {*range(max(FRAMES) + 2)}) for path in (clip, output))
            for number in sorted(FRAMES):
                photos = (facetide.transform(before[at].pixels, **asked)[0].to_array() for at in (number, number + 1))
                for pixels in after[number].pixels, *photos:
                    pictures.append(Path(folder, f"{len(pictures)}.png"))
                    Image.fromarray(pixels).save(pictures[-1], compress_level=1)
        lines = subprocess.run([judge, *pictures], capture_output=True, check=True).stdout.splitlines()
    scores = np.reshape([json.loads(line).get("age" if change == "age" else "male", np.nan) for line in lines], (-1, 3))
    gaps = scores[:, 0] - scores[:, 1]
    print(f"clip {scores[:, 0].mean():.2f}, photo {scores[:, 1].mean():.2f}; clip less photo, each:", gaps.round(2))
    print("the next frame's photo less photo, each:", (scores[:, 2] - scores[:, 1]).round(2))


if __name__ == "__main__":
    main(*sys.argv[1:])
