"""Hair on the face: beards and brows."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.landmarks import marks
from facetide.portrait import outlines
from facetide.portrait.canvas import enclosed, region, spline
from facetide.training.wardrobe.mannequin import Mannequin, sampled, unit
from facetide.training.wardrobe.scalp import mottle
from facetide.training.wardrobe.strands import Comb, Follicles, Strands, Texture, grow, normal


@dataclass(frozen=True)
class Patch:
    """Where a part of a beard grows. In millimetres."""

    outline: tuple[tuple[float, float], ...]
    """Its right half."""
    feather: float

    def mask(self) -> Floats:
        outline = spline(np.array([*self.outline, self.outline[0]]))
        return region([outline, outlines.mirrored(outline)], 0, self.feather)


_MOUSTACHE = Patch(((0, 49), (-9, 47.5), (-19, 50), (-27, 57), (-31, 66), (-26, 64), (-17, 58), (0, 56)), 3.2)
_CHIN = Patch(((0, 80), (-7, 80), (-10, 88), (-23, 85), (-28, 66), (-33, 66), (-35, 90), (-24, 118), (0, 124)), 6)
_CHEEK = Patch(((-22, 90), (-33, 69), (-52, 54), (-63, 32), (-66, 8), (-80, 8), (-78, 65), (-55, 110), (0, 130)), 10)


@dataclass(frozen=True)
class Beard:
    patches: tuple[Patch, ...]
    length: float
    """In millimetres, on the chin."""
    density: float
    """Strands to the square millimetre."""
    width: float = 1.0


BEARDS = {
    "stubble": Beard((_MOUSTACHE, _CHIN, _CHEEK), 2.6, 1.2, 0.75),
    "moustache": Beard((_MOUSTACHE,), 12, 1.7),
    "goatee": Beard((_MOUSTACHE, _CHIN), 9, 1.25),
    "beard": Beard((_MOUSTACHE, _CHIN, _CHEEK), 12, 1.4),
}


def beard(mannequin: Mannequin, style: Beard, random: np.random.Generator) -> Strands:
    # Directions from inside the jaw spread the roots evenly, even where the skin is seen edge on.
    radius, centre = 62, np.array([0, 55, 35], np.float32)
    directions = unit(normal(random, round(4 * np.pi * radius**2 * style.density), 3))
    roots = mannequin.settled(centre + radius * directions)
    roots = roots[roots[:, 2] > 0.25 * roots[:, 1]]
    density = np.maximum.reduce([patch.mask() for patch in style.patches])
    density *= 1 - region(outlines.lips(mannequin.shape), 1, 1)
    share = sampled(density, roots + normal(random, *roots.shape)) * np.exp(0.15 * mottle(roots, 6, random))
    share *= 1 - 0.4 * ramp(abs(roots[:, 0]), 4, 0) * (roots[:, 1] < 62)
    share *= 0.12 + 0.88 * ramp(mannequin.probe(roots)[1][:, 2], -0.1, 0.6)  # or the jaw gets a drawn outline
    kept = random.random(len(roots)) < share
    roots, share = roots[kept], share[kept].clip(0, 1)
    x, y, _ = roots.T
    lengths = style.length * (0.5 + 0.5 * share) * (0.7 + 0.3 * ramp(y, 60, 100))
    greying = 0.6 * ramp(np.hypot(x, y - 105), 45, 15)
    follicles = Follicles(roots, lengths, 0.3 * lengths + 0.6, style.width * (0.75 + 0.25 * share), greying)
    way = (0.45, 1, 0.25)
    texture = Texture(
        lock=6, wisp=2.5, lock_clumping=0.015 * style.length, wisp_clumping=0.025 * style.length, tousle=0.22,
        wander=0.03 * style.length, bend=10, frizz=0.045 * style.length + 0.15, flight=0.15 * style.length,
        gloss=0.25, segment=0.8,
    )  # fmt: skip
    return grow(mannequin, follicles, Comb(way, way, way), texture, 0.3 * style.length, random)


def brows(mannequin: Mannequin, random: np.random.Generator, count: int = 950, length: float = 6) -> Strands:
    """Hairs that stand up by the nose, and beyond lie along the brow, leaning toward its middle line."""
    places = random.uniform((-62, -28), (62, -4), (8 * count, 2)).astype(np.float32)
    share = sampled(region(outlines.brows(mannequin.shape), -0.7, 1.5), places)
    middles = places[random.random(len(places)) < share][:count]
    outward = abs(middles[:, 0])
    spine = (enclosed(mannequin.shape, marks.LEFT_BROW[1:6]) + enclosed(mannequin.shape, [77, 85, 86, 86, 82])) / 2
    level, slope = (np.interp(outward, spine[:, 0], v) for v in (spine[:, 1], np.gradient(*spine.T[::-1])))
    angle = np.arctan(slope) - 0.11 * (middles[:, 1] - level) - 0.15 - 1.0 * ramp(outward, 27, 12)
    angle += 0.16 * normal(random, len(middles))
    turned = angle + np.linspace(-0.25, 0.25, 7)[:, None]
    steps = np.dstack([np.cos(turned) * np.sign(middles[:, 0]), np.sin(turned)]) * length / len(turned)
    paths = np.cumsum(steps, 0)
    points = mannequin.lifted((middles + paths - paths[3]).reshape(-1, 2)).reshape(len(turned), -1, 3)
    ones = np.ones(len(middles), np.float32)
    return Strands(points, 0.6 + 0.4 * random.random(len(ones), np.float32), ones, 0 * ones, ones, 0)
