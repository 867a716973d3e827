"""How an adult's proportions change with age in the training photos, for `appearance/sagging.py`.

    python benchmarks/proportions.py LABELS.csv CACHE

Each is regressed on age and the photo's source, over frontal faces of 20 and more with closed lips.
"""

import argparse
from pathlib import Path

import numpy as np

from facetide.appearance.sagging import PROPORTIONS, YEARS
from facetide.bundle import load_model
from facetide.geometry.frames import similarity
from facetide.landmarks import marks
from facetide.notes import silently
from facetide.training.aging.regression import balanced
from facetide.training.corpus import Example, survey, with_mattes
from facetide.training.labels import read_labels
from facetide.training.stages import Stages

STEADY = [33, 133, 362, 263, 168, 234, 454, 127, 356]
"""The corners of the eyes, the root of the nose and the temples, by which faces are aligned."""


def report(examples: list[Example]) -> None:
    mean, terms, sizes = load_model().morphable.geometry.mean[STEADY, :2], [], []
    sources = sorted({example.source for example in examples})
    for example in examples:
        flat = example.landmarks.points[:, :2] * (1, -1)
        place = similarity(flat[STEADY], mean)
        points, marked = place(flat), place(example.landmarks.marks.points * (1, -1))
        if example.age >= 20 and abs(points[4, 0]) < 6 and points[13, 1] - points[14, 1] < 2:
            terms.append([example.age / YEARS, *(example.source == source for source in sources)])
            ear = np.mean([np.ptp(marked[side, 1]) for side in (marks.RIGHT_EAR, marks.LEFT_EAR)])
            sizes.append([*(proportion.of(points) for proportion in PROPORTIONS.values()), ear])
    print(f"Millimetres in {YEARS} years, from {len(terms)} faces")
    for name, growth in zip([*PROPORTIONS, "ear length"], np.linalg.lstsq(terms, sizes)[0][0], strict=True):
        print(f"{name:14}{growth:+.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("cache", type=Path)
    given = parser.parse_args()
    stages = Stages(given.cache, silently)
    found, _ = survey(read_labels(given.labels), stages)
    report(with_mattes([found[index] for index in balanced(np.array([each.age for each in found]), 14000)], stages))
