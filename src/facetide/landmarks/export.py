"""Saving a face's points in the scheme of a landmark file."""

from pathlib import Path

from facetide.io.images.points import write_points
from facetide.landmarks import topology
from facetide.landmarks.delineation import Delineation


def write_delineation(file: Path, shape: Delineation) -> None:
    """Write the points that the file's suffix stands for. Those that the user gave in that scheme stay as given."""
    if file.suffix.lower() == ".tem":
        return write_points(file, shape.points, lines=shape.lines)
    scheme, landmarks = ("ibug68", topology.IBUG) if file.suffix.lower() == ".pts" else ("facetide", slice(None))
    points = shape.face.points[landmarks, :2].astype(float)
    if shape.given and shape.given.scheme == scheme:
        points[shape.given.indices] = shape.given.points
    return write_points(file, points)
