"""Pictures as the page gets them."""

from dataclasses import replace
from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from facetide.arrays import Pixels
from facetide.cases.case import Case
from facetide.errors import FacetideError
from facetide.geometry.frames import similarity
from facetide.io.images.photo import Photo
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.search import find_faces

LONGEST_SIDE, _THUMBNAIL = 2400, 160
"""Pixels of the whole photo in the page, and of a face in a list."""
_ROOM = 1.5
"""The side of a thumbnail, in sizes of the face."""
_ANCHORS = [*topology.RIGHT_EYE, *topology.LEFT_EYE, topology.NOSE_TIP]
_GROUND = 128, 128, 128


def encoded(pixels: Pixels, kind: str = "JPEG", longest: int = LONGEST_SIDE) -> bytes:
    """The bytes of a picture file for the page, made no larger than it needs."""
    image, file = Image.fromarray(pixels), BytesIO()
    image.thumbnail((longest, longest))
    image.save(file, kind, quality=93, subsampling=0)
    return file.getvalue()


def thumbnail(photo: Photo, face: Landmarks) -> Pixels:
    """One face of a photo, small and upright."""
    return replace(face.window, side=_ROOM * face.size, size=_THUMBNAIL).cut(photo.pyramid)


def largest_face(prediction: Pixels) -> Landmarks:
    """The face that a prediction shows, whatever its view."""
    if not (faces := find_faces(prediction)):
        raise FacetideError("The features of this prediction were not found. Correct the points, or undo.")
    return max(faces, key=lambda face: face.size)


def aligned_photo(case: Case, age: float) -> Pixels:
    """The photo, framed as the prediction is. If that is a new picture, they meet at the eyes and the nose."""
    sitting = case.sitting_at([age])
    if not (case.host or sitting.request.settings.portrait or case.retouched_at([age])):
        return sitting.original
    prediction, own = case.preview(age), sitting.small.observations[0]
    place = similarity(own.landmarks.points[_ANCHORS, :2], largest_face(prediction).points[_ANCHORS, :2])
    matrix = np.column_stack([place.scale * place.rotation, place.translation])
    return cv2.warpAffine(own.photo.pixels, matrix, prediction.shape[1::-1], flags=cv2.INTER_CUBIC, borderValue=_GROUND)


def cover_of(case: Case) -> bytes:
    """The JPEG by which a case is listed: its face, or the whole photo if none was found."""
    view = case.view
    pixels = view.photo.pixels if view.observation is None else thumbnail(view.photo, view.observation.landmarks)
    return encoded(pixels, longest=_THUMBNAIL)
