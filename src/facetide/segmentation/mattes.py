"""The mattes of one head: person, hair, skin, glasses and beard."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.cores import both
from facetide.geometry.fields import ramp
from facetide.geometry.frames import Cuttable, Window
from facetide.geometry.polygons import polygon
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.colours import tones_of
from facetide.segmentation.filters import resized, weighted_mean
from facetide.segmentation.glasses import EYE_BAND, GlassesOutline, trace_glasses
from facetide.segmentation.head import features
from facetide.segmentation.parts import HeadPart, part_chances
from facetide.segmentation.scalp import hair_and_skin
from facetide.segmentation.view import SIDE, SIZE, head_window, view_head

_SIZE = 2 * SIZE
_EYES = slice(70, 170), slice(70, 218)
"""The rows and columns of the window in which glasses can lie."""


@dataclass(frozen=True)
class Mattes:
    """The mattes of one head: float32 from 0 to 1, over `window`, and zero beyond the photo's border."""

    window: Window
    person: Floats
    hair: Floats
    """Scalp hair, with the fringe."""
    skin: Floats
    """The uncovered face, ears, neck and bald scalp, with eyes, brows, lips and beard."""
    glasses: Floats
    """Frames, and dark lenses."""
    beard: Floats
    """The part of the skin on which facial hair shows, from stubble to a long beard."""
    trust: float = 1.0
    """From 0 to 1: how sure it is that the hair, as a whole, is hair."""

    @property
    def bare(self) -> Floats:
        """The skin that no glasses cover."""
        return self.skin * (1 - self.glasses)

    def mapped(self, function: Callable[[np.ndarray], np.ndarray], window: Window) -> "Mattes":
        """The mattes that a function makes of each of these, over a window."""
        person, hair, skin, glasses, beard = map(
            function, (self.person, self.hair, self.skin, self.glasses, self.beard)
        )
        return Mattes(window, person, hair, skin, glasses, beard, self.trust)


def _distance(window: Window, face: Landmarks) -> Floats:
    """From the middle of a face, in its own size."""
    x, y = window.from_photo(face.window.centre)
    rows, columns = np.indices((window.size, window.size), np.float32)
    return cv2.magnitude(columns - float(x), rows - float(y)) * float(window.step / face.size)


def _traced_glasses(pixels: Cuttable, landmarks: Landmarks) -> GlassesOutline:
    """The likeliest spectacles, in the part of the head's window where they can lie."""
    window = head_window(landmarks, _SIZE)
    light = tones_of(np.array(cv2.split(window.cut(pixels)[_EYES]), np.float32))[0]
    points = window.from_photo(landmarks.points[:, :2]) - [_EYES[1].start, _EYES[0].start]
    return trace_glasses(light, points, _SIZE / SIDE)


def segment(pixels: Cuttable, landmarks: Landmarks, others: Iterable[Landmarks] = ()) -> Mattes:
    """The mattes of the person whose face has these landmarks. `others` are faces whose heads to keep off."""
    window = head_window(landmarks, _SIZE)
    view, spectacles = both(lambda: view_head(pixels, landmarks), lambda: _traced_glasses(pixels, landmarks))
    chances, free, coarse = part_chances(view), view.seen, replace(window, size=SIZE)
    for other in others:
        if other is not landmarks:
            free = free * ramp(_distance(coarse, other) - _distance(coarse, landmarks), -0.15, 0.05)
    hair, skin, trust = hair_and_skin(chances.parts * free, view, features(landmarks, coarse))
    seen = window.on_photo(pixels.shape)
    person, skin, hair, beard = (
        ramp(resized(chance, seen.shape), 0.15, 0.85) * seen
        for chance in ((1 - chances.parts[HeadPart.BACKGROUND]) * free, skin, hair, chances.beard * free)
    )
    band = polygon(free.shape, coarse.from_photo(landmarks.points[EYE_BAND, :2]))
    frames, lenses = mattes = np.zeros((2, _SIZE, _SIZE), np.float32)
    mattes[:, *_EYES] = spectacles.mattes(weighted_mean(chances.glasses, band))
    glasses = np.maximum(frames * (1 - hair), lenses) * seen
    return Mattes(window, person, hair * (1 - lenses), skin * (1 - lenses), glasses, beard, trust)
