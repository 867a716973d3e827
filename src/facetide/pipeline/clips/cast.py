"""Who was found in a clip, for the user to choose from."""

from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Pixels
from facetide.io.video.reading import Clip, frames_at
from facetide.landmarks.mesh import window_around
from facetide.pipeline.clips.people import reference_frames
from facetide.tracking.track import Track

_SIZE, _ROOM = 192, 1.25
"""A picture's pixels, and its side over that of the tracker's crop."""


@dataclass(frozen=True)
class CastMember:
    """One person of a clip."""

    number: int
    """What `face` takes to choose them."""
    frame: int
    """A frame that shows them well."""
    picture: Pixels
    """Their head in it, upright and square."""
    seconds: list[tuple[float, float]]
    """The start and the end of each stretch that shows them."""


def cast_of(clip: Clip, track: Track) -> list[CastMember]:
    """Everybody in a clip's track, in the order of their numbers."""
    best, cast = [reference_frames(person, track)[0] for person in track.people], []
    with closing(clip.frames()) as frames:
        for number in sorted(set(best)):
            pixels = frames_at(frames, {number})[number].pixels
            for index in np.flatnonzero(np.equal(best, number)).tolist():
                person = track.people[index]
                window = window_around(track.faces_in(number)[person])
                picture = replace(window, side=_ROOM * window.side, size=_SIZE).cut(pixels)
                cast.append(CastMember(index + 1, number, picture, track.seconds(person.frames)))
    return sorted(cast, key=lambda member: member.number)


def spoken(spans: list[tuple[float, float]]) -> str:
    """Stretches of time in words. Those that would read as one are joined."""
    joined: list[list[float]] = []
    for start, end in spans:
        start, end = np.floor(10 * start + 1e-6) / 10, np.ceil(10 * end - 1e-6) / 10
        if joined and start <= joined[-1][1]:
            joined[-1][1] = end
        else:
            joined.append([start, end])
    return ", ".join(f"{start:.1f} to {end:.1f} s" for start, end in joined)
