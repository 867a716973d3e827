"""A column of a user's own table, such as weight or a rating, as a way through the morphable model."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.trajectory import MOST_INDIVIDUAL_SHARE, RadialAge, at_most, follow, individual_part

_PEERS = 32
"""Training faces whose trajectories calibrate a person's."""
_MOST_SPREADS = 6
"""Standard deviations of the column: from one end of the table to the other."""


@dataclass(frozen=True)
class Attribute:
    """What a model has learned of one column. Slopes are per unit of it, among people of one age and sex."""

    name: str
    groups: tuple[str, ...]
    """The labels that count as 0 and 1, if the column holds two groups."""
    spread: float
    """The column's standard deviation."""
    function: RadialAge
    """From a face's departure from the average of its age and sex, to the column in standard deviations."""
    shape: Floats
    albedo: Floats
    """The slopes of the coefficients."""
    growth: float
    """The slope of the head's log size."""

    @property
    def most(self) -> float:
        """The largest amount that may be asked for, in the column's unit."""
        return float(f"{_MOST_SPREADS * self.spread:.2g}")

    def move(self, face: Floats, male: float, amount: float) -> Floats:
        """The change in the shape coefficients: the average one, and how this face's trajectory departs from it."""
        size, move = self.function.size, self.shape * amount
        faces = np.vstack([face[:size], self.function.centres[:_PEERS]])
        moves = follow(self.function, faces, male, np.array(amount / self.spread)) - faces
        usual = moves[1:].mean(0) if len(moves) > 1 else moves[0]
        departure = individual_part(moves[0], usual, move[:size], moves)
        longest = MOST_INDIVIDUAL_SHARE * float(np.linalg.norm(move))
        return move + np.pad(at_most(departure, longest), (0, len(move) - size))
