"""Doing to a good photo what life does to a snapshot: hard light, a cast, fading, blur, grain and compression."""

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import LUMA, blur, per_channel, ramp

Random = np.random.Generator


def smooth_noise(shape: tuple[int, ...], width: float, random: Random) -> Floats:
    """A random field of unit deviation, whose features are about `width` pixels across."""
    cells = random.standard_normal((*(round(side / width) + 2 for side in shape[:2]), *shape[2:]), np.float32)
    return cv2.resize(cells, shape[1::-1], interpolation=cv2.INTER_CUBIC)


def _lit(light: Floats, scale: float, random: Random) -> Floats:
    shade = smooth_noise(light.shape[:2], 110 * scale, random) * random.uniform(0, 0.3)
    if random.random() < 0.2:
        edge = blur(smooth_noise(light.shape[:2], 90 * scale, random), 2)
        shade -= ramp(edge, 0.3, 0.3 + random.uniform(0.05, 0.6)) * random.uniform(0.1, 0.6)
    return light * per_channel(np.exp(shade), light) * random.lognormal(0, 0.1, 3).astype(np.float32)


def spoiled(photo: Pixels, scale: float, random: Random, *, finest: float = 2.0, coarsest: float = 0.45) -> Pixels:
    """A copy of the same size. `scale` is its pixels to the millimetre; it keeps between `coarsest` and `finest`."""
    kept = np.exp(random.uniform(np.log(coarsest), np.log(finest)))
    share = min(kept / scale, 1.0)
    light = cv2.resize(photo, None, fx=share, fy=share, interpolation=cv2.INTER_AREA) / np.float32(255)
    light = cv2.pow(_lit(light, scale * share, random), random.lognormal(0, 0.25))
    light = cv2.GaussianBlur(light, (0, 0), random.uniform(0.2, 1.2))
    colourful = 0.0 if random.random() < 0.35 else random.uniform(0.4, 1.3)
    light = cv2.transform(light, colourful * np.eye(3) + (1 - colourful) * LUMA)
    contrast = random.uniform(0.55, 1.2)
    light = light * contrast + random.uniform(0, max(1 - contrast, 0.02)) * 0.7
    light += per_channel(random.standard_normal(light.shape[:2], np.float32) * random.uniform(0, 0.02), light)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(50, 98))]
    jpeg = cv2.imencode(".jpg", cv2.convertScaleAbs(light.clip(0), alpha=255), quality)[1]
    return cv2.resize(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), photo.shape[1::-1], interpolation=cv2.INTER_LINEAR)
