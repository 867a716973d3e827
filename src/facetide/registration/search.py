"""Finding the face on a scan of any size and orientation, by showing pictures of it to the landmark networks."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from facetide.arrays import Floats
from facetide.geometry.cloud import cells, pieces
from facetide.geometry.frames import Similarity, Window, similarity
from facetide.geometry.raster import sample
from facetide.io.meshes.scan import Scan
from facetide.landmarks.detector import FAR, NEAR, propose
from facetide.landmarks.mesh import locate, mesh_points
from facetide.model.morphable import MorphableModel
from facetide.model.scene import PIVOT, Scene, rotation
from facetide.registration.depth import ScanLandmarks, fit_depth, likeness, pose_step
from facetide.registration.profiles import profiles
from facetide.registration.surface import Placed, ScanRender, Surface

_SEARCH_SIDE, _PORTRAIT_SIDE = 320, 480
_FRAME = 300.0
"""Millimetres across a portrait. A piece of unknown size is drawn as if it were this large."""
_DIRECTIONS = (
    *((yaw, 0) for yaw in (0, 180, 90, -90)),
    (0, 90), (0, -90),
    *((yaw, pitch) for yaw in (45, -45, 135, -135) for pitch in (0, 40, -40)),
    *((yaw, pitch) for yaw in (0, 180, 90, -90) for pitch in (45, -45)),
)  # fmt: skip
"""Yaw and pitch in degrees: along the axes first, and then so that none is 30 degrees from any face."""
_ROLLS = np.radians(np.arange(0, 360, 45))
_MOST_PIECES, _LEAST_PIECE, _FEWEST_IN_PIECE = 5, 0.02, 50
"""The share of the points, and the distinct ones: some cameras put all that they missed at the origin."""
_MOST_SEARCHED, _CLOUD_POINTS = 40_000, 7000
"""Vertices. A cloud is thinned further, since that averages its noise away."""
_WHOLE_FACE, _HALF_FACE, _LEAST_LIKENESS = 0.4, 0.17, 0.1
"""Likenesses. Walls, clothes and the backs of heads stay below the least."""
_RESTARTS, _MOST_RESTARTED = (-50, -25, 25, 50), 1
_SURE_PRESENCE, _MOST_DOUBTFUL = 3.0, 6


@dataclass(frozen=True)
class Find:
    placed: Placed
    likeness: float


def front_camera(side: int, frame: float = _FRAME, yaw: float = 0, pitch: float = 0) -> Scene:
    return Scene(rotation(yaw, pitch), np.full(2, side / 2), side / frame, 0)


def _framed(surface: Surface) -> Placed:
    """Upright along its length, and seen from where most of it faces, which is about where a scanner stood."""
    centred = surface.vertices - surface.vertices.mean(0)
    axes = np.linalg.eigh(surface.normals.T.astype(float) @ surface.normals)[1].T
    axes[:2] = np.linalg.eigh(np.cov(axes[:2] @ centred.T))[1].T @ axes[:2]
    axes *= np.where(((centred @ axes.T) ** 3).sum(0) < 0, 1, -1)[:, None]
    axes[0] = np.cross(axes[1], axes[2])
    points = surface.vertices @ axes.T
    middle = np.percentile(points, [0.5, 99.5], axis=0).mean(0)
    scale = _FRAME / 2.1 / np.percentile(np.linalg.norm(points - middle, axis=1), 97)
    return Placed(surface, Similarity(scale, axes, PIVOT - scale * middle))


def _subjects(scan: Scan) -> Iterator[Surface]:
    """What may be a person: the largest connected pieces, and then everything."""
    finite = scan.measured
    whole = Surface.of(scan, finite, _MOST_SEARCHED)
    welded = cells(whole.vertices, 2e-6 * np.ptp(whole.vertices, axis=0).max())
    labels = np.full(len(finite), -1)
    nearest = KDTree(whole.vertices, balanced_tree=False).query(scan.vertices[finite], eps=1)[1]
    labels[finite] = pieces(welded.max() + 1, welded[whole.triangles])[welded[nearest]]
    shares = np.bincount(labels[finite]) / finite.sum()
    most = _MOST_SEARCHED if len(scan.triangles) else _CLOUD_POINTS
    for label in np.argsort(-shares)[:_MOST_PIECES]:
        if shares[label] > _LEAST_PIECE and len(np.unique(nearest[labels[finite] == label])) > _FEWEST_IN_PIECE:
            yield Surface.of(scan, labels == label, most)
    yield whole


def _onto_template(model: MorphableModel, picture: ScanRender, points: Floats) -> Similarity | None:
    """The move that sets upright the face whose landmarks in a picture are `points`."""
    seen = sample(picture.covered.astype(np.float32), points[:, :2], 0) > 0.99
    if seen.mean() < 0.25:
        return None
    camera, depths = picture.camera, sample(picture.depth, points[:, :2])
    points = points - (*camera.centre, np.median((points[:, 2] - depths)[seen]))
    return similarity(points * (1, -1, -1) / camera.scale @ camera.rotation + PIVOT, model.landmark_geometry.mean)


def _glimpses(model: MorphableModel, placed: Placed) -> Iterator[tuple[float, Placed]]:
    """The likeliest face from each direction that shows one, with the mesh network's logit."""
    for yaw, pitch in _DIRECTIONS:
        picture = placed.draw(front_camera(_SEARCH_SIDE, _FRAME, yaw, pitch), _SEARCH_SIDE)
        proposals = [
            proposal
            for detector, roll in product((NEAR, FAR), _ROLLS)
            for proposal in propose(
                picture.pixels, detector, Window(picture.camera.centre, _SEARCH_SIDE, roll, detector.size)
            )
        ]
        crops = [crop for _, crop in sorted(proposals, key=lambda found: -found[0])[:3]]
        if crops:
            points, presence = max((mesh_points(picture.pixels, crop) for crop in crops), key=lambda found: found[1])
            if (move := _onto_template(model, picture, points)) is not None:
                yield presence, placed.moved(move)


def look(model: MorphableModel, placed: Placed) -> ScanLandmarks:
    """The landmarks in the portrait of a face that is about in place."""
    camera = front_camera(_PORTRAIT_SIDE)
    picture = placed.draw(camera, _PORTRAIT_SIDE)
    points = camera.project(model.landmark_geometry.mean)[:, :2]
    window = Window((points.min(0) + points.max(0)) / 2, 1.5 * float(np.ptp(points[:, 1])), 0, 192)
    return ScanLandmarks(picture, locate(picture.pixels, window))


def _tried(model: MorphableModel, placed: Placed) -> Find:
    """Networks see faces in ears, and in the inside of a face. Only a fit to the depth tells."""
    placed, coefficients = fit_depth(model, placed, count=500, rough=True)
    return Find(placed, likeness(model, placed, coefficients))


def _best_in(model: MorphableModel, subject: Placed) -> Find:
    finds, doubtful = [Find(subject, -1)], []
    for presence, placed in _glimpses(model, subject):
        if presence < _SURE_PRESENCE:
            doubtful.append((presence, placed))
            continue
        finds.append(_tried(model, placed))
        if finds[-1].likeness > _WHOLE_FACE:
            return finds[-1]
    sides = (subject.draw(front_camera(_SEARCH_SIDE, _FRAME, yaw), _SEARCH_SIDE) for yaw in (0, 180))
    for guesses in (doubtful, [guess for picture in sides for guess in profiles(model, subject, picture)]):
        finds += [_tried(model, placed) for _, placed in sorted(guesses, key=lambda guess: -guess[0])[:_MOST_DOUBTFUL]]
    # The networks take a profile for a three-quarter view, and a fit to half a face stays there.
    for find in sorted(finds[1:], key=lambda find: -find.likeness)[:_MOST_RESTARTED]:
        turns = (pose_step(np.radians([0, yaw, 0, 0, 0, 0, 0])) for yaw in _RESTARTS)
        finds += [_tried(model, find.placed.moved(turn)) for turn in turns]
    return max(finds, key=lambda find: find.likeness)


def find_face(model: MorphableModel, scan: Scan) -> Similarity | None:
    """The rough move that takes the scan's face to the template's."""
    best = None
    for surface in (subject for subject in _subjects(scan) if subject.triangles.size):
        find = _best_in(model, _framed(surface))
        best = find if find.likeness > (best.likeness if best else _LEAST_LIKENESS) else best
        if find.likeness > _HALF_FACE:
            break
    return best.placed.placement if best else None
