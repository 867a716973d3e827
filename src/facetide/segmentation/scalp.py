"""From the chance of each part at each pixel to one person's hair, judged as a whole."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.segmentation.colours import tones_of
from facetide.segmentation.filters import blur, local_mean, touching, weighted_mean
from facetide.segmentation.parts import HeadPart
from facetide.segmentation.view import HeadView

_HATTED = 0.25, 0.5
"""The share of a hat in what lies on top of the head, when it is surely a mistake and when it is surely there."""
_TOLERANCE = 0.2
"""Log ratio by which a pixel's colour may differ from that of its part nearby."""
_FRINGE_ODDS = 2
"""Added to the odds of hair on the forehead, where the network takes a thin fringe for skin."""
_TRUSTED = 0.55, 0.78
"""The network's mean chance of hair over the matte, when nothing is greyed and when all is."""
_UNDER_HAT = 0.6
"""The trust in hair below a hat, whose shadow leaves the matte ragged."""
_REACH = 8
"""Pixels over which a part's colour is taken."""
_BLUE = -0.35, -0.22
"""Yellowness, less that of the light, of dark blue cloth and of the coldest black hair."""


def _hatted(chances: Floats, view: HeadView) -> float:
    top = ramp(view.downward, -0.5, -0.8) * ramp(view.outside, 0.5, 0.3)
    hair, hat = (np.vdot(chances[part], top) for part in (HeadPart.HAIR, HeadPart.HAT))
    return float(ramp(hat / (hat + hair + 1), *_HATTED))


def _by_colour(chances: Floats, tones: Floats) -> Floats:
    """Weighs each of (parts, H, W) chances by how like the pixel is to the sure ones nearby."""
    tones = tones * np.array([1, 2, 2], np.float32)[:, None, None]  # shadows make lightness a weaker clue
    usual = (local_mean(tones, chance**4, _REACH) for chance in chances)
    misses = np.array([((tones - colour) ** 2).sum(0) for colour in usual])
    return chances / (1 + misses / _TOLERANCE**2) + 1e-9


def _trust(chances: Floats, hair: Floats, yellow: Floats) -> float:
    body = ramp(hair, 0.3, 0.7)
    warmth = weighted_mean(yellow, body) - 0.4 * weighted_mean(yellow, chances[HeadPart.SKIN])
    return float(ramp(weighted_mean(chances[HeadPart.HAIR], body), *_TRUSTED) * ramp(warmth, *_BLUE))


def settle(chances: Floats, view: HeadView, features: Floats) -> tuple[Floats, Floats, float]:
    """The hair that grows from this head, the skin, and how far to trust that hair, from 0 to 1."""
    hatted, hair, hat = _hatted(chances, view), chances[HeadPart.HAIR], chances[HeadPart.HAT]
    # What could be either is hat on a covered head, and hair on a bare one.
    hair = hatted * hair * ramp(blur(hat, 2), 0.3, 0.08) + (1 - hatted) * (hair + hat * ramp(hat, 0.75, 0.45))
    rivals = np.array([hair, chances[HeadPart.SKIN], chances[HeadPart.CLOTHES]])
    tones = tones_of(255 * np.array(cv2.split(view.picture)))
    odds = _by_colour(rivals, tones)
    odds[0] *= 1 + _FRINGE_ODDS * ramp(view.outside, 0, -0.06) * ramp(view.downward, -0.4, -0.8)
    # Colour only settles doubts: a beard and the frames of glasses are coloured like hair too.
    shared = odds[0] * rivals.sum(0) / odds.sum(0) * ramp(hair, 0.05, 0.3)
    shared += features * (ramp(hair, 0.5, 1) - shared)  # eyes and brows are as dark as hair
    skin = (rivals.sum(0) - shared) * (rivals[1] / (rivals[1] + rivals[2] + 1e-9))
    roots = (blur(shared, 1) > 0.6) & (view.outside < 0.25)
    hair = shared * cv2.dilate(touching(shared > 0.35, roots).astype(np.float32), np.ones((3, 3)))
    return hair, skin, _trust(chances, hair, tones[2]) * (1 - (1 - _UNDER_HAT) * hatted)
