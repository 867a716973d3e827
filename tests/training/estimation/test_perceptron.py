from dataclasses import astuple

import numpy as np
import pytest
from scipy.special import log_softmax

from facetide.attributes.maturity import maturity
from facetide.estimation.perceptron import Perceptron
from facetide.training.estimation.perceptron import age_balance, fit_perceptron, gradients


def test_gradients_match_finite_differences():
    random = np.random.default_rng(0)
    parameters = [random.normal(size=shape) for shape in ((5, 4), 4, (4, 4), 4)]
    inputs, kept = random.normal(size=(6, 5)), 2.0 * random.integers(2, size=(6, 4))
    stages, male = random.dirichlet(np.ones(3), 6), np.array([1, 0, np.nan, 1, np.nan, 0])

    def loss(first, first_biases, second, second_biases):
        logits = (np.maximum(inputs @ first + first_biases, 0) * kept) @ second + second_biases
        sex = np.logaddexp(0, logits[:, -1]) - male * logits[:, -1]
        return (0.5 * np.nansum(sex) - (stages * log_softmax(logits[:, :-1], 1)).sum()) / 6

    slopes = gradients(Perceptron(*parameters), inputs, np.column_stack([stages, male]), kept)
    steps = [1e-7 * random.normal(size=parameter.shape) for parameter in parameters]
    expected = sum(np.vdot(slope, step) for slope, step in zip(slopes, steps, strict=True))
    assert loss(*map(np.add, parameters, steps)) - loss(*parameters) == pytest.approx(expected, rel=1e-4)


def test_a_rare_age_counts_as_much_as_a_common_one():
    ages = np.repeat([5.0, 40.0], [100, 200])
    assert age_balance(ages)[ages == 5].sum() == pytest.approx(0.5, abs=0.01)


def test_held_out_labels_do_not_reach_the_network():
    random = np.random.default_rng(0)
    ages, weights = random.uniform(1, 90, 40), np.arange(40) % 2.0
    features = (maturity(ages)[:, None, None, None] + random.normal(size=(40, 2, 2, 8))).astype(np.float32)
    first, second = (
        fit_perceptron(features, np.where(weights, ages, wrong), np.where(weights, 1, wrong % 2), weights, 0)
        for wrong in (2, 71)
    )
    assert all(map(np.array_equal, astuple(first), astuple(second)))
