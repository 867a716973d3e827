"""How much of the marked difference a 100% shape transform delivers, with the photos' .tem files and without.

    python benchmarks/transforms.py FOLDER [COUNT]

The folder holds photos with 189-point .tem files. For each of COUNT trials (default 8), three are drawn at random: a
subject and two ends. Where the subject's marks went is read off the pixels, by optical flow along a continuum, so the
warp is not taken at its word. Only moves across a mark's curve count, since people slide their marks along it. The
share is the slope of those moves on the ends' marked difference, with all three faces aligned on their marked pupils.
"""

import sys
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

import facetide
from facetide.geometry.frames import similarity
from facetide.geometry.raster import sample
from facetide.io.images.points import read_points
from facetide.io.images.webmorph import WEBMORPH_LINES
from facetide.landmarks import marks

PARTS = {"features": marks.FEATURES, "jaw": marks.JAW, "ears": marks.EARS, "hairline": marks.HAIRLINE}
PARTS["all"] = [mark for part in PARTS.values() for mark in part]
NEIGHBOURS = {line[n]: (line[n - 1], line[n + 1]) for line in WEBMORPH_LINES for n in range(1, len(line) - 1)}
STEPS, SHRINK = 5, 0.5


def followed(points: np.ndarray, pictures: facetide.Stimuli) -> np.ndarray:
    """Where points of the first picture lie in the last."""
    greys = [cv2.cvtColor(picture.to_array(), cv2.COLOR_RGB2GRAY) for picture in pictures]
    greys = [cv2.resize(grey, None, fx=SHRINK, fy=SHRINK, interpolation=cv2.INTER_AREA) for grey in greys]
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flow.setFinestScale(0)
    for before, after in pairwise(greys):
        points = points + sample(flow.calc(before, after, None), (points + 0.5) * SHRINK - 0.5) / SHRINK
    return points


def trial(photos: list[Path], detect: bool) -> np.ndarray:
    """(2, 189) pupil distances by which each mark should have moved across its curve, and by which it did."""
    own, start, end = (read_points(photo.with_suffix(".tem")).points for photo in photos)
    start, end = (similarity(points[marks.PUPILS], own[marks.PUPILS])(points) for points in (start, end))
    ends = {"away_from": photos[1], "toward": photos[2], "detect": detect}
    pictures = facetide.continuum(photos[0], amounts=(0, 1), steps=STEPS, colour=0, texture=0, **ends)
    across = np.zeros_like(own)
    for mark, (before, after) in NEIGHBOURS.items():
        along = own[after] - own[before]
        across[mark] = along[::-1] * (1, -1) / np.linalg.norm(along)
    return (np.array([end - start, followed(own, pictures) - own]) * across).sum(2) / np.linalg.norm(own[0] - own[1])


def main(folder: str, count: str = "8") -> None:
    photos = [photo for photo in sorted(Path(folder).glob("*.jpg")) if photo.with_suffix(".tem").is_file()]
    random = np.random.default_rng(0)
    triples = [[photos[index] for index in random.permutation(len(photos))[:3]] for _ in range(int(count))]
    print(f"{'':10}", *(f"{name:>9}" for name in PARTS))
    for name, detect in ("marked", False), ("unmarked", True):
        wanted, got = np.stack([trial(triple, detect) for triple in triples], 1)
        shares = ((wanted * got)[:, part].sum() / (wanted**2)[:, part].sum() for part in PARTS.values())
        print(f"{name:10}", *(f"{share:9.0%}" for share in shares))


if __name__ == "__main__":
    main(*sys.argv[1:])
