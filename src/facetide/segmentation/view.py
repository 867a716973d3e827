"""A head as the parts network sees it: an upright window, with what other networks already know of it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import resize
from facetide.geometry.frames import Cuttable, Window
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.network import run_network
from facetide.segmentation.filters import weighted_mean
from facetide.segmentation.head import outside_face

SIZE = 144
SIDE, _DROP = 2.8, 0.1
"""Face sizes: the window's side, and how far its centre lies below the face's."""
_SELFIE_SIZE = 256
_ROUGHNESS_GAIN = 10


@dataclass(frozen=True)
class HeadView:
    """The parts network's view of a head, as maps of `SIZE` pixels a side."""

    picture: Floats
    """(H, W, 3) sRGB, from 0 to 1."""
    seen: Floats
    """1 on the photo."""
    person: Floats
    """By MediaPipe's selfie network."""
    outside: Floats
    """Face sizes from the face's outline, negative inside."""
    roughness: Floats
    """From 0 to 1: the detail that is too fine for `picture`, such as strands, stubble and the wire of glasses."""

    @property
    def downward(self) -> Floats:
        """-1 straight above the face, and 1 straight below it."""
        return cv2.Sobel(self.outside, cv2.CV_32F, 0, 1, scale=SIZE / SIDE / 8)

    def inputs(self) -> Floats:
        """(H, W, 9), each channel of about unit range, and 0 beyond the photo."""
        red, green, blue = cv2.split(cv2.log(self.picture + 0.06))  # the logarithm opens up the shadows
        light = (red + 2 * green + blue) / 4
        light -= weighted_mean(light, (self.outside < 0) * self.seen) - 0.5
        tones = [light, green + 1, 3 * (red - green), 3 * (green - blue), 3 * self.roughness]
        layout = [1, 2 * self.person - 1, np.tanh(3 * self.outside), self.downward]
        return cv2.merge([channel * self.seen for channel in tones + layout])


def head_window(landmarks: Landmarks, size: int) -> Window:
    """The upright square round a head, `size` pixels a side."""
    face = landmarks.window
    down = np.array([-np.sin(face.angle), np.cos(face.angle)])
    return Window(face.centre + _DROP * landmarks.size * down, SIDE * landmarks.size, face.angle, size)


def view_head(pixels: Cuttable, landmarks: Landmarks) -> HeadView:
    """The view of the head with these landmarks."""
    window, shape = head_window(landmarks, SIZE), (SIZE, SIZE)
    picture = replace(window, size=_SELFIE_SIZE).cut(pixels) / np.float32(255)
    person = run_network("selfie_segmentation", picture)[0][..., 0]
    outside = outside_face(landmarks, window)
    light = cv2.log(cv2.extractChannel(picture, 1) + 0.1)
    roughness = np.sqrt(np.tanh(_ROUGHNESS_GAIN * resize(abs(light - cv2.medianBlur(light, 3)), shape)))
    return HeadView(resize(picture, shape), window.on_photo(pixels.shape), resize(person, shape), outside, roughness)
