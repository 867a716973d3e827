"""Bending the average face of each age and sex toward a user's own people, as far as they are evidence for it."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import RidgeCV

from facetide.arrays import Floats, Mask
from facetide.attributes.maturity import maturity
from facetide.attributes.trend import Trend, age_weights
from facetide.geometry.frames import similarity
from facetide.model.change import COLOUR_SIZE
from facetide.model.morphable import MorphableModel

_RIDGES = np.logspace(-1.5, 3, 10)
_SEX_SHARE = 0.6
"""How much the sexes may differ in their departure from the old trend, beside what they share."""
_FREE = 100.0
"""The scale of a column that the ridge should hardly shrink."""
_FEWEST_ROWS = 10


@dataclass(frozen=True)
class Cohort:
    """The ages and sexes of a user's faces, on which their other values are regressed."""

    ages: Floats
    male: Floats
    is_photo: Mask

    def expected(self, trend: Trend, table: Floats) -> Floats:
        """A table of the trend, at each face's age and sex."""
        return np.array([trend.at(table, age, male) for age, male in zip(self.ages, self.male, strict=True)])

    def _regressed(self, columns: Floats, values: Floats) -> tuple[Floats, Floats]:
        """The effects of the columns, and the constant, on rows without NaN. Photos get a constant of their own."""
        flat = values.reshape(len(values), -1)
        known = np.isfinite(flat[:, 0] + columns.sum(1))
        if known.sum() < _FEWEST_ROWS:
            return np.zeros((columns.shape[1], *values.shape[1:])), np.zeros(values.shape[1:])
        design = np.column_stack([columns, _FREE * self.is_photo])[known]
        line = RidgeCV(_RIDGES).fit(design, flat[known])
        effects = line.coef_.reshape(flat.shape[1], -1).T[:-1]
        return effects.reshape(-1, *values.shape[1:]), np.reshape(line.intercept_, values.shape[1:])

    def _walks(self, knots: Floats) -> tuple[Floats, Floats]:
        """What each step of a random walk adds: (2, A, P) at the knots for each sex, and (N, P) for each face."""
        steps = np.tril(np.ones((len(knots), len(knots))))
        walks = np.array([np.hstack([steps, _SEX_SHARE * side * steps]) for side in (-0.5, 0.5)])
        female, male = age_weights(knots, self.ages) @ walks
        return walks, female + self.male[:, None] * (male - female)

    def slope(self, knots: Floats, values: Floats, column: Floats) -> Floats:
        """The slope of (N, ...) values per unit of a column, with age and sex held."""
        scale = _FREE / np.nanstd(column)
        columns = np.column_stack([scale * column, _FREE * maturity(self.ages), self._walks(knots)[1]])
        return self._regressed(columns, values)[0][0] * scale

    def curves(self, knots: Floats, values: Floats) -> Floats:
        """(2, A, ...) a random walk over the knots through (N, ...) values. It is level beyond the cohort's ages."""
        walks, columns = self._walks(knots)
        effects, constant = self._regressed(columns, values)
        return np.tensordot(walks, effects, 1) + constant


def own_trend(
    trend: Trend, model: MorphableModel, cohort: Cohort, shapes: Floats, albedos: Floats, log_sizes: Floats
) -> Trend:
    """The trend, bent toward the cohort.

    The coefficients are in the bases of `model`, as the trend's are, and NaN where they are unknown.
    """
    mean, gaps, log_sizes = model.geometry.mean, [], log_sizes - cohort.expected(trend, trend.log_size)
    usual_shapes = cohort.expected(trend, trend.shape)
    scanned = mean + cohort.expected(trend, trend.offsets) + cohort.expected(trend, trend.on_scans.offsets)
    for row, usual in enumerate(scanned):
        # The old trend corrects what photos miss, so a photo is compared with the photos that it came from.
        usual = model.geometry(usual_shapes[row]) if cohort.is_photo[row] else usual
        head = model.geometry(shapes[row])
        onto = similarity(usual, head, model.template.face)
        gaps.append(onto.inverse(head) - usual)
        log_sizes[row] += np.log(onto.scale)
    albedo = cohort.curves(trend.ages, albedos - cohort.expected(trend, trend.albedo))
    colours = np.array([[_half_atlas(model, coefficients) for coefficients in sex] for sex in albedo])
    return replace(
        trend,
        shape=trend.shape + cohort.curves(trend.ages, shapes - usual_shapes),
        albedo=trend.albedo + albedo,
        offsets=(trend.offsets + cohort.curves(trend.ages, np.array(gaps))).astype(np.float32),
        log_size=trend.log_size + cohort.curves(trend.ages, log_sizes),
        half_colour=trend.half_colour + colours,
    )


def _half_atlas(model: MorphableModel, coefficients: Floats) -> Floats:
    atlas = model.template.to_atlas(model.albedo.offset(coefficients) * model.template.face[:, None], COLOUR_SIZE)
    return (atlas + atlas[:, ::-1])[:, : COLOUR_SIZE // 2] / 2
