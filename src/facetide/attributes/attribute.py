"""A column of a user's own table, such as weight or a rating, as a way through the morphable model."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.trajectory import RadialAge, at_most, follow

_PEERS = 32


@dataclass(frozen=True)
class Attribute:
    """Slopes are per unit of the column, among people of one age and sex."""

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

    def move(self, face: Floats, male: float, amount: float) -> Floats:
        """The change in the shape coefficients: the average one, and how this face's trajectory departs from it.

        The departure counts in the measure in which the trajectories of the training faces match the average.
        """
        size, move = self.function.size, self.shape * amount
        faces = np.vstack([face[:size], self.function.centres[:_PEERS]])
        own, *peers = follow(self.function, faces, male, np.array(amount / self.spread)) - faces
        usual = np.mean(peers, 0) if peers else own
        departure = (own - usual) * np.clip(usual @ move[:size] / (np.square([own, *peers]).sum(1).mean() + 1e-9), 0, 1)
        return move + np.pad(at_most(departure, 0.5 * float(np.linalg.norm(move))), (0, len(move) - size))
