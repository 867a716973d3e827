"""When and where a head loses its hair."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.model.morphable import MorphableModel


@dataclass(frozen=True)
class _Balding:
    """The male pattern, set by eye. Lengths are millimetres on the template."""

    usual: tuple[tuple[float, ...], tuple[float, ...]] = (22, 35, 50, 65, 85), (0, 0.08, 0.22, 0.36, 0.48)
    """Ages, and a man's usual loss at each."""
    recession: tuple[tuple[float, ...], tuple[float, ...]] = (0, 0.5, 1), (0, 1, 1.4)
    """Losses, and the share of `rise` at each. A picture can be stretched no further."""
    rise: tuple[float, float] = 8, 8  # of the whole hairline, and what the temples add
    temples: tuple[float, float] = 42, 20  # their distance from the midline, and their width
    stretched: tuple[float, float] = 76, 102  # the heights between which the forehead stretches
    squeezed: tuple[float, float] = 148, 102  # and the hair gives way


_BALDING = _Balding()


def usual_hair_loss(age: float, male: float) -> float:
    """The usual hair loss at an age: 0 is none, 0.3 receded temples, 0.6 a thin top, and 1 hair at the sides only."""
    return male * float(np.interp(age, *_BALDING.usual))


def receded(model: MorphableModel, before: float, after: float) -> Floats:
    """The (V, 3) displacement that slides the hairline over the skull, from one loss to another."""
    share = np.interp(after, *_BALDING.recession) - np.interp(before, *_BALDING.recession)
    (x, y, z), (middle, temples), (place, width) = model.geometry.mean.T, _BALDING.rise, _BALDING.temples
    rise = middle + temples * np.exp(-(((np.abs(x) - place) / width) ** 2))
    rise *= ramp(y, *_BALDING.stretched) * ramp(y, *_BALDING.squeezed) * ramp(z, 10, 60)
    return (share * np.column_stack([0 * x, rise, -0.7 * rise])).astype(np.float32)
