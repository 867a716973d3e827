"""Sheets for a blind review of adults who are changed in their own photos, among real people of the new age.

uv run python benchmarks/blind_review.py make DATA/appa/test OUT [SEED]
uv run python benchmarks/blind_review.py score OUT VERDICTS.csv...

Keep OUT/key.csv from the reviewer. A verdict has the columns set, number, answer (real or made), flaw (yes or no), age.
"""

import csv
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

import facetide
from facetide.arrays import Pixels
from facetide.geometry.frames import Window
from facetide.io.images.photo import read_photo
from facetide.landmarks.search import find_faces

SIDE, SMALLEST = 546, 120
"""Pixels: of each picture on a sheet of four, and of the smallest face that is used."""


@dataclass(frozen=True)
class Trial:
    """So many people of some ages, who are taken to another, beside as many real people of about that age."""

    to: int
    sources: tuple[int, int]
    peers: tuple[int, int]
    count: int


TRIALS = Trial(55, (20, 35), (50, 60), 40), Trial(75, (20, 35), (66, 90), 40), Trial(25, (61, 100), (21, 29), 20)


def people(folder: Path, ages: tuple[int, int], seed: int) -> Iterator[tuple[Path, int, Window]]:
    """The photos of one large enough face of these ages, in random order, with the square round each head."""
    rows = list(csv.reader(folder.with_name(f"{folder.name}_labels.csv").read_text().splitlines()))
    for name, age in np.random.default_rng(seed).permutation(rows):
        if ages[0] <= int(age) <= ages[1]:
            faces = find_faces(read_photo(folder / name).pixels)
            if len(faces) == 1 and (face := faces[0]).size >= SMALLEST:
                yield (
                    folder / name,
                    int(age),
                    Window(face.window.centre - (0, 0.04 * face.size), 1.6 * face.size, 0, SIDE),
                )


def numbered(picture: Pixels, number: int) -> Pixels:
    cv2.rectangle(picture, (0, 0), (44, 28), (0, 0, 0), cv2.FILLED)
    return cv2.putText(picture, str(number), (4, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255, 255, 255), 2)


def make(folder: Path, out: Path, seed: int) -> None:
    key: list[tuple] = [("set", "number", "answer", "file")]
    for trial in TRIALS:
        shown = [
            ("made", path, window.cut(facetide.age(path, trial.to, from_age=age)[0].to_array(), cv2.BORDER_CONSTANT))
            for path, age, window in islice(people(folder, trial.sources, seed), trial.count)
        ]
        peers = islice(people(folder, trial.peers, seed + 1), trial.count)
        shown += [("real", path, window.cut(read_photo(path).pixels, cv2.BORDER_CONSTANT)) for path, _, window in peers]
        shown = [shown[n] for n in np.random.default_rng([seed, trial.to]).permutation(len(shown))]
        key += [(trial.to, number, answer, path.name) for number, (answer, path, _) in enumerate(shown, 1)]
        pictures = [numbered(picture, number) for number, (*_, picture) in enumerate(shown, 1)]
        pictures += [0 * pictures[0]] * (-len(pictures) % 4)
        (out / str(trial.to)).mkdir(parents=True, exist_ok=True)
        for number, four in enumerate(np.reshape(pictures, (-1, 2, 2, SIDE, SIDE, 3)), 1):
            cv2.imwrite(
                str(out / str(trial.to) / f"{number:02}.png"), np.vstack([np.hstack(row) for row in four])[..., ::-1]
            )
    with (out / "key.csv").open("w", newline="") as file:
        csv.writer(file).writerows(key)


def rows_of(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def score(out: Path, files: list[Path]) -> None:
    key = {(row["set"], row["number"]): row["answer"] for row in rows_of(out / "key.csv")}
    verdicts = [(key[row["set"], row["number"]], row) for file in files for row in rows_of(file)]
    for name in dict.fromkeys(row["set"] for _, row in verdicts):
        these = [(truth, row) for truth, row in verdicts if row["set"] == name]
        print(f"{name}: told from real {np.mean([truth == row['answer'] for truth, row in these]):.0%}")
        for kind in "made", "real":
            rows = [row for truth, row in these if truth == kind]
            flawed, age = sum(row["flaw"] == "yes" for row in rows), np.median([float(row["age"]) for row in rows])
            print(f"  {kind}: {flawed} of {len(rows)} have a plain flaw; the median looks {age:.0f}")


if __name__ == "__main__":
    verb, first, *rest = sys.argv[1:]
    if verb == "make":
        make(Path(first), Path(rest[0]), int(rest[1]) if rest[1:] else 0)
    else:
        score(Path(first), [Path(file) for file in rest])
