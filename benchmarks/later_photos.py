"""Our points beside FG-NET's own, and whether a person's own trajectory predicts their later photos.

uv run python benchmarks/later_photos.py DATA/fgnet
"""

import csv
import sys
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.aging import Aging
from facetide.bundle import Model, load_model
from facetide.geometry.frames import similarity
from facetide.landmarks import marks
from facetide.pipeline.observation import find

LEAST_GAP, MOST_TURNED = 6, 20
"""Years between two photos, and degrees."""
COMPARED = np.unique(marks.ANCHORS[marks.FEATURES + marks.JAW])
"""The landmarks that a photo measures."""


@dataclass(frozen=True)
class Seen:
    """One photo. Its points are complex numbers."""

    name: str
    person: Aging
    yaw: float
    marked: Floats
    raw: Floats
    refined: Floats


def read(model: Model, folder: Path) -> list[Seen]:
    sexes = {row["person"]: row["sex"] for row in csv.DictReader((folder / "people.csv").read_text().splitlines())}
    photos = []
    for path in sorted(folder.glob("*.JPG")):
        face, name = find(model, path)[0], path.name[:3]
        marked = np.loadtxt(path.with_suffix(".pts"), skiprows=3, max_rows=68)
        points = (each[:, :2] @ (1, 1j) for each in (marked, face.landmarks.points, face.refined.points))
        person = face.aging(max(int(path.name[4:6]), 1), float(sexes[name] == "male"))
        photos.append(Seen(name, person, face.fit.scene.yaw_and_pitch[0], *points))
    return photos


def point_errors(photos: list[Seen]) -> None:
    """Each mark is compared with the landmark that is usually nearest, less the usual offset between the two."""
    eyes = np.array([photo.raw[263] - photo.raw[33] for photo in photos])[:, None]
    marked = np.array([photo.marked for photo in photos]) / eyes
    raw, refined = (np.array([getattr(photo, kind) for photo in photos]) / eyes for kind in ("raw", "refined"))
    nearest = np.abs(marked[:, :, None] - (raw + refined)[:, None] / 2).mean(0).argmin(1)
    for kind, ours in (("raw", raw), ("refined", refined)):
        gaps = marked - ours[:, nearest]
        print(f"{kind}: {100 * np.abs(gaps - gaps.mean(0)).mean():.2f}% of the span of the eyes from FG-NET's points")


def front(model: Model, vertices: Floats) -> Floats:
    """The measured landmarks from the front, in line with the mean head's."""
    points = vertices[COMPARED, :2]
    return similarity(points, model.morphable.geometry.mean[COMPARED, :2])(points).ravel()


def predictions(model: Model, photos: list[Seen]) -> None:
    """The error of the neutral face that each method predicts, beside that of leaving the face as it is."""
    geometry, trend, rows, names = model.morphable.geometry, model.aging.trend, defaultdict(list), []
    for first, later in combinations([photo for photo in photos if abs(photo.yaw) < MOST_TURNED], 2):
        person, age = first.person, later.person.age
        if first.name == later.name and age >= person.age + LEAST_GAP:
            start, truth = (geometry(seen.person.face.shape) for seen in (first, later))
            average = trend.at(trend.offsets, age, person.male) - trend.at(trend.offsets, person.age, person.male)
            moves = {method: person.to(age, method).displacement for method in ("linear", "trajectory")}
            moves |= {"nothing": 0, "average": average, "own": average + geometry.offset(person.departure(age))}
            grown = moves["own"] + person.outgrowing.to(age)
            moves["default"] = grown + person.outgrowing.matured(age, grown)
            for method, move in moves.items():
                rows[method].append(front(model, truth) - front(model, start + move))
            names.append(first.name)
    misses, people = {method: np.array(row) for method, row in rows.items()}, np.array(names)
    own, scaled = misses["average"] - misses["own"], misses["average"].copy()
    for name in set(names):
        others = people != name
        scaled[~others] -= (
            own[~others] * np.vdot(own[others], misses["average"][others]) / np.vdot(own[others], own[others])
        )
    gain = np.vdot(own, misses["average"]) / np.vdot(own, own)
    print(f"{len(names)} pairs of {len(set(names))} people. The best factor on the own part is {gain:.2f}.")
    for method, missed in (misses | {"own part scaled, each person left out": scaled}).items():
        print(
            f"{method}: {np.linalg.norm(missed, axis=1).mean() / np.linalg.norm(misses['nothing'], axis=1).mean():.3f}"
        )


if __name__ == "__main__":
    bundled = load_model()
    seen = read(bundled, Path(sys.argv[1]))
    point_errors(seen)
    predictions(bundled, seen)
