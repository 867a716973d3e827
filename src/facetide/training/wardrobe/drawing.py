"""Drawing strands into a layer. Each is an opaque line, as wide as a real hair, in a picture three times as fine."""

import cv2
import numpy as np
from scipy.stats import rankdata

from facetide.arrays import Floats, Indices
from facetide.geometry.fields import blur, fill, pixel_grid, ramp, resize, weighted_blur
from facetide.portrait.canvas import ORIGIN, SCALE, SHAPE, to_pixels
from facetide.portrait.layers import MEDIAN_SHADE, Layer
from facetide.training.wardrobe.lighting import illuminate
from facetide.training.wardrobe.mannequin import NOTHING, Mannequin, dot, sampled, unit
from facetide.training.wardrobe.strands import Strands, normal

Box = tuple[slice, slice]
_FINE = 3
_WIDTH = 1 / (SCALE * _FINE)
"""Of a strand, in millimetres."""
_MARGIN = 48
"""Pixels left round a layer for its shadow."""
_BATCH, _MOST_OCCLUDERS = 10_000, 600_000
_LENS = 0.42
"""The blur of the camera, in pixels."""
_GAPS = (2, 4.0), (6, 6.0), (14, 12.0)
"""Within so many pixels, a strand that lies so many millimetres below its neighbours is in the dark."""
_ROOT_DARKENING, _ROOT_LENGTH = 0.5, 28.0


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


def draw(mannequin: Mannequin, strands: Strands, box: Box, lit: float | None = None) -> tuple[Layer, float]:
    """The layer of these strands, and the diffuse light that stands for their colour, which is `lit` if given."""
    random, (segments, count) = np.random.default_rng(0), strands.points[1:].shape[:2]
    along = (np.arange(segments, dtype=np.float32)[:, None] + 0.5) / segments
    widths = (strands.widths * np.clip((strands.ends - along) / (0.2 * strands.ends), 0, 1) ** 0.5).ravel()
    grown = np.flatnonzero(widths)
    vertices = strands.points.reshape(-1, 3)
    starts, widths = vertices.take(grown, 0), widths[grown]
    steps = vertices.take(grown + count, 0) - starts

    # Which segment each fine pixel shows.
    # Hair behind the head laps over its soft edge, or the ground would show there.
    depth = cv2.erode(mannequin.depth, np.ones((3, 3), np.uint8))[box]
    corner, fine = np.array([box[1].start, box[0].start], np.float32), (_FINE * len(depth), _FINE * depth.shape[1])
    ahead = starts[:, 2] > sampled(cv2.erode(mannequin.depth, np.ones((13, 13), np.uint8)), starts) - 3
    order = np.flatnonzero(ahead)
    order = order[np.argsort(starts[order, 2] + steps[order, 2] / 2)]
    places = (to_pixels(starts.take(order, 0)[:, :2]) - corner + 0.5) * _FINE
    nearest = _nearest(places, steps.take(order, 0)[:, :2] / _WIDTH, widths[order], fine)
    behind = resize(np.maximum(blur(depth, 0.8), depth - 4), fine) - 2
    nearest[np.append(starts[order, 2], NOTHING).astype(np.float32)[nearest] < behind] = -1
    shown = np.flatnonzero(np.bincount(nearest.ravel() + 1, minlength=len(order) + 1)[1:])
    seen = order[shown]

    def resolved(values: Floats) -> Floats:
        table = np.zeros(len(order) + 1, np.float32)
        table[shown] = values
        return cv2.GaussianBlur(resize(table[nearest], depth.shape), (0, 0), _LENS)

    # The light on those segments, and on the skin.
    every = len(starts) // _MOST_OCCLUDERS + 1
    some = np.flatnonzero(grown % count % every == 0)
    occluders = starts[some] + steps[some] * random.random((len(some), 1), np.float32)
    areas = np.sqrt(dot(steps[some], steps[some])) * widths[some] * np.float32(0.8 * _WIDTH * every)
    points, tangents, (number, strand) = starts[seen] + steps[seen] / 2, steps[seen], np.divmod(grown[seen], count)
    travelled = number * np.sqrt(dot(tangents, tangents))
    tangents = unit(unit(tangents) + 0.04 * normal(random, count, 3)[strand])
    skin = np.dstack([(pixel_grid(depth.shape) + corner - ORIGIN) / SCALE, depth])[::3, ::3]
    diffuse, specular, reaching = illuminate(mannequin, occluders, areas, points, tangents, skin.reshape(-1, 3))
    diffuse *= np.exp(strands.tones[strand]) * (1 - _ROOT_DARKENING * np.exp(-travelled / _ROOT_LENGTH))
    specular *= strands.gloss * np.exp(0.6 * normal(random, count)[strand] + 0.3 * normal(random, len(seen)))

    cover = resolved(np.ones(len(seen), np.float32))
    ranks = rankdata(strands.greying)[strand] / count
    shade, sheen, greying, z = (
        resolved(values) / np.maximum(cover, 1e-4) for values in (diffuse, specular, ranks, points[:, 2])
    )
    sunk = sum(np.clip((weighted_blur(z, cover, sigma) - z) / gap, -0.25, 1) for sigma, gap in _GAPS)
    hidden = np.clip((blur(np.maximum(depth, z * cover + NOTHING * (1 - cover)).clip(-70), 22) - z) / 60, 0, 1)
    exposure: Floats = np.exp(-0.5 * sunk * ramp(blur(cover, 3), 0.5, 0.95) - 1.3 * hidden)
    shade, sheen = shade * exposure, sheen * exposure
    sheen = np.maximum(sheen - np.quantile(sheen[cover > 0.7 * cover.max()], 0.35), 0)  # the colour includes this much
    there = cover > 0.02
    greying[there] = rankdata(greying[there]) / there.sum()
    lit = lit or float(np.quantile(shade[cover > 0.7 * cover.max()], 0.55))

    solid = (skin[..., 2] > NOTHING).astype(np.float32)
    shadow = resize(weighted_blur(1 - reaching.reshape(solid.shape), solid, 1.4), depth.shape)
    shadow *= blur((mannequin.depth[box] > NOTHING).astype(np.float32), 0.7)
    border = np.pad(np.ones(np.subtract(depth.shape, _MARGIN), np.float32), _MARGIN // 2)
    shadow *= ramp(blur(border, _MARGIN / 5), 0.02, 1) * 0.9
    # Colours run on smoothly beyond the hair, so that compression has no edge to blur there.
    known = ramp(cover, 0.01, 0.08)
    return layer_of(box, cover, fill(shade / lit, known), fill(0.36 * sheen, known), fill(greying, known), shadow), lit
