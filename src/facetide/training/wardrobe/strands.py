"""Growing strands of hair over the mannequin: combed, hanging, gathered into locks, curled and frizzed."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial import KDTree

from facetide.arrays import Floats, Indices
from facetide.geometry.fields import ramp
from facetide.training.wardrobe.mannequin import Mannequin, dot, unit

Vector = tuple[float, float, float]
_STEPS = 24


@dataclass(frozen=True)
class Texture:
    """How strands keep together and stray. Lengths are in millimetres."""

    lock: float = 14.0
    """The width of a lock."""
    wisp: float = 4.5
    """The width of the wisps that a lock splits into."""
    lock_clumping: float = 0.35
    """The share of the way to its lock's middle that a tip goes."""
    wisp_clumping: float = 0.7
    tousle: float = 0.2
    """Radians by which locks turn from the comb's direction."""
    unevenness: float = 0.22
    """The spread of the logarithm of a lock's height."""
    wander: float = 1.0
    """How far wisps stray from their path."""
    bend: float = 25.0
    """The length of one such straying."""
    frizz: float = 0.35
    """How far single strands stray."""
    flyaways: float = 0.045
    """The share of strands that leave their lock altogether."""
    flight: float = 4.0
    """How far those go."""
    curl: float = 0.0
    """The radius of a curl."""
    pitch: float = 30.0
    """The length of one turn."""
    curl_width: float = 8.0
    """The width of hair that curls as one."""
    curl_clumping: float = 0.0
    gloss: float = 1.0
    """The brightness of the highlights, beside those of sleek hair."""
    segment: float = 1.6
    """The length of the straight pieces that a strand is drawn in."""


@dataclass(frozen=True)
class Comb:
    """The way hair lies on each part of the scalp, as (away from the parting, down, forward)."""

    front: Vector
    top: Vector
    side: Vector
    parting: float | None = None
    """Its x in millimetres. Without one, hair fans out from the middle."""
    sweep: float = 0.0
    """Added to the x of the front and top."""
    hangs: bool = False
    """Whether hair leaves the head below its widest part."""
    sleekness: float = 0.0
    """The share of its height that hair from the top loses on its way down the sides."""
    fullness: float = 0.0
    """The share that it gains again over the ears."""
    drift: float = 0.0
    """The slope at which hanging hair leans to one side."""
    tuck: float = 0.0
    """The slope at which hanging hair turns in toward the neck."""

    def sides(self, roots: Floats) -> Floats:
        """-1 to 1: the side of the parting on which each root lies."""
        if self.parting is None:
            return np.tanh(roots[:, 0] / 35)
        crooked = 0.7 * np.sin(roots[:, 2] / 2.3) + np.sin(roots[:, 2] / 7)
        blurred = 1.2 + 25 * ramp(roots[:, 2], 25, -40)  # the parting ends at the crown
        chance = np.sin(997 * roots[:, 0]) ** 3  # as good as random, and the same at each call
        return np.sign(roots[:, 0] - self.parting - crooked + blurred * chance)

    def direction(self, points: Floats, sides: Floats) -> Floats:
        x, y, z = points.T
        front, side = ramp(z, 15, 55)[:, None], np.maximum(ramp(y, -78, -28), ramp(z, -35, -75))[:, None]
        ahead, above, beside = np.array([self.front, self.top, self.side], np.float32)
        way = (above + front * (ahead - above)) * (1 - side) + side * beside
        way[:, 0] = way[:, 0] * sides + self.sweep * (1 - side[:, 0])
        if self.hangs:
            way += ramp(y, -30, 15)[:, None] * (np.array([self.drift, 1, 0], np.float32) - way)
            way[:, 0] -= np.sign(x) * self.tuck * ramp(y, 10, 70) * ramp(y, 170, 110) * ramp(abs(x), 55, 85)
            on_face = ramp(abs(x), 70, 48) * ramp(y, -62, -25) * ramp(y, 60, 20) * (z > 0)
            way[:, 0] += 2 * np.sign(x) * on_face
            way[:, 2] += np.sign(z + 22) * 0.5 * ramp(y, 40, 120) * ramp(y, 200, 150)  # before or behind the shoulder
        return way


@dataclass(frozen=True, eq=False)
class Follicles:
    """Where N strands start, and how they would grow. In millimetres."""

    roots: Floats
    lengths: Floats
    heights: Floats
    """Above the skin, at the tip."""
    widths: Floats
    """As a share of a full strand's."""
    greying: Floats
    """The higher, the earlier."""


@dataclass(frozen=True, eq=False)
class Strands:
    """N strands of S segments."""

    points: Floats
    """(S + 1, N, 3)"""
    widths: Floats
    ends: Floats
    """The share of its points that each strand reaches."""
    tones: Floats
    """The logarithm of each strand's own lightness."""
    greying: Floats
    gloss: float


def joined(first: Strands, second: Strands) -> Strands:
    """Both sets of strands, in as many segments as the first has."""
    points = np.hstack([first.points, _spline(second.points, len(first.points))])
    widths, ends, tones, greying = np.hstack([[s.widths, s.ends, s.tones, s.greying] for s in (first, second)])
    return Strands(points, widths, ends, tones, greying, first.gloss)


def normal(random: np.random.Generator, *shape: int) -> Floats:
    return random.standard_normal(shape, np.float32)


def _leaders(places: Floats, width: float, random: np.random.Generator) -> Indices:
    """For each strand, the one that leads its clump. Clumps are about this wide, with ragged borders."""
    cells = np.unique(np.floor(places / (1.2 * width)) @ 1000.0 ** np.arange(places.shape[1]))
    leaders = random.choice(len(places), len(cells), replace=False)
    return leaders[KDTree(places[leaders]).query(places + 0.15 * width * normal(random, *places.shape))[1]]


def _spline(knots: Floats, count: int) -> Floats:
    """Smooth curves of `count` points through (K, ...) knots."""
    weights = CubicSpline(np.linspace(0, 1, len(knots)), np.eye(len(knots)))(np.linspace(0, 1, count))
    return np.tensordot(weights.astype(np.float32), knots, 1)


def _combed(mannequin: Mannequin, follicles: Follicles, comb: Comb, rise: float, turns: Floats, lift: Floats) -> Floats:
    """(STEPS + 1, N, 3) paths that follow the comb, turned by these radians, and rise to their heights."""
    points, sides, step = [follicles.roots], comb.sides(follicles.roots), follicles.lengths / _STEPS
    for number in range(1, _STEPS + 1):
        here, travelled = points[-1], number * step
        height, normals = mannequin.probe(here)
        free = ramp(here[:, 1], -30, 30) * comb.hangs
        # Hair slides off a shoulder's front or back, not along it.
        normals = unit(normals * (1 - ramp(here[:, 1:2], 90, 120) * comb.hangs * np.array([0.92, 0, 0], np.float32)))
        way = comb.direction(here, sides)
        inward = dot(way, normals)
        touching = 1 - free * (1 - ramp(height, 14, 5) * (inward < 0))
        way = unit(way - (inward * touching)[:, None] * normals)
        way += (turns * (1 - free))[:, None] * np.cross(normals, way)
        way[:, 0] += 0.7 * turns * ramp(here[:, 1], -20, 80) * comb.hangs  # hanging locks drift apart
        wanted = follicles.heights * lift * (1 - 0.6 * np.exp(-travelled / rise) - 0.4 * np.exp(-travelled / rise / 4))
        wanted *= 1 - comb.sleekness * ramp(here[:, 1], -115, -70) + comb.fullness * ramp(here[:, 1], -85, 15)
        climb = (wanted - height) / step
        climb = np.clip(climb, -0.6 * (1 - free) - 0.05, 2.5 - 2.3 * free)
        points.append(here + step[:, None] * unit(way + climb[:, None] * normals))
    return np.array(points, np.float32)


def _curls(mannequin: Mannequin, points: Floats, phase: Floats) -> Floats:
    """Unit offsets that wind round the strands."""
    along = unit(np.gradient(points, axis=0))
    across = unit(np.cross(along, mannequin.probe(points[0])[1] + np.array([0.3, 0.1, 0.4], np.float32)))
    return np.cos(phase)[..., None] * across + np.sin(phase)[..., None] * np.cross(along, across)


def grow(
    mannequin: Mannequin, follicles: Follicles, comb: Comb, texture: Texture, rise: float, random: np.random.Generator
) -> Strands:
    """The strands of these follicles, which gain most of their height within `rise` millimetres."""
    count, lengths = len(follicles.roots), follicles.lengths
    apart = 0 if comb.parting is None else 100
    places = np.column_stack([follicles.roots, apart * comb.sides(follicles.roots), 8 * np.log(lengths)])
    wisp = _leaders(places, texture.wisp, random)
    lock, ringlet = (_leaders(places, width, random)[wisp] for width in (texture.lock, texture.curl_width))

    def varied(of_lock: float, of_wisp: float, own: float) -> Floats:
        draws = normal(random, 3, count).clip(-2, 2)
        return of_lock * draws[0, lock] + of_wisp * draws[1, wisp] + own * draws[2]

    turns, lift = texture.tousle * varied(1, 0.6, 0.3), np.exp(texture.unevenness * varied(1, 0.6, 0.4))
    loose = random.random(count) < texture.flyaways
    lift *= 1 + loose * 0.08 * texture.flight * random.exponential(size=count).clip(0, 2.5)
    points = _combed(mannequin, follicles, comb, rise, turns, lift)
    along = np.linspace(0, 1, _STEPS + 1, dtype=np.float32)[:, None]
    hold = np.clip(0.95 + varied(0, 0.2, 0.2), 0, 1.2) * ~loose
    gathering = np.maximum(along**0.8, 0.8 * ramp(along * lengths, 0, 60)) * hold
    gathering *= ramp(lengths / np.median(lengths), 0.1, 1)  # the shortest hair is too stiff
    gathering *= 1 + 0.35 * comb.hangs * ramp(along, 0.5, 0.95)
    for leaders, clumping in (
        (lock, texture.lock_clumping),
        (ringlet, texture.curl_clumping),
        (wisp, texture.wisp_clumping),
    ):
        points += (clumping * gathering)[..., None] * (points[:, leaders] - points)

    longest = float(np.quantile(lengths, 0.9))
    bends, segments = int(longest / texture.bend) + 3, int(longest / texture.segment) + 3
    own = np.where(loose, texture.flight, texture.frizz).astype(np.float32) * np.exp(
        0.45 * normal(random, count).clip(-2, 1.2)
    )
    straying = texture.wander * (
        0.6 * normal(random, bends, count, 3)[:, wisp] + normal(random, bends, count, 3)[:, lock]
    )
    reach = (along * lengths / longest)[..., None]
    points += _spline(straying, _STEPS + 1) * 0.8 * reach ** (0.7 if comb.hangs else 0.5)
    points += _spline(own[:, None] * normal(random, bends + 2, count, 3), _STEPS + 1) * 0.8 * reach**0.4
    points = _spline(points, segments + 1)
    if texture.curl:
        travelled = np.linspace(0, 1, segments + 1, dtype=np.float32)[:, None] * lengths
        start, rate, size, hand = normal(random, 4, count)[:, ringlet]
        phase = 2 * np.pi * travelled / texture.pitch * np.exp(0.2 * rate) * np.sign(hand) + 3 * start
        radius = texture.curl * np.exp(0.25 * size + varied(0, 0.1, 0.1)) * ramp(travelled, 0, 0.7 * texture.pitch)
        winding = _curls(mannequin, points.take(ringlet, 1), phase.take(ringlet, 1) + varied(0, 0.2, 0.12))
        radius *= 0.3 + 0.7 * ramp(points[..., 1], -100, -20) if comb.hangs else 1  # its weight pulls the top straight
        points += radius[..., None] * winding
    ends = np.clip(0.9 + varied(0.04, 0.04, 0.03) - 0.4 * random.random(count, np.float32) ** 3, 0.2, 1)
    ends *= 1 - 0.7 * loose * random.random(count, np.float32) * comb.hangs
    greying = follicles.greying + varied(0.25, 0.3, 1)
    widths = follicles.widths * (1 - 0.4 * loose).astype(np.float32)
    return Strands(points, widths, ends, varied(0.2, 0.15, 0.15), greying, texture.gloss)
