from dataclasses import astuple, replace

import numpy as np

from facetide.model.change import Change

NONE = Change.none(5)


def any_change(seed):
    random = np.random.default_rng(seed)
    return Change(*(random.normal(size=np.shape(part)).astype(np.float32) for part in astuple(NONE)))


def same(first, second):
    return all(np.allclose(*pair, atol=1e-5) for pair in zip(astuple(first), astuple(second), strict=True))


def test_changes_add_and_scale_like_vectors():
    first, second = any_change(0), any_change(1)
    assert same(first + NONE, first)
    assert same(first + second, second + first)
    assert same((first + second) * 0.3, first * 0.3 + second * 0.3)
    assert not same(first + second, first)


def test_a_change_is_false_only_when_it_does_nothing():
    assert not NONE
    assert not any_change(0) + any_change(0) * -1
    assert replace(NONE, hair_years=5.0)


def test_scaling_by_a_numpy_number_keeps_single_precision():
    assert (any_change(0) * np.float64(0.5)).colour.dtype == np.float32
