"""Sorting pixels into skin, hair, clothes and background, by colour models learned from the photo itself."""

import cv2
import numpy as np

from facetide.arrays import Floats, Indices
from facetide.segmentation.filters import blur, guided_filter, ramp
from facetide.segmentation.head import Head

_BINS = (24, 20, 20)
_TEXTURE_BINS = 16
_ROUNDS = 3


def _kernel(count: int, sigma: float) -> Floats:
    kernel = np.exp(-0.5 * (np.subtract.outer(np.arange(count), np.arange(count)) / sigma) ** 2)
    return (kernel / kernel.sum(0)).astype(np.float32)


def _colour_bins(tones: Floats, cheeks: Floats) -> Indices:
    light, red, yellow = tones
    centre = [float(np.median(channel[cheeks > 0.5 * cheeks.max()])) for channel in tones]
    axes = [
        (light - 2.9) * 8.8,
        np.arcsinh((red - centre[1]) / 0.09) * 3.6 + 10,
        np.arcsinh((yellow - centre[2]) / 0.09) * 3.6 + 10,
    ]
    a, b, c = (np.clip(axis, 0, count - 1).astype(np.int32) for axis, count in zip(axes, _BINS, strict=True))
    return ((a * _BINS[1] + b) * _BINS[2] + c).astype(np.intp)


def _colour_density(bins: Indices, weights: Floats, shading: float) -> Floats:
    counts = np.bincount(bins.ravel(), weights.ravel(), int(np.prod(_BINS))).astype(np.float32)
    counts = _kernel(_BINS[0], shading) @ counts.reshape(_BINS[0], -1)
    counts = _kernel(20, 0.9) @ counts.reshape(_BINS) @ _kernel(20, 0.9).T
    return (counts.ravel() / (counts.sum() + 20))[bins]


def _texture_density(bins: Indices, weights: Floats) -> Floats:
    counts = _kernel(_TEXTURE_BINS, 1.2) @ np.bincount(bins.ravel(), weights.ravel(), _TEXTURE_BINS)
    return (counts / (counts.sum() + 1e-6) + 0.01).astype(np.float32)[bins]


def _hanging(hair: Floats, head: Head, tones: Floats) -> Floats:
    roots = ramp(head.below_brows, 0.0, -0.15) * ramp(head.outside, -0.03, 0.03) * ramp(head.from_skull, 0.85, 0.65)
    reach = hair * roots
    passable = ramp(hair, 0.15, 0.6)
    for above, row, gate in zip(reach, reach[1:], passable[1:], strict=False):
        np.maximum(row, np.minimum(cv2.dilate(above[None], np.ones((1, 5), np.uint8))[0], gate), out=row)
    return ramp(cv2.dilate(reach, np.ones((5, 5), np.uint8)), 0.1, 0.8)


def sort_pixels(tones: Floats, texture: Floats, person: Floats, seen: Floats, head: Head) -> Floats:
    """(4, H, W): the chance of skin, hair, clothes and background."""
    face = ramp(head.outside, 0.02, -0.04)
    core = ramp(head.outside, -0.04, -0.16) * ramp(head.below_brows, -0.05, 0.2)
    cheeks = (
        ramp(head.outside, -0.02, -0.08)
        * ramp(head.below_brows, -0.1, 0.1)
        * (1 - head.features)
        * ramp(head.below_chin, -0.3, -0.42)
        + 1e-6
    )
    upper = ramp(head.below_ears, 0.15, -0.15)
    near = ramp(head.from_skull, 1.0, 0.7)
    crown = upper * near * ramp(head.outside, 0.0, 0.1) * (1 - head.ears)
    torso = ramp(head.below_chin, -0.2, 0.2) * ramp(head.outside, 0.03, 0.1)
    neck = head.neck * ramp(head.below_chin, 0.6, 0.1)
    forehead = ramp(head.outside, 0.2, 0.0) * ramp(head.below_brows, 0, -0.15)
    skin = (
        0.02
        + 0.15 * upper * near
        + 3 * face
        + 60 * core
        + 20 * head.features
        + 1.5 * head.ears
        + 1.5 * neck
        + 0.7 * forehead
    )
    skin += 15 * face * ramp(head.below_ears, 0.1, 0.3)
    hair = (0.03 + ramp(head.outside, 0.9, 0.3)) * ramp(head.below_chin, 1.2, -0.2) * (1 - 0.95 * head.neck)
    clothes = (0.02 + 0.2 * (1 - upper) + torso + 0.5 * (1 - near) + 0.5 * head.neck) * (1 - 0.9 * face)
    inside = np.maximum(person * ramp(head.from_skull - 2 * np.maximum(head.below_chin + 0.3, 0), 1.3, 0.9), face)
    inside = np.clip(inside, 1e-3, 0.995) ** 2 / (inside**2 + (1 - inside) ** 2)
    prior = np.array([skin, hair, clothes]) * (inside / (skin + hair + clothes))
    prior = np.concatenate([prior, [1 - inside]])

    colours = _colour_bins(tones, cheeks)
    textures = np.clip(np.log(texture / 0.003 + 1) * 4, 0, _TEXTURE_BINS - 1).astype(np.intp)
    skin_like = _colour_density(colours, cheeks * seen, 2.0) * _texture_density(textures, cheeks)
    other = 1 / (1 + skin_like / 1e-4)
    zones = (
        np.array(
            [
                np.maximum(cheeks, 0.5 * face * (1 - head.features) * upper) + 0.3 * neck + 0.5 * head.ears,
                crown,
                torso,
                ramp(head.outside, 0.9, 0.4),
            ]
        )
        * seen
    )
    chances = np.array([core + 0.0, inside * (other + 0.02), inside * (other + 0.02), 1 - inside])
    smooth = guided_filter(tones, 3, 0.04)
    for turn in range(_ROUNDS):
        weights = chances * zones
        fit = np.array(
            [
                (_colour_density(colours, weight, shading) + floor) * np.sqrt(_texture_density(textures, weight))
                for weight, shading, floor in zip(weights, (1.8, 1.3, 1.0, 1.0), (2e-5, 2e-5, 2e-4, 1e-4), strict=True)
            ]
        )
        belief = prior * fit
        if turn:
            belief *= (
                0.15 + np.array([smooth(chances[0]), smooth(chances[1]), blur(chances[2], 2), blur(chances[3], 1)])
            ) ** 2
            belief[1] *= 0.01 + _hanging(chances[1], head, tones)
        chances = belief / belief.sum(0)
    chances[1] *= _hanging(chances[1], head, tones)
    return chances
