"""The summary of a case that the page is sent: its faces, landmarks, ages and notes."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from facetide.attributes.edits import FEATURES, landmark_moves
from facetide.cases.case import Case
from facetide.errors import FacetideError
from facetide.fitting.landmarks import fit_landmarks
from facetide.io.documents.case import AddedPhoto, CaseSettings
from facetide.io.images.photo import read_photo
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.search import covers
from facetide.pipeline.clips.cast import spoken
from facetide.portrait.choices import HAIRSTYLES
from facetide.settings.ages import Day
from facetide.settings.record import MOST_EDIT
from facetide.studio.folder import next_due
from facetide.studio.pictures import largest_face
from facetide.studio.wording import for_the_page, note_for_the_page

_SQUARE = 1.2
"""The side of the square that the editor shows, in sizes of the face."""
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
"""The landmarks that can be dragged. Each takes its neighbours along."""


def _square(face: Landmarks) -> list[float]:
    side = float(_SQUARE * face.size)
    return [*(face.window.centre - side / 2).tolist(), side, side]


def _faces(case: Case) -> list[dict[str, Any]]:
    """The faces to choose from. A clip's person who is not on this frame has another `frame` that shows them."""
    shown = case.view.faces
    return [
        {"number": one.number, "seconds": spoken(one.seconds), "frame": None if one.number in shown else one.frame}
        for one in case.cast
    ] or [{"number": number, "centre": face.window.centre.tolist()} for number, face in shown.items()]


def _added_photos(case: Case) -> dict[str, dict[str, int]]:
    """For each added photo, how many faces it shows and which is the largest."""
    photos, given = {}, case.settings
    for added in (*given.hosts, *given.also, *given.relatives):
        case.face_of(added)  # one that lacks the face is refused
        faces, largest = case.faces_in(case.folder / added.file), case.face_of(AddedPhoto(added.file))
        photos[added.file] = {"faces": len(faces), "largest": [face is largest for face in faces].index(True) + 1}
    return photos


def _notes(case: Case) -> list[str]:
    given, notes = case.settings, [*case.view.notes, *(case.sitting.notes if case.view.observation else [])]
    words = [note_for_the_page(note, case.folder) for note in notes]
    for added in (*given.hosts, *given.also, *given.relatives):
        if added.face is None and len(case.faces_in(case.folder / added.file)) > 1:
            words.append(f"The largest face in {Path(added.file).name} is used. Choose the face under Photos.")
    if given.retouched and case.view.observation:
        age = int(given.retouched.age or 0)
        is_shown = f"Your retouched picture is the prediction at {age}, whatever the look. Remove it under Export."
        is_kept = f"Your retouched picture is of the age {age}, so it is not used at this one."
        words.append(is_shown if case.retouched_at([case.age]) else is_kept)
    if case.saved_with != case.model.card["id"]:
        words.append("This case was made with another model, so it may look different now.")
    return [*dict.fromkeys(words)]


def _check_handouts(case: Case) -> None:
    """Refuse now what an export would refuse later."""
    outputs = case.outputs([case.age], poster=case.folder / "poster.pdf")
    Day().parse(case.settings.issued, "the date of issue")
    if outputs.logo is not None:
        read_photo(outputs.logo)
    if outputs.retouched is not None:
        case.preview()


def _facts(case: Case) -> dict[str, Any]:
    view = case.view
    facts = {
        "medium": case.medium,
        "size": view.photo.pixels.shape[1::-1],
        "frames": view.frames,
        "faces": _faces(case),
        "photos": _added_photos(case),
        "notes": _notes(case),
    }
    if (observation := view.observation) is None:
        return facts
    _check_handouts(case)
    face = observation.refined if case.medium == "photo" else observation.landmarks  # a clip's are those of its track
    sitting, points = case.sitting, face.points[:, :2].astype(float).round(2)
    box, window, due = sitting.box, observation.landmarks.window, next_due(case.settings)
    return facts | {
        "found": True,
        "turns": observation.quarter_turns,
        "chosen": next((number for number, one in view.faces.items() if covers(one.window, window)), None),
        "estimate": asdict(observation.estimate),
        "from_age": sitting.person.age,
        "age_is_known": sitting.person.age_is_known,
        "age": case.age,
        "is_portrait": case.sitting_at([case.age]).request.settings.portrait,
        "hairstyles": HAIRSTYLES["male" if sitting.person.male > 0.5 else "female"],
        "today": case.age_today,
        "due": due and due.isoformat(),
        "head": [box.left, box.top, box.width, box.height],
        "square": _square(observation.landmarks),
        "outlines": [points[outline].tolist() for outline in _OUTLINES],
        "handles": [
            {"name": name, "landmark": landmark, "at": points[landmark].tolist()}
            for name, landmarks in _HANDLES.items()
            for landmark in landmarks
        ],
    }


def summary_of(case: Case, settings: CaseSettings) -> dict[str, Any]:
    """All that the page needs besides pictures, with the `problem` that these settings have, if any.

    The facts are then those of the face alone, so that the case still opens and can be put right.
    """
    case.settings = settings
    try:
        return _facts(case) | {"problem": None}
    except FacetideError as error:
        bare = CaseSettings(settings.source, settings.companions, settings.turns)
        face_alone = replace(bare, frame=settings.frame, face=settings.face, marks=settings.marks)
        if settings == bare:
            raise
        facts = summary_of(case, bare if settings == face_alone else face_alone)
        return facts | {"problem": for_the_page(error.plain, case.folder)}
    finally:
        case.settings = settings


def features(case: Case, age: float | None) -> dict[str, Any]:
    """The place of each feature on the prediction, and the matrix that turns a drag there into an edit."""
    look = case.settings.look
    case.update(look=replace(look, edit={}), retouched=None)  # the detector would see only a part of each move
    pixels = case.preview(age)
    face = largest_face(pixels)
    scene = fit_landmarks(case.model.morphable, face.points).scene
    to_pixels = scene.scale * scene.rotation[:2, :2] * [[1], [-1]] * look.shape
    points = face.points[:, :2] + landmark_moves(look.edit.items())[:, :2] @ to_pixels.T
    return {
        "size": pixels.shape[1::-1],
        "places": {name: points[landmarks[0]].tolist() for name, landmarks in FEATURES.items()},
        "to_millimetres": np.linalg.pinv(to_pixels).tolist(),
        "most": MOST_EDIT,
    }
