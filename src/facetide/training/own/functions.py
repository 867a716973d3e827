"""Learning a function of the face from a small table, and its error on people whom it has not seen."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from sklearn import config_context
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GroupKFold
from sklearn.svm import SVR

from facetide.arrays import Floats, Indices
from facetide.attributes.trajectory import LinearAge, RadialAge
from facetide.training.aging.regression import with_sex

_SIZES, _GAMMAS, _COSTS = (10, 20, 40), (0.03, 0.15, 0.6), (1.0, 10.0, 50.0)
"""The grid: leading coefficients, gamma in units of one over their total variance, and C."""
_EPSILON = 0.08
"""In standard deviations of the values."""
_MOST_SEARCHED = 400
_RIDGES = np.logspace(-2, 3, 11)


@dataclass(frozen=True)
class TrainingSet:
    """Faces' coefficients, and the value to predict for each."""

    faces: Floats
    male: Floats
    values: Floats
    people: Indices
    """Several faces of one person are never split between training and testing."""

    def at(self, rows: np.ndarray | slice) -> "TrainingSet":
        return TrainingSet(self.faces[rows], self.male[rows], self.values[rows], self.people[rows])

    def folds(self, count: int) -> list[tuple[Indices, Indices]]:
        """The training and test rows of each fold, split by person."""
        folds = GroupKFold(min(count, len(set(self.people))), shuffle=True, random_state=0)
        return list(folds.split(self.faces, groups=self.people))


def _answers(function: RadialAge | LinearAge, sample: TrainingSet) -> Floats:
    female, male = (function(sample.faces[:, : function.size], sex) for sex in (0, 1))
    return female + sample.male * (male - female)


def _support_vectors(sample: TrainingSet, size: int, gamma: float, cost: float) -> RadialAge:
    faces, mean, spread = sample.faces[:, :size], sample.values.mean(), sample.values.std() + 1e-9
    inputs = with_sex(faces, sample.male)
    gamma /= float(inputs.var(0).sum()) + 1e-9
    machine = SVR(gamma=gamma, C=cost, epsilon=_EPSILON).fit(inputs, (sample.values - mean) / spread)
    to_sexes = with_sex(np.zeros((2, 0)), np.array([0, 1])) - inputs[machine.support_, -1]
    weights = spread * machine.dual_coef_ * np.exp(-gamma * to_sexes**2)
    return RadialAge(faces[machine.support_], weights, np.full(2, mean + spread * machine.intercept_[0]), gamma)


def radial(sample: TrainingSet) -> RadialAge:
    """A radial function, by epsilon-SVR that is tuned by grid search with cross-validation."""
    searched = sample.at(np.random.default_rng(0).permutation(len(sample.values))[:_MOST_SEARCHED])
    folds = [(searched.at(known), searched.at(new)) for known, new in searched.folds(3)]

    def error(setting: tuple[int, float, float]) -> float:
        return sum(((_answers(_support_vectors(known, *setting), new) - new.values) ** 2).sum() for known, new in folds)

    with config_context(assume_finite=True, skip_parameter_validation=True):  # checking costs more than fitting
        return _support_vectors(sample, *min(product(_SIZES, _GAMMAS, _COSTS), key=error))


def linear(sample: TrainingSet) -> LinearAge:
    """A linear function, by ridge regression whose size and strength are chosen by leaving one out."""
    lines = (RidgeCV(_RIDGES).fit(np.c_[sample.faces[:, :size], sample.male], sample.values) for size in _SIZES)
    line = max(lines, key=lambda line: line.best_score_)
    return LinearAge(np.tile(line.coef_[:-1], (2, 1)), line.intercept_ + line.coef_[-1] * np.arange(2))


def held_out_answers(sample: TrainingSet) -> dict[str, Floats]:
    """Each method's predictions, tuned and fitted anew without the fifth of the people that it is asked about."""
    answers: dict[str, Floats] = {method: np.zeros(len(sample.values)) for method in ("svr", "linear", "mean")}
    for known, new in sample.folds(5):
        answers["svr"][new] = _answers(radial(sample.at(known)), sample.at(new))
        answers["linear"][new] = _answers(linear(sample.at(known)), sample.at(new))
        answers["mean"][new] = sample.values[known].mean()
    return answers
