"""Measuring a face against its pixels. The mesh network draws everybody near the average; this finds who they are.

The landmarks give a first guess of the marks. Probes then measure where each curve really runs, and a Gaussian model
of how the guess errs joins the sure measurements and carries them over the unsure ones.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.geometry.frames import Cuttable, Similarity, similarity
from facetide.io.archive import read_archive
from facetide.landmarks import marks, probes, topology
from facetide.landmarks.marks import Marks
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.probes import FaceView, ProbeNetwork
from facetide.segmentation.mattes import Mattes

WEIGHTS = Path(__file__).with_name("refiner.npz")
FORMAT = "facetide landmark refiner", 1
_ROUNDS = 2
_OVERLAP = 1.5
"""A gain on the probes' variances, since neighbouring strips share pixels and err together."""
_TURNED_AWAY = 0.25, 0.6
"""Sines of the head's turn between which the far ear and the outline beside it are lost from view."""
_CARRIERS = marks.FEATURES + marks.NOSE_RIDGE + marks.JAW
"""The marks that take the landmarks round them along."""
_REACH, _SLACK = 14.0, 0.02
"""Millimetres over which a mark's correction carries, and the share of its variance that does not."""
_PARTING = 6.0
"""Millimetres. Upper and lower lips count as this far apart, so that each can move by itself."""


@dataclass(frozen=True)
class MeanFace:
    """The average landmarks and marks, in millimetres on the picture's axes."""

    landmarks: Floats
    """(468, 3)."""
    offsets: Floats
    """(189, 3) from each mark's anchor."""

    def pose(self, face: Landmarks) -> Similarity:
        """What takes the mean landmarks nearest to a face's. Its scale is the photo's pixels to the millimetre."""
        return similarity(self.landmarks, face.points)

    def guess(self, face: Landmarks) -> Floats:
        """(189, 2) where the marks lie on most faces that have these landmarks."""
        pose = self.pose(face)
        points = (face.points[marks.ANCHORS] + pose.scale * self.offsets @ pose.rotation.T)[:, :2]
        turns = np.arange(8) * np.pi / 4 - face.window.angle  # each iris runs anticlockwise from its top
        ring = -np.column_stack([np.sin(turns), np.cos(turns)])
        points[marks.IRISES] = np.vstack([face.irises[:, :2], *(iris[:2] + iris[2] * ring for iris in face.irises)])
        return points

    @cached_property
    def _spread(self) -> Floats:
        """(468, carriers) how each landmark follows the marks: Gaussian process regression with a Matérn kernel."""
        side = np.zeros(topology.COUNT)
        for lip in topology.INNER_LIPS, topology.OUTER_LIPS:
            side[lip[1:10]], side[lip[11:]] = -_PARTING / 2, _PARTING / 2
        places = np.column_stack([self.landmarks[:, :2], side])
        carriers = (places[marks.ANCHORS] + self.offsets * (1, 1, 0))[_CARRIERS]
        gram, cross = (matern(points, carriers, _REACH) for points in (carriers, places))
        return np.linalg.solve(gram + _SLACK * np.eye(len(gram)), cross.T).T

    def marked(self, face: Landmarks, found: Marks) -> Landmarks:
        """The face with these marks, and with its landmarks moved as far as they depart from the guess."""
        moves = self._spread @ (found.points - self.guess(face))[_CARRIERS]
        return replace(face, points=face.points + np.pad(moves, ((0, 0), (0, 1))), marks=found)


def matern(first: Floats, second: Floats, reach: float) -> Floats:
    """How alike a smooth random field is at each pair of places (smoothness 3/2)."""
    distances = np.sqrt(3) * np.linalg.norm(first[:, None] - second, axis=2) / reach
    return (1 + distances) * np.exp(-distances)


@dataclass(frozen=True)
class Refiner:
    """All that is learned for refining landmarks."""

    mean: MeanFace
    covariance: Floats
    """(189, 2, 189, 2) of the first guess's errors, in square millimetres on an upright face."""
    network: ProbeNetwork

    def view(self, photo: Cuttable, face: Landmarks, mattes: Mattes) -> FaceView:
        """The head as the probes see it."""
        return FaceView.of(photo, face.window, self.mean.pose(face).scale, mattes)

    def find(self, view: FaceView, face: Landmarks) -> Marks:
        """The most probable marks, given the first guess and the probes."""
        points = guess = view.from_photo(self.mean.guess(face))
        doubts = self._doubts(face, guess)
        for _ in range(_ROUNDS):
            down = probes.axes(points)[0].astype(np.float32)
            distances, variances = self.network.measure(view, points)
            cross = np.einsum("pa,pamb->pmb", down, self.covariance[probes.MARKS])
            prior = np.einsum("pqb,qb->pq", cross[:, probes.MARKS], down)
            gain = np.linalg.inv(prior + np.diag(_OVERLAP * variances * doubts))
            misses = distances + (down * (points - guess)[probes.MARKS]).sum(1)
            points = guess + np.tensordot((gain @ misses).astype(np.float32), cross, 1)
        deviations = np.sqrt(np.einsum("mama->m", self.covariance) / 2)
        deviations[probes.MARKS[::-1]] = np.sqrt(np.diag(prior) - (prior @ gain * prior).sum(1)).clip(0)[::-1]
        return Marks(view.to_photo(points), deviations)

    def _doubts(self, face: Landmarks, guess: Floats) -> Floats:
        """Gains on each probe's variance for what the marked photos never show: a turned head, and parted lips."""
        doubts = np.ones(marks.COUNT)
        turn, across = self.mean.pose(face).rotation[2, 0], self.mean.landmarks[marks.ANCHORS, 0]
        doubts[marks.EARS] += 1e3 * ramp(turn * np.sign(across[marks.EARS]), 0.1, _TURNED_AWAY[1])
        doubts[marks.JAW + marks.NECK] += 30 * ramp(abs(turn), *_TURNED_AWAY)
        doubts[marks.INNER_LIPS] += 1e3 * ramp(
            float(np.linalg.norm(guess[marks.UPPER_LIP] - guess[marks.LOWER_LIP])), 2.5, 6
        )
        return doubts[probes.MARKS]


@cache
def bundled() -> Refiner:
    """The refiner that comes with the package."""
    return read_archive(Refiner, WEIGHTS, *FORMAT)


def refine(photo: Cuttable, face: Landmarks, mattes: Mattes) -> Landmarks:
    """The face with its marks, and with its landmarks on the edges that the photo shows. One with marks is kept."""
    if face.marks is not None:
        return face
    refiner = bundled()
    return refiner.mean.marked(face, refiner.find(refiner.view(photo, face, mattes), face))
