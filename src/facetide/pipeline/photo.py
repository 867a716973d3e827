"""Changing the faces in a photo."""

from functools import partial

import numpy as np

from facetide.appearance.anatomy import FIRST_CREASE
from facetide.arrays import Pixels
from facetide.cores import both
from facetide.errors import UsageError
from facetide.geometry.fields import resize
from facetide.io.files import check_output
from facetide.io.images.photo import Photo, PhotoSource, read_photo
from facetide.pipeline.observation import FaceFinder, FaceObservation, added_face, find, head_box
from facetide.pipeline.progression import OUTPUT_SUFFIXES, Picture, Progression
from facetide.pipeline.request import Request
from facetide.pipeline.subject import Relatives, Subject
from facetide.pipeline.views import as_portraits, in_hosts, in_own_photo, suits_a_portrait, view_of
from facetide.settings.record import ATTRIBUTES, PHOTOS, Settings, options_in

_ASPECT_TOLERANCE = 0.02
"""The share by which the proportions of a mask may differ from its photo's."""


def change_photo(request: Request) -> Progression:
    """Find the faces that are meant, and return their pictures, which are fitted and drawn when asked for."""
    settings, view = request.settings, view_of(request.settings)
    if settings.output is not None:
        check_output(settings.output, OUTPUT_SUFFIXES, request.inputs())
    faces = find(settings.model, request.source, settings.face, settings.points)
    find_face = partial(added_face, faces[0].model)
    if len(faces) > 1 and (view is not in_own_photo or settings.given(options_in(PHOTOS))):
        raise UsageError(f"{faces[0].photo.name}: more photos, a mask and other views are for one face. Choose one.")
    needs_fit = max(settings.to, default=0) > FIRST_CREASE or settings.given(ATTRIBUTES)
    if view in (as_portraits, in_hosts) and needs_fit:  # beside the frontal view, since neither needs the other
        _ = faces[0].refined
        both(lambda: faces[0].frontal, lambda: faces[0].fit)
    return progression_of(request, [subject_of(face, settings, find_face) for face in faces], find_face)


def subject_of(face: FaceObservation, settings: Settings, find_face: FaceFinder) -> Subject:
    """The person whose face this is, with their other photos, relatives and protected areas."""
    protected = None if settings.protect is None else _protected(settings.protect, face.photo)
    relatives = [(find_face(source), age) for source, age in settings.relative]
    family = [relative.aging(age, None, role="relative") for relative, age in relatives]
    kin = Relatives(family, settings.relative_amount, settings.relative_region, [relative for relative, _ in relatives])
    faces, known = [face], [face.age_and_sex_by(settings)]
    for source, age in settings.also:
        faces.append(other := find_face(source))
        known.append(other.age_and_sex(age, known[0].male, settings.seed, oldest=settings.age_last_seen, role="also"))
    return Subject(faces, known, kin if family else None, protected)


def progression_of(request: Request, subjects: list[Subject], find_face: FaceFinder) -> Progression:
    """The subjects at each of the request's ages, in the view that it asks for."""
    settings, first = request.settings, subjects[0].known[0]
    faces = [subject.observations[0] for subject in subjects]
    kinship = f"{len(settings.relative)} by {settings.relative_amount:g} {' '.join(settings.relative_region)}".strip()
    more = {
        "sex": settings.sex or f"{first.male:.0%} male (estimated)",
        "hosts": len(settings.into),
        "more photos": len(settings.also),
        "protected area": settings.protect is not None and "yes",
        "relatives": settings.relative and kinship,
        "turn": settings.turn,
    }
    original = Picture(first.age, None, lambda: faces[0].photo, head_box(faces), faces[0].quarter_turns)
    pictures = view_of(settings)(subjects, settings.to, request, find_face)
    made_with = request.described(faces[0].model, more)
    subject, has_grown = subjects[0], len(subjects) == 1 and suits_a_portrait(settings, first.age)
    return Progression(
        original=original,
        age_is_known=first.age_is_known,
        pictures=pictures,
        made_with=made_with,
        inputs=request.inputs(),
        observation=faces[0],
        notes=request.notes,
        request=request,
        photos=subject.observations,
        relatives=subject.relatives.faces if subject.relatives else [],
        poster_pictures=as_portraits(subjects, settings.to, request, find_face) if has_grown else pictures,
    )


def _protected(mask: PhotoSource, photo: Photo) -> Pixels:
    given = read_photo(mask)
    (height, width), (rows, columns) = photo.pixels.shape[:2], given.pixels.shape[:2]
    if abs(columns * height / (rows * width) - 1) > _ASPECT_TOLERANCE:
        raise UsageError(f"{given.name}: this mask has not the photo's shape. Make it {width} x {height} pixels.")
    return resize(np.ascontiguousarray(given.pixels[..., 1]), (height, width))
