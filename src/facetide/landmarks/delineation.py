"""A face's shape as researchers mark it: points, joined by curves. Shapes are placed, mirrored and added."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.errors import FacetideError
from facetide.geometry.frames import Similarity
from facetide.io.images.points import Lines, PointsFile
from facetide.io.images.webmorph import WEBMORPH_LINES
from facetide.landmarks import marks
from facetide.landmarks.marks import Marks
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.refinement import bundled

Move = Callable[[Floats], Floats]
"""A function from (N, 2) points to their new places."""
_SAMPLES = 6
"""Of a curve, from each of its points to the next."""


def curves(points: Floats, lines: Lines, samples: int = _SAMPLES) -> Floats:
    """Points along the cubic spline of each line in turn, short of its last. One that ends at its start is closed."""
    spans = []
    for line in filter(lambda line: len(line) > 1, lines):
        padded = [line[-2], *line, line[1]] if line[0] == line[-1] else [line[0], *line, line[-1]]
        spans += [padded[start : start + 4] for start in range(len(line) - 1)]
    around = points[np.array(spans, int).reshape(-1, 4)]
    steps = np.diff(around, axis=1)
    lengths = np.linalg.norm(steps, axis=2, keepdims=True) + 1e-9
    tangents = (steps / lengths)[:, [0, 2]] * lengths[:, [1]] / 2 + steps[:, [1]] / 2
    hermite = np.vander(np.arange(samples) / samples, 4) @ [[2, -2, 1, 1], [-3, 3, -2, -1], [0, 0, 1, 0], [1, 0, 0, 0]]
    return (hermite @ np.hstack([around[:, 1:3], tangents])).reshape(-1, 2)


def mapped_landmarks(face: Landmarks, move: Move, scale: float) -> Landmarks:
    """The face with its landmarks, irises and marks moved. Depths and radii grow by `scale`."""
    points, irises = (
        np.column_stack([move(part[:, :2]), scale * part[:, 2]]).astype(np.float32)
        for part in (face.points, face.irises)
    )
    return Landmarks(points, irises, face.presence, face.marks and replace(face.marks, points=move(face.marks.points)))


@dataclass(frozen=True)
class Delineation:
    """A face with its marks, and the points that a user gave for it. Those move with it, so that they can be saved."""

    face: Landmarks
    given: PointsFile | None = None

    @property
    def marks(self) -> Floats:
        """(189, 2) WebMorph's usual points, whatever the template."""
        assert self.face.marks is not None
        return self.face.marks.points

    @property
    def pupils(self) -> Floats:
        return self.marks[marks.PUPILS]

    @property
    def custom(self) -> PointsFile | None:
        """The user's template, if it is not the usual one."""
        return self.given if self.given and self.given.scheme == "custom" else None

    @property
    def points(self) -> Floats:
        """(N, 2) the points of its template."""
        return self.custom.points if self.custom else self.marks

    @property
    def lines(self) -> Lines:
        """The lines of its template."""
        return self.given.lines if self.given and self.given.scheme in ("custom", "webmorph189") else WEBMORPH_LINES

    @cached_property
    def scale(self) -> float:
        """Pixels to the millimetre, if the face were of the usual size."""
        return bundled().mean.pose(self.face).scale

    def contours(self, lines: Lines) -> Floats:
        """Its points, and more of them along some lines."""
        return np.vstack([self.points, curves(self.points, lines)])

    def mapped(self, move: Move, scale: float = 1) -> "Delineation":
        """The shape with all its points moved. `scale` is how much that enlarges it."""
        given = self.given and replace(self.given, points=move(self.given.points))
        return Delineation(mapped_landmarks(self.face, move, scale), given)

    def placed(self, place: Similarity) -> "Delineation":
        return self.mapped(place, place.scale)

    def mirrored(self, width: int, twins: Indices) -> "Delineation":
        """The shape in a mirrored picture, where left and right swap their numbers. `twins` pairs the landmarks."""
        if self.custom:
            cause = f"which of its {len(self.points)} points mirror each other is not known"
            raise FacetideError(f"{self.custom.name}: {cause}. Use the usual 189 points, or none.")
        face = mapped_landmarks(self.face, lambda points: points * (-1, 1) + (width - 1, 0), 1)
        swapped = face.marks and Marks(face.marks.points[marks.TWINS], face.marks.deviations[marks.TWINS])
        return Delineation(Landmarks(face.points[twins[: len(face.points)]], face.irises[::-1], face.presence, swapped))


def check_one_template(shapes: Sequence[Delineation]) -> None:
    """Refuse shapes whose points do not correspond."""
    if len(counts := {len(shape.points): shape for shape in shapes}) > 1:
        custom = next(shape.custom for shape in counts.values() if shape.custom)
        other = next(count for count in counts if count != len(custom.points))
        cause = f"it has {len(custom.points)} points, and another of the photos has {other}"
        raise FacetideError(f"{custom.name}: {cause}. Mark them all with one template, or leave out their files.")


def combined(shapes: Sequence[Delineation], weights: Sequence[float]) -> Delineation:
    """The weighted sum of shapes with one template. The users' points stay only if all have the same kind."""
    check_one_template(shapes)
    terms = [(shape, weight) for shape, weight in zip(shapes, weights, strict=True) if weight]
    first, faces = terms[0][0].given, [shape.face for shape, _ in terms]

    def total(part: Callable[[Delineation], Floats]) -> Floats:
        return sum((weight * part(shape) for shape, weight in terms), np.zeros(1))

    def is_alike(given: PointsFile | None) -> bool:
        return bool(given and first and given.scheme == first.scheme and np.array_equal(given.indices, first.indices))

    summed = Marks(total(lambda one: one.marks), np.max([face.marks.deviations for face in faces if face.marks], 0))
    points, irises = total(lambda one: one.face.points), total(lambda one: one.face.irises)
    face = Landmarks(points, irises, min(face.presence for face in faces), summed)
    if not first or not all(is_alike(shape.given) for shape, _ in terms):
        return Delineation(face)
    return Delineation(face, replace(first, points=total(lambda one: (one.given or first).points)))


def mean_of(shapes: Sequence[Delineation]) -> Delineation:
    return combined(shapes, [1 / len(shapes)] * len(shapes))
