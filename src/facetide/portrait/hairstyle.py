"""Choosing the hairstyle that is nearest to the hair in a snapshot."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA, ramp, resize
from facetide.geometry.frames import Cuttable
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.mattes import Mattes

_SIZE = 192
_EYE_CORNERS, _CHIN = [33, 263], 152
_FLARE = 15
"""Grey levels added before the logarithm, to quieten the noise in black hair."""


@dataclass(frozen=True)
class HairTraits:
    """What a snapshot shows of hair."""

    grain: float
    """From 0 to 1: how far the streaks within a lock's width run one way."""
    contrast: float
    """Of those streaks, in log brightness."""
    lightness: float
    """The hair's brightness as a share of the face's."""
    skin: float
    """The face's brightness as a share of the brightest parts of the picture."""
    fringe: float
    """The share of the forehead that hair covers."""
    at_jaw: float
    """The share that hair covers beside the jaw, on the side where there is more."""
    at_shoulder: float
    """The same below the chin."""


def _mean(values: Floats, weights: Floats) -> float:
    return float(np.vdot(values, weights) / (weights.sum() + 1e-3))


def hair_traits(pixels: Cuttable, landmarks: Landmarks, mattes: Mattes) -> HairTraits:
    window = replace(mattes.window, size=_SIZE)
    picture = cv2.transform(window.cut(pixels).astype(np.float32), LUMA[None])
    hair, skin = (cv2.resize(matte, (_SIZE, _SIZE)) for matte in (mattes.hair, mattes.skin))
    points = window.from_photo(landmarks.points[:, :2])
    middle, eyes = points[_EYE_CORNERS].mean(0)
    height = points[_CHIN, 1] - eyes

    def part(image: Floats, left: float, right: float, top: float, bottom: float) -> Floats:
        """A box of a map, measured from between the eyes in distances from there to the chin."""
        columns = np.clip(middle + height * np.array([left, right]), 0, _SIZE - 1).astype(int)
        rows = np.clip(eyes + height * np.array([top, bottom]), 0, _SIZE - 1).astype(int)
        return image[rows[0] : rows[1] + 1, columns[0] : columns[1] + 1]

    def beside(top: float, bottom: float) -> float:
        return max(float(part(hair, left, left + 0.7, top, bottom).mean()) for left in (-1.1, 0.4))

    inside = ramp(cv2.blur(hair, (7, 7)), 0.8, 1) + 1e-3 * hair
    light = cv2.log(picture + _FLARE)
    light -= cv2.GaussianBlur(light, (0, 0), 1.5)
    x, y = (inside * cv2.Scharr(light, cv2.CV_32F, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    tensor = cv2.merge([x * x - y * y, 2 * x * y, x * x + y * y])
    small = (_SIZE // 2, _SIZE // 2)
    across, slanted, energy = cv2.split(cv2.GaussianBlur(resize(tensor, small), (0, 0), 2.2))
    weight = resize(inside, small)
    face = _mean(part(picture, -0.5, 0.5, -0.4, 0.5), part(skin, -0.5, 0.5, -0.4, 0.5)) + 1
    return HairTraits(
        grain=_mean(cv2.magnitude(across, slanted) / (energy + 1e-6), weight),
        contrast=_mean(np.sqrt(energy), weight),
        lightness=_mean(picture, inside) / face,
        skin=face / (float(np.quantile(picture[::4, ::4], 0.98)) + 1),
        fringe=float(part(hair, -0.35, 0.35, -0.55, -0.25).mean()),
        at_jaw=beside(0.5, 0.95),
        at_shoulder=beside(1.1, 1.5),
    )


def suited(pixels: Cuttable, landmarks: Landmarks, mattes: Mattes, male: bool) -> str:
    """The name of the hairstyle that suits this person's own hair. Where little shows, it is a plain one."""
    hair = hair_traits(pixels, landmarks, mattes)
    if hair.grain < 0.35 and hair.fringe < 0.15 and hair.skin < 0.5 and hair.lightness < 0.6:
        return "coiled"
    if hair.grain < 0.35 and hair.contrast > 0.02:
        return "curly"
    if male:
        return "fringe" if hair.fringe > 0.45 else "short"
    return "long" if hair.at_shoulder > 0.12 else "bob" if hair.at_jaw > 0.15 else "tied"
