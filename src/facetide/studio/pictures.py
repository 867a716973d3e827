"""Pictures as the page gets them."""

from dataclasses import replace
from io import BytesIO

from PIL import Image

from facetide.arrays import Pixels
from facetide.cases.case import Case
from facetide.io.images.photo import Photo
from facetide.landmarks.mesh import Landmarks

LONGEST_SIDE, _THUMBNAIL = 2400, 160
"""Pixels of the whole photo in the page, and of a face in a list."""
_ROOM = 1.5
"""Face sizes that a thumbnail shows."""


def encoded(pixels: Pixels, kind: str = "JPEG", longest: int = LONGEST_SIDE) -> bytes:
    """The bytes of a picture file for the page, made no larger than it needs."""
    image, file = Image.fromarray(pixels), BytesIO()
    image.thumbnail((longest, longest))
    image.save(file, kind, quality=93, subsampling=0)
    return file.getvalue()


def thumbnail(photo: Photo, face: Landmarks) -> Pixels:
    """One face of a photo, small and upright."""
    return replace(face.window, side=_ROOM * face.size, size=_THUMBNAIL).cut(photo.pyramid)


def cover_of(case: Case) -> bytes:
    """The JPEG by which a case is listed: its face, or the whole photo if none was found."""
    view = case.view
    pixels = view.photo.pixels if view.observation is None else thumbnail(view.photo, view.observation.landmarks)
    return encoded(pixels, longest=_THUMBNAIL)
