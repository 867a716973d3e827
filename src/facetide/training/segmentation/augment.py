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
_SEEN, _PERSON, _OUTSIDE, _ROUGHNESS, _PARTS, _BEARD = 3, 4, 5, 6, 7, 7 + len(HeadPart)
"""Planes of a head, after red, green and blue. The last is that of glasses."""
Planes = list[Floats]


def packed(view: HeadView, chances: Floats) -> np.ndarray:
    """(H, W, 15) uint8."""
    planes = np.dstack([view.picture, view.seen, view.person, (view.outside + 0.5) / 2, view.roughness, chances])
    return np.rint(255 * planes.clip(0, 1)).astype(np.uint8)


@dataclass(frozen=True)
class HeadSet:
    """The packed training heads, and among them the kinds that are rare and easily missed."""

    heads: Sequence[np.ndarray]
    hatted: Sequence[np.ndarray]
    holding: Sequence[np.ndarray]
    bearded: Sequence[np.ndarray]
    moustached: Sequence[np.ndarray]
    elders: Sequence[np.ndarray]

    @classmethod
    def of(cls, heads: Sequence[np.ndarray], elders: Sequence[np.ndarray]) -> "HeadSet":
        def showing(plane: int, least: float, most: float = np.inf) -> list[np.ndarray]:
            return [head for head in heads if least < (head[..., plane] > 200).sum() / (SIZE / SIDE) ** 2 <= most]

        hatted, holding = showing(_PARTS + HeadPart.HAT, 0.1), showing(_PARTS + HeadPart.HELD, 0.05)
        return cls(heads, hatted, holding, showing(_BEARD, 0.06), showing(_BEARD, 0.01, 0.06), elders)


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
        for n in range(0, head.shape[2], 4)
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
    planes[_ROUGHNESS] += share * (gain**0.5 * donor[_ROUGHNESS] - planes[_ROUGHNESS])
    planes[_PERSON] = np.maximum(planes[_PERSON], random.random() ** 2 * donor[_PERSON])


def _hold_up(planes: Planes, random: np.random.Generator) -> None:
    """Put a plain thing of any colour near the face, since the photos show few."""
    middle, sides = np.array(CROP[::-1]) / 2 + random.normal(0, 12, 2), random.uniform(7, 28, 2)
    share = blur(cv2.ellipse(np.zeros(CROP, np.float32), (middle, sides, random.uniform(0, 180)), 1, cv2.FILLED), 0.5)
    thing = [np.full(CROP, level, np.float32) for level in random.random(3)] + [planes[_SEEN].copy()]
    thing += [np.full(CROP, n in (_PERSON, _PARTS + HeadPart.HELD), np.float32) for n in range(_PERSON, len(planes))]
    _paste(planes, thing, share)


def _light(planes: Planes) -> Floats:
    return (planes[0] + planes[1] + planes[2]) / 3 + 0.04


def _dye(planes: Planes, share: Floats, colour: Floats, contrast: float = 0.75) -> None:
    light = _light(planes)
    # Unbounded, the pale rim of a dark part would turn into a bright line.
    shading = np.minimum((light / (weighted_mean(light, share) + 1e-3)) ** contrast, 1 + contrast**2)
    for plane, level in zip(planes[:3], colour.tolist(), strict=True):
        plane += share * (np.minimum(level * shading, 1) - plane)


def _whiten(planes: Planes, random: np.random.Generator) -> None:
    """Turn hair and beard white, with skin showing through. Dark hair is labelled far better than white."""
    bare = planes[_PARTS + HeadPart.SKIN] * (1 - planes[_BEARD])
    skin = np.array([weighted_mean(plane, bare) for plane in planes[:3]])
    dark = ramp(_light(planes) / (skin.mean() + 0.04), 0.95, 0.6)
    hair = ramp(planes[_PARTS + HeadPart.HAIR], 0.1, 0.6) * random.choice([0, 1, 1]).item()
    white = skin.mean() * random.uniform(0.85, 1.25)
    for share in hair, dark * ramp(planes[_BEARD], 0.1, 0.5):
        _dye(planes, share, white + random.uniform(0, 0.6) * (skin - skin.mean()), random.uniform(0.25, 0.5))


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
    """The network's inputs, and its (H, W, parts + 2) target, which is scaled by how much each pixel counts."""
    kinds = pool.heads, pool.hatted, pool.holding, pool.bearded, pool.moustached, pool.elders
    heads = kinds[random.choice(len(kinds), p=[0.54, 0.06, 0.03, 0.09, 0.08, 0.2])]
    planes = _cut(_pick(heads, random), places := _places(random))
    if random.random() < (0.35 if planes[_BEARD].max() > 0.8 else 0.08):
        _whiten(planes, random)
    if random.random() < 0.06:
        _put_on_hat(planes, _cut(_pick(pool.hatted, random), places))
    if random.random() < 0.15:
        aside = np.array([random.choice([-1, 1]) * random.uniform(45, 70), random.normal(0, 15)], np.float32)
        _change_background(planes, _cut(_pick(pool.heads, random), places + aside), random)
    if random.random() < 0.12:
        donor = _cut(_pick(pool.holding, random), places + random.normal([0, 14], 12).astype(np.float32))
        _paste(planes, donor, ramp(donor[_PARTS + HeadPart.HELD], 0.4, 0.7))
    if random.random() < 0.04:
        _hold_up(planes, random)
    for part, chance in (HeadPart.HAIR, 0.15), (HeadPart.HAT, 0.5), (HeadPart.CLOTHES, 0.15):
        if random.random() < chance and planes[_PARTS + part].max() > 0.8:
            colour = _HAIR_COLOURS[random.integers(4)] * random.uniform(0.6, 1.2)
            if part != HeadPart.HAIR and random.random() < 0.4:
                colour = random.random(3) ** 2
            _dye(planes, ramp(planes[_PARTS + part], 0.2, 0.8), colour)
    if random.random() < 0.25:  # the selfie network is not always right
        planes[_PERSON] = _cut(_pick(pool.heads, random), places)[_PERSON]
    seen, roughness = planes[_SEEN], planes[_ROUGHNESS] * float(random.lognormal(0, 0.15))
    view = HeadView(
        _photograph(cv2.merge(planes[:3]), random), seen, planes[_PERSON], 2 * planes[_OUTSIDE] - 0.5, roughness
    )
    weight = seen * (1 + 2 * ramp(abs(view.outside), 0.3, 0.12))  # temples, ears and the hairline are what shows
    return view.inputs(), cv2.merge([chance * weight for chance in planes[_PARTS:]])
