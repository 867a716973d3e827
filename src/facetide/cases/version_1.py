"""Bringing the settings of a clip's case from version 1 of the format up to date."""

from dataclasses import replace

import numpy as np

from facetide.io.documents.case import Mark
from facetide.io.video.reading import Clip
from facetide.tracking.track import Track


def in_square_pixels(marks: tuple[Mark, ...], clip: Clip) -> tuple[Mark, ...]:
    """The marks of version 1, which lay in a clip's stored pixels, where they are on its frames as shown."""
    across, down = np.divide(clip.square_size, clip.size)[:: -1 if clip.is_sideways else 1].tolist()
    return tuple(replace(m, x=m.x * across + (across - 1) / 2, y=m.y * down + (down - 1) / 2) for m in marks)


def in_whole_clip(face: int, frame: int, followed: Track) -> int:
    """The number of the person whom version 1 counted from the left within the shot of a frame."""
    shot = np.searchsorted(followed.cuts, frame, "right")
    across = {}
    for number, person in enumerate(followed.people, 1):
        if len(indices := np.flatnonzero(np.searchsorted(followed.cuts, person.frames, "right") == shot)):
            across[number] = np.median([person.points(index)[:, 0].mean() for index in indices.tolist()])
    return sorted(across, key=across.__getitem__)[face - 1] if face <= len(across) else face
