"""Joining the runs of a shot into people, so that a face that leaves and returns is the same person."""

from dataclasses import replace

import numpy as np

from facetide.landmarks.mesh import window_around
from facetide.tracking.track import Person, look_distance

_SAME_PERSON = 0.14
"""The most that two looks of one person in one shot differ."""
_BRIEFLY, _NEARBY = 15, 0.5
"""A face that is back within this many frames, and sides of its crop, was only hidden, however it looks."""


def _unlikeness(person: Person, run: Person) -> float:
    """Below 1 if the run can be this person's."""
    if person.frames[-1] >= run.frames[0]:
        return np.inf
    left, back = window_around(person.points(-1)), window_around(run.points(0))
    hidden = (
        run.frames[0] - person.frames[-1] <= _BRIEFLY and np.hypot(*left.centre - back.centre) < _NEARBY * left.side
    )
    return look_distance(person.usual_look(), run.usual_look()) / _SAME_PERSON / (2 if hidden else 1)


def joined(runs: list[Person]) -> list[Person]:
    """The people of one shot, from left to right."""
    people: list[Person] = []
    for run in sorted(runs, key=lambda run: run.frames[0]):
        unlike = [_unlikeness(person, run) for person in people]
        if min(unlike, default=np.inf) >= 1:
            people.append(run)
            continue
        person = people.pop(int(np.argmin(unlike)))
        frames, rows = np.append(person.frames, run.frames), np.append(person.rows, run.rows)
        people.append(replace(person, frames=frames, rows=rows, presence=np.append(person.presence, run.presence)))
    return sorted(people, key=lambda person: person.usual_points()[:, 0].mean())
