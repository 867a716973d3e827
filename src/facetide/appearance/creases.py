"""One person's folds, wrinkles and hollows, as heights in the atlas. `appearance.anatomy` says where and when."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.appearance.anatomy import ANATOMY, Fold, Lines, Pad
from facetide.appearance.grain import own_creases
from facetide.appearance.noise import Chance
from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.geometry.raster import sample
from facetide.model.change import COLOUR_SIZE, RELIEF_SIZE
from facetide.model.face import Face
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.model.zones import zones_of

_TEXEL = ATLAS_MILLIMETRES / RELIEF_SIZE
_MIDLINE = ATLAS_MILLIMETRES / 2
_FULL_AGE = 80
_Patch = tuple[tuple[slice, slice], Floats]


@dataclass(frozen=True)
class _Variety:
    """How creases differ between people and along their length. Lengths are millimetres."""

    person: float = 0.25  # the deviation of a crease's log depth between people
    side: float = 0.12  # and between the sides of one face
    tremor: tuple[float, float] = 0.13, 6.0  # the size and the wavelength of a line's unsteadiness
    meander: tuple[float, float] = 0.4, 24.0  # likewise of its wandering
    unevenness: tuple[float, float] = 0.2, 22.0  # the share by which a fold's depth varies, and over what length
    breaks: tuple[float, float] = -1.2, 1.2  # of unit noise: where a wrinkle has faded out, and is at its deepest
    bank: float = 0.2  # the width of a wrinkle's banks, as a share of the spacing
    own_line: float = 0.012  # log brightness of a face's own line that draws a fold one `play` from its usual place
    crepe: tuple[float, float, float] = 0.04, 2.4, 45  # the depth, wavelength and onset of the skin's fine quilting


_VARIETY = _Variety()


def depths_at(age: float, male: float) -> dict[str, float]:
    """The share of its full depth that each part of the anatomy has at an age."""
    return {name: _grown(age, part.onset) * (1 + male * (part.male - 1)) for name, part in ANATOMY.items()} | {
        "crepe": _grown(age, _VARIETY.crepe[2])
    }


def _grown(age: float, onset: float) -> float:
    return max(age - onset, 0) / (_FULL_AGE - onset)


def _region(low: Floats, high: Floats, side: int) -> tuple[tuple[slice, slice], Floats, Floats]:
    """The texels between two places on one side of the face, with their x as a row and their y as a column."""
    edges = np.array([sorted((_MIDLINE + side * low[0], _MIDLINE + side * high[0])), (low[1], high[1])])
    columns, rows = (slice(*ends) for ends in (edges / _TEXEL).clip(0, RELIEF_SIZE).astype(int))
    centres = (np.arange(RELIEF_SIZE, dtype=np.float32) + 0.5) * _TEXEL
    return (rows, columns), side * (centres[None, columns] - _MIDLINE), centres[rows, None]


def _unsteady(x: Floats, y: Floats, chance: Chance) -> Floats:
    """Millimetres by which a line strays to its side."""
    return np.add(*(size * chance.noise(x / wave, y / wave) for size, wave in (_VARIETY.tremor, _VARIETY.meander)))


def _fold(fold: Fold, path: Floats, side: int, chance: Chance) -> _Patch:
    """A cusp between two banks, which grows shallow and round toward its ends."""
    steep, gentle = fold.widths
    reach = 4.5 * max(fold.widths)
    where, x, y = _region(path.min(0) - reach, path.max(0) + reach, side)
    length = float(np.linalg.norm(path[-1] - path[0]))
    cos, sin = ((path[-1] - path[0]) / length).tolist()
    knots = (path - path[0]) @ np.array([[cos, sin], [sin, -cos]]) / (length, 1)
    curve = np.polyfit(knots[:, 0], knots[:, 1], min(len(path) - 1, 3)).astype(np.float32)
    x, y = x - float(path[0, 0]), y - float(path[0, 1])
    along = ((x * cos + y * sin) / length).clip(0, 1)
    slope = np.polyval(np.polyder(curve).astype(np.float32), along) / length
    beside = (x * sin - y * cos - np.polyval(curve, along)) / np.sqrt(1 + slope**2) + _unsteady(x / 2, y / 2, chance)
    taper, (share, wave) = np.sin(np.float32(np.pi) * along) ** 2, _VARIETY.unevenness
    uneven = 1 + share * chance.noise(x / wave, y / wave)
    rounded = np.sqrt(beside**2 + (fold.softness * (3 - 2 * taper) / uneven.clip(0.5) ** 2) ** 2)
    furrow = np.exp(-((rounded + beside) / (2 * steep) + (rounded - beside) / (2 * gentle)))
    roll = np.exp(-(((beside - 1.8 * steep) / (1.8 * steep)) ** 2))
    floor = np.exp(-reach / max(fold.widths))
    return where, fold.depth * taper * (2 - taper) * (fold.roll * roll - np.maximum(furrow - floor, 0))


def _ellipse(part: Lines | Pad, side: int) -> tuple[tuple[slice, slice], Floats, Floats, Floats]:
    """The region of a part, and a bell over it that is about a half at its radii."""
    centre, radii = np.array(part.centre), np.array(part.radii)
    where, x, y = _region(centre - 1.8 * radii, centre + 1.8 * radii, side)
    squared = ((x - part.centre[0]) / (1.8 * part.radii[0])) ** 2 + ((y - part.centre[1]) / (1.8 * part.radii[1])) ** 2
    return where, x, y, np.maximum(1 - squared, 0) ** 2


def _lines(lines: Lines, side: int, chance: Chance) -> _Patch:
    """Furrows along the zeros of stretched noise, so that they fork and merge, with pillows of skin between."""
    where, x, y, bell = _ellipse(lines, side)
    across, down = np.subtract(lines.centre, lines.focus).tolist()
    distance = float(np.hypot(across, down))
    x, y = x - lines.focus[0], y - lines.focus[1]
    radius, arc = np.sqrt(x * x + y * y), distance * np.arctan2(x * down - y * across, x * across + y * down)
    along, beside = (radius, arc) if lines.radial else (arc, radius)
    along, beside = along / lines.length, (beside + _unsteady(x, y, chance)) / lines.spacing
    wave = chance.noise(along / 2, beside / 2)
    steepness = cv2.magnitude(*(cv2.Sobel(wave, -1, *axis, ksize=1) for axis in ((1, 0), (0, 1)))) / (2 * _TEXEL)
    away = np.abs(wave) / np.sqrt(steepness**2 + (1.5 / lines.spacing) ** 2)
    depth = ramp(chance.noise(along, beside / 2.5), *_VARIETY.breaks)
    furrows = np.exp(-away / (_VARIETY.bank * lines.spacing))
    return where, lines.depth * bell * depth * (0.3 - furrows)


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
        for name, share in depths.items():
            if share > 0:
                if name not in self._drawn:
                    self._drawn[name] = self._crepe() if name == "crepe" else self._both_sides(name)
                for where, patch in self._drawn[name]:
                    heights[where] += float(share) * patch
        return heights

    @cached_property
    def _drawn(self) -> dict[str, list[_Patch]]:
        return {}

    def _both_sides(self, name: str) -> list[_Patch]:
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
                where, _, _, bell = _ellipse(part, side)
                patch = -part.depth * bell
            depth = np.exp(_VARIETY.person * np.clip(own, -1.5, 1.5) + _VARIETY.side * chance.normal())
            patches.append((where, patch * float(depth)))
        return patches

    def _crepe(self) -> list[_Patch]:
        (depth, wave, _), chance = _VARIETY.crepe, Chance.of(self.face, self.seed, "crepe")
        where, x, y = _region(np.array([-115, 35]), np.array([115, 285]), 1)
        return [(where, depth * np.abs(chance.noise(x / wave / 2, y / wave / 1.5)))]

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
