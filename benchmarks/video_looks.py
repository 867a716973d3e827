"""How old and how male changed clips look to a judge, and whether their lips keep time.

uv run python benchmarks/video_looks.py DATA/video/grid/labels.csv JUDGE [LEVEL]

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
from facetide.io.video import frames_at, read_clip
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


def main(table: str, judge: str, level: str | None = None) -> None:
    with Path(table).open() as file:
        people = list({row["person"]: row for row in reversed(list(csv.DictReader(file)))}.values())
    timings, pictures = {"age": [], "sex": []}, {}
    with TemporaryDirectory() as folder:
        for row in people:
            clips = {"input": Path(table).with_name(row["file"])} | {
                name: Path(folder, f"{name}.mp4") for name in timings
            }
            track = facetide.track(clips["input"])
            known = {"from_age": 30, "sex": row["sex"], "track": track}
            facetide.age(clips["input"], 70, output=clips["age"], **known)
            facetide.transform(
                clips["input"], masculine=1 if row["sex"] == "female" else -1, level=level, output=clips["sex"], **known
            )
            for name, found in timings.items():
                found.append(timing(lip_gap(track), lip_gap(facetide.track(clips[name]))))
            for name, clip in clips.items():
                for number, frame in frames_at(read_clip(clip).frames(), FRAMES).items():
                    path = pictures[row["person"], name, number] = str(Path(folder, f"{len(pictures)}.png"))
                    Image.fromarray(frame.pixels).save(path, compress_level=1)
        lines = subprocess.run([judge, *pictures.values()], capture_output=True, check=True).stdout.splitlines()
    verdicts = {verdict["path"]: verdict for verdict in map(json.loads, lines)}

    def judged(row: dict[str, str], name: str, key: str) -> float:
        return np.mean([verdicts[pictures[row["person"], name, number]].get(key, np.nan) for number in FRAMES])

    for name, key, sex in (("age", "age", None), ("sex", "male", "female"), ("sex", "male", "male")):
        changes = [judged(row, name, key) - judged(row, "input", key) for row in people if sex in (None, row["sex"])]
        print(
            f"{key} of {len(changes)} {sex or ''} people: mean {np.mean(changes):+.2f}, each", np.sort(changes).round(2)
        )
    for name, found in timings.items():
        lags, agreements = np.transpose(found)
        print(
            f"lips under {name}: largest lag {np.abs(lags).max():.0f} frames, least correlation {agreements.min():.3f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
