"""The scale on which age is regressed."""

import numpy as np

from facetide.arrays import Floats

_AGE_OFFSET = 5
"""Years. Growth is fast early and slow late, and about even in log(age + 5)."""


def maturity(ages: Floats | float) -> Floats:
    """Ages on the scale on which a face changes evenly."""
    return np.log(np.add(ages, _AGE_OFFSET))


def years(maturities: Floats | float) -> Floats:
    """The ages of some maturities."""
    return np.maximum(np.exp(maturities) - _AGE_OFFSET, 0)
