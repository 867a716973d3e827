"""Where hair grows on the scalp, how long it is cut, and the order in which men lose it."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import KDTree

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.portrait.canvas import spline
from facetide.training.wardrobe.mannequin import CENTRE, Mannequin, dot, unit
from facetide.training.wardrobe.strands import Comb, Follicles, Strands, Texture, grow, joined, normal

MANS_HAIRLINE = (0, -71), (20, -72), (40, -71), (53, -63), (57, -47), (59.5, -32), (64.5, -16), (66.5, 2), (66.5, 22)
WOMANS_HAIRLINE = (0, -72), (18, -72), (37, -67), (50, -56), (58, -41), (63, -28), (66, -16), (68.5, -2), (69, 12)
"""As seen from the front, from the middle of the forehead to the foot of the sideburn."""
_BEHIND = (71, 21, 8), (73, -2, 2), (73, -6, -18), (66, 10, -40), (50, 45, -62), (0, 60, -85)
"""Onward, over the ear to the nape."""


@dataclass(frozen=True)
class Cut:
    """A hairstyle. Triples are for the front, the top and the sides, and lengths are in millimetres."""

    lengths: tuple[float, float, float]
    heights: tuple[float, float, float]
    """How far the tips stand off the scalp."""
    rise: float
    """The length within which a strand gains most of its height."""
    comb: Comb
    texture: Texture = field(default_factory=Texture)
    strands: int = 50_000
    taper: float = 0.4
    """The length and height at the ear, as a share of the sides'."""
    hem: float | None = None
    """The y at which hanging hair is cut off."""
    seed: int = 1
    """Chosen by eye."""
    ponytail: bool = False
    down: float = 0.25
    """The share of strands at the hairline that are short and fine."""


def _inside_hairline(mannequin: Mannequin, points: Floats, male: bool) -> Floats:
    """Millimetres from the hairline, negative on bare skin."""
    front = mannequin.lifted(np.array(MANS_HAIRLINE if male else WOMANS_HAIRLINE, np.float32))
    line = mannequin.settled(spline(np.vstack([front, _BEHIND]), 24).astype(np.float32))
    inward = unit(np.cross(np.gradient(line, axis=0), mannequin.probe(line)[1]))
    folded = np.column_stack([abs(points[:, 0]), points[:, 1:]])
    distance, nearest = KDTree(line).query(folded)
    return (distance * np.sign(dot(folded - line[nearest], inward[nearest]))).astype(np.float32)


def mottle(points: Floats, size: float, random: np.random.Generator) -> Floats:
    """Smooth noise of unit spread, with patches of about this size."""
    waves = np.sin(points @ normal(random, points.shape[1], 16) * (2 / size) + 9 * normal(random, 16))
    return waves.sum(1) / 8**0.5


def _follicles(mannequin: Mannequin, cut: Cut, male: bool, random: np.random.Generator) -> Follicles:
    roots = mannequin.settled(CENTRE + 85 * unit(normal(random, 8 * cut.strands, 3)))
    inside = _inside_hairline(mannequin, roots, male) + mottle(roots, 22, random) + 0.9 * mottle(roots, 5, random)
    inside /= 1 + 0.7 * ramp(roots[:, 1], -70, -35)  # hair thins out more slowly at the temples
    density = 0.05 * ramp(inside, -7, -1) + 0.95 * ramp(inside, -3.5, 7)
    density *= 1 - 0.6 * ramp(roots[:, 1], -20, 15) * (roots[:, 2] > -10)
    if cut.comb.parting is not None:
        density *= 0.45 + 0.55 * ramp(abs(roots[:, 0] - cut.comb.parting), 14, 3)
    density *= 1 - (0.2 if cut.comb.hangs else 0.8) * ramp(roots[:, 2], -10, -45)  # the back is hardly seen
    kept = np.flatnonzero(random.random(len(roots)) < density)[: cut.strands]
    roots, inside = roots[kept], inside[kept]
    _, y, z = roots.T
    front, side = ramp(z, 10, 60), ramp(y, -88, -48)
    zones = np.column_stack([front * (1 - side), (1 - front) * (1 - side), side])
    taper = 1 - (1 - cut.taper) * ramp(y, -50, 15)
    lengths, heights = zones @ cut.lengths * taper, zones @ cut.heights * taper
    if cut.hem is not None:
        lengths += cut.hem - y
    fine = random.random(len(roots)) < ramp(inside, 6, -3) * cut.down + ramp(inside, 0, -4)
    lengths = np.where(fine, np.minimum(0.6 * lengths, random.uniform(5, 22, len(roots))), lengths)
    heights *= np.where(fine, 0.25, 1) * (0.6 + 0.4 * ramp(inside, 0, 12))
    widths = np.where(fine, 0.55, 0.75 + 0.25 * ramp(inside, 0, 8))
    greying = 0.5 * ramp(y, -70, -15)
    return Follicles(roots, *(values.astype(np.float32) for values in (lengths, heights, widths, greying)))


def _ponytail(mannequin: Mannequin, random: np.random.Generator, count: int = 5000) -> Strands:
    """A tail that falls from the nape, and shows on one side of the neck."""
    ones, way = np.ones(count, np.float32), (0, 1, 0)
    roots = np.array([36, 25, -88], np.float32) + 7 * normal(random, count, 3)
    comb = Comb(way, way, way, hangs=True, tuck=-0.1, drift=0.16)
    texture = Texture(lock=10, tousle=0.1, wander=2.5, bend=50, frizz=1, curl=3, pitch=90, curl_width=20)
    return grow(mannequin, Follicles(roots, 170 * ones, 12 * ones, ones, 0 * ones), comb, texture, 10, random)


def head_of_hair(mannequin: Mannequin, cut: Cut, male: bool) -> Strands:
    random = np.random.default_rng(cut.seed)
    strands = grow(mannequin, _follicles(mannequin, cut, male, random), cut.comb, cut.texture, cut.rise, random)
    return joined(strands, _ponytail(mannequin, random)) if cut.ponytail else strands


def thinned(mannequin: Mannequin, strands: Strands, loss: float) -> Strands:
    """The hair after this much of the male pattern: the temples recede, the top thins, and all of it lies flatter."""
    random, roots = np.random.default_rng(0), strands.points[0]
    x, y, z = roots.T
    inside = _inside_hairline(mannequin, roots, male=True) + 1.5 * mottle(roots, 9, random)
    above = ramp(y + 0.3 * z, -18, -72)  # 0 in the horseshoe, which stays
    recession = loss * (7 + above * (16 + 30 * np.exp(-(((abs(x) - 46) / 26) ** 2)))) * ramp(y, 5, -30) * (z > 0)
    receded = ramp(recession - inside, -4, 3 + 16 * loss) * ramp(recession, 0, 2)
    sparse = np.minimum(loss * above * (1 + 0.1 * ramp(z, 10, -30)), 1) ** 2.8
    # A strand's chance to stay falls by orders of magnitude, since even a tenth of them hide the scalp.
    stays = random.random(len(roots)) < np.exp(-5 * receded - 5 * sparse - 0.5 * loss)
    shrunk = np.maximum(receded, sparse)
    height, normals = mannequin.probe(strands.points)
    points = strands.points - (height * (1 - (1 - 0.35 * loss) * (1 - 0.55 * sparse)))[..., None] * normals
    ends = strands.ends * (1 - 0.55 * shrunk) * (1 - 0.35 * loss)
    return replace(strands, points=points, widths=strands.widths * stays * (1 - 0.45 * shrunk), ends=ends)
