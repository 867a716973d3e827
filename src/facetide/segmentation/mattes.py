"""The mattes of one head: person, hair, skin and glasses."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import ramp
from facetide.geometry.frames import Window
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.colours import roughness_of, tones_of
from facetide.segmentation.covering import uncover
from facetide.segmentation.filters import blur, resized
from facetide.segmentation.glasses import find_glasses
from facetide.segmentation.head import Head, lay_out
from facetide.segmentation.parts import sort_pixels
from facetide.segmentation.person import person_chance

_SIZE = 288
_SIDE, _DROP = 2.8, 0.1
"""Face sizes: the window's side, and how far its centre lies below the face's."""
_EYES = slice(70, 170), slice(70, 218)
"""The rows and columns of the window in which glasses can lie."""


@dataclass(frozen=True)
class Mattes:
    """Each is float32, from 0 to 1, covers `window`, and is zero beyond the photo's border."""

    window: Window
    person: Floats
    hair: Floats
    """Scalp hair, with the fringe."""
    skin: Floats
    """The uncovered face, ears, neck and bald scalp, with eyes, brows, lips and beard."""
    glasses: Floats
    """Frames, and dark lenses."""


def _margins(picture: Floats, seen: Floats, head: Head) -> Floats:
    """The pure black that pads a turned or boxed photo, and that would pass for black hair."""
    black = (picture.max(0) < 2.5) | (seen < 0.5)
    count, labels = cv2.connectedComponents(cv2.morphologyEx(black.astype(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5))))
    reaches_out = np.bincount(labels[(head.outside > 0.5) & (seen > 0.5)], minlength=count) > 0.1 * head.size**2
    reaches_out[0] = False
    return cv2.dilate(reaches_out[labels].astype(np.float32), np.ones((3, 3)))


def _within(window: Window, shape: tuple[int, ...]) -> Floats:
    """1 where the window lies on the photo."""
    corners = window.from_photo(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * shape[1::-1] - 0.5)
    canvas = np.zeros((window.size, window.size), np.float32)
    return cv2.fillConvexPoly(canvas, np.rint(corners).astype(np.int32), 1)


def _distance(window: Window, face: Landmarks) -> Floats:
    """From the middle of a face, in its own size."""
    x, y = window.from_photo(face.window.centre)
    rows, columns = np.indices((window.size, window.size), np.float32)
    return cv2.magnitude(columns - float(x), rows - float(y)) * float(window.step / face.size)


def segment(pixels: Pixels, landmarks: Landmarks, others: Iterable[Landmarks] = ()) -> Mattes:
    """The mattes of the person whose face has these landmarks. `others` are faces whose heads to keep off."""
    face = landmarks.window
    down = np.array([-np.sin(face.angle), np.cos(face.angle)])
    window = Window(face.centre + _DROP * landmarks.size * down, _SIDE * landmarks.size, face.angle, _SIZE)
    coarse = replace(window, size=_SIZE // 2)

    picture, seen = np.array(cv2.split(window.cut(pixels)), np.float32), _within(window, pixels.shape)
    light, head = tones_of(picture)[0], lay_out(landmarks, coarse)
    small, small_seen, rough = (resized(image, head.face.shape) for image in (picture, seen, roughness_of(light)))
    tones, texture = tones_of(small), blur(cv2.medianBlur(rough, 5), 1)
    free = np.maximum(1 - _margins(small, small_seen, head), head.face)
    for other in others:
        if other is not landmarks:
            free *= ramp(_distance(coarse, other) - _distance(coarse, landmarks), -0.15, 0.05)
    person = person_chance(pixels, coarse) * free
    skin, hair, background = sort_pixels(tones, texture, person, small_seen, head)
    skin, hair = uncover(tones, texture, skin * small_seen * free, hair * small_seen * free, head)
    person, skin, hair = (
        ramp(resized(blur(chance, 0.6), seen.shape), 0.1, 0.9) * seen for chance in (1 - background, skin, hair)
    )
    frames, lenses = np.zeros((2, _SIZE, _SIZE), np.float32)
    points = window.from_photo(landmarks.points[:, :2]) - [_EYES[1].start, _EYES[0].start]
    frames[_EYES], lenses[_EYES] = find_glasses(light[_EYES], points, _SIZE / _SIDE)
    glasses = np.maximum(frames * (1 - hair), lenses) * seen
    return Mattes(window, person, hair * (1 - lenses), skin * (1 - lenses), glasses)
