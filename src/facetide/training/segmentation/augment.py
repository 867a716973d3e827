"""Making many hard training pictures of few labelled heads."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA, blur, per_channel, pixel_grid, ramp
from facetide.segmentation.filters import weighted_mean
from facetide.segmentation.parts import HeadPart
from facetide.segmentation.view import SIDE, SIZE, HeadView

CROP = 112, 96
_GRID = pixel_grid(CROP) - (np.array(CROP[::-1], np.float32) - 1) / 2
_CHIN = 0.65 * SIZE
_HAIR_COLOURS = np.array([[0.7, 0.7, 0.7], [0.75, 0.62, 0.42], [0.45, 0.22, 0.12], [0.07, 0.06, 0.06]], np.float32)
"""Grey, blond, auburn and black."""
_SEEN, _PERSON, _OUTSIDE, _PARTS = 3, 4, 5, 6
"""Planes of a head, after red, green and blue."""
Planes = list[Floats]


def packed(view: HeadView, chances: Floats) -> np.ndarray:
    """(H, W, 12) uint8."""
    planes = np.dstack([view.picture, view.seen, view.person, (view.outside + 0.5) / 2, chances])
    return np.rint(255 * planes.clip(0, 1)).astype(np.uint8)


@dataclass(frozen=True)
class HeadSet:
    """The packed training heads, and among them those with a hat or with something held."""

    heads: Sequence[np.ndarray]
    hatted: Sequence[np.ndarray]
    holding: Sequence[np.ndarray]

    @classmethod
    def of(cls, heads: Sequence[np.ndarray]) -> "HeadSet":
        def showing(part: HeadPart, area: float) -> list[np.ndarray]:
            return [head for head in heads if (head[..., _PARTS + part] > 200).sum() > area * (SIZE / SIDE) ** 2]

        return cls(heads, showing(HeadPart.HAT, 0.1), showing(HeadPart.HELD, 0.05))


def _pick(heads: Sequence[np.ndarray], random: np.random.Generator) -> np.ndarray:
    return heads[int(random.integers(len(heads)))]


def _places(random: np.random.Generator) -> Floats:
    """Where each pixel of a crop comes from. Photos end near the chin, so what lies below it is often drawn out."""
    angle, (across, down) = random.normal(0, 0.08), np.exp(random.normal(0, 0.06) + random.normal(0, 0.03, 2))
    across *= random.choice([-1, 1])
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * [across, down]
    stretch = random.uniform(0.3, 0.75) * (random.random() < 0.3)
    centre = SIZE / 2 + random.normal([0, 30 * stretch - 4], [8, 5])
    places = cv2.transform(_GRID, np.column_stack([turn, centre]))
    places[..., 1] -= stretch * np.maximum(places[..., 1] - _CHIN, 0)
    return places


def _cut(head: np.ndarray, places: Floats) -> Planes:
    fours = (
        cv2.remap(head[..., n : n + 4], places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for n in (0, 4, 8)
    )
    return [plane * np.float32(1 / 255) for four in fours for plane in cv2.split(four)]


def _paste(planes: Planes, donor: Planes, share: Floats) -> None:
    for index, (plane, other) in enumerate(zip(planes, donor, strict=True)):
        if index != _OUTSIDE:
            plane += share * (other - plane)


def _put_on_hat(planes: Planes, donor: Planes) -> None:
    hat = ramp(donor[_PARTS + HeadPart.HAT], 0.3, 0.7)
    above = np.maximum.accumulate(cv2.dilate(hat, np.ones((1, 25)))[::-1])[::-1]
    sticking_out = above * cv2.dilate(planes[_PARTS + HeadPart.HAIR], np.ones((5, 5)))
    _paste(planes, donor, np.maximum(hat, blur(sticking_out, 1)))


def _change_background(planes: Planes, donor: Planes, random: np.random.Generator) -> None:
    share, gain = ramp(planes[_PARTS + HeadPart.BACKGROUND], 0.3, 0.7), random.choice([0.1, 0.3, 1, 1]).item()
    for plane, other in zip(planes[:3], donor[:3], strict=True):
        plane += share * (gain * other - plane)
    planes[_PERSON] = np.maximum(planes[_PERSON], random.random() ** 2 * donor[_PERSON])


def _dye(planes: Planes, share: Floats, colour: Floats) -> None:
    light = (planes[0] + planes[1] + planes[2]) / 3 + 0.04
    shading = (light / (weighted_mean(light, share) + 1e-3)) ** 0.75
    for plane, level in zip(planes[:3], colour.tolist(), strict=True):
        plane += share * (np.minimum(level * shading, 1) - plane)


def _photograph(picture: Floats, random: np.random.Generator) -> Floats:
    """Another exposure, white balance, toning, focus and grain."""
    saturation = 0 if random.random() < 0.12 else random.uniform(0.65, 1.3)
    gains = np.exp(random.normal(0, 0.2) + random.normal(0, 0.05, 3))
    if not saturation:
        gains = gains.mean() * np.array([1.1, 0.95, 0.75]) ** random.choice([0, 0, 1])
    picture = cv2.transform(picture, gains[:, None] * (saturation * np.eye(3) + (1 - saturation) * LUMA))
    picture = cv2.pow(picture.clip(1e-4, 1), np.exp(random.normal(0, 0.18)))
    if random.random() < 0.15:
        picture = blur(picture, random.uniform(0.4, 1.1))
    if random.random() < 0.15:
        picture += per_channel(random.normal(0, 0.012, CROP).astype(np.float32), picture)
    return picture.clip(0, 1)


def example(pool: HeadSet, random: np.random.Generator) -> tuple[Floats, Floats]:
    """The network's (H, W, 8) inputs, and its (H, W, parts) target, which is 0 beyond the photo."""
    places, heads = _places(random), (pool.heads, pool.hatted, pool.holding)[random.choice(3, p=[0.83, 0.12, 0.05])]
    planes = _cut(_pick(heads, random), places)
    if random.random() < 0.06:
        _put_on_hat(planes, _cut(_pick(pool.hatted, random), places))
    if random.random() < 0.15:
        aside = np.array([random.choice([-1, 1]) * random.uniform(45, 70), random.normal(0, 15)], np.float32)
        _change_background(planes, _cut(_pick(pool.heads, random), places + aside), random)
    if random.random() < 0.12:
        donor = _cut(_pick(pool.holding, random), places + random.normal([0, 14], 12).astype(np.float32))
        _paste(planes, donor, ramp(donor[_PARTS + HeadPart.HELD], 0.4, 0.7))
    for part, chance in (HeadPart.HAIR, 0.15), (HeadPart.HAT, 0.5), (HeadPart.CLOTHES, 0.15):
        if random.random() < chance and planes[_PARTS + part].max() > 0.8:
            colour = _HAIR_COLOURS[random.integers(4)] * random.uniform(0.6, 1.2)
            if part != HeadPart.HAIR and random.random() < 0.4:
                colour = random.random(3) ** 2
            _dye(planes, ramp(planes[_PARTS + part], 0.2, 0.8), colour)
    if random.random() < 0.15:  # the selfie network is not always right
        planes[_PERSON] = _cut(_pick(pool.heads, random), places)[_PERSON]
    seen = planes[_SEEN]
    view = HeadView(_photograph(cv2.merge(planes[:3]), random), seen, planes[_PERSON], 2 * planes[_OUTSIDE] - 0.5)
    return view.inputs(), cv2.merge([chance * seen for chance in planes[_PARTS:]])
