"""Learning wrinkle layers from sharp old faces.

Averages wash wrinkles out, so a layer is a patchwork: each part of the face mixes the fine bands of four people,
and different parts come from different people. No layer shows anybody.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.stats import rankdata

from facetide.appearance.wrinkles import Wrinkles, creases
from facetide.arrays import Floats
from facetide.geometry.fields import ramp, resize
from facetide.model.change import DETAIL_SIZE
from facetide.model.colour import luma
from facetide.model.morphable import MorphableModel
from facetide.model.zones import Zones, zones_of
from facetide.training.corpus import Example

REVISION = 1
"""Raise it when `as_donor` would give another result, so that caches are not reused."""
_YOUNGEST, _SMALLEST, _MOST_TURNED = 56, 215, 28
"""Years, pixels across the face, and degrees, for a photo to be a donor."""
_MOST_DONORS = 400
_CLEAN_SHARE = 0.55
"""Of old people, the share taken to have no spectacles, and likewise no beard."""
_LAYERS = 6
_MIX = np.array([0.88, 0.36, 0.22, 0.2], np.float32)
"""One person leads each part, so that its lines stay crisp."""
_WIDEST = 6.0
"""Millimetres: bags and jowls are wider than creases."""
_SAGGING = 0, 0.7, 1, 0.3
"""How far broad folds belong in each part. On a forehead or a neck they are the edge of a hat or a collar."""
_CRISPNESS = 0.15
"""Gives back the sharpness that lifting and drawing take."""
_BLOTCHES = 0.8
_USUAL_DEPTH = 0.04
"""The mean size of the band, in log brightness."""
_IN_TREND = 0.4
"""The share of what all donors have in common that survives in the blurred average texture."""
_AGE_MERIT = 0.004
"""Per year. Of two clean donors, the older is the better."""
_DEEPEST = 0.3
"""Log brightness. Anything stronger is a cast shadow or a hair."""


@dataclass(frozen=True)
class Donor:
    age: float
    band: Floats
    seen: Floats
    signs: Floats
    """Three of spectacles (bridge, temples, matte), two of a beard (rough, colourless), and two of a spoiled photo
    (something lies on one side, and square pixels)."""


def choose_donors(examples: Sequence[Example]) -> list[Example]:
    sharp = [example for example in examples if example.age >= _YOUNGEST and example.landmarks.size >= _SMALLEST]
    return sorted(sharp, key=lambda example: -example.age)[:_MOST_DONORS]


def _mean(atlas: Floats, weight: Floats) -> Floats:
    return np.tensordot(weight / (weight.sum() + 1e-6), atlas, 2)


def as_donor(example: Example, model: MorphableModel) -> Donor | None:
    fit = example.fit(model)
    if np.abs(fit.scene.yaw_and_pitch).max() > _MOST_TURNED or fit.face.colourfulness < 0.5:
        return None
    zones, texture = zones_of(model.template, DETAIL_SIZE), fit.with_texture(model, DETAIL_SIZE).texture
    brightness, redness = luma(texture.logs), zones.blurred(texture.logs[..., 0] - texture.logs[..., 1], 1)
    redness /= abs(_mean(redness, zones.cheeks * texture.seen)) + 0.02
    seen = ramp(texture.seen, 0.05, 0.4) * ramp(cv2.erode(texture.skin, np.ones((9, 9))), 0.5, 0.95)
    core = zones.inner_face * ramp(zones.bands[0], 1, 0.5)
    outer_skin = ramp(redness, 0.45, 0.65) * ramp(np.abs(brightness - _mean(brightness, zones.cheeks) + 0.3), 0.7, 0.5)
    seen *= np.maximum(zones.features, zones.blurred(cv2.erode(np.maximum(outer_skin, core), np.ones((11, 11))), 1.5))
    band = creases(brightness, seen, zones, _WIDEST)
    grain, edges = np.abs(band - zones.blurred(band, 0.8)), cv2.Sobel(zones.blurred(band, 0.5), -1, 0, 1) ** 2
    cheek = _mean(grain, zones.cheeks * texture.seen) + 2e-3
    spectacles = [np.sqrt(_mean(edges, place * texture.seen)) / cheek for place in zones.frames]
    beard = _mean(grain, zones.moustache) / cheek, -_mean(redness, zones.moustache)
    energy = np.sqrt(zones.blurred(band**2, 2.5))
    across, down = (cv2.Sobel(brightness, -1, *axis, ksize=1) for axis in ((1, 0), (0, 1)))
    slanted = _mean(np.abs(across * down), zones.cheeks) / (_mean(across**2 + down**2, zones.cheeks) + 1e-9)
    spoiled = (
        ((energy - energy[:, ::-1]) * seen * seen[:, ::-1] * zones.plain_skin).max() / _mean(energy, seen),
        -slanted,
    )
    band = _DEEPEST * np.tanh(band / _DEEPEST) * seen
    # What one side hides, the other supplies.
    band, seen = band + band[:, ::-1] * (1 - seen) ** 2, seen + seen[:, ::-1] * (1 - seen) ** 2
    return Donor(
        example.age,
        band.astype(np.float16),
        seen.astype(np.float16),
        np.array([*spectacles, fit.mattes.glasses.sum(), *beard, *spoiled]),
    )


def _grain(band: Floats, zones: Zones) -> Floats:
    """(S/4, S/4, 3) the local structure tensor, as its energy and the two parts that tell direction."""
    lines = zones.blurred(band, 0.6)
    across, down = cv2.Sobel(lines, -1, 1, 0), cv2.Sobel(lines, -1, 0, 1)
    tensor = zones.blurred(cv2.merge([across**2 + down**2, across**2 - down**2, 2 * across * down]), 2)[::4, ::4]
    return tensor / np.sqrt(tensor[..., :1] + 1e-5)


def _merits(donors: Sequence[Donor], bands: Floats, seen: Floats, zones: Zones) -> Floats:
    """(parts, donors): high for lines that run as most people's do. Beards, fringes, frames and noise do not."""
    grains = np.array([_grain(band, zones) for band in bands])
    usual = grains.mean(0) + grains.mean(0)[:, ::-1] * (1, 1, -1)
    direction = usual[..., 1:] / (np.linalg.norm(usual[..., 1:], axis=2, keepdims=True) + 0.15 * usual[..., :1] + 1e-6)
    along = (grains[..., 1:] * direction).sum(3)
    folds = np.array([zones.blurred(band, 1.5)[::4, ::4] for band in bands])
    merits = []
    for band_weight, sagging in zip(zones.bands * _wrinkling(zones), _SAGGING, strict=True):
        area = (band_weight * ramp(seen.mean(0), 0.1, 0.4))[::4, ::4] + 1e-9
        aligned, energy, covered = (
            np.tensordot(x, area / area.sum()) for x in (along, grains[..., 0], seen[:, ::4, ::4])
        )
        edges = (1 - sagging) * 8 * np.sqrt(np.tensordot(folds**2, area / area.sum())) * (1.5 - covered)
        overlap, own = (np.tensordot(folds * other, area) for other in (folds.mean(0), folds))
        typical = overlap / np.sqrt(own * np.tensordot(folds.mean(0) ** 2, area) + 1e-12)
        merits.append((aligned / (energy + 0.5 * np.median(energy)) + sagging * typical - edges) * covered**2)
    signs = np.array([donor.signs for donor in donors])
    suspect = np.maximum(rankdata(signs, "min", axis=0) / len(signs) - _CLEAN_SHARE, 0)
    spectacled, bearded, spoiled = np.maximum.reduceat(suspect, [0, 3, 5], axis=1).T
    faults = np.array([0.3 * spectacled, spectacled, 0.3 * spectacled + bearded, bearded]) + 0.5 * spoiled
    return np.array(merits) - 5 * faults + _AGE_MERIT * np.array([donor.age for donor in donors])


def _wrinkling(zones: Zones) -> Floats:
    """Where one person's lines can pass for another's. Noses and upper lids differ too much."""
    upper_lids = zones.around_eyes * zones.blurred(zones.brows, 4).clip(0, 0.3) / 0.3
    return (
        zones.plain_skin
        * (1 - 0.7 * zones.nose)
        * (1 - 0.6 * upper_lids)
        * np.maximum(zones.face_and_forehead, zones.bands[-1])
    )


def _levelled(band: Floats, part: Floats, zones: Zones) -> Floats:
    """As if in even light: photos range from flash to harsh sun, and their contrast is not the person's age.

    Broad relief is kept where it forms a line. Elsewhere it is the donor's own bumps, which look like blotches.
    """
    grain = _grain(band, zones)
    lined = resize(ramp(np.hypot(grain[..., 1], grain[..., 2]) / (grain[..., 0] + 1e-6), 0.3, 0.75), band.shape)
    lined = zones.blurred(lined, 1.5)
    band = (band - _BLOTCHES * zones.blurred(band, 1.6) * (1 - lined)) * (0.7 + 0.6 * lined)
    band = band + _CRISPNESS * (band - zones.blurred(band, 0.7))
    energy = zones.blurred(band**2, 10) + 1e-5
    band = band * np.clip(np.sqrt((energy + energy[:, ::-1]) / (2 * energy)), 0, 1.4)  # light from one side
    weight = part * zones.plain_skin * np.maximum(zones.inner_face, zones.bands[-1])
    band = band * np.clip(_USUAL_DEPTH / (_mean(np.abs(band), weight) + 1e-6), 0, 1.5) ** 0.8
    return band / np.sqrt(1 + zones.blurred(band**2, 3) / (6 * _USUAL_DEPTH) ** 2)


def learn_wrinkles(model: MorphableModel, donors: Sequence[Donor]) -> Wrinkles:
    """With fewer than four donors there are no layers."""
    zones = zones_of(model.template, DETAIL_SIZE)
    count = min(_LAYERS, len(donors) // len(_MIX))
    layers = np.zeros((count, DETAIL_SIZE, DETAIL_SIZE), np.float32)
    if count:
        bands = np.array([donor.band for donor in donors], np.float32) * _wrinkling(zones)
        seen = np.array([donor.seen for donor in donors], np.float32)
        merits = _merits(donors, bands, seen, zones)
        common = _IN_TREND * bands.sum(0) / (seen.sum(0) + 1)
        for band_weight, ranked in zip(zones.bands, np.argsort(-merits), strict=True):
            for layer, people in zip(layers, ranked[: count * len(_MIX)].reshape(-1, count).T, strict=True):
                layer += band_weight * np.tensordot(
                    _MIX, [_levelled(bands[p], seen[p] * band_weight, zones) - common * seen[p] for p in people], 1
                )
    return Wrinkles.packed(layers)
