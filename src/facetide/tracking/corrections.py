"""Learning from corrected frames: a frame that looks like one of them is corrected like it."""

from dataclasses import replace

import numpy as np

from facetide.arrays import Floats
from facetide.landmarks.mesh import window_around
from facetide.landmarks.search import covers
from facetide.tracking.parameters import TRACKING
from facetide.tracking.track import Correction, Person, colour_distance

SURE = 20.0
"""The logit of a face that the user has marked."""
_OFF = 0.5
"""Sides of its crop by which a tracked face can lie from where the user marks it."""
_NOISE = 1e-3
"""The variance of a correction's own error, as a share of that of the tracker's."""


def nearest(people: list[Person], correction: Correction) -> Person | None:
    """The person whose face a correction marks, in its frame."""
    shown = [(person, index) for person in people if (index := person.index_of(correction.frame)) is not None]
    window = window_around(correction.points)
    shown = [(person, index) for person, index in shown if covers(window_around(person.points(index)), window, _OFF)]
    distances = [np.abs(person.points(index) - correction.points).mean() for person, index in shown]
    return shown[int(np.argmin(distances))][0] if shown else None


def corrected(person: Person, corrections: list[Correction]) -> Person:
    """The person with every frame corrected. Their records change in place.

    The tracker's error in a frame is predicted from the face's colours in it, by Gaussian process regression.
    """
    if not corrections:
        return person
    indices = np.searchsorted(person.frames, [correction.frame for correction in corrections])
    examples = [person.colours(index) for index in indices]

    def kernel(colours: Floats) -> Floats:
        distances = np.array([colour_distance(colours, other) for other in examples])
        return np.exp(-((distances / TRACKING.correction_reach) ** 2) / 2)

    errors = []
    for index, correction in zip(indices, corrections, strict=True):
        window = window_around(person.points(index))
        errors.append(window.from_photo(correction.points[:, :2]) - window.from_photo(person.points(index)[:, :2]))
    inverse = np.linalg.inv(np.array([kernel(example) for example in examples]) + _NOISE * np.eye(len(examples)))
    presence = person.presence.copy()
    for index, row in enumerate(person.rows):
        points, alike = person.points(index).copy(), kernel(person.colours(index))
        window = window_around(points)
        points[:, :2] = window.to_photo(window.from_photo(points[:, :2]) + np.tensordot(alike @ inverse, errors, 1))
        person.marks[row] = points, person.marks[row]["look"]
        presence[index] = max(presence[index], SURE * alike.max() ** 4)
    return replace(person, presence=presence)
