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
    bulk: float
    """The area of the hair above the eyes, in squares of the distance from eyes to chin."""
    fringe: float
    """The share of the forehead that hair covers."""
    at_jaw: float
    """The share that hair covers beside the jaw, on the side where there is more."""
    at_shoulder: float
    """The same below the chin."""


@dataclass(frozen=True)
class Limits:
    """Where one kind of hair ends and the next begins, in the units of HairTraits. Set by eye on snapshots."""

    coils: float = 0.45
    """Of the grain plus a share of the skin: noise has no grain either, so a lighter face needs clearer coils."""
    skin_share: float = 0.3
    curls: float = 0.34
    waves: float = 0.45
    faint: float = 0.015
    clear: float = 0.04
    black_hair: float = 0.2
    dark_hair: float = 0.5
    dark_skin: float = 0.52
    pale_skin: float = 0.65
    cropped: float = 0.7
    full: float = 1.0
    bushy: float = 1.3
    bare_forehead: float = 0.1
    fringe: float = 0.4
    hanging: float = 0.15
    thick: float = 0.45


_LIMITS = Limits()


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
        bulk=float(part(hair, -1.5, 1.5, -2, 0).sum() / height**2),
        fringe=float(part(hair, -0.35, 0.35, -0.55, -0.25).mean()),
        at_jaw=beside(0.5, 0.95),
        at_shoulder=beside(1.1, 1.5),
    )


def suited(pixels: Cuttable, landmarks: Landmarks, mattes: Mattes, male: bool, coily: bool = False) -> str:
    """The name of the hairstyle that suits this person's own hair.

    Where little shows, it is a plain one, or a coiled one if most people who look like this are `coily`.
    """
    hair, limit = hair_traits(pixels, landmarks, mattes), _LIMITS
    # Coils and curls stand off the head. A straight crop has as little grain, but no bulk.
    springy = hair.fringe < limit.bare_forehead and hair.bulk > limit.full and hair.contrast > limit.faint
    if springy and hair.lightness < limit.dark_hair and hair.grain + limit.skin_share * hair.skin < limit.coils:
        return "coiled"
    if coily and hair.fringe < limit.fringe and not (hair.grain > limit.waves and hair.at_shoulder > limit.hanging):
        return "coiled"
    # In hair that is nearly black in the picture, noise passes for curls.
    clear = hair.contrast > limit.clear and (hair.lightness > limit.black_hair or hair.skin < limit.pale_skin)
    if springy and clear and hair.grain < limit.curls and (hair.bulk > limit.bushy or hair.at_jaw > limit.thick):
        return "curly"
    if not male:
        if hair.at_shoulder > limit.hanging:
            return "wavy" if clear and hair.grain < limit.waves else "long"
        return "bob" if hair.at_jaw > limit.hanging else "tied"
    if hair.fringe > limit.fringe:
        return "fringe"
    # A crop shows no texture. On a dark face it may well be coiled, and a shaved head is true to either.
    return "shaved" if hair.bulk < limit.cropped and hair.skin < limit.dark_skin else "short"
