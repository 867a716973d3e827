"""Making a good portrait look like an old snapshot."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.estimation.descriptors import PORTRAIT_SIZE, Portrait, in_portrait, portrait_window
from facetide.geometry.frames import Window
from facetide.landmarks.detector import MESH_SIZE
from facetide.landmarks.mesh import Landmarks, mesh_points

_BLUR, _GRAIN_SIZE = (0.3, 1.5), (0.3, 1.1)
"""Ranges of a Gaussian's sigma, in portrait pixels."""
_CONTRAST = (0.5, 1.3)
_LOG_GAMMA_SPREAD, _BRIGHTNESS_SPREAD = 0.3, 0.06
_MOST_GRAIN = 0.03
"""Standard deviation, where white is 1."""
_JPEG_QUALITY = (50, 100)
_WHOLE_PORTRAIT = Window(np.full(2, (PORTRAIT_SIZE - 1) / 2), PORTRAIT_SIZE, 0, MESH_SIZE)


def degrade(picture: Portrait, random: np.random.Generator) -> Portrait:
    """The picture blurred, faded, grainy and compressed, each by a random amount."""
    light = cv2.GaussianBlur(picture / np.float32(255), (0, 0), random.uniform(*_BLUR))
    light **= random.lognormal(0, _LOG_GAMMA_SPREAD)
    light += (light - light.mean()) * (random.uniform(*_CONTRAST) - 1) + random.normal(0, _BRIGHTNESS_SPREAD)
    grain = cv2.GaussianBlur(random.random(light.shape, np.float32) - 0.5, (0, 0), random.uniform(*_GRAIN_SIZE))
    light += grain * (random.uniform(0, _MOST_GRAIN) / grain.std())
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(*_JPEG_QUALITY))]
    _, jpeg = cv2.imencode(".jpg", np.clip(255 * light, 0, 255).astype(np.uint8), quality)
    return cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)


def _points_in(picture: Portrait) -> Floats:
    return mesh_points(cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB), _WHOLE_PORTRAIT)[0]


def snapshots(
    picture: Portrait, landmarks: Landmarks, random: np.random.Generator
) -> Iterator[tuple[Portrait, Landmarks]]:
    """A portrait as it is, then endless degraded copies, with the landmarks led astray as far as the damage does."""
    yield picture, landmarks
    points, irises = in_portrait(landmarks.points, landmarks), in_portrait(landmarks.irises, landmarks)
    clean = _points_in(picture)
    while True:
        copy = degrade(picture, random)
        astray = replace(landmarks, points=points + _points_in(copy) - clean, irises=irises)
        yield portrait_window(astray).cut(copy), astray
