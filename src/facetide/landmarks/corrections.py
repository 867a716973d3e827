"""Landmarks that honour the points which a user gives."""

from dataclasses import replace
from functools import cache

import numpy as np

from facetide.arrays import Floats, Indices, Pixels
from facetide.errors import FacetideError, NoFaceError
from facetide.geometry.frames import Similarity, Window, similarity
from facetide.io.images.points import PointsFile
from facetide.landmarks import marks, topology
from facetide.landmarks.detector import MESH_SIZE
from facetide.landmarks.marks import Marks
from facetide.landmarks.mesh import Landmarks, locate, mesh_points
from facetide.landmarks.refinement import bundled, refine
from facetide.landmarks.schemes import LANDMARK_OF_POINT, PUPILS_OF
from facetide.landmarks.search import SMALLEST_FACE, find_faces
from facetide.segmentation.mattes import segment

# Lengths are shares of the face's size.
_LEAST_SPAN = 0.2
"""Points that span less of the face say too little about its size and tilt."""
_MOST_MISFIT = 0.15
"""A face that lies farther than this from the points, on average, is not the one that they mark."""
_WHOLE_TEMPLATE = 40
"""So many points place a face better than the detector does."""
_REACH = 0.15
"""How far a correction carries to the landmarks around it."""
_PARTING = 0.03
"""Upper and lower lips and lids count as this far off their places, so that closed ones can be pulled apart."""
_FIXED, _ACROSS, _ALONG = 1e-4, 2e-3, 0.1
"""Slack, as variances over that of a correction: of a fixed point, and across and along the curve of one that slides.
With less, neighbours that disagree by a pixel fling the mesh about."""
_SLIDE = 2
"""Segments of its curve, either way, along which a point may slide."""

_BEYOND_MESH = marks.EARS + marks.HAIRLINE + marks.NECK
"""Marks that are measured where no landmark lies, so that correcting a landmark says nothing of them."""
_EYES = (topology.RIGHT_EYE, topology.LEFT_EYE)
_UPPER_EDGES = [topology.RIGHT_UPPER_LID, topology.LEFT_UPPER_LID, topology.INNER_LIPS[:11]]
_LOWER_EDGES = [topology.RIGHT_LOWER_LID, topology.LEFT_LOWER_LID, topology.INNER_LIPS[10:] + topology.INNER_LIPS[:1]]
_OUTLINE = topology.OVAL[-1:] + topology.OVAL + topology.OVAL[:1]
_FEATURE_CURVES = [
    *_UPPER_EDGES,
    *_LOWER_EDGES,
    topology.OUTER_LIPS[:11],
    topology.OUTER_LIPS[10:] + topology.OUTER_LIPS[:1],
    *(brow[-1:] + brow + brow[:1] for brow in (topology.RIGHT_BROW, topology.LEFT_BROW)),
    [8, 168, 6, 197, 195, 5, 4],  # the ridge of the nose
]


@cache
def _typical_face() -> Landmarks:
    """What the mesh network answers when it sees nothing."""
    blank = np.full((MESH_SIZE, MESH_SIZE, 3), 128, np.uint8)
    points, presence = mesh_points(blank, Window(np.full(2, MESH_SIZE / 2), MESH_SIZE, 0, MESH_SIZE))
    irises = [[*points[eye, :2].mean(0), 0.2 * np.ptp(points[eye, 0])] for eye in _EYES]
    return Landmarks(points, np.array(irises), presence)


def _misfit(face: Landmarks, landmarks: Indices, targets: Floats) -> float:
    """The mean distance from a face's landmarks to their targets, as a share of its size."""
    return float(np.linalg.norm(face.points[landmarks, :2] - targets, axis=1).mean()) / face.size


def _placed(landmarks: Indices, targets: Floats, name: str) -> Landmarks | None:
    """A typical face laid over the points, unless they span too little of it."""
    typical = _typical_face()
    if np.linalg.norm(np.ptp(typical.points[landmarks, :2], axis=0)) < _LEAST_SPAN * typical.size:
        return None
    place = similarity(typical.points[landmarks, :2], targets)
    misfit = np.linalg.norm(place(typical.points[landmarks, :2]) - targets, axis=1).mean()
    if misfit > max(2 * _MOST_MISFIT * place.scale * typical.size, 1):
        raise _swapped(name)
    return _typical_at(place, name)


def _typical_at(place: Similarity, name: str) -> Landmarks:
    typical = _typical_face()
    if place.scale * typical.size < SMALLEST_FACE:
        raise FacetideError(f"{name}: the points mark a face under {SMALLEST_FACE} pixels. Give them in pixels.")
    points, irises = (
        np.column_stack([place(part[:, :2]), place.scale * part[:, 2]]) for part in (typical.points, typical.irises)
    )
    return Landmarks(points, irises, 0)


def _swapped(name: str) -> FacetideError:
    return FacetideError(
        f"{name}: left and right seem swapped, or the points are out of order. "
        "Each pair starts at the person's right, which is the left of an upright picture."
    )


def _marked_face(pixels: Pixels, landmarks: Indices, targets: Floats, name: str) -> Landmarks:
    """The face that the points mark, as the networks see it; if they see none there, a typical one in its place."""

    def fits(face: Landmarks, slack: float = 1) -> bool:
        return face.presence > 0 and _misfit(face, landmarks, targets) < slack * _MOST_MISFIT

    placed = _placed(landmarks, targets, name)
    seen = placed and locate(pixels, placed.window)
    if seen and fits(seen) and len(landmarks) >= _WHOLE_TEMPLATE:
        return seen
    # A few points on a turned head place a typical face badly, so the detector's face comes first.
    found = min(find_faces(pixels), key=lambda face: _misfit(face, landmarks, targets), default=None)
    if found and fits(found, 1 if placed else 2):
        return found
    if not (placed and seen):
        raise NoFaceError(f"{name}: no face was found at these points. Add both eyes' corners and the mouth's.")
    if found and not (fits(seen) and seen.presence > found.presence):
        offset = (found.points[landmarks, :2] - targets).mean(0)
        if np.linalg.norm(offset) < _MOST_MISFIT * found.size and np.cos(found.window.angle - placed.window.angle) < 0:
            raise _swapped(name)  # a swapped pair is also a face upside down, but here one stands upright
    return seen if fits(seen) else replace(placed, presence=min(seen.presence, 0))


def _face_among(pixels: Pixels, given: PointsFile) -> Landmarks:
    """The face that holds most points of a custom template. If none holds any, a typical face spans them."""

    def held(face: Landmarks) -> int:
        return int((np.linalg.norm(given.points - face.window.centre, axis=1) < face.size / 2).sum())

    if found := max(filter(held, find_faces(pixels)), key=held, default=None):
        return found
    typical, low, high = _typical_face(), given.points.min(0), given.points.max(0)
    scale = float((high - low).max()) / typical.size
    return _typical_at(Similarity(scale, np.eye(2), (low + high) / 2 - scale * typical.window.centre), given.name)


def _covariance(face: Landmarks) -> Floats:
    """How alike the corrections of any two landmarks are: a Matérn 3/2 kernel."""
    side = np.zeros(topology.COUNT)
    for edges, parting in ((_UPPER_EDGES, -_PARTING), (_LOWER_EDGES, _PARTING)):
        side[[landmark for edge in edges for landmark in edge[1:-1]]] = parting
    places = np.column_stack([face.points / face.size, side])
    distances = np.sqrt(3) * np.linalg.norm(places[:, None] - places, axis=2) / _REACH
    return (1 + distances) * np.exp(-distances)


def _stretch(landmark: int, curves: list[list[int]]) -> list[int] | None:
    """The part of a curve along which a landmark may slide. The ends of a curve are corners, and do not."""
    for curve in curves:
        if landmark in curve[1:-1]:
            middle = curve.index(landmark, 1)
            return curve[max(middle - _SLIDE, 0) : middle + _SLIDE + 1]
    return None


def _nearest(points: Floats, stretch: list[int], target: Floats) -> tuple[Floats, Floats]:
    """The place on a stretch nearest to a target, as weights of the landmarks, and its direction there."""
    starts, steps = points[stretch[:-1]], np.diff(points[stretch], axis=0)
    lengths = np.linalg.norm(steps, axis=1) + 1e-9
    shares = np.clip(((target - starts) * steps).sum(1) / lengths**2, 0, 1)
    best = np.linalg.norm(starts + shares[:, None] * steps - target, axis=1).argmin()
    weights = np.zeros(topology.COUNT)
    weights[stretch[best : best + 2]] = 1 - shares[best], shares[best]
    return weights, steps[best] / lengths[best]


def _corrections(face: Landmarks, landmarks: Indices, targets: Floats, curves: list[list[int]]) -> Floats:
    """The smoothest (468, 2) moves that meet the targets, by Gaussian process regression.

    Each condition is linear: direction . (weights @ moves) = distance. A point on a curve draws the nearest place
    on the curve across to it, and weakly holds it from moving along. That place is found anew as the curve moves.
    """
    covariance, start, one_hot = _covariance(face), face.points[:, :2], np.eye(topology.COUNT)
    moves = np.zeros_like(start)
    for _ in range(3):
        conditions = []
        for landmark, target in zip(landmarks, targets, strict=True):
            if stretch := _stretch(landmark, curves):
                place, along = _nearest(start + moves, stretch, target)
                across = along[::-1] * (1, -1)
                conditions += [(place, across, across @ (target - place @ start), _ACROSS), (place, along, 0, _ALONG)]
            else:
                conditions += [
                    (one_hot[landmark], axis, axis @ (target - start[landmark]), _FIXED) for axis in np.eye(2)
                ]
        weights, directions, distances, slack = map(np.array, zip(*conditions, strict=True))
        gram = (weights @ covariance @ weights.T) * (directions @ directions.T) + np.diag(slack)
        forces = np.linalg.solve(gram, distances)
        moves = covariance @ (weights.T @ (forces[:, None] * directions))
    return moves


def _counterparts(given: PointsFile) -> tuple[Indices, Floats]:
    """The landmarks that the points stand for, and those points."""
    counterparts = LANDMARK_OF_POINT[given.scheme]
    known = np.isin(given.indices, list(counterparts))
    return np.array([counterparts[index] for index in given.indices[known]]), given.points[known]


def _face_at(pixels: Pixels, given: PointsFile) -> Landmarks:
    """The face that the points pick, before they correct it."""
    height, width = pixels.shape[:2]
    if ((given.points >= 0) & (given.points < (width, height))).all(1).mean() < 0.5:
        raise FacetideError(f"{given.name}: most points lie outside the {width} x {height} photo. Use the photo's own.")
    if given.scheme == "custom":
        return _face_among(pixels, given)
    return _marked_face(pixels, *_counterparts(given), given.name)


def _with_marks(face: Landmarks, points: Floats) -> Landmarks:
    """The face with all 189 marks exactly as they were given."""
    pupils, rings = points[marks.PUPILS], points[marks.IRISES[2:]].reshape(2, -1, 2)
    irises = np.column_stack([pupils, np.linalg.norm(rings - pupils[:, None], axis=2).mean(1)])
    return replace(bundled().mean.marked(face, Marks(points, np.zeros(marks.COUNT))), irises=irises)


def _with_landmarks(face: Landmarks, given: PointsFile) -> Landmarks:
    """The face with its landmarks moved smoothly to the points, and any marks moved with them."""
    (landmarks, targets), moves = _counterparts(given), np.zeros((topology.COUNT, 3))
    if len(landmarks) == topology.COUNT:
        moves[landmarks, :2] = targets - face.points[landmarks, :2]
    else:
        # Other schemes space their points along lids, lips and brows differently from ours.
        curves = [_OUTLINE] if given.scheme == "facetide" else [_OUTLINE, *_FEATURE_CURVES]
        moves[:, :2] = _corrections(face, landmarks, targets, curves)
    face = replace(face, points=face.points + moves)
    if face.marks is not None:
        follows = np.ones(marks.COUNT, bool)
        follows[marks.IRISES + (_BEYOND_MESH if face.presence > 0 else [])] = False
        placed = np.isin(marks.ANCHORS, landmarks) & np.isin(range(marks.COUNT), marks.FEATURES + marks.JAW)
        points = face.marks.points + moves[marks.ANCHORS, :2] * follows[:, None]
        face = replace(face, marks=Marks(points, face.marks.deviations * ~placed))
    return _irises_moved(face, np.array([moves[eye, :2].mean(0) for eye in _EYES]))


def _irises_moved(face: Landmarks, moves: Floats) -> Landmarks:
    face = replace(face, irises=face.irises + np.pad(moves, ((0, 0), (0, 1))))
    if face.marks is None:
        return face
    points = face.marks.points.copy()
    points[marks.IRISES] += np.vstack([moves, moves.repeat(8, 0)])
    return replace(face, marks=replace(face.marks, points=points))


def _corrected(face: Landmarks, given: PointsFile) -> Landmarks:
    if given.scheme == "webmorph189":
        return _with_marks(face, given.points)
    if given.scheme != "custom":
        face = _with_landmarks(face, given)
    if given.scheme in PUPILS_OF:
        pupils = face.irises[:, :2] if face.marks is None else face.marks.points[marks.PUPILS]
        moves = given.points[PUPILS_OF[given.scheme]] - pupils
        if (np.linalg.norm(moves, axis=1) < face.irises[:, 2]).all():
            return _irises_moved(face, moves)
    return face


def mesh_from_points(pixels: Pixels, given: PointsFile) -> Landmarks:
    """The mesh network's landmarks, moved smoothly to honour the points. A clip's are followed without refining."""
    return _corrected(_face_at(pixels, given), given)


def landmarks_from_points(pixels: Pixels, given: PointsFile) -> Landmarks:
    """The face that the points mark, with its marks. 189 points are its marks, and fewer correct the refined face.

    If the networks see no face there, the points shape a typical face, and `presence` is not above 0.
    """
    face = _face_at(pixels, given)
    if face.presence <= 0:
        deviations = np.sqrt(np.einsum("mama->m", bundled().covariance) / 2)
        face = replace(face, marks=Marks(bundled().mean.guess(face), deviations))
    elif given.scheme != "webmorph189":
        face = refine(pixels, face, segment(pixels, face))
    return _corrected(face, given)
