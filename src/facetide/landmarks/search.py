"""Finding every face in a photo."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import cv2
import numpy as np

from facetide.arrays import Pixels
from facetide.cores import each
from facetide.geometry.frames import Cuttable, Pyramid, Window
from facetide.landmarks import topology
from facetide.landmarks.detector import FAR, NEAR, Detector, propose
from facetide.landmarks.mesh import Landmarks, locate

SMALLEST_FACE = 32
"""Pixels; below this the landmarks are guesses."""
_SMALLEST_TILE = 20 * SMALLEST_FACE
"""The far detector finds faces down to a twentieth of its window."""
_SURE_PROPOSAL, _SURE_PRESENCE = 0.8, 10.0
"""Logits. A face needs one of the two networks to be sure of it, and the other to agree."""

Search = tuple[Detector, Window]


def _tiles(width: int, height: int, side: float) -> Iterator[Search]:
    """Overlapping windows of the far detector that cover the photo."""

    def centres(length: int) -> Iterable[float]:
        count = int(np.ceil((length - side) / (0.8 * side))) + 1
        return np.linspace(side / 2, length - side / 2, count) if count > 1 else [length / 2]

    return ((FAR, Window(np.array([x, y]), side, 0, FAR.size)) for y in centres(height) for x in centres(width))


def _rounds(width: int, height: int) -> Iterator[list[Search]]:
    """Searches from the usual to the desperate: upright, then tightly cropped or tiny, then sideways."""
    side, centre = max(width, height), np.array([width, height]) / 2

    def finer(share: float, coarser: float) -> Iterable[Search]:
        tile = max(side * share, _SMALLEST_TILE)
        return _tiles(width, height, tile) if side * coarser > 1.2 * tile else ()

    yield [(NEAR, Window(centre, side, 0, NEAR.size)), *_tiles(width, height, side), *finer(1 / 2.2, 1)]
    yield [(NEAR, Window(centre, 1.7 * side, 0, NEAR.size)), *finer(1 / 5, 1 / 2.2)]
    turns = np.radians([45, -45, 90, -90, 180])
    yield [(detector, Window(centre, side, angle, detector.size)) for angle in turns for detector in (NEAR, FAR)]


def _proposals(pixels: Cuttable, searches: list[Search]) -> list[tuple[float, Window]]:
    """The likeliest first."""
    found = each(lambda search: propose(pixels, *search), searches)
    return sorted(chain(*found), key=lambda proposal: -proposal[0])


def covers(face: Window, other: Window) -> bool:
    return bool(np.linalg.norm(face.centre - other.centre) < 0.25 * max(face.side, other.side))


def _is_part(face: Landmarks, other: Landmarks) -> bool:
    """Seen alone, a mouth and chin can pass for a smaller face."""
    outline = other.points[topology.OVAL, :2].astype(np.float32)
    return face.size < other.size and cv2.pointPolygonTest(outline, face.window.centre.tolist(), False) > 0


def _search(pixels: Cuttable, known: Sequence[Window], quick: bool) -> list[Landmarks]:
    faces: list[Landmarks] = []
    for searches in _rounds(pixels.shape[1], pixels.shape[0]):
        for logit, crop in _proposals(pixels, searches[: 2 if quick else None]):
            taken = [*known, *(face.window for face in faces)]
            if any(covers(window, crop) for window in taken):
                continue
            found = locate(pixels, crop)
            agreed = found.presence > (0 if logit > _SURE_PROPOSAL else _SURE_PRESENCE)
            if agreed and found.size >= SMALLEST_FACE and not any(covers(window, found.window) for window in taken):
                faces.append(found)
        if faces or known or quick:
            break
    whole = [face for face in faces if not any(_is_part(face, other) for other in faces)]
    return sorted(whole, key=lambda face: face.window.centre[0])


def _evened(pixels: Pixels) -> Pixels:
    """Grey and of usual contrast. The networks miss faces in a strong tint, a faded print or the dark."""
    return cv2.cvtColor(cv2.equalizeHist(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)), cv2.COLOR_GRAY2RGB)


def find_faces(pixels: Cuttable, known: Sequence[Window] = (), *, quick: bool = False) -> list[Landmarks]:
    """The landmarks of every face but the `known` ones, from left to right. `quick` sees only large, upright faces."""
    photo = Pyramid.of(pixels)
    faces = _search(photo, known, quick)
    return faces if faces or known or quick else _search(Pyramid(_evened(photo.halved(0))), known, quick)
