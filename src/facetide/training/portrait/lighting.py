"""What hard light does to a face, worked out on the mean head, so that it holds nobody's features."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import blur, pixel_grid, ramp, resize, warped
from facetide.portrait.atlas import AtlasView
from facetide.portrait.canvas import FACE_BOX, SKIN_BOX
from facetide.portrait.relief import PER_MILLIMETRE, Expectation, departure, unfolded
from facetide.portrait.zones import FaceZones
from facetide.training.spoiling import Random, smooth_noise

_LIGHTS, _GAMMA = 400, 2.2
_LONGEST_SHADOW = 48
"""Pixels."""
_USUAL = np.array([0, -0.3, 1]), 0.6
"""The way to the lamp in the average photo, and the share of its light that comes from all round."""


def _shading(depth: Floats, lamp: Floats, ambient: float, penumbra: float) -> Floats:
    """The log brightness of a matt surface at these depths, in pixels toward the camera."""
    lamp = lamp / np.linalg.norm(lamp)
    down, across = np.gradient(depth)
    facing = (lamp[2] - lamp[0] * across - lamp[1] * down) / np.sqrt(1 + across**2 + down**2)
    grid, step = pixel_grid(depth.shape), lamp / np.hypot(*lamp[:2])
    horizon = np.max(
        [
            (cv2.remap(depth, grid + (far * step[:2]).astype(np.float32), None, cv2.INTER_LINEAR) - depth) / far
            for far in range(2, _LONGEST_SHADOW, 2)
        ],
        0,
    )
    lit = ramp(np.arctan(step[2]) - np.arctan(horizon), -penumbra, penumbra)
    return blur(np.log(ambient + (1 - ambient) * facing.clip(0) * lit).astype(np.float32), 1.5) / _GAMMA


def _hard_light(depth: Floats, random: Random) -> Floats:
    """What a random lamp or the sun adds to the usual log brightness of a head like this one, given in millimetres."""
    depth = warped(
        depth * np.float32(PER_MILLIMETRE * random.uniform(0.8, 1.25)), 2 * smooth_noise((*depth.shape, 2), 40, random)
    )
    lamp = np.array([random.normal(0, 0.9), random.normal(-0.5, 0.8), 1])
    return _shading(depth, lamp, random.uniform(0.08, 0.5), random.uniform(0.03, 0.4)) - _shading(depth, *_USUAL, 0.6)


def hard_lights(view: AtlasView, expectation: Expectation, zones: FaceZones) -> list[Floats]:
    """What each of many hard lights would leave in a residual."""
    depth, random = blur(resize(view.depth[FACE_BOX.slices(SKIN_BOX)], FACE_BOX.shape), 2), np.random.default_rng(0)
    flat = np.zeros_like(depth)
    lights: list[Floats] = []
    for _ in range(_LIGHTS):
        own, seen = departure(_hard_light(depth, random), flat + 1, flat, zones)
        lights.append((own - unfolded(expectation.light(own, seen, zones))) * np.minimum(3 * seen, 1))
    return lights
