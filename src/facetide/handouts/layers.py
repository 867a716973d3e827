"""A result as layers, to finish in Photoshop."""

from collections.abc import Iterator
from functools import partial
from operator import call
from pathlib import Path

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.cores import both, each, one_blas_thread
from facetide.errors import UsageError
from facetide.geometry.box import Box
from facetide.geometry.frames import similarity
from facetide.handouts.framing import face_in
from facetide.handouts.separation import mattes_of, separated
from facetide.io.documents.psd import LayerGroup, PixelLayer, write_layers
from facetide.io.files import AnyPath
from facetide.io.images.photo import Photo
from facetide.pipeline.observation import FaceObservation
from facetide.pipeline.progression import Picture, Progression, of_photo
from facetide.rendering.frame import Alignment
from facetide.rendering.warped_head import Head
from facetide.segmentation.mattes import segment

LAYER_SUFFIXES = (".psd",)
_MERGED_STEPS = ("shape",)
"""Steps that are not drawn, since the layer of the next one holds them too."""
_REFERENCE_MARGIN = 2.4
"""How much of a reference is kept round its pupils, in distances between them."""


@one_blas_thread()
def layers(progression: Progression, output: AnyPath) -> list[Path]:
    """Write each picture as Photoshop layers, which flatten to it, under hidden photos to compare it with.

    Args:
        progression: What `age` returned for a photo.
        output: A .psd. For several pictures, put `{age}` or `{host}` in the name.

    Returns:
        The files.
    """
    paths = of_photo(progression).paths(output, LAYER_SUFFIXES)
    if len(paths) < len(progression):
        raise UsageError(f"{output}: each picture needs a file of layers. Put {{age}} or {{host}} in the name.")
    for picture, path in zip(progression, paths, strict=True):
        steps = picture.steps()
        draws = steps.draws or {"base": picture.draw}
        *earlier, last = (name for name in draws if name not in _MERGED_STEPS)
        result = draws[last]()
        drawn, head = both(
            partial(each, call, [draws[name] for name in earlier]), steps.head or partial(_head_in, result, picture)
        )
        stages = {name: photo.pixels for name, photo in zip([*earlier, last], [*drawn, result], strict=True)}
        whole = Box.whole(result.pixels)
        parts = separated(stages, mattes_of(head, whole) if head else {})
        pupils = head.face.irises[:, :2] if head else Alignment(whole.width, whole.height).pupils
        references = [_aligned(name, seen, pupils, whole) for name, seen in _references(progression)]
        description = progression.description([picture])
        write_layers([*parts, LayerGroup("references", references)], result.pixels, path, description)
    progression.saved.extend(paths)
    return paths


def _head_in(result: Photo, picture: Picture) -> Head | None:
    """The head in a drawn picture, if its face is found."""
    face = face_in(result, picture.head)
    return Head(face, segment(result.pyramid, face)) if face else None


def _references(progression: Progression) -> Iterator[tuple[str, FaceObservation]]:
    first, *others = progression.photos
    yield from ((f"relative {number}", face) for number, face in enumerate(progression.relatives, 1))
    yield from ((f"photo {number}", face) for number, face in enumerate(others, 2))
    yield "snapshot", first


def _aligned(name: str, reference: FaceObservation, pupils: Floats, whole: Box) -> PixelLayer:
    """A hidden layer of a photo, turned and scaled so that its pupils lie on these."""
    box = Box.around(pupils.mean(0)[None], _REFERENCE_MARGIN * float(np.hypot(*np.diff(pupils, axis=0)[0])), whole)
    window = similarity(box.from_photo(pupils), reference.landmarks.irises[:, :2]).window(max(box.shape))
    photo, part = reference.photo.pyramid, np.s_[: box.height, : box.width]
    pixels, mask = window.cut(photo)[part], cv2.convertScaleAbs(window.on_photo(photo.shape)[part], alpha=255)
    return PixelLayer(name, box, pixels, mask, visible=False)
