"""One person's folds, wrinkles and hollows, as heights in the atlas. `appearance.anatomy` says where and when."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from facetide.appearance.anatomy import ANATOMY, Fold, Lines, Pad
from facetide.appearance.grain import own_creases
from facetide.appearance.noise import PersonalNoise
from facetide.arrays import Floats, Span
from facetide.geometry.fields import ramp
from facetide.geometry.raster import sample
from facetide.model.change import COLOUR_SIZE, RELIEF_SIZE
from facetide.model.face import Face
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.model.zones import zones_of

_TEXEL = ATLAS_MILLIMETRES / RELIEF_SIZE
_MIDLINE = ATLAS_MILLIMETRES / 2
_FULL_AGE, _GAIN = 80, ((55, 78), (1.25, 1.3))
"""The age of the anatomy's depths, and a gain on them at two ages, between which the skin loses its spring."""
_OFF_NECK = 240, 222
"""Millimetres down the atlas. It is stretched over the neck, where a fine pattern would turn to streaks."""
_Where = tuple[slice, slice]
_Patch = tuple[_Where, Floats]


@dataclass(frozen=True)
class _Wave:
    """Smooth noise."""

    size: float
    length: float


@dataclass(frozen=True)
class _Variety:
    """How creases differ between people and along their length. Lengths are millimetres."""

    person: float = 0.22  # the deviation of a crease's log depth between people
    side: float = 0.12  # and between the sides of one face
    tremor: _Wave = _Wave(0.1, 7.0)  # of a wrinkle's line
    meander: _Wave = _Wave(0.45, 34.0)  # of its course, and over twice the length, of a fold's
    unevenness: _Wave = _Wave(0.2, 22.0)  # of a fold's sharpness, as a share
    breaks: Span = -1.2, 1.2  # of unit noise: where a wrinkle has faded out, and is at its deepest
    bank: float = 0.26  # the width of a wrinkle's banks, as a share of the spacing
    own_line: float = 0.012  # log brightness of a face's own line that draws a fold one `play` from its usual place
    lumps: _Wave = _Wave(0.11, 17.0)  # of old flesh
    crepe: _Wave = _Wave(0.028, 4.2)  # the skin's fine quilting
    crepe_onset: float = 38  # years


@dataclass(frozen=True)
class _Cells:
    """The cells of the grids on which the parts are drawn, which are as coarse as does not show."""

    fold: float = 1.25  # per unit of its softness
    furrow: float = 0.09  # per unit of the wrinkles' spacing
    course: float = 0.24  # likewise, for the smooth fields that lay those out
    largest: float = 1.15  # millimetres


_VARIETY, _CELLS = _Variety(), _Cells()
_STEPS = np.linspace(-2, 2, 17)
"""The places, in units of its play, at which a fold looks for a line of the face's own."""


def depths_at(age: float, male: float) -> dict[str, float]:
    """The share of its full depth that each part of the anatomy has at an age."""
    gain = float(np.interp(age, *_GAIN))

    def grown(onset: float) -> float:
        return gain * (age - onset) / (_FULL_AGE - onset) if age > onset else 0.0

    depths = {name: grown(part.onset) * (1 + male * (part.male - 1)) for name, part in ANATOMY.items()}
    return depths | {"crepe": grown(_VARIETY.crepe_onset)}


def _span(low: float, high: float, cell: float) -> tuple[slice, Floats]:
    """The texels between two millimetres along one axis of the atlas, and the middles of about such cells on them."""
    start, stop = (min(max(int(end / _TEXEL), 0), RELIEF_SIZE) for end in (low, high))
    count = max(round((stop - start) / max(cell / _TEXEL, 1)), 2)
    return slice(start, stop), (start + (np.arange(count, dtype=np.float32) + 0.5) * ((stop - start) / count)) * _TEXEL


def _stretched(where: _Where, patch: Floats) -> Floats:
    rows, columns = where
    return cv2.resize(patch, (columns.stop - columns.start, rows.stop - rows.start), interpolation=cv2.INTER_CUBIC)


def _fold(fold: Fold, path: Floats, side: int, noise: PersonalNoise) -> _Patch:
    """A cusp between two banks, which grows shallow and round toward its ends.

    Its course is a cubic along the atlas's axis that it follows most, so only its profile is worked out in the plane.
    """
    (steep, gentle), path = fold.widths, path * (side, 1) + (_MIDLINE, 0)
    way = path[-1] - path[0]
    axis, reach, cell = (
        int(abs(way[1]) > abs(way[0])),
        3.5 * max(fold.widths),
        min(_CELLS.fold * fold.softness, _CELLS.largest),
    )
    ends = path[[0, -1], axis].tolist()
    lengthwise, places = _span(min(ends), max(ends), cell)
    along = (places - float(path[0, axis])) / float(way[axis])
    powers = np.vander((path[:, axis] - path[0, axis]) / way[axis], 4)
    a, b, c, d = np.linalg.lstsq(powers, path[:, 1 - axis])[0].tolist()
    course = ((a * along + b) * along + c) * along + d
    stretch = np.sqrt(1 + (((3 * a * along + 2 * b) * along + c) / float(way[axis])) ** 2)
    course += _VARIETY.meander.size * noise.along(places / (2 * _VARIETY.meander.length))
    crosswise, offsets = _span(float((course - reach * stretch).min()), float((course + reach * stretch).max()), cell)
    taper = np.sin(np.float32(np.pi) * along.clip(0, 1)) ** 2
    uneven = 1 + _VARIETY.unevenness.size * noise.along(places / _VARIETY.unevenness.length)
    rightward = side * (2 * axis - 1) * (1 if way[axis] > 0 else -1)

    beside = (offsets[:, None] - course) * (rightward / stretch)
    rounded = cv2.sqrt(beside * beside + (fold.softness * (3 - 2 * taper) / uneven.clip(0.5) ** 2) ** 2)
    furrow = cv2.exp(cv2.addWeighted(rounded, -0.5 / steep - 0.5 / gentle, beside, 0.5 / gentle - 0.5 / steep, 0))
    roll = beside * (1 / (1.8 * steep)) - 1
    heights = fold.roll * cv2.exp(-roll * roll) - np.maximum(furrow - float(np.exp(-3.5)), 0)
    heights *= fold.depth * taper * (2 - taper)
    return ((lengthwise, crosswise), cv2.transpose(heights)) if axis else ((crosswise, lengthwise), heights)


@cache
def _ellipse(part: Lines | Pad, side: int, cell: float) -> tuple[_Where, Floats, Floats, Floats]:
    """The region of a part, its grid's x and y from the centre, and a bell that is about a half at its radii."""
    middle, radii = (_MIDLINE + side * part.centre[0], part.centre[1]), [1.8 * radius for radius in part.radii]
    (columns, x), (rows, y) = (_span(at - half, at + half, cell) for at, half in zip(middle, radii, strict=True))
    x, y = np.meshgrid(side * (x - middle[0]), y - middle[1])
    return (rows, columns), x, y, np.maximum(1 - (x / radii[0]) ** 2 - (y / radii[1]) ** 2, 0) ** 2


@cache
def _polar(lines: Lines, side: int) -> tuple[Floats, Floats]:
    """Each cell's place along the wrinkles, in their lengths, and beside them, in millimetres."""
    _, x, y, _ = _ellipse(lines, side, _CELLS.course * lines.spacing)
    across, down = np.subtract(lines.centre, lines.focus).tolist()
    x, y, distance = x + across, y + down, float(np.hypot(across, down))
    radius, arc = cv2.magnitude(x, y) - distance, distance * np.arctan2(x * down - y * across, x * across + y * down)
    return (radius / lines.length, arc) if lines.radial else (arc / lines.length, radius)


def _lines(lines: Lines, side: int, noise: PersonalNoise) -> _Patch:
    """Furrows along the zeros of stretched noise, so that they fork and merge, with pillows of skin between."""
    cell, (along, beside) = _CELLS.course * lines.spacing, _polar(lines, side)
    where, x, y, bell = _ellipse(lines, side, cell)
    for stray in (_VARIETY.tremor, _VARIETY.meander):
        beside = beside + stray.size * noise.at(x / stray.length, y / stray.length)
    wave = noise.at(along / 2, beside / (2 * lines.spacing))
    steepness = cv2.magnitude(*(cv2.Sobel(wave, -1, *axis, ksize=1) for axis in ((1, 0), (0, 1)))) / (2 * cell)
    away = wave / (np.sqrt(steepness**2 + (1.5 / lines.spacing) ** 2) * (_VARIETY.bank * lines.spacing))
    depth = lines.depth * bell * ramp(noise.at(along, beside / (2.5 * lines.spacing)), *_VARIETY.breaks)
    zoom = cell / max(_CELLS.furrow * lines.spacing, _TEXEL)
    away, depth = (cv2.resize(part, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC) for part in (away, depth))
    return where, depth * (0.4 - cv2.exp(-np.abs(away)))


@dataclass(frozen=True)
class Creases:
    """The creases of one person. Each part is drawn when it is first needed."""

    template: Template
    seed: int
    face: Face | None = None
    """Where its own lines already show, folds follow them."""

    def relief(self, depths: Mapping[str, float]) -> Floats:
        """Millimetres of height, with the named parts of the anatomy at these shares of their full depth."""
        heights = np.zeros((RELIEF_SIZE, RELIEF_SIZE), np.float32)
        for name in (name for name, share in depths.items() if share > 0):
            if name not in self._drawn:
                self._drawn[name] = self._draw(name)
            for where, patch in self._drawn[name]:
                part = heights[where]
                cv2.scaleAdd(_stretched(where, patch), float(depths[name]), part, part)
        return heights

    @cached_property
    def _drawn(self) -> dict[str, list[_Patch]]:
        return {}

    def _draw(self, name: str) -> list[_Patch]:
        if name == "crepe":
            return self._crepe()
        part, noise, patches = ANATOMY[name], PersonalNoise.of(self.face, self.seed, name), []
        own, bends = min(max(float(noise.normal()), -1.5), 1.5), noise.normal(8, 2)
        for side in (-1, 1):
            if isinstance(part, Fold):
                strays = 0.4 * bends[-1] + 0.25 * (bends[: len(part.path)] + noise.normal(len(part.path), 2))
                path = self._on_own_line(part.path + part.play * strays, part.play, side)
                where, patch = _fold(part, path, side, noise)
            elif isinstance(part, Lines):
                where, patch = _lines(part, side, noise)
            else:
                where, _, _, bell = _ellipse(part, side, _CELLS.largest)
                patch = -part.depth * bell
            depth = np.exp(_VARIETY.person * own + _VARIETY.side * noise.normal())
            patches.append((where, patch * float(depth)))
        return patches

    def _crepe(self) -> list[_Patch]:
        noise, (rows, y), (columns, x) = (
            PersonalNoise.of(self.face, self.seed, "crepe"),
            _span(35, 285, 0),
            _span(35, 265, 0),
        )
        lumps, quilting = (
            noise.field((len(y), len(x)), wave.length / _TEXEL * wide, wave.length / _TEXEL / wide)
            for wave, wide in ((_VARIETY.lumps, 1), (_VARIETY.crepe, 1.15))
        )
        quilting = np.abs(quilting) * (_VARIETY.crepe.size * ramp(y, *_OFF_NECK))[:, None]
        return [((rows, columns), cv2.scaleAdd(lumps, _VARIETY.lumps.size, quilting))]

    def _on_own_line(self, path: Floats, play: float, side: int) -> Floats:
        """The path, moved sideways onto the darkest line that the face shows near it."""
        if self.face is None:
            return path
        across, down = (path[-1] - path[0]).tolist()
        moves = _STEPS[:, None] * (down, -across) * (play / (across**2 + down**2) ** 0.5)
        dense = (path[:-1, None] + np.diff(path, axis=0)[:, None] * (np.arange(4)[:, None] / 4)).reshape(-1, 2)[2:-1]
        places = ((dense + moves[:, None]) * (side, 1) + (_MIDLINE, 0)) * (COLOUR_SIZE / ATLAS_MILLIMETRES) - 0.5
        costs = sample(self._own_lines, places).sum(1) / (len(dense) * _VARIETY.own_line) + _STEPS**2
        weights = np.exp(4 * (costs.min() - costs))
        return path + weights @ moves / weights.sum()

    @cached_property
    def _own_lines(self) -> Floats:
        assert self.face is not None
        zones = zones_of(self.template, COLOUR_SIZE)
        lines, skin = own_creases(self.face, zones)
        return lines * skin * zones.plain_skin
