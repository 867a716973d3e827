"""Super-resolution: from the soft light and dark of a face to the edges that a sharp photo of it would show.

An average face's edges would give everybody the same nostrils and the same fold in the lids. A network draws those
that go with this face, at twice the resolution. It works on the picture's left half.
"""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import blur, weighted_blur
from facetide.geometry.unet import Network
from facetide.portrait.relief import HALF, LEFT, PER_MILLIMETRE, UNIT, Expectation
from facetide.portrait.zones import FaceZones

FEATURES = slice(32, 256), slice(16, 112)
"""The part of the half in which the network works: from above the brows to the chin."""
_STRONGEST, _SPECKLE = 0.2, 0.8
"""Log brightness, and pixels of blur. A face that is unlike any of its lessons makes the network speckle."""
_SPECKS, _RIM, _PLAIN = 0.8, 2.0, 2.6
"""Millimetres of blur: everywhere, on the rims of the eyes and the lips, and on plain skin."""


def softened(relief: Floats, zones: FaceZones) -> Floats:
    """(H, W / 2) a relief without the fine detail that cannot be trusted in a snapshot."""
    outside = zones.clear_of_openings[LEFT]
    # Whites and teeth show on the rims wherever a mark is a little off.
    rims = np.maximum(1 - outside, zones.lips[LEFT])
    relief = relief + (weighted_blur(relief, outside + 1e-3, _RIM * PER_MILLIMETRE) - relief) * rims
    # On plain skin, fine detail is food, grain or a mole that would show on both sides.
    relief += (blur(relief, _PLAIN * PER_MILLIMETRE) - relief) * (1 - zones.close_features[LEFT])
    return blur(relief, _SPECKS * PER_MILLIMETRE)


def network_inputs(
    soft: Floats, expectation: Expectation, age: float, male: float, smile: float, blurred: float
) -> Floats:
    """The layers that the network reads. `blurred` is 0 for a result as sharp as the studio's photos."""
    constants = (np.full(HALF, value, np.float32) for value in (np.sqrt(age) / 2 - 2.5, male - 0.5, smile, blurred))
    return cv2.merge([soft / np.float32(UNIT), *expectation.places, *constants])[FEATURES]


def doubled(half: Floats) -> Floats:
    """A picture at twice the resolution."""
    return cv2.resize(half, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)


def sharp_detail(soft: Floats, expectation: Expectation, network: Network, age: float, male: float) -> Floats:
    """(2 H, W) what a sharp photo adds to a softened departure from the mean face."""
    detail = np.zeros((HALF[0], 2, HALF[1], 2), np.float32)
    cells = network(network_inputs(soft, expectation, age, male, 0, 0))
    detail[FEATURES[0], :, FEATURES[1]] = UNIT * cells.reshape(2, 2, *cells.shape[1:]).transpose(2, 0, 3, 1)
    return blur(_STRONGEST * np.tanh(detail.reshape(2 * HALF[0], -1) / _STRONGEST), _SPECKLE)
