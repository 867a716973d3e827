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
    recession: tuple[tuple[float, ...], tuple[float, ...]] = (0, 0.5, 0.65, 1), (0, 1, 1, 0.2)
    """Losses, and the share of `rise` at each. Later, the scalp is drawn in its place."""
    rise: tuple[float, float] = 8, 8  # of the whole hairline, and what the temples add
    temples: tuple[float, float] = 42, 20  # their distance from the midline, and their width
    stretched: tuple[float, float] = 76, 102  # the heights between which the forehead stretches
    squeezed: tuple[float, float] = 148, 102  # and the hair gives way
    top: tuple[float, float, float] = 80, 116, 0.2  # the heights between which the top begins, and their fall forward
    front: tuple[float, float] = 20, 90  # the depths between which it turns into the forelock
    going: tuple[float, float, float] = (
        1.2,
        0.74,
        0.62,
    )  # the losses that halve the hair beside the top, on it and in front
    thinning: float = 0.17  # the further loss that takes the rest
    undone: tuple[float, float] = 0.4, 0.85  # shares of the usual loss, over whose undoing a bald top grows again
    showing: float = 0.6  # the loss from which a top counts as bald


_BALDING = _Balding()
SKULL_CENTRE, SKULL_RADII = np.array([(0, 55, 12), (79, 85, 96)], np.float32)
"""The ellipsoid that the top of the template's head follows."""


def usual_hair_loss(age: float, male: float) -> float:
    """The usual hair loss at an age: 0 is none, 0.3 receded temples, 0.6 a thin top, and 1 hair at the sides only."""
    return male * float(np.interp(age, *_BALDING.usual))


def thins(before: float, after: float) -> bool:
    """Whether the top of the head gets thinner between two losses. At first, the hairline only recedes."""
    return after > max(before + 0.01, _BALDING.going[2] - _BALDING.thinning)


def regrown(before: float, after: float) -> float:
    """The share of a bald man's own loss that is undone as the usual loss falls. He lost his hair earlier than most."""
    return float(ramp(1 - after / (before + 0.01), *_BALDING.undone))


def shows(loss: float) -> bool:
    """Whether a head with this loss is so bare that moving its hairline would not do."""
    return loss > _BALDING.showing


def bare_share(places: Floats, loss: float) -> Floats:
    """The share of the hair that is gone at (..., 3) places on the skull."""
    (low, high, slope), (side, crown, forelock) = _BALDING.top, _BALDING.going
    top = ramp(places[..., 1] + slope * places[..., 2], low, high)
    halved = side + top * (crown - side + (forelock - crown) * ramp(places[..., 2], *_BALDING.front))
    return ramp(loss - halved, -_BALDING.thinning, _BALDING.thinning)


def receded(model: MorphableModel, before: float, after: float) -> Floats:
    """The (V, 3) displacement that slides the hairline over the skull, from one loss to another."""
    share = np.interp(after, *_BALDING.recession) - np.interp(before, *_BALDING.recession)
    (x, y, z), (middle, temples), (place, width) = model.geometry.mean.T, _BALDING.rise, _BALDING.temples
    rise = middle + temples * np.exp(-(((np.abs(x) - place) / width) ** 2))
    rise *= ramp(y, *_BALDING.stretched) * ramp(y, *_BALDING.squeezed) * ramp(z, 10, 60)
    return (share * np.column_stack([0 * x, rise, -0.7 * rise])).astype(np.float32)
