"""The mattes of one head: person, hair, skin and glasses."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.frames import Window
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.filters import blur, ramp
from facetide.segmentation.head import lay_out
from facetide.segmentation.parts import sort_pixels
from facetide.segmentation.person import person_chance

_SIZE = 288
_SIDE, _DROP = 2.8, 0.1
"""Face sizes: the window's side, and how far its centre lies below the face's."""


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


def _tones(picture: Pixels) -> Floats:
    red, green, blue = cv2.split(cv2.log(picture + np.float32(20)))
    return np.array([0.3 * red + 0.55 * green + 0.15 * blue, red - green, green - blue])


def _within(window: Window, shape: tuple[int, ...]) -> Floats:
    """1 where the window lies on the photo."""
    corners = window.from_photo(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * shape[1::-1] - 0.5)
    canvas = np.zeros((window.size, window.size), np.float32)
    return cv2.fillConvexPoly(canvas, np.rint(corners).astype(np.int32), 1)


def segment(pixels: Pixels, landmarks: Landmarks) -> Mattes:
    """The mattes of the person whose face has these landmarks."""
    face = landmarks.window
    down = np.array([-np.sin(face.angle), np.cos(face.angle)])
    window = Window(face.centre + _DROP * landmarks.size * down, _SIDE * landmarks.size, face.angle, _SIZE)
    coarse = replace(window, size=_SIZE // 2)

    def halve(image: np.ndarray) -> np.ndarray:
        return cv2.resize(image, (coarse.size, coarse.size), interpolation=cv2.INTER_AREA)

    picture, seen = window.cut(pixels), _within(window, pixels.shape)
    light = _tones(picture)[0]
    texture = cv2.medianBlur(halve(abs(light - cv2.medianBlur(light, 5))), 5)
    head = lay_out(landmarks, coarse)
    chances = sort_pixels(_tones(halve(picture)), blur(texture, 1), person_chance(pixels, coarse), halve(seen), head)
    skin, hair, _, background = (ramp(cv2.resize(blur(c, 0.6), (_SIZE, _SIZE)), 0.1, 0.9) for c in chances)
    return Mattes(window, (1 - background) * seen, hair * seen, skin * seen, np.zeros_like(seen))
