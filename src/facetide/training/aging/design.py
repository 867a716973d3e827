"""The regression that separates age and sex from what else differs between photos.

In any photo collection, smiles, camera angle, ancestry and source go with age. Left in, they would become "aging".
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.maturity import maturity
from facetide.attributes.trend import age_weights
from facetide.model.morphable import MorphableModel
from facetide.training.corpus import Example, Fitted

KNOTS = np.array([1, 3, 6, 10, 14, 19, 26, 35, 45, 55, 66, 78, 90], np.float32)
GROWN = 19.0
"""The age from which a face counts as an adult's."""
_STIFFNESS = 25.0
"""A bend in the trend costs as much as this many photos that disagree with it."""
_SEXES_ALIKE = np.interp(KNOTS, [1, 10, 19], [150, 30, 1])
"""Likewise a difference between the sexes, which is small before puberty."""


@dataclass(frozen=True)
class Design:
    """The design matrix of the regression, with a row for each photo."""

    columns: Floats
    """(N, P): the weight of each sex at each knot, then the nuisances."""
    penalty: Floats
    posing: slice
    """The columns that describe the moment and not the person: four of the expression, then the turn."""

    def solve(self, values: Floats, weights: Floats | float = 1.0) -> Floats:
        """(P, ...) effects on (N, ...) values, with a weight for each photo."""
        weighted = self.columns.T * weights
        effects = np.linalg.solve(weighted @ self.columns + self.penalty, weighted).astype(np.float32)
        return np.tensordot(effects, values, 1)

    def per_smile(self, values: Floats) -> Floats:
        """What a smile of unit strength adds to (N, K) values, as one straight line through no smile."""
        posing = self.columns[:, self.posing][:, :4]
        return posing[:, 0] @ posing @ self.solve(values)[self.posing][:4] / (posing[:, 0] @ posing[:, 0] + 1)

    def unposed(self, values: Floats) -> Floats:
        """The values as they would be with a neutral face seen from the front."""
        return values - self.columns[:, self.posing] @ self.solve(values)[self.posing]


def by_sex_and_age(effects: Floats) -> Floats:
    """The (2, A, ...) tables among a design's effects."""
    return effects[: 2 * len(KNOTS)].reshape(2, len(KNOTS), *effects.shape[1:])


def smile_and_gape(model: MorphableModel) -> Floats:
    """(2, E) weights on an expression, which give the strengths of the smile and open jaw that best explain it."""
    named = dict(zip(model.expression_names, model.named_expressions, strict=True))
    movements = [named["mouthSmile_L"] + named["mouthSmile_R"], named["jawOpen"]]
    modes = model.landmark_geometry.modes[..., model.shape_size :].reshape(-1, model.expression_size)
    return np.linalg.lstsq(modes @ np.transpose(movements), modes)[0]


def _indicators(labels: list[str]) -> Floats:
    """Centred, so that the trend is that of the corpus's mixture."""
    columns = np.array(labels)[:, None] == np.unique(labels)
    return columns - columns.mean(0)


def build_design(model: MorphableModel, examples: Sequence[Example], fits: Sequence[Fitted], male: Floats) -> Design:
    """The design for a fitted corpus."""
    yaw = np.array([fit.scene.yaw_and_pitch[0] / 30 for fit in fits])
    smile, gape = smile_and_gape(model) @ np.transpose([fit.coefficients[model.shape_size :] for fit in fits])
    return design_with(examples, male, np.column_stack([smile, smile**2, gape, smile * gape, yaw**2]))


def design_with(examples: Sequence[Example], male: Floats, posing: Floats) -> Design:
    """The design for photos whose moments are described by the columns of `posing`."""
    hats = age_weights(KNOTS, np.array([example.age for example in examples]))
    origins = [
        _indicators([example.group for example in examples]),
        _indicators([example.source for example in examples]),
    ]
    columns = np.hstack([hats * (1 - male[:, None]), hats * male[:, None], posing, *origins])

    spacing = np.diff(np.sqrt(KNOTS) + maturity(KNOTS))
    slopes = np.diff(np.eye(len(KNOTS)), axis=0) * (spacing.mean() / spacing)[:, None]
    bends = np.diff(slopes, axis=0)
    penalty, count = np.eye(columns.shape[1]), 2 * len(KNOTS)
    penalty[:count, :count] = (
        np.kron(np.eye(2), _STIFFNESS * bends.T @ bends + 0.1 * slopes.T @ slopes)
        + np.kron([[1, -1], [-1, 1]], np.diag(_SEXES_ALIKE))
        + 0.01 * np.eye(count)
    )
    return Design(columns.astype(np.float32), penalty, slice(count, count + posing.shape[1]))
