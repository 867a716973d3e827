"""Learning from corrected frames: a frame that looks like one of them is corrected like it."""

from dataclasses import replace

import numpy as np

from facetide.arrays import Floats
from facetide.landmarks.mesh import window_around
from facetide.tracking.track import Correction, Person, look_distance

SURE = 20.0
"""The logit of a face that the user has marked."""
_ALIKE = 0.15
"""The distance between looks over which a correction fades."""


def nearest(people: list[Person], correction: Correction) -> Person | None:
    """Whose correction it is."""
    shown = [(person, index) for person in people if (index := person.index_of(correction.frame)) is not None]
    distances = [np.abs(person.points(index) - correction.points).mean() for person, index in shown]
    return shown[int(np.argmin(distances))][0] if shown else None


def corrected(person: Person, corrections: list[Correction]) -> Person:
    """Gaussian process regression from a frame's look to the tracker's error in it. The marks change in place."""
    if not corrections:
        return person
    indices = np.searchsorted(person.frames, [correction.frame for correction in corrections])
    looks = [person.look(index) for index in indices]

    def likeness(look: Floats) -> Floats:
        return np.exp(-((np.array([look_distance(look, other) for other in looks]) / _ALIKE) ** 2) / 2)

    errors = []
    for index, correction in zip(indices, corrections, strict=True):
        window = window_around(person.points(index))
        errors.append(window.from_photo(correction.points[:, :2]) - window.from_photo(person.points(index)[:, :2]))
    inverse = np.linalg.inv(np.array([likeness(look) for look in looks]) + 1e-3 * np.eye(len(looks)))
    presence = person.presence.copy()
    for index, row in enumerate(person.rows):
        points, alike = person.points(index).copy(), likeness(person.look(index))
        window = window_around(points)
        points[:, :2] = window.to_photo(window.from_photo(points[:, :2]) + np.tensordot(alike @ inverse, errors, 1))
        person.marks[row] = points, person.marks[row]["look"]
        presence[index] = max(presence[index], SURE * alike.max() ** 4)
    return replace(person, presence=presence)
