"""The paper's picture of the matched poses: a row for each person, a column for each pose."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import Delaunay

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import blur, fill, warped
from facetide.geometry.frames import similarity
from facetide.geometry.raster import rasterise
from facetide.io.images.sheets import labelled_strip
from facetide.motion.vectors import shape_and_colour
from facetide.training.motion.learning import Take, by_person
from facetide.training.motion.takes import Still

_DEVIATIONS = 3.0
"""Each pose is exaggerated to this many standard deviations."""
_MOST_PEOPLE = 40


def _posed(still: Still, difference: Floats) -> Pixels:
    """The still, warped and shaded by a difference between frame vectors."""
    moves, logs = shape_and_colour(difference)
    points = still.points + moves * similarity(shape_and_colour(still.vector)[0], still.points).scale
    triangles, shape = Delaunay(still.points).simplices, still.pixels.shape[:2]
    flow, covered = rasterise(points, triangles, still.points - points, shape)
    flow = blur(fill(np.ascontiguousarray(flow), covered.astype(np.float32)), 1)
    gain = np.exp(blur(rasterise(points, triangles, logs, shape)[0], 1))
    return (warped(still.pixels.astype(np.float32), flow) * gain).clip(0, 255).astype(np.uint8)


def pose_sheet(takes: Sequence[Take], stills: Sequence[Still], tensor: Floats) -> Pixels:
    """Each person's most typical frame, warped and shaded to each pose. `tensor` holds vectors, not codes."""
    still_of = {(take.group, take.person): still for take, still in zip(takes, stills, strict=True)}
    tiles, labels = [], []
    for (group, person), poses in list(zip(by_person(takes), tensor[:, 1:], strict=True))[:_MOST_PEOPLE]:
        still = still_of[group, person]
        tiles += [still.pixels, *(_posed(still, _DEVIATIONS * pose) for pose in poses)]
        labels += [f"{person}, {group}"[:30], *(f"Pose {number}" for number in range(1, len(poses) + 1))]
    return labelled_strip(tiles, labels, tensor.shape[1])
