"""How many upside-down and sideways photos are fitted the wrong way up.

    python benchmarks/turned_photos.py FOLDER [COUNT]

Photos are drawn at random from a folder of upright ones. A fit is wrong if its roll is more than 45 degrees from
that of the upright photo's largest face, turned likewise.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from facetide.io.images.decoding import READ_SUFFIXES
from facetide.io.images.photo import read_photo
from facetide.landmarks.search import find_faces


def roll(pixels: np.ndarray, quarters: int) -> float | None:
    """The roll of the largest face in a turned photo, in radians from the photo's own upright."""
    faces = find_faces(np.ascontiguousarray(np.rot90(pixels, quarters)))
    return max(faces, key=lambda face: face.size).window.angle + quarters * np.pi / 2 if faces else None


def main(folder: str, count: str = "80") -> None:
    files = sorted(file for file in Path(folder).rglob("*") if file.suffix.lower() in READ_SUFFIXES)
    tally: Counter[str] = Counter()
    for index in np.random.default_rng(0).permutation(len(files))[: int(count)]:
        pixels = read_photo(files[index]).pixels
        upright = roll(pixels, 0) or 0.0
        tally[f"upright: {'right' if np.cos(upright) > 0 else 'wrong'}"] += 1
        for quarters, name in ((2, "upside down"), (1, "sideways"), (3, "sideways")):
            found = roll(pixels, quarters)
            verdict = "no face" if found is None else "right" if np.cos(found - upright) > np.sqrt(0.5) else "wrong"
            tally[f"{name}: {verdict}"] += 1
    for outcome, photos in sorted(tally.items()):
        print(f"{outcome:24}{photos:4}")


if __name__ == "__main__":
    main(*sys.argv[1:])
