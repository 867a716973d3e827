"""What the page is told and shown of a case."""

import os
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from facetide.arrays import Pixels
from facetide.cases.case import Case
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.notes import Estimated, LargestFace, Note
from facetide.pipeline.observation import quarter_turns

_LONGEST_SIDE = 2400
"""Pixels of the whole photo in the page."""
_SQUARE = 1.2
"""Face sizes that the picker and the editor show."""
_OUTLINES = [
    topology.OVAL[8:29],
    *([*loop, loop[0]] for loop in (topology.RIGHT_EYE, topology.LEFT_EYE, topology.OUTER_LIPS, topology.INNER_LIPS)),
    topology.RIGHT_BROW[:5],
    topology.LEFT_BROW[:5],
]
_HANDLES = {
    "Outline": [234, 58, 150, 379, 288, 454],
    "Chin": [topology.CHIN],
    "Brow": [70, 105, 107, 336, 334, 300],
    "Eye": [33, 159, 133, 145, 362, 386, 263, 374],
    "Nose": [98, topology.NOSE_TIP, 327],
    "Mouth": [61, 0, 291, 17],
}
"""Few enough to drag; each takes its neighbours along."""


def encoded(pixels: Pixels, kind: str = "JPEG") -> bytes:
    """The bytes of a picture file for the page, made no larger than it needs."""
    image, file = Image.fromarray(pixels), BytesIO()
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(file, kind, quality=93, subsampling=0)
    return file.getvalue()


def without_folders(text: str, folder: Path) -> str:
    """The text with the files in a working folder, and in its subfolders, called by their names alone."""
    for each in (*folder.glob("*"), folder):
        text = text.replace(f"{each}{os.sep}", "")
    return text


def _worded(note: Note, case: Case) -> str | None:
    """A note in words about the screen, or None if the page shows its facts elsewhere."""
    match note:
        case Estimated(role="relative" | "also", age=float() | int() as age):
            whose = "A relative" if note.role == "relative" else "The person in another photo"
            return f"{whose} is taken to be about {age:.0f}. If you know the age, enter it under Photos."
        case Estimated() | LargestFace():
            return None
    return without_folders(note.text, case.folder)


def _square(face: Landmarks) -> list[float]:
    side = float(_SQUARE * face.size)
    return [*(face.window.centre - side / 2).tolist(), side, side]


def survey(case: Case) -> dict[str, Any]:
    """All that the page needs besides pictures. It raises whatever is wrong with the settings."""
    view = case.view
    facts = {
        "medium": case.medium,
        "size": view.photo.pixels.shape[1::-1],
        "frames": view.frames,
        "faces": [
            {"number": number, "box": _square(face), "turns": quarter_turns(face)}
            for number, face in view.faces.items()
        ],
        "other_model": case.saved_with != case.model.card["id"],
    }
    if (observation := view.observation) is None:
        return facts
    sitting, points = case.sitting, observation.landmarks.points[:, :2].astype(float).round(2)
    if case.host is not None:
        case.find_face(case.host)  # one with no face is refused
    box = sitting.box
    return facts | {
        "found": True,
        "turns": observation.quarter_turns,
        "notes": [words for note in (*view.notes, *sitting.notes) if (words := _worded(note, case))],
        "chosen": next((number for number, face in view.faces.items() if face is observation.landmarks), None),
        "estimate": asdict(observation.estimate),
        "from_age": sitting.person.age,
        "age_is_known": sitting.person.age_is_known,
        "age": case.age,
        "today": case.age_today,
        "head": [box.left, box.top, box.width, box.height],
        "square": _square(observation.landmarks),
        "outlines": [points[outline].tolist() for outline in _OUTLINES],
        "handles": [
            {"name": name, "landmark": landmark, "at": points[landmark].tolist()}
            for name, landmarks in _HANDLES.items()
            for landmark in landmarks
        ],
    }
