"""Lining up the studio photos pixel for pixel, with hair and clothes taken off."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import blur, fill, per_channel, ramp, warped, weighted_blur
from facetide.model.colour import luma, to_log
from facetide.portrait import outlines
from facetide.portrait.canvas import CHEEKS, SCALE, SKIN_BOX, Canvas, millimetre_grid, skin_region, spot
from facetide.training.portrait.photos import StudioPhoto

_FLOW_ROUNDS = 2
_EDGE = 1.2
"""Millimetres inside the outline that may show the ground."""


@dataclass(frozen=True)
class Skins:
    """Faces on the SKIN_BOX, whose marks and then pixels have been lined up."""

    logs: Floats
    """(N, H, W, 3) log colour, less each face's tone."""
    tones: Floats
    """(N, 3) the log colour of the cheeks."""


def _even(logs: Floats) -> np.ndarray:
    """Brightness of the same local contrast on every skin, for optical flow."""
    band = luma(logs) - blur(luma(logs), 4 * SCALE)
    return np.clip(128 + 40 * band / (np.sqrt(blur(band**2, 5 * SCALE)) + 0.02), 0, 255).astype(np.uint8)


def _congealed(faces: Floats) -> None:
    """Warp each face onto the mean of all, where the marks leave room for doubt: nostrils, creases, ears and teeth."""
    search = cv2.DISOpticalFlow_create(cv2.DISOpticalFlow_PRESET_MEDIUM)
    search.setPatchSize(12)
    search.setVariationalRefinementAlpha(40)
    mean = faces.mean(0)
    for last in np.arange(_FLOW_ROUNDS) == _FLOW_ROUNDS - 1:
        target, total = _even(mean), np.zeros_like(mean)
        flows = [
            blur(search.calc(target, _even(face), None), 0.8 * SCALE).clip(-3 * SCALE, 3 * SCALE) for face in faces
        ]
        drift = np.mean(flows, 0)
        for face, flow in zip(faces, flows, strict=True):
            moved = warped(face, flow - drift)
            total += moved
            if last:
                face[:] = moved
        mean = total / len(faces)


def lay_out(photos: Sequence[StudioPhoto], canvas: Canvas, shape: Floats) -> Skins:
    """What is not skin in one face is made up from the others."""
    down = millimetre_grid(SKIN_BOX)[1]
    below = skin_region(outlines.body(shape), -_EDGE, 0.5) * ramp(down, 80, 90)
    face = skin_region(outlines.face(shape) + outlines.ears(shape), -_EDGE, 0.5)
    face = np.maximum(face * np.maximum(ramp(down, 0, 12), skin_region(outlines.face(shape), -7, 3)), below)
    cheeks = spot(SKIN_BOX, *CHEEKS)
    features = skin_region(outlines.features(shape), 4, 2)
    faces, weights, tones = [], [], []
    for photo in photos:
        pixels, skin = (layer[SKIN_BOX.slices()] for layer in photo.laid(canvas, shape))
        logs = to_log(pixels)
        tones.append(np.tensordot(cheeks, logs, 2))
        faces.append(logs - tones[-1])
        redness = blur(faces[-1][..., 0] - faces[-1][..., 2], SCALE) / (tones[-1][0] - tones[-1][2])
        cloth = blur(cv2.dilate(ramp(redness, -0.5, -0.8) * ramp(down, 115, 125), np.ones((13, 13))), SCALE)
        weights.append(np.maximum(blur(cv2.erode(skin, np.ones((7, 7))), SCALE) * face * (1 - cloth), features))
    total = np.sum(weights, 0)
    mean = np.einsum("nyxc,nyx->yxc", faces, weights)
    mean = fill(mean / per_channel(total + 1e-6, mean), ramp(total, 6, 14))
    for one, weight in zip(faces, weights, strict=True):
        own = one - mean
        usual = fill(weighted_blur(own, weight * (1 - features), 3 * SCALE), weight * (1 - features))
        one[:] = mean + usual + (own - usual) * per_channel(weight, own)
    logs = np.array(faces, np.float32)
    _congealed(logs)
    return Skins(logs, np.array(tones, np.float32))
