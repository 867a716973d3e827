"""The average face of each age and sex."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.maturity import maturity


@dataclass(frozen=True, eq=False)
class Correction:
    """(2, A, V, 3) millimetres to add to the average heads at a trend's first ages. The last holds from then on."""

    offsets: Floats


_UNCORRECTED = Correction(np.zeros((2, 1, 1, 3), np.float32))


@dataclass(frozen=True)
class Trend:
    """The average faces, as tables of shape (2, A, ...): female and male, at each of `ages`."""

    ages: Floats
    shape: Floats
    albedo: Floats
    """Coefficients of the morphable model."""
    offsets: Floats
    """(V, 3) from the model's mean, with what the shape basis misses and with growth set to the norms."""
    log_size: Floats
    """Of the head, beside an adult's."""
    half_colour: Floats
    """The left half of the symmetric atlas of log albedo."""
    shape_covariance: Floats
    albedo_covariance: Floats
    """(2, K, K) of the coefficients of women and of men, about the average of their age."""
    on_scans: Correction = _UNCORRECTED
    """To the children as 3D scans show them. Photos of teenagers have narrower jaws, and other brows and lips."""

    def at(self, table: Floats, age: float, male: float) -> Floats:
        """One of the tables, between its ages and sexes."""
        hats = age_weights(self.ages[: table.shape[1]], np.array([age]))[0]
        weights = np.outer([1 - male, male], hats).astype(np.float32)
        return np.tensordot(weights[weights != 0], table[weights != 0], 1)

    def colour(self, age: float, male: float) -> Floats:
        """The whole atlas of log albedo at an age and sex."""
        half = self.at(self.half_colour, age, male)
        return np.hstack([half, half[:, ::-1]])


def age_weights(knots: Floats, ages: Floats) -> Floats:
    """(N, A) weights that interpolate linearly in maturity between the knots."""
    numbers = np.arange(len(knots))
    return np.maximum(1 - abs(np.interp(maturity(ages), maturity(knots), numbers)[:, None] - numbers), 0)
