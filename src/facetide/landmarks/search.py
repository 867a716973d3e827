"""Finding every face in a photo."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np

from facetide.arrays import Pixels
from facetide.cores import each
from facetide.geometry.frames import Cuttable, Pyramid, Window
from facetide.landmarks import topology
from facetide.landmarks.detector import FAR, NEAR, Detector, propose
from facetide.landmarks.mesh import Landmarks, locate, mesh_points

SMALLEST_FACE = 32
"""Pixels; below this the landmarks are guesses."""
_FAR_REACH = 20
"""How many of the smallest faces that the far detector finds would fit across its window."""
_TILE_STEP = 2.2
"""How many times smaller the tiles of each round are."""
_LEAST_GAIN = 1.2
"""How many times smaller they must at least be, for the round to be worth its time."""
_STRIDE = 0.8
"""The distance between tiles, as a share of their side."""
_SURE_PROPOSAL, _SURE_PRESENCE = 0.8, 10.0
"""Logits. A face needs one of the two networks to be sure of it, and the other to agree."""
SURE_TURN = 14.0
"""The logit that the mesh network does not reach on a face that it reads the wrong way up."""
_SAME_TURN = np.radians(20)
"""Fits whose rolls differ by less are the same reading of a face."""
_TURN_MARGIN = 2.0
"""Logits by which another turn must win, so that a face which is merely hard to see keeps its own."""
_TURNED_SHIFT = 0.5
"""How far a face that was read the wrong way up can lie from the true one, as a share of its window."""
_TURN_ZOOM, _CLOSE_UP_ZOOM = 1.5, 1.7
"""The room that the near detector needs: around a face's window, and around a photo that one face fills."""
_QUARTER = np.pi / 2
_OTHER_TURNS = _QUARTER, -_QUARTER, 2 * _QUARTER

Search = tuple[Detector, Window]


def _whole(pixels: Cuttable, detector: Detector, angle: float, zoom: float = 1) -> Search:
    """A search of the whole photo, with room around it if `zoom` is above 1."""
    return detector, Window(np.array(pixels.shape[1::-1]) / 2, zoom * max(pixels.shape[:2]), angle, detector.size)


def _tiles(pixels: Cuttable, side: float, angle: float) -> list[Search]:
    """Overlapping windows of the far detector that cover the photo; none if a larger window saw as much."""
    if side * _TILE_STEP <= _LEAST_GAIN * _FAR_REACH * SMALLEST_FACE:
        return []
    side = max(side, _FAR_REACH * SMALLEST_FACE)

    def centres(length: int) -> Iterable[float]:
        count = int(np.ceil((length - side) / (_STRIDE * side))) + 1
        return np.linspace(side / 2, length - side / 2, count) if count > 1 else [length / 2]

    downs, acrosses = map(centres, pixels.shape[:2])
    return [(FAR, Window(np.array([x, y]), side, angle, FAR.size)) for y in downs for x in acrosses]


def _rounds(pixels: Cuttable, angle: float) -> Iterator[tuple[list[Search], float]]:
    """Ever finer searches at one angle, each with the size in pixels of the smallest face that it sees."""
    side = max(pixels.shape[:2]) / _TILE_STEP
    yield [_whole(pixels, NEAR, angle), _whole(pixels, FAR, angle), *_tiles(pixels, side, angle)], side / _FAR_REACH
    searches = [_whole(pixels, NEAR, angle, _CLOSE_UP_ZOOM)]
    while searches := searches + _tiles(pixels, side := side / _TILE_STEP, angle):
        yield searches, side / _FAR_REACH
        searches = []


def proposals(pixels: Cuttable, searches: list[Search]) -> list[tuple[float, Window]]:
    """The detectors' logits and crops, the likeliest first."""
    found = each(lambda search: propose(pixels, *search), searches)
    return sorted(chain(*found), key=lambda proposal: -proposal[0])


def covers(face: Window, other: Window, within: float = 0.25) -> bool:
    """Whether two windows hold the same face: their centres lie `within` this share of the larger side."""
    return bool(np.linalg.norm(face.centre - other.centre) < within * max(face.side, other.side))


def _is_part(face: Landmarks, other: Landmarks) -> bool:
    """Whether a face lies within a larger one. Seen alone, a mouth and chin can pass for a smaller face."""
    outline = other.points[topology.OVAL, :2].astype(np.float32)
    return face.size < other.size and cv2.pointPolygonTest(outline, face.window.centre.tolist(), False) > 0


def _best_turn(pixels: Cuttable, face: Landmarks) -> Landmarks:
    """The face at the quarter turn of which the mesh network is surest.

    Both networks can take a forehead for a chin, but the mesh network is then never sure.
    """
    if face.presence > SURE_TURN:
        return face
    own = face.window
    crops = [replace(own, angle=own.angle + turn) for turn in _OTHER_TURNS]
    searches = [(NEAR, replace(crop, side=_TURN_ZOOM * crop.side, size=NEAR.size)) for crop in crops]
    crops += [crop for _, crop in proposals(pixels, searches) if covers(own, crop, _TURNED_SHIFT)]
    best = locate(pixels, max(crops, key=lambda crop: mesh_points(pixels, crop)[1]))
    is_other = np.cos(best.window.angle - own.angle) < np.cos(_SAME_TURN)
    return _best_turn(pixels, best) if is_other and best.presence > face.presence + _TURN_MARGIN else face


def _extend(faces: list[Landmarks], pixels: Cuttable, searches: list[Search], known: Sequence[Window]) -> None:
    """Add the faces that the searches find, unless they are known or listed already."""
    for logit, crop in proposals(pixels, searches):
        taken = [*known, *(face.window for face in faces)]
        if any(covers(window, crop) for window in taken):
            continue
        found = locate(pixels, crop)
        if found.presence > (0 if logit > _SURE_PROPOSAL else _SURE_PRESENCE):
            found = _best_turn(pixels, found)
            if found.size >= SMALLEST_FACE and not any(covers(window, found.window) for window in taken):
                faces.append(found)


def _search(pixels: Cuttable, known: Sequence[Window], quick: bool) -> list[Landmarks]:
    """The faces, from searches that go from the usual to the desperate: upright, then tiny, then turned."""
    faces: list[Landmarks] = []

    def scan(angle: float) -> None:
        for searches, smallest in _rounds(pixels, angle):
            _extend(faces, pixels, searches[: 2 if quick else None], known)
            # Beside a face that a round could only just see, there may be smaller ones.
            if known or quick or min((face.size for face in faces), default=0) > 2 * smallest:
                return

    scan(0)
    if not (known or quick):
        if not any(face.presence > _SURE_PRESENCE for face in faces):
            turns = _QUARTER / 2, -_QUARTER / 2, *_OTHER_TURNS
            _extend(faces, pixels, [_whole(pixels, net, turn) for turn in turns for net in (NEAR, FAR)], known)
        if not faces:
            side = max(pixels.shape[:2]) / _TILE_STEP
            for turn in _OTHER_TURNS:
                _extend(faces, pixels, [_whole(pixels, NEAR, turn, _CLOSE_UP_ZOOM), *_tiles(pixels, side, turn)], known)
        if faces and (quarters := round(max(faces, key=lambda face: face.presence).window.angle / _QUARTER)):
            scan(quarters * _QUARTER)  # the whole photo is likely turned, with everyone else in it
    whole = [face for face in faces if not any(_is_part(face, other) for other in faces)]
    return sorted(whole, key=lambda face: face.window.centre[0])


def _evened(pixels: Pixels) -> Pixels:
    """The photo in grey of usual contrast. The networks miss faces in a strong tint, a faded print or the dark."""
    return cv2.cvtColor(cv2.equalizeHist(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)), cv2.COLOR_GRAY2RGB)


def find_faces(pixels: Cuttable, known: Sequence[Window] = (), *, quick: bool = False) -> list[Landmarks]:
    """The landmarks of every face but the `known` ones, from left to right. `quick` sees only large, upright faces."""
    photo = Pyramid.of(pixels)
    faces = _search(photo, known, quick)
    return faces if faces or known or quick else _search(Pyramid(_evened(photo.halved(0))), known, quick)
