"""Joining the tracklets of a shot into people, so that a face that leaves and returns is the same person."""

from dataclasses import replace

import numpy as np

from facetide.landmarks.mesh import window_around
from facetide.tracking.parameters import TRACKING
from facetide.tracking.track import Person, colour_distance


def _distance(person: Person, tracklet: Person) -> float:
    """The colour distance between a person and a later tracklet, as a share of the most that one person's may be."""
    if person.frames[-1] >= tracklet.frames[0]:
        return np.inf
    left, back = window_around(person.points(-1)), window_around(tracklet.points(0))
    near = np.hypot(*left.centre - back.centre) < TRACKING.hidden_shift * left.side
    hidden = near and tracklet.frames[0] - person.frames[-1] <= TRACKING.hidden_frames
    most = TRACKING.same_person_hidden if hidden else TRACKING.same_person
    return colour_distance(person.median_colours(), tracklet.median_colours()) / most


def joined(tracklets: list[Person]) -> list[Person]:
    """The people of one shot, from left to right."""
    people: list[Person] = []
    for tracklet in sorted(tracklets, key=lambda tracklet: tracklet.frames[0]):
        distances = [_distance(person, tracklet) for person in people]
        if min(distances, default=np.inf) >= 1:
            people.append(tracklet)
            continue
        person = people.pop(int(np.argmin(distances)))
        frames, rows = np.append(person.frames, tracklet.frames), np.append(person.rows, tracklet.rows)
        people.append(replace(person, frames=frames, rows=rows, presence=np.append(person.presence, tracklet.presence)))
    return sorted(people, key=lambda person: person.median_points()[:, 0].mean())
