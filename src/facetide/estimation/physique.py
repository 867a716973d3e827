"""Estimating age and sex from the shape and size of a head alone, for scans without colour."""

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.maturity import maturity, years
from facetide.attributes.trend import Trend, age_weights
from facetide.estimation.estimator import Estimate

_COMPONENTS = 40
_DOUBT = 4.0
"""The factor on the covariance of the fits to photos, which vary less than the heads themselves."""
_SIZE_DEVIATION = 0.05
"""Of the log size, among people of one age and sex."""


def estimate_from_shape(trend: Trend, shape: Floats, size: float | None) -> Estimate:
    """Age and sex by Bayes' rule, from the average face of each. `size` is relative to the template, if known."""
    maturities, kept = np.linspace(maturity(trend.ages[0]), maturity(trend.ages[-1]), 200), slice(_COMPONENTS)
    hats = age_weights(trend.ages, years(maturities))
    gaps = shape[kept] - hats @ trend.shape[..., kept]
    precision = np.linalg.pinv(_DOUBT * trend.shape_covariance.mean(0)[kept, kept], hermitian=True)
    costs = ((gaps @ precision) * gaps).sum(2)
    if size is not None:
        costs += ((np.log(size) - trend.log_size @ hats.T) / _SIZE_DEVIATION) ** 2
    chances = np.exp((costs.min() - costs) / 2) * np.sqrt(years(maturities))  # between even in maturity and in years
    low, age, high = years(np.interp([0.1, 0.5, 0.9], chances.sum(0).cumsum() / chances.sum(), maturities))
    return Estimate(float(age), float(low), float(high), float(chances[1].sum() / chances.sum()))
