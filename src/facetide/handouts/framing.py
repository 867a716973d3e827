"""Finding the head in a finished picture, and the frame that shows all of it."""

from dataclasses import replace
from functools import cache

import numpy as np

from facetide.cores import one_blas_thread
from facetide.geometry.box import Box
from facetide.geometry.frames import Window
from facetide.io.images.photo import Photo
from facetide.landmarks.detector import NEAR, propose
from facetide.landmarks.mesh import Landmarks, locate
from facetide.landmarks.search import SURE_TURN, covers, find_faces
from facetide.pipeline.progression import Picture
from facetide.segmentation.mattes import segment

_HAIR_MARGIN = 0.1
"""The room round the hair, in sizes of the face."""
_CENTRAL = 0.15
"""How far a face may lie from the middle of its box, as a share of the box."""


def face_in(photo: Photo, head: Box | None) -> Landmarks | None:
    """The face that is nearest to the middle of a head's box, or of the photo. A profile may not be found."""
    box = head or Box.whole(photo.pixels)
    middle = box.corners.mean(0)
    crop = Window(middle, max(box.shape), 0, NEAR.size)
    for _, window in propose(photo.pyramid, NEAR, crop):  # an upright head in its box needs no search
        if covers(crop, window, _CENTRAL) and (face := locate(photo.pyramid, window)).presence > SURE_TURN:
            return face
    return min(find_faces(photo.pyramid), key=lambda face: np.hypot(*face.window.centre - middle), default=None)


@one_blas_thread()
def with_whole_heads(pictures: list[Picture]) -> list[Picture]:
    """The pictures, each drawn once at most, with their frames widened to hold all the hair."""
    framed, frames = [], dict[tuple[Box, int | None], Box]()
    for picture in pictures:
        picture = replace(picture, draw=cache(picture.draw))
        if picture.head is not None:
            if (key := (picture.head, picture.host)) not in frames:  # the ages of one photo share a frame
                frames[key] = _round_hair(picture.draw(), picture.head)
            picture = replace(picture, head=frames[key])
        framed.append(picture)
    return framed


def _round_hair(photo: Photo, head: Box) -> Box:
    if (face := face_in(photo, head)) is None:
        return head
    mattes, whole = segment(photo.pyramid, face), Box.whole(photo.pixels)
    hair = mattes.window.to_photo(np.argwhere(mattes.hair > 0.5)[:, ::-1].astype(np.float32))
    boxes = [head, Box.around(hair, _HAIR_MARGIN * face.size, whole)] if len(hair) else [head]
    return Box.around(np.vstack([box.corners for box in boxes]), 0, whole)
