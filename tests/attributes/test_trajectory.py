import numpy as np
import pytest

from facetide.attributes.maturity import maturity, years
from facetide.attributes.trajectory import LinearAge, RadialAge, follow, travel


def made_up_function():
    """Rises along the first axis, with bumps that bend its trajectories."""
    random = np.random.default_rng(0)
    centres = np.vstack([12 * np.eye(6)[:1], -12 * np.eye(6)[:1], random.normal(0, 3, (30, 6))])
    weights = np.c_[np.tile([4, -4], (2, 1)), random.normal(0, 0.3, (2, 30))]
    return RadialAge(centres, weights, maturity(np.array([25, 27])) - weights[:, 2:].sum(1) / 2, 0.01)


@pytest.fixture(params=["made up", "shape", "albedo", "linear_shape"])
def function(request, model):
    return made_up_function() if request.param == "made up" else getattr(model.aging, request.param)


@pytest.fixture
def faces(function):
    return np.random.default_rng(1).normal(0, 0.4, (6, function.size))


@pytest.mark.parametrize("male", [0, 0.3, 1])
def test_the_gradient_matches_finite_differences(function, faces, male):
    steps = 1e-4 * np.eye(function.size)
    slopes = np.transpose([function(faces + step, male) - function(faces - step, male) for step in steps]) / 2e-4
    assert function.gradient(faces, male) == pytest.approx(slopes, abs=1e-4)


@pytest.mark.parametrize(("start", "to"), [(10, 25), (30, 24)])
def test_from_a_known_age_the_function_rises_by_the_years_asked_for(function, faces, start, to):
    before, after = years(function(faces, 1)), years(function(travel(function, faces, 1, to, start), 1))
    assert after == pytest.approx(np.maximum(before + to - start, 0), abs=0.05)


@pytest.mark.parametrize("to", [8, 40])
def test_from_an_unknown_age_every_face_ends_up_looking_the_target(function, faces, to):
    assert years(function(travel(function, faces, 0, to), 0)) == pytest.approx(to, abs=0.05)


def test_there_and_back_returns_the_start(function, faces):
    there = travel(function, faces, 0, 40, 20)
    assert np.linalg.norm(there - faces, axis=1).min() > 0.2
    assert travel(function, there, 0, 20, 40) == pytest.approx(faces, abs=0.01)


def test_trajectories_are_curved_and_individual_unlike_the_baseline():
    faces = np.random.default_rng(1).normal(size=(6, 6))

    def spread(function):
        return (follow(function, faces, 0, np.full(6, 0.5)) - faces).std(0).max()

    assert spread(made_up_function()) > 0.01
    assert spread(LinearAge(np.ones((2, 6)), np.zeros(2))) < 1e-9


def test_a_face_far_from_all_training_faces_does_not_fly_off():
    stranger = np.full((1, 6), 40.0)
    assert travel(made_up_function(), stranger, 0, 80, 20) == pytest.approx(stranger, abs=0.1)
