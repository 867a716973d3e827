"""Learning age functions: support vector regression tuned by grid search, and the linear baseline."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.svm import SVR

from facetide.arrays import Floats, Indices
from facetide.attributes.maturity import maturity
from facetide.attributes.trajectory import LinearAge, RadialAge

COMPONENTS = 40
_GRID = {"gamma": [0.1, 0.3, 0.9], "C": [0.3, 1.0, 3.0]}
"""Gamma is in units of one over the faces' total variance."""
_EPSILON = 0.1
_SEARCH_FACES, _SUPPORT_FACES = 1800, 6000
_CENTRES, _LEAST_PER_CENTRE = 400, 4
_SEX_GAP = 3.0
"""Standard deviations between the sexes, along an extra axis: they share evidence, yet may age differently."""


def age_bands(ages: Floats) -> Indices:
    """The number of each age's band. The bands are equally wide in maturity."""
    return (maturity(ages) / 0.15).astype(int)


def balanced(ages: Floats, count: int) -> Indices:
    """At most `count` faces in random order, spread over maturity as evenly as the corpus allows."""
    bands = age_bands(ages)
    keys = np.random.default_rng(0).exponential(size=len(ages)) * np.bincount(bands)[bands]
    return np.argsort(keys)[:count]


def with_sex(faces: Floats, male: Floats | float) -> Floats:
    """The faces' coefficients, with a last column for sex."""
    return np.column_stack([faces, _SEX_GAP * np.broadcast_to(male, len(faces))])


def _centres(faces: Floats) -> Floats:
    """Averages of at least four similar faces, so that the model holds nobody's own coefficients."""
    clusters = KMeans(max(1, min(_CENTRES, len(faces) // (2 * _LEAST_PER_CENTRE))), n_init=1, random_state=0).fit(faces)
    return clusters.cluster_centers_[np.bincount(clusters.labels_) >= _LEAST_PER_CENTRE]


def learn_radial(faces: Floats, ages: Floats, male: Floats) -> RadialAge:
    """Epsilon-SVR on the leading coefficients and sex, then refitted onto a few hundred centres."""
    chosen = balanced(ages, _SUPPORT_FACES)
    faces, target = faces[chosen, :COMPONENTS], maturity(ages[chosen])
    inputs = with_sex(faces, male[chosen])
    grid = {"gamma": np.divide(_GRID["gamma"], inputs.var(0).sum()), "C": _GRID["C"]}
    search = GridSearchCV(SVR(epsilon=_EPSILON), grid, cv=KFold(3, shuffle=True, random_state=0), refit=False)
    best = search.fit(inputs[:_SEARCH_FACES], target[:_SEARCH_FACES]).best_params_
    machine = SVR(epsilon=_EPSILON, **best).fit(inputs, target)
    centres, gamma = _centres(faces), float(best["gamma"])
    kernels = RadialAge(centres, np.zeros(0), np.zeros(0), gamma).kernels(faces)
    refit = Ridge(1e-4).fit(kernels, np.column_stack([machine.predict(with_sex(faces, sex)) for sex in (0, 1)]))
    return RadialAge(centres, refit.coef_, refit.intercept_, gamma)


def learn_linear(faces: Floats, ages: Floats, male: Floats) -> LinearAge:
    """The linear age function, which is the baseline."""
    chosen = balanced(ages, _SUPPORT_FACES)
    fits = [
        Ridge(1.0).fit(faces[chosen, :COMPONENTS], maturity(ages[chosen]), sample_weight=share[chosen] + 1e-3)
        for share in (1 - male, male)
    ]
    return LinearAge(np.array([fit.coef_ for fit in fits]), np.array([fit.intercept_ for fit in fits]))
