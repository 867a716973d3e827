"""A second opinion on which groups a face is like: a convolutional network, which reads its features and shape.

It errs on other photos than the Complexions' own network does, so their mean is seldom far wrong.
"""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA, resize
from facetide.geometry.unet import Network
from facetide.model.colour import luma
from facetide.portrait.canvas import Canvas
from facetide.portrait.frontal import FrontalFace
from facetide.portrait.zones import FaceZones

SIZE = 96, 80
GAIN = 4.0
"""From the mean of the network's outputs to log odds."""


def miniature(face: FrontalFace, canvas: Canvas) -> Floats:
    """(H, W, 6) log colour, how well each place is seen, and the millimetres by which it lies off the canvas's."""
    moves = canvas.on_face(canvas.mesh(face.shape) - canvas.vertices)
    return np.dstack([resize(layer, SIZE) for layer in (face.logs, face.seen, moves)])


def pooling(zone: Floats) -> Floats:
    """(H, W) weights that take the mean of a miniature over a zone."""
    small = resize(zone, SIZE)
    return small / small.sum()


def network_inputs(small: Floats, age: float, zones: FaceZones) -> Floats:
    """A miniature's brightness and hue beside its skin's, its other layers, its skin's brightness and the age."""
    skin = np.tensordot(pooling(zones.face * (1 - zones.features)), small[..., :3], 2)
    own = small[..., :3] - skin
    brightness = luma(own)
    hues = [8 * (own[..., channel] - brightness) for channel in (0, 2)]
    constants = (np.full(SIZE, value, np.float32) for value in (3 * (skin @ LUMA + 0.5), np.sqrt(age) / 2 - 2.5))
    return cv2.merge([3 * brightness, *hues, small[..., 3].copy(), small[..., 4] / 3, small[..., 5] / 3, *constants])


def group_scores(face: FrontalFace, age: float, network: Network, canvas: Canvas, zones: FaceZones) -> Floats:
    """(G,) log odds."""
    return GAIN * np.tensordot(network(network_inputs(miniature(face, canvas), age, zones)), pooling(zones.face), 2)
