"""The studio's light on strands: deep shadows, Kajiya and Kay's diffuse term, and a highlight along each fibre."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.training.wardrobe.mannequin import Mannequin, unit


@dataclass(frozen=True)
class Lamp:
    toward: tuple[float, float, float]
    diffuse: float
    specular: float

    @property
    def direction(self) -> Floats:
        return unit(np.array(self.toward, np.float32))


@dataclass(frozen=True)
class Fibre:
    """The optics of hair."""

    cell: float = 1.5
    """Millimetres: the grain of the shadows."""
    extinction: float = 0.27
    """The share of the diffuse light that a strand stops. It scatters the rest onward."""
    roughness: float = 0.11
    """The highlight's width, in radians."""
    tilt: float = 0.08
    """Radians by which the cuticle shifts it."""
    bounce: float = 0.05
    """The light that reaches everywhere."""


LAMPS = (
    Lamp((0.1, -0.5, 1), 0.27, 0.4),
    Lamp((-0.85, -0.1, 1), 0.17, 0.16),
    Lamp((0.85, -0.05, 1), 0.19, 0.2),
    Lamp((0, 0.45, 1), 0.09, 0),
    Lamp((0.15, -1, -0.5), 0.45, 1.5),
    Lamp((0.25, -1, 0.1), 0.5, 1.1),
)
_FALLOFF = 0.52
"""The share of the light that is lost from the eyes down to the chest."""
_FIBRE = Fibre()


def _optical_depth(occluders: Floats, areas: Floats, points: Floats, toward: Floats) -> Floats:
    """How many layers of hair lie between each point and a lamp, by a deep opacity map."""
    across = unit(np.cross(toward, (0, 1, 0.01)))
    axes = (np.array([-toward, across, np.cross(toward, across)]) / _FIBRE.cell).astype(np.float32)
    places = axes @ occluders.T
    corner = places.min(1, keepdims=True) - 2
    cells = (places - corner + 0.5).astype(np.intp)
    grid = np.zeros(cells.max(1) + 3, np.float32)
    np.add.at(grid.ravel(), np.ravel_multi_index(tuple(cells), grid.shape), areas / np.float32(_FIBRE.cell**2))
    for depth in range(1, len(grid)):
        grid[depth] += grid[depth - 1]
    places = axes @ points.T - corner
    places[0] = np.minimum(places[0] - 1, len(grid) - 1)
    return ndimage.map_coordinates(grid, places, order=1)


def _unblocked(mannequin: Mannequin, points: Floats, toward: Floats) -> Floats:
    """The share of a broad lamp that the head and body leave in sight."""
    clearance = [mannequin.probe(points + reach * toward)[0] / reach for reach in (14, 45)]
    return ramp(np.minimum(*clearance), -0.5, 0.6)


def illuminate(
    mannequin: Mannequin, occluders: Floats, areas: Floats, points: Floats, tangents: Floats, skin: Floats
) -> tuple[Floats, Floats, Floats]:
    """The diffuse and specular light on points of strands, and the share of the light that reaches points of skin."""
    diffuse, specular = np.full(len(points), _FIBRE.bounce, np.float32), np.zeros(len(points), np.float32)
    reaching, possible = np.zeros((2, len(skin)), np.float32)
    everywhere = np.vstack([points, skin])
    normals, skin_normals = np.split(mannequin.probe(everywhere)[1], [len(points)])
    normals[:, 1] *= ramp(points[:, 1], 125, 95)  # hair hangs past the shoulders, and does not take their shape
    for lamp in LAMPS:
        depth, skin_depth = np.split(_optical_depth(occluders, areas, everywhere, lamp.direction), [len(points)])
        seen, skin_seen = np.split(_unblocked(mannequin, everywhere, lamp.direction), [len(points)])
        lengthwise = tangents @ lamp.direction
        sine = np.sqrt(np.maximum(1 - lengthwise**2, 0))
        facing = ramp(normals @ lamp.direction, -0.5, 1.1)  # a mass of hair is shaded as a surface too
        diffuse += lamp.diffuse * seen * facing * (0.25 + 0.75 * sine) / (1 + _FIBRE.extinction * depth) ** 2
        off = (tangents @ unit(lamp.direction + np.array([0, 0, 1], np.float32)) - _FIBRE.tilt) / _FIBRE.roughness
        specular += lamp.specular * seen * np.exp(-0.7 * depth) / (1 + off**2 / 2) ** 2
        falling = lamp.diffuse * (
            skin_seen * np.maximum(skin_normals @ lamp.direction, 0) + 0.03 * max(lamp.direction[2], 0)
        )
        reaching += falling * np.exp(-0.8 * skin_depth)
        possible += falling
    falloff = 1 - _FALLOFF * ramp(points[:, 1], 60, 170)
    return diffuse * falloff, specular * falloff**2, reaching / possible
