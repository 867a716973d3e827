"""How old and how male changed clips look to a judge, and whether their lips keep time.

uv run python benchmarks/video_looks.py DATA/video/grid/labels.csv JUDGE age|sex

JUDGE is a program that takes pictures, and prints a JSON line for each with its path, age and male (0 to 1).
"""

import csv
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import facetide
from facetide.arrays import Floats
from facetide.io.video.reading import frames_at, read_clip
from facetide.tracking.track import Track

FRAMES = {20, 55}
LAGS = range(-3, 4)


def lip_gap(track: Track) -> Floats:
    person = track.people[0]
    return np.array([np.linalg.norm(np.subtract(*person.points(i)[[13, 14], :2])) for i in range(len(person.frames))])


def timing(before: Floats, after: Floats) -> tuple[int, float]:
    """The lag in frames at which the two gaps agree best, and their correlation with none."""
    agreement = {lag: np.corrcoef(before[3:-3], np.roll(after, lag)[3:-3])[0, 1] for lag in LAGS}
    return max(LAGS, key=agreement.get), agreement[0]


def main(table: str, judge: str, change: str) -> None:
    with Path(table).open() as file:
        people = list({row["person"]: row for row in reversed(list(csv.DictReader(file)))}.values())
    timings, pictures = [], []
    with TemporaryDirectory() as folder:
        for row in people:
            source, output = Path(table).with_name(row["file"]), Path(folder, "changed.mp4")
            track = facetide.track(source)
            asked = {"to": 70} if change == "age" else {"masculine": 1 if row["sex"] == "female" else -1}
            facetide.transform(source, from_age=30, sex=row["sex"], track=track, output=output, **asked)
            timings.append(timing(lip_gap(track), lip_gap(facetide.track(output))))
            for clip in (source, output):
                for frame in frames_at(read_clip(clip).frames(), FRAMES).values():
                    pictures.append(Path(folder, f"{len(pictures)}.png"))
                    Image.fromarray(frame.pixels).save(pictures[-1], compress_level=1)
        lines = subprocess.run([judge, *pictures], capture_output=True, check=True).stdout.splitlines()
    scores = [json.loads(line).get("age" if change == "age" else "male", np.nan) for line in lines]
    before, after = np.reshape(scores, (len(people), 2, -1)).mean(2).T
    sexes = np.array([row["sex"] for row in people])
    for name, chosen in {"all": sexes != "", "women": sexes == "female", "men": sexes == "male"}.items():
        changes = (after - before)[chosen]
        print(f"{name}: from {before[chosen].mean():.2f} by {changes.mean():+.2f}, each", np.sort(changes).round(2))
    lags, agreements = np.transpose(timings)
    print(f"lips: largest lag {np.abs(lags).max():.0f} frames, least correlation {agreements.min():.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
