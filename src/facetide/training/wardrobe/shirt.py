"""A crew-neck T-shirt: a relief of collar, seams and folds, shaded by the studio's lamps."""

import numpy as np
from scipy.spatial import KDTree

from facetide.arrays import Floats
from facetide.geometry.fields import blur, fill, ramp
from facetide.portrait import outlines
from facetide.portrait.canvas import SCALE, SHAPE, millimetre_grid, region, spline
from facetide.portrait.layers import Layer
from facetide.training.wardrobe.drawing import layer_of
from facetide.training.wardrobe.lighting import LAMPS
from facetide.training.wardrobe.mannequin import Mannequin, unit
from facetide.training.wardrobe.strands import normal

_BOX = slice(850, SHAPE[0]), slice(0, SHAPE[1])
_NECKLINE = np.array([(-54.5, 122), (-55, 132), (-50, 146), (-38, 158), (-20, 166), (0, 168.5)])
_COLLAR_EDGE = np.array([(-54, 125.5), (-57.5, 126.5), (-63, 132), (-70, 139.5), (-76, 145.5), (-60, 150)])
"""Where the collar stands off the neck, against the ground."""
_SHOULDER_SEAM = np.array([(-69, 144), (-95, 156.5), (-125, 168.5), (-158, 183)])
_SLEEVE_SEAM = np.array([(-160, 177), (-153, 192), (-148, 215), (-146, 240)])
_BAND, _RIB = 14.0, 1.5
"""Millimetres: the collar's width, and the distance between its ribs."""
_FOLDS = (
    ((-76, 153), (-72, 178), (-52, 206), 4.5, 1.3),
    ((-92, 160), (-96, 190), (-84, 235), 7, 1.6),
    ((-132, 176), (-122, 200), (-124, 245), 5, 2.0),
    ((-146, 186), (-137, 208), (-139, 245), 3, 1.2),
    ((-45, 186), (-8, 197), (34, 192), 3.5, 0.8),
    ((-30, 208), (15, 213), (58, 197), 6, 1.0),
    ((78, 152), (72, 176), (50, 196), 3.2, 1.0),
    ((88, 158), (90, 186), (72, 228), 6, 1.6),
    ((122, 170), (113, 198), (117, 245), 6.5, 1.9),
    ((144, 183), (134, 204), (135, 245), 3.5, 1.5),
)
"""Three points on each ridge, its width and its height, in millimetres."""


def _beside(curve: Floats, places: Floats) -> tuple[Floats, Floats]:
    """For (H, W, 2) places, the distance from a curve, and how far along it the nearest point lies."""
    line = spline(curve, 160)
    distance, nearest = KDTree(line).query(places, distance_upper_bound=30)
    along = np.cumsum(np.linalg.norm(np.gradient(line, axis=0), axis=1))
    return np.minimum(distance, 30), along.take(nearest, mode="clip")


def _bump(distance: Floats, width: float) -> Floats:
    return np.exp(-((distance / width) ** 2))


def shirt(mannequin: Mannequin, random: np.random.Generator) -> Layer:
    x, y = (axis[_BOX] for axis in millimetre_grid())

    def noise(size: float) -> Floats:
        smooth = blur(normal(random, *x.shape), size * SCALE)
        return smooth / smooth.std()

    places = np.dstack([x + 0.25 * noise(7), y + 0.25 * noise(7)])
    folded = np.dstack([-abs(places[..., 0]), places[..., 1]])
    neckline = np.vstack([_NECKLINE, outlines.mirrored(_NECKLINE[:-1])])
    edge = spline(_COLLAR_EDGE)
    outer = np.maximum(
        region(outlines.body(mannequin.shape), 1.2, 0.3)[_BOX] * ramp(y, 130, 132),
        region([edge, outlines.mirrored(edge)], 0, 0.3)[_BOX],
    )
    opening = region([spline(neckline, 12)], 0, 0.3)[_BOX]
    cover = outer * (1 - opening)

    down, round_neck = _beside(neckline, places)
    band = _BAND * (1 - 0.15 * ramp(abs(x), 30, 65))
    collar = ramp(down - band, 0.4, -0.4)
    seams = np.minimum(*(_beside(seam, folded)[0] for seam in (_SHOULDER_SEAM, _SLEEVE_SEAM))) + 30 * collar
    seams = np.minimum(seams, abs(down - band))
    stitches = _bump(down - band - 3.2, 0.35) * (0.6 + 0.4 * np.sin(2.2 * round_neck))
    puckers = noise(1.1) * _bump(seams, 4) * (1 - collar) + 0.7 * np.sin(round_neck / 1.6 + 2 * noise(4)) * _bump(
        down - band - 2, 3
    )
    ribs = collar * np.sin(2 * np.pi * round_neck / _RIB + 0.3 * noise(1))
    relief = 0.5 * collar * np.sqrt(ramp(down, -0.5, 2.5)) - 0.25 * _bump(seams, 1.3) - 0.12 * stitches + 0.05 * puckers
    relief += 0.022 * noise(1.5) + 0.13 * noise(4.5) + 0.6 * noise(13)
    for *ridge, width, height in _FOLDS:
        distance, along = _beside(np.array(ridge, float), places + 0.8 * noise(6)[..., None])
        relief += height * _bump(distance, width) * np.sin(np.pi * along / along.max()) ** 2 * (1 - collar)
    form = blur(fill(mannequin.depth[_BOX], (mannequin.depth[_BOX] > -100) * ramp(y, 128, 135)), 4 * SCALE)
    slope_y, slope_x = np.gradient(0.7 * form + 1.5 * relief, 1 / SCALE)
    normals = unit(np.dstack([-slope_x, -slope_y, np.ones_like(x)]))
    light = sum(lamp.diffuse * np.maximum(normals @ lamp.direction, 0) ** 1.5 for lamp in (*LAMPS[:3], LAMPS[-1]))
    hollows = relief - blur(relief, 4 * SCALE)
    knit = 0.06 * noise(0.15) + 0.025 * noise(0.5) + 0.025 * np.sin(5.5 * x + noise(3) + 6 * normals[..., 0])
    shade: Floats = light * np.exp(0.2 * hollows + knit + 0.09 * ribs - 0.3 * _bump(seams, 0.7) - 0.2 * stitches)
    shade *= 1 - 0.35 * _bump(down, 0.8)
    shade *= 1 - 0.25 * _bump(np.hypot(x / 1.6, y - 150), 45)  # the head shades the chest from the top light
    shade = fill((shade / np.median(shade[cover > 0.9])).astype(np.float32), (cover > 0.5).astype(np.float32))
    shadow = (0.4 * _bump(down, 1.1) + 0.22 * _bump(down, 4.5)) * outer * ramp(y, 123, 130)
    return layer_of(_BOX, cover, shade, 0 * x, 0 * x, shadow)
