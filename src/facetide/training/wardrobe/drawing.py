"""Drawing strands into a layer. Each is an opaque line, as wide as a real hair, in a picture three times as fine."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.stats import rankdata

from facetide.arrays import Floats, Indices
from facetide.geometry.fields import blur, fill, ramp, resize, weighted_blur
from facetide.portrait.canvas import SCALE, SHAPE, millimetre_grid, to_pixels
from facetide.portrait.layers import MEDIAN_SHADE, Layer
from facetide.training.wardrobe.lighting import illuminate
from facetide.training.wardrobe.mannequin import NOTHING, Mannequin, dot, sampled, unit
from facetide.training.wardrobe.strands import Strands, normal

Box = tuple[slice, slice]
_FINE, _SKIN_STEP = 3, 3
_WIDTH = 1 / (SCALE * _FINE)
"""Of a strand, in millimetres."""
_MARGIN = 48
"""Pixels left round a layer for its shadow."""
_BATCH, _MOST_OCCLUDERS = 10_000, 600_000
_TIP = 9.0
"""Millimetres over which a strand tapers, if it is long."""


@dataclass(frozen=True)
class Look:
    """What the lamps' model leaves out, matched by eye to studio photos."""

    lens: float = 0.48
    """The blur of the camera, in pixels."""
    sheen: float = 0.55
    """Of the brightest hundredth of sleek hair."""
    glint: float = 0.65
    """The spread of the logarithm of a strand's highlight."""
    root_darkening: float = 0.62
    root_share: float = 0.2
    """Of a strand's length."""
    underlayer: float = 9.0
    """Millimetres from the scalp, within which hair is unbleached by the sun."""
    underlayer_darkening: float = 0.5
    evening: float = 0.1
    """The power of the broad shading that is taken out, as the room's own light would."""
    gaps: tuple[tuple[float, float], ...] = (2.5, 8), (7, 7), (16, 9)
    """Within so many pixels, a strand that lies so many millimetres below its neighbours is in a gap."""
    gap_darkening: float = 0.62
    nape_darkening: float = 0.15
    seepage: float = 0.28
    """The share of a strand's light that comes out of its neighbours."""
    bleed: float = 0.35
    """The share of a lone strand that the bright ground outshines."""
    rim: float = 0.95
    """The ground's light on the outline."""
    contact: float = 1.1
    """The optical depth of the shade on skin that hair surrounds."""
    burial: float = 3.5
    """The same on ears and the sides of the neck, which lie deep in hanging hair."""
    darkest: float = 0.93


_LOOK = Look()


@dataclass(frozen=True, eq=False)
class Segments:
    """Straight pieces of strands."""

    starts: Floats
    steps: Floats
    widths: Floats
    strand: Indices
    along: Floats
    """From 0 at the root to 1 at the tip."""

    @staticmethod
    def of(strands: Strands) -> "Segments":
        pieces, count = strands.points[1:].shape[:2]
        along = (np.arange(pieces, dtype=np.float32)[:, None] + 0.5) / pieces
        span = np.linalg.norm(strands.points[-1] - strands.points[0], axis=1)
        tip = np.minimum(0.2 * strands.ends, _TIP / (span + 1))
        widths = (strands.widths * np.sqrt(np.clip((strands.ends - along) / tip, 0, 1))).ravel()
        grown, vertices = np.flatnonzero(widths), strands.points.reshape(-1, 3)
        starts, (piece, strand) = vertices.take(grown, 0), np.divmod(grown, count)
        return Segments(starts, vertices.take(grown + count, 0) - starts, widths[grown], strand, along[piece, 0])

    def take(self, which: Indices) -> "Segments":
        return Segments(*(values.take(which, 0) for values in vars(self).values()))

    @property
    def middles(self) -> Floats:
        return self.starts + self.steps / 2


def box_round(points: Floats) -> Box:
    """The rows and columns of the canvas that hold these points and their shadow."""
    pixels = to_pixels(points.reshape(-1, points.shape[-1])[::7, :2])
    left, top = np.maximum(pixels.min(0).astype(int) - _MARGIN, 0).tolist()
    right, bottom = np.minimum(pixels.max(0).astype(int) + _MARGIN, SHAPE[::-1]).tolist()
    return slice(top, bottom), slice(left, right)


def layer_of(box: Box, cover: Floats, shade: Floats, sheen: Floats, greying: Floats, shadow: Floats) -> Layer:
    """A layer from maps of its box. Light is linear, and a shade of 1 gives the layer's nominal colour."""
    planes = [cover, np.sqrt(shade) * MEDIAN_SHADE / 255, np.sqrt(sheen), greying, 1 - np.sqrt(1 - shadow.clip(0, 1))]
    return Layer(box[1].start, box[0].start, np.rint(255 * np.clip(planes, 0, 1)).astype(np.uint8))


def _nearest(starts: Floats, steps: Floats, widths: Floats, shape: tuple[int, int]) -> Indices:
    """For each pixel, the last of these segments that covers it, or -1. Thin ones are drawn dotted."""
    picture, random = np.full(shape[0] * shape[1], -1, np.int32), np.random.default_rng(0)
    phases = random.random(len(starts), np.float32)
    counts = (np.hypot(*steps.T) * widths * 1.05 + phases).astype(np.int32)
    strides = steps / np.maximum(counts, 1).astype(np.float32)[:, None]
    starts = starts + phases[:, None] * strides
    for first in range(0, len(starts), _BATCH):
        batch = slice(first, first + _BATCH)
        each = counts[batch]
        place = (np.arange(each.sum()) - (each.cumsum() - each).repeat(each)).astype(np.float32)
        x, y = (
            (starts[batch, axis].repeat(each) + place * strides[batch, axis].repeat(each)).astype(np.int32)
            for axis in (0, 1)
        )
        picture.put(y * shape[1] + x, np.arange(first, first + len(each), dtype=np.int32).repeat(each), "clip")
    return picture.reshape(shape)


def _visible(mannequin: Mannequin, segments: Segments, box: Box) -> tuple[Segments, Indices]:
    """The segments that show, and for each fine pixel of the box 1 + the index of its segment, or 0."""
    depth, z = mannequin.depth[box], segments.middles[:, 2]
    corner, fine = np.array([box[1].start, box[0].start], np.float32), (_FINE * len(depth), _FINE * depth.shape[1])
    ahead = np.flatnonzero(z > sampled(cv2.erode(mannequin.depth, np.ones((13, 13), np.uint8)), segments.starts) - 3)
    segments = segments.take(ahead[np.argsort(z[ahead])])
    places = (to_pixels(segments.starts[:, :2]) - corner + 0.5) * _FINE
    picture = _nearest(places, segments.steps[:, :2] / _WIDTH, segments.widths, fine) + 1
    # Hair behind the head laps over its soft edge, or the ground would show there.
    behind = np.where(resize(blur(mannequin.matte[box], 0.8), fine) > 0.8, resize(depth, fine) - 2, NOTHING)
    picture[np.insert(segments.starts[:, 2], 0, 0)[picture] < behind] = 0
    shown = np.bincount(picture.ravel())[1:] > 0
    return segments.take(np.flatnonzero(shown)), np.insert(shown.cumsum(), 0, 0)[picture]


def _lit(
    mannequin: Mannequin, strands: Strands, segments: Segments, seen: Segments, skin: Floats
) -> tuple[Floats, Floats, Floats]:
    """The diffuse and specular light on the segments that are seen, and the share of light that reaches the skin."""
    random, count = np.random.default_rng(0), len(strands.tones)
    every = len(segments.starts) // _MOST_OCCLUDERS + 1
    some = segments.take(np.flatnonzero(segments.strand % every == 0))
    occluders = some.starts + some.steps * random.random((len(some.starts), 1), np.float32)
    areas = np.sqrt(dot(some.steps, some.steps)) * some.widths * np.float32(0.8 * _WIDTH * every)
    # Locks that differ in tone also tilt and shine differently, which breaks up the band of the highlight.
    tones = strands.tones[seen.strand]
    tangents = unit(unit(seen.steps) + 0.05 * normal(random, count, 3)[seen.strand] + tones[:, None] / 4)
    diffuse, specular, reaching = illuminate(mannequin, occluders, areas, seen.middles, tangents, skin.reshape(-1, 3))
    diffuse *= np.exp(tones) * (1 - _LOOK.root_darkening * np.exp(-seen.along / _LOOK.root_share))
    buried = ramp(mannequin.probe(seen.middles)[0], _LOOK.underlayer, 0) * ramp(seen.starts[:, 1], 110, 50)
    diffuse *= 1 - _LOOK.underlayer_darkening * buried
    specular *= np.exp(2 * tones + _LOOK.glint * (normal(random, count)[seen.strand] + normal(random, len(tones)) / 2))
    return diffuse, specular, reaching.reshape(skin.shape[:2])


def _exposure(cover: Floats, z: Floats, depth: Floats) -> Floats:
    """Ambient occlusion: less light reaches the gaps between locks, and the hair behind the neck."""
    sunk = sum(np.clip((weighted_blur(z, cover, sigma) - z) / gap, -0.25, 1) for sigma, gap in _LOOK.gaps)
    around = blur(np.maximum(depth, z * cover + NOTHING * (1 - cover)).clip(-70), 22)
    gaps, nape = sunk * ramp(blur(cover, 3), 0.5, 0.95), np.clip((around - z) / 60, 0, 1)
    return np.exp(-_LOOK.gap_darkening * gaps - _LOOK.nape_darkening * nape)


def _shadow(mannequin: Mannequin, box: Box, cover: Floats, reaching: Floats) -> Floats:
    """The share of its light that the mannequin loses. The lamps are broad, so shadows are soft."""
    depth, matte, y = mannequin.depth[box], mannequin.matte[box], millimetre_grid()[1][box]
    solid = (depth[::_SKIN_STEP, ::_SKIN_STEP] > NOTHING).astype(np.float32)
    cast = resize(np.mean([weighted_blur(1 - reaching, solid, sigma) for sigma in (1.2, 5, 12)], 0), depth.shape)
    cast *= np.minimum(blur(cover, 36) / 0.3, 1)  # farther off, the head's own shadow has taken that light
    buried = blur(ramp(depth, 25, -10), 3) * ramp(y, -15, 15)
    enclosed = blur(cover, 9) ** 1.3 * (_LOOK.contact + _LOOK.burial * buried)
    within = blur(np.pad(np.ones(np.subtract(depth.shape, _MARGIN), np.float32), _MARGIN // 2), _MARGIN / 5)
    return (1 - (1 - cast) * np.exp(-enclosed)) * blur(matte, 0.5) * ramp(within, 0.02, 1) * _LOOK.darkest


def draw(mannequin: Mannequin, strands: Strands, box: Box, lit: float | None = None) -> tuple[Layer, float]:
    """The layer of these strands, and the diffuse light that stands for their colour, which is `lit` if given."""
    depth, ground = mannequin.depth[box], 1 - mannequin.matte[box]
    segments = Segments.of(strands)
    seen, picture = _visible(mannequin, segments, box)
    skin = np.dstack([*millimetre_grid(), mannequin.depth])[box][::_SKIN_STEP, ::_SKIN_STEP]
    diffuse, specular, reaching = _lit(mannequin, strands, segments, seen, skin)

    def resolved(values: Floats) -> Floats:
        return blur(resize(np.insert(values, 0, 0).astype(np.float32)[picture], depth.shape), _LOOK.lens)

    cover, ranks = resolved(np.ones_like(diffuse)), rankdata(strands.greying)[seen.strand]
    shade, sheen, greying, z = (
        resolved(values) / np.maximum(cover, 1e-4) for values in (diffuse, specular, ranks, seen.middles[:, 2])
    )
    exposure = _exposure(cover, z, depth)
    shade, sheen = shade * exposure, sheen * exposure
    shade += _LOOK.seepage * (np.mean([weighted_blur(shade, cover, sigma) for sigma in (1.5, 6)], 0) - shade)
    shade /= (weighted_blur(shade, cover, 45) + 0.02) ** _LOOK.evening
    lit = lit or float(np.average(shade, weights=cover**2 * shade**0.1))
    dull, bright = np.quantile(sheen[cover > 0.7 * cover.max()], (0.3, 0.99))  # the colour includes the dull part
    sheen = 1 - np.exp(-_LOOK.sheen * strands.gloss * np.maximum(sheen - dull, 0) / (bright + 1e-6))
    there = cover > 0.02
    greying = np.where(there, rankdata(greying * there).reshape(there.shape) - (~there).sum(), 0) / there.sum()
    shadow = _shadow(mannequin, box, cover, reaching)
    cover *= 1 - _LOOK.bleed * ground * (1 - cover) * (1 - 0.6 * blur(cover, 2))
    shade = shade / lit + _LOOK.rim * ground * (1 - blur(np.maximum(cover, 1 - ground), 3))
    # The planes run on smoothly beyond the hair, so that compression has no edge to blur there.
    planes = fill(np.dstack([shade, sheen, greying]).astype(np.float32), ramp(cover, 0.01, 0.08))
    return layer_of(box, cover, planes[..., 0], planes[..., 1], planes[..., 2], shadow), lit
