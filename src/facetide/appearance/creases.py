"""One person's folds, wrinkles and hollows, as heights in the atlas. `appearance.anatomy` says where and when."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from facetide.appearance.anatomy import ANATOMY, Fold, Lines, Pad
from facetide.appearance.grain import own_creases
from facetide.appearance.noise import Chance
from facetide.arrays import Floats
from facetide.cores import each
from facetide.geometry.fields import ramp, resize
from facetide.geometry.raster import sample
from facetide.model.change import COLOUR_SIZE, RELIEF_SIZE
from facetide.model.face import Face
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.model.zones import zones_of

_TEXEL = ATLAS_MILLIMETRES / RELIEF_SIZE
_MIDLINE = ATLAS_MILLIMETRES / 2
_FULL_AGE = 80
_OFF_NECK = 240, 222
"""Millimetres down the atlas. It is stretched over the neck, where a fine pattern would turn to streaks."""
_Where = tuple[slice, slice]
_Patch = tuple[_Where, Floats]


@dataclass(frozen=True)
class _Variety:
    """How creases differ between people and along their length. Lengths are millimetres."""

    person: float = 0.25  # the deviation of a crease's log depth between people
    side: float = 0.12  # and between the sides of one face
    tremor: tuple[float, float] = 0.1, 7.0  # the size and the wavelength of a line's unsteadiness
    meander: tuple[float, float] = 0.45, 34.0  # likewise of its wandering
    unevenness: tuple[float, float] = 0.2, 22.0  # the share by which a fold's depth varies, and over what length
    breaks: tuple[float, float] = -1.2, 1.2  # of unit noise: where a wrinkle has faded out, and is at its deepest
    bank: float = 0.26  # the width of a wrinkle's banks, as a share of the spacing
    cells: tuple[float, float, float] = 1.25, 0.09, 1.2  # of the grids: per unit of softness, of spacing, and for pads
    own_line: float = 0.012  # log brightness of a face's own line that draws a fold one `play` from its usual place
    lumps: tuple[float, float] = 0.11, 17.0  # the height and the wavelength of the unevenness of old flesh
    crepe: tuple[float, float, float] = 0.038, 2.4, 34  # the depth, wavelength and onset of the skin's fine quilting


_VARIETY = _Variety()


def depths_at(age: float, male: float) -> dict[str, float]:
    """The share of its full depth that each part of the anatomy has at an age."""
    return {name: _grown(age, part.onset) * (1 + male * (part.male - 1)) for name, part in ANATOMY.items()} | {
        "crepe": _grown(age, _VARIETY.crepe[2])
    }


def _grown(age: float, onset: float) -> float:
    return (age - onset) / (_FULL_AGE - onset) if age > onset else 0.0


def _region(low: Floats, high: Floats, side: int, cell: float) -> tuple[_Where, Floats, Floats]:
    """The texels between two places on one side of the face, and the x and y of a grid of about such cells on them."""
    edges = np.array([sorted((_MIDLINE + side * low[0], _MIDLINE + side * high[0])), (low[1], high[1])])
    ends = (edges / _TEXEL).clip(0, RELIEF_SIZE).astype(int)
    counts = np.rint((ends[:, 1] - ends[:, 0]) / max(cell / _TEXEL, 1)).astype(int)
    x, y = (
        ((start + (np.arange(count) + 0.5) * ((stop - start) / count)) * _TEXEL).astype(np.float32)
        for (start, stop), count in zip(ends.tolist(), counts.tolist(), strict=True)
    )
    return (slice(*ends[1]), slice(*ends[0])), side * (x[None] - _MIDLINE), y[:, None]


def _stretched(where: _Where, patch: Floats) -> Floats:
    rows, columns = where
    return cv2.resize(patch, (columns.stop - columns.start, rows.stop - rows.start), interpolation=cv2.INTER_CUBIC)


def _unsteady(x: Floats, y: Floats, chance: Chance) -> Floats:
    """Millimetres by which a line strays to its side. It is smooth, so every third place serves."""
    x, y, shape = x[:, ::3], y[::3], (y.size, x.size)
    waves = (size * chance.noise(x / wave, y / wave) for size, wave in (_VARIETY.tremor, _VARIETY.meander))
    return resize(np.add(*waves), shape)


def _cubic(coefficients: Floats, places: Floats) -> Floats:
    first, second, third, last = coefficients.tolist()
    return ((first * places + second) * places + third) * places + last


def _fold(fold: Fold, path: Floats, side: int, chance: Chance) -> _Patch:
    """A cusp between two banks, which grows shallow and round toward its ends."""
    steep, gentle = fold.widths
    reach = 3.5 * max(fold.widths)
    where, x, y = _region(path.min(0) - reach, path.max(0) + reach, side, _VARIETY.cells[0] * fold.softness)
    length = float(np.linalg.norm(path[-1] - path[0]))
    cos, sin = ((path[-1] - path[0]) / length).tolist()
    knots = (path - path[0]) @ np.array([[cos, sin], [sin, -cos]]) / (length, 1)
    curve = np.linalg.lstsq(np.vander(knots[:, 0], 4), knots[:, 1])[0]
    x, y = x - float(path[0, 0]), y - float(path[0, 1])
    along = ((x * cos + y * sin) / length).clip(0, 1)
    slope = _cubic(np.append(np.zeros(1), curve[:3] * (3, 2, 1)), along) / length
    beside = (x * sin - y * cos - _cubic(curve, along)) / np.sqrt(1 + slope**2) + _unsteady(x / 2, y / 2, chance)
    taper, (share, wave) = np.sin(np.float32(np.pi) * along) ** 2, _VARIETY.unevenness
    uneven = 1 + share * chance.noise(x / wave, y / wave)
    rounded = np.sqrt(beside**2 + (fold.softness * (3 - 2 * taper) / uneven.clip(0.5) ** 2) ** 2)
    furrow = np.exp(-((rounded + beside) / (2 * steep) + (rounded - beside) / (2 * gentle)))
    roll = np.exp(-(((beside - 1.8 * steep) / (1.8 * steep)) ** 2))
    floor = np.exp(-reach / max(fold.widths))
    return where, fold.depth * taper * (2 - taper) * (fold.roll * roll - np.maximum(furrow - floor, 0))


@cache
def _ellipse(part: Lines | Pad, side: int, cell: float) -> tuple[_Where, Floats, Floats, Floats]:
    """The region of a part, and a bell over it that is about a half at its radii."""
    centre, radii = np.array(part.centre), np.array(part.radii)
    where, x, y = _region(centre - 1.8 * radii, centre + 1.8 * radii, side, cell)
    squared = ((x - part.centre[0]) / (1.8 * part.radii[0])) ** 2 + ((y - part.centre[1]) / (1.8 * part.radii[1])) ** 2
    return where, x, y, np.maximum(1 - squared, 0) ** 2


def _lines(lines: Lines, side: int, chance: Chance) -> _Patch:
    """Furrows along the zeros of stretched noise, so that they fork and merge, with pillows of skin between."""
    cell = max(_VARIETY.cells[1] * lines.spacing, _TEXEL)
    where, x, y, bell = _ellipse(lines, side, cell)
    across, down = np.subtract(lines.centre, lines.focus).tolist()
    distance = float(np.hypot(across, down))
    x, y = x - lines.focus[0], y - lines.focus[1]
    radius, arc = np.sqrt(x * x + y * y), distance * np.arctan2(x * down - y * across, x * across + y * down)
    along, beside = (radius, arc) if lines.radial else (arc, radius)
    along, beside = along / lines.length, (beside + _unsteady(x, y, chance)) / lines.spacing
    wave = chance.noise(along / 2, beside / 2)
    steepness = cv2.magnitude(*(cv2.Sobel(wave, -1, *axis, ksize=1) for axis in ((1, 0), (0, 1)))) / (2 * cell)
    away = np.abs(wave) / np.sqrt(steepness**2 + (1.5 / lines.spacing) ** 2)
    depth = ramp(chance.noise(along, beside / 2.5), *_VARIETY.breaks)
    furrows = np.exp(-away / (_VARIETY.bank * lines.spacing))
    return where, lines.depth * bell * depth * (0.4 - furrows)


@dataclass(frozen=True)
class Creases:
    """The creases of one person. Each part is drawn when it is first needed."""

    template: Template
    seed: int
    face: Face | None = None
    """Where its own lines already show, folds follow them."""

    def relief(self, depths: Mapping[str, float]) -> Floats:
        """Millimetres of height, with the named parts of the anatomy at these shares of their full depth."""
        wanted = {name: float(share) for name, share in depths.items() if share > 0}
        lacking = [name for name in wanted if name not in self._drawn]
        self._drawn.update(zip(lacking, each(self._draw, lacking), strict=True))
        heights = np.zeros((RELIEF_SIZE, RELIEF_SIZE), np.float32)
        for name, share in wanted.items():
            for where, patch in self._drawn[name]:
                heights[where] += share * patch
        return heights

    @cached_property
    def _drawn(self) -> dict[str, list[_Patch]]:
        return {}

    def _draw(self, name: str) -> list[_Patch]:
        if name == "crepe":
            return self._crepe()
        part, chance, patches = ANATOMY[name], Chance.of(self.face, self.seed, name), []
        own, (shift, *bends) = chance.normal(), chance.normal(8, 2)
        for side in (-1, 1):
            if isinstance(part, Fold):
                path = np.array(part.path) + part.play * (0.4 * shift + 0.25 * np.array(bends[: len(part.path)]))
                path += 0.25 * part.play * chance.normal(*path.shape)
                where, patch = _fold(part, self._on_own_line(path, part.play, side), side, chance)
            elif isinstance(part, Lines):
                where, patch = _lines(part, side, chance)
            else:
                where, _, _, bell = _ellipse(part, side, _VARIETY.cells[2])
                patch = -part.depth * bell
            depth = np.exp(_VARIETY.person * np.clip(own, -1.5, 1.5) + _VARIETY.side * chance.normal())
            patches.append((where, _stretched(where, patch * float(depth))))
        return patches

    def _crepe(self) -> list[_Patch]:
        (depth, wave, _), chance = _VARIETY.crepe, Chance.of(self.face, self.seed, "crepe")
        where, x, y = _region(np.array([-115, 35]), np.array([115, 285]), 1, _TEXEL)
        lumps = _VARIETY.lumps[0] * chance.noise(x / _VARIETY.lumps[1], y / _VARIETY.lumps[1])
        quilting = depth * np.abs(chance.noise(x / wave / 2, y / wave / 1.5))
        return [(where, quilting * ramp(y, *_OFF_NECK) + lumps)]

    def _on_own_line(self, path: Floats, play: float, side: int) -> Floats:
        """The path, moved sideways onto the darkest line that the face shows near it."""
        if self.face is None:
            return path
        along = path[-1] - path[0]
        steps = np.linspace(-2, 2, 17)
        moves = steps[:, None] * play * along[::-1] * (1, -1) / np.linalg.norm(along)
        dense = np.linspace(path[:-1], path[1:], 4, endpoint=False, axis=1).reshape(-1, 2)[2:-1]
        places = ((dense + moves[:, None]) * (side, 1) + (_MIDLINE, 0)) * (COLOUR_SIZE / ATLAS_MILLIMETRES) - 0.5
        costs = sample(self._own_lines, places).mean(1) / _VARIETY.own_line + steps**2
        return path + np.average(moves, 0, np.exp(4 * (costs.min() - costs)))

    @cached_property
    def _own_lines(self) -> Floats:
        assert self.face is not None
        zones = zones_of(self.template, COLOUR_SIZE)
        lines, skin = own_creases(self.face, zones)
        return lines * skin * zones.plain_skin
