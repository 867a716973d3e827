"""Finding the face on a scan of any size and orientation, by showing pictures of it to the landmark networks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from facetide.arrays import Floats
from facetide.cores import each
from facetide.geometry.cloud import pieces, weld
from facetide.geometry.frames import Similarity, Window, similarity
from facetide.geometry.raster import sample
from facetide.io.meshes.scan import Scan
from facetide.landmarks.detector import FAR, NEAR, Detector
from facetide.landmarks.mesh import Landmarks, locate, mesh_points
from facetide.landmarks.search import SURE_TURN, proposals
from facetide.model.morphable import MorphableModel
from facetide.model.scene import PIVOT, Scene, rotation
from facetide.registration.depth import ScanLandmarks, face_score, fit_depth, pose_step
from facetide.registration.profiles import profiles
from facetide.registration.surface import PlacedSurface, ScanRender, Surface

_SEARCH_SIDE, _VIEW_SIDE = 320, 480
_FRAME = 300.0
"""Millimetres across a view. A piece of unknown size is drawn as if it were this large."""
_DIRECTIONS = (
    *((yaw, 0) for yaw in (0, 180, 90, -90)),
    (0, 90), (0, -90),
    *((yaw, pitch) for yaw in (45, -45, 135, -135) for pitch in (0, 40, -40)),
    *((yaw, pitch) for yaw in (0, 180, 90, -90) for pitch in (45, -45)),
)  # fmt: skip
"""Yaw and pitch in degrees: along the axes first, and then so that none is 30 degrees from any face."""
_GLANCES = (90, 0), (0, 0), (-90, 0), (180, 0)
"""A whole head is framed in profile, as that is its broadest side, and a bare face from the front."""
_ROLLS = np.radians(np.arange(0, 360, 45))


@dataclass(frozen=True)
class _Search:
    """How widely the face is sought, and when the search stops."""

    most_pieces: int = 5
    least_piece: float = 0.02
    """The share of the points that a connected piece must hold."""
    only_piece: float = 0.995
    """The share from which a mesh's piece is taken for all of it."""
    fewest_in_piece: int = 50
    """Distinct points: some cameras put all that they missed at the origin."""
    mesh_vertices: int = 40_000
    cloud_points: int = 7000
    """What a piece is thinned to. A cloud is thinned further, since that averages its noise away."""
    extent_percentiles: tuple[float, float] = (0.5, 99.5)
    radius_percentile: float = 97
    radii_in_frame: float = 2.1
    """A piece is centred on its extent and framed by its radius, both without its stray points."""
    crops: int = 3
    """Of the detectors' proposals in a render, how many are shown to the landmark network."""
    least_covered: float = 0.25
    """The share of a face's landmarks that must lie on the scan."""
    sure_presence: float = 3.0
    """The network's logit from which a face is fitted at once."""
    most_doubtful: int = 6
    """How many of the other faces are fitted, and how many guesses at a profile."""
    samples: int = 500
    restart_yaws: tuple[int, ...] = (-50, -25, 25, 50)
    """Degrees by which the best fit is turned, to be fitted again."""
    whole_face_score: float = 0.4
    half_face_score: float = 0.17
    """The `face_score` that ends the search of a piece, and that of further pieces."""
    least_score: float = 0.1
    """Walls, clothes and the backs of heads stay below this."""


_SEARCH = _Search()


@dataclass(frozen=True)
class _Candidate:
    """A placement of the scan that may put a face on the template's."""

    placed: PlacedSurface
    score: float


def front_camera(side: int, frame: float = _FRAME, yaw: float = 0, pitch: float = 0) -> Scene:
    """An orthographic camera on the template's face, with `side` pixels across `frame` millimetres."""
    return Scene(rotation(yaw, pitch), np.full(2, side / 2), side / frame, 0)


def _framed(surface: Surface) -> PlacedSurface:
    """The surface placed to fill the frame: upright along its length, and seen from about where a scanner stood."""
    centred = surface.vertices - surface.vertices.mean(0)
    axes = np.linalg.eigh(surface.normals.T.astype(float) @ surface.normals)[1].T
    axes[:2] = np.linalg.eigh(np.cov(axes[:2] @ centred.T))[1].T @ axes[:2]
    axes *= np.where(((centred @ axes.T) ** 3).sum(0) < 0, 1, -1)[:, None]
    axes[0] = np.cross(axes[1], axes[2])
    points = surface.vertices @ axes.T
    middle = np.percentile(points, _SEARCH.extent_percentiles, axis=0).mean(0)
    radius = np.percentile(np.linalg.norm(points - middle, axis=1), _SEARCH.radius_percentile)
    scale = _FRAME / _SEARCH.radii_in_frame / radius
    return PlacedSurface(surface, Similarity(scale, axes, PIVOT - scale * middle))


def _components(scan: Scan) -> Iterator[Surface]:
    """What may be a person: the largest connected pieces, and then everything."""
    finite = scan.measured
    whole = Surface.of(scan, finite, _SEARCH.mesh_vertices)
    welded = weld(whole.vertices)
    piece = pieces(welded.max() + 1, welded[whole.triangles])[welded]
    if len(scan.triangles) and np.bincount(piece).max() > _SEARCH.only_piece * len(piece):
        yield whole
        return
    labels = np.full(len(finite), -1)
    nearest = KDTree(whole.vertices, balanced_tree=False).query(scan.vertices[finite], eps=1)[1]
    labels[finite] = piece[nearest]
    shares = np.bincount(labels[finite]) / finite.sum()
    most = _SEARCH.mesh_vertices if len(scan.triangles) else _SEARCH.cloud_points
    for label in np.argsort(-shares)[: _SEARCH.most_pieces]:
        distinct = len(np.unique(nearest[labels[finite] == label]))
        if shares[label] > _SEARCH.least_piece and distinct > _SEARCH.fewest_in_piece:
            yield Surface.of(scan, labels == label, most)
    yield whole


def _onto_template(model: MorphableModel, render: ScanRender, points: Floats) -> Similarity | None:
    """The transform that sets upright the face whose landmarks in a picture are `points`."""
    seen = sample(render.covered.astype(np.float32), points[:, :2], 0) > 0.99
    if seen.mean() < _SEARCH.least_covered:
        return None
    camera, depths = render.camera, sample(render.depth, points[:, :2])
    points = points - (*camera.centre, np.median((points[:, 2] - depths)[seen]))
    return similarity(points * (1, -1, -1) / camera.scale @ camera.rotation + PIVOT, model.landmark_geometry.mean)


def _likeliest(
    model: MorphableModel, placed: PlacedSurface, render: ScanRender, detectors: Iterable[Detector], rolls: Floats
) -> Iterator[tuple[float, PlacedSurface]]:
    """The likeliest face in a render, if it shows one, with the mesh network's logit."""
    centre = render.camera.centre
    searches = [(net, Window(centre, _SEARCH_SIDE, roll, net.size)) for net, roll in product(detectors, rolls)]
    crops = [crop for _, crop in proposals(render.pixels, searches)[: _SEARCH.crops]]
    if crops:
        points, presence = max(each(partial(mesh_points, render.pixels), crops), key=lambda found: found[1])
        if (move := _onto_template(model, render, points)) is not None:
            yield presence, placed.moved(move)


def _detections(model: MorphableModel, placed: PlacedSurface) -> Iterator[tuple[float, PlacedSurface]]:
    """Any plain face that a glance from each side shows, and then the likeliest from each direction."""

    @cache
    def render(direction: tuple[int, int]) -> ScanRender:
        return placed.draw(front_camera(_SEARCH_SIDE, _FRAME, *direction), _SEARCH_SIDE)

    for direction in _GLANCES:
        faces = _likeliest(model, placed, render(direction), [NEAR], _ROLLS[::2])
        yield from ((presence, face) for presence, face in faces if presence > SURE_TURN)
    for direction in _DIRECTIONS:
        yield from _likeliest(model, placed, render(direction), [NEAR, FAR], _ROLLS)


def detect_landmarks(model: MorphableModel, placed: PlacedSurface) -> ScanLandmarks:
    """The landmarks in the view of a face that is about in place."""
    render = placed.draw(front_camera(_VIEW_SIDE), _VIEW_SIDE)
    return ScanLandmarks(render, landmarks_in(model, render))


def landmarks_in(model: MorphableModel, render: ScanRender) -> Landmarks:
    """The landmarks of a face that lies about where the render's camera would show the template's."""
    points = render.camera.project(model.landmark_geometry.mean)[:, :2]
    window = Window((points.min(0) + points.max(0)) / 2, 1.5 * float(np.ptp(points[:, 1])), 0, 192)
    return locate(render.pixels, window)


def _scored(model: MorphableModel, placed: PlacedSurface) -> _Candidate:
    """The placement refined by a quick fit to the depth, and its score. Networks also see faces in ears."""
    placed, coefficients = fit_depth(model, placed, count=_SEARCH.samples, rough=True)
    return _Candidate(placed, face_score(model, placed, coefficients))


def _best_in(model: MorphableModel, component: PlacedSurface) -> _Candidate:
    """The best candidate in one piece: from sure detections first, then from doubtful ones and from profiles."""
    candidates, doubtful = [_Candidate(component, -1)], []
    for presence, placed in _detections(model, component):
        if presence < _SEARCH.sure_presence:
            doubtful.append((presence, placed))
            continue
        candidates.append(_scored(model, placed))
        if candidates[-1].score > _SEARCH.whole_face_score:
            return candidates[-1]
    sides = (component.draw(front_camera(_SEARCH_SIDE, _FRAME, yaw), _SEARCH_SIDE) for yaw in (0, 180))
    for guesses in (doubtful, [guess for render in sides for guess in profiles(model, component, render)]):
        likeliest = sorted(guesses, key=lambda guess: -guess[0])[: _SEARCH.most_doubtful]
        candidates += [_scored(model, placed) for _, placed in likeliest]
    # The networks take a profile for a three-quarter view, and a fit to half a face stays there.
    for candidate in sorted(candidates[1:], key=lambda candidate: -candidate.score)[:1]:
        turns = (pose_step(np.radians([0, yaw, 0, 0, 0, 0, 0])) for yaw in _SEARCH.restart_yaws)
        candidates += [_scored(model, candidate.placed.moved(turn)) for turn in turns]
    return max(candidates, key=lambda candidate: candidate.score)


def find_face(model: MorphableModel, scan: Scan) -> Similarity | None:
    """The rough transform that takes the scan's face to the template's."""
    best = None
    for surface in (component for component in _components(scan) if component.triangles.size):
        candidate = _best_in(model, _framed(surface))
        best = candidate if candidate.score > (best.score if best else _SEARCH.least_score) else best
        if candidate.score > _SEARCH.half_face_score:
            break
    return best.placed.placement if best else None
