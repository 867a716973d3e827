from dataclasses import astuple, fields, is_dataclass, replace

import cv2
import numpy as np
import pytest
from skimage.data import astronaut

from facetide.attributes.maturity import maturity
from facetide.estimation.descriptors import portrait
from facetide.landmarks.search import find_faces
from facetide.training.estimation.estimator import balance, calibrate, train_estimator, with_convnet

PHOTO = astronaut()[:256, 100:356].copy()
AGES = np.linspace(2, 80, 32)
MALE = np.arange(32) % 2.0


@pytest.fixture(scope="module")
def face():
    return find_faces(PHOTO)[0]


def person(face, age, male):
    """A made-up person: the old have a darker forehead, and men a dark chin."""
    rows = np.arange(len(PHOTO))[:, None, None]
    forehead, chin = rows < face.points[168, 1] - 8, rows > face.points[17, 1]
    return (PHOTO * (1 - 0.25 * (maturity(age) - maturity(0)) * forehead - 0.7 * male * chin)).astype(np.uint8)


def train(face, ages, male, progress=lambda share: None):
    portraits = [portrait(person(face, age, sex == 1), face) for age, sex in zip(ages, male, strict=True)]
    return train_estimator(portraits, [face] * len(ages), ages, male, progress, threads=2)


@pytest.fixture(scope="module")
def trained(face):
    shares = []
    return *train(face, AGES, MALE, shares.append), shares


@pytest.mark.parametrize(("age", "male"), [(7, 0), (7, 1), (60, 0), (60, 1)])
def test_learns_age_and_sex(trained, face, age, male):
    estimate = trained[0].estimate(person(face, age, male), face)
    assert estimate.age == pytest.approx(age, rel=0.25, abs=4)
    assert estimate.low <= estimate.age <= estimate.high
    assert estimate.male == pytest.approx(male, abs=0.2)


def test_held_out_estimates_are_in_the_order_of_the_photos(trained):
    held_out = trained[1]
    assert np.corrcoef(held_out.age, AGES)[0, 1] > 0.85
    assert np.array_equal(held_out.male > 0.5, MALE)
    assert np.mean((held_out.low <= AGES) & (held_out.high >= AGES)) >= 0.7


def test_progress_rises_to_one(trained):
    assert trained[2] == sorted(trained[2])
    assert trained[2][-1] == 1


def test_colour_does_not_matter(trained, face):
    grey = cv2.cvtColor(cv2.cvtColor(PHOTO, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    estimator = trained[0]
    assert astuple(estimator.estimate(grey, face)) == pytest.approx(astuple(estimator.estimate(PHOTO, face)), abs=0.2)


def test_a_blank_picture_gets_a_finite_answer(trained, face):
    estimate = trained[0].estimate(np.zeros_like(PHOTO), replace(face, irises=np.zeros((2, 3))))
    assert np.isfinite(astuple(estimate)).all()


def test_holds_only_a_few_megabytes_of_numbers(trained):
    def size(value):
        if is_dataclass(value):
            return sum(size(getattr(value, field.name)) for field in fields(value))
        assert isinstance(value, np.ndarray | float | int) or value == ()
        return np.asarray(value).nbytes

    assert size(trained[0]) < 4e6


def test_is_repeatable_and_undecided_when_no_sex_is_known(face):
    (estimator, first), (_, second) = (train(face, AGES[::4], np.full(8, np.nan)) for _ in range(2))
    assert np.array_equal(first.age, second.age)
    assert estimator.estimate(PHOTO, face).male == pytest.approx(0.5)


def test_a_second_networks_answers_are_averaged_in_and_calibrated_on_the_faces_that_it_has_not_seen(trained, face):
    def says_thirty(_picture):
        return np.array([maturity(30), 0])

    unseen = {number: (portrait(PHOTO, face), face) for number in range(0, 32, 2)}
    joined, held_out = with_convnet(*trained[:2], says_thirty, unseen, np.column_stack([AGES, MALE, np.ones(32)]))
    assert maturity(held_out.age) == pytest.approx((maturity(trained[1].age[::2]) + maturity(30)) / 2)
    assert np.mean((held_out.low <= AGES[::2]) & (held_out.high >= AGES[::2])) >= 0.7
    alone, together = (each.estimate(person(face, 7, 0), face).age for each in (trained[0], joined))
    assert maturity(together) == pytest.approx((maturity(alone) + maturity(30)) / 2)


def test_the_bundled_convolutional_network_tells_a_girl_from_a_woman_by_itself(model, face):
    (convnet,) = model.estimator.convnets
    girl, woman = convnet(portrait(model.portrait, find_faces(model.portrait)[0])), convnet(portrait(PHOTO, face))
    assert maturity(3) < girl[0] < maturity(12)
    assert maturity(20) < woman[0] < maturity(50)
    assert woman[1] < 0


def test_calibration_recovers_known_errors_and_odds():
    random = np.random.default_rng(0)
    said, logits = random.uniform(2.5, 4, 20000), random.normal(0, 4, 20000)
    ages = np.exp(said + random.normal(0, 0.05 * said)) - 5
    male = (random.random(20000) < 1 / (1 + np.exp(-0.5 * logits))).astype(float)
    calibration = calibrate(np.column_stack([said, logits])[:, None], ages, male, np.ones(20000))
    assert calibration.below == pytest.approx(1.2816 * 0.05 * calibration.maturities, rel=0.15)
    assert calibration.above == pytest.approx(1.2816 * 0.05 * calibration.maturities, rel=0.15)
    assert calibration.male_slope == pytest.approx(0.5, abs=0.03)
    _, low, high, _ = calibration(said, logits)
    assert np.mean((low <= ages) & (ages <= high)) == pytest.approx(0.8, abs=0.01)


def test_large_sets_count_equally_and_a_tiny_one_does_not_take_over():
    sources = np.repeat(["large", "small", "tiny"], [800, 198, 2])
    weights = balance(np.full(len(sources), 30.0), sources)
    large, small, tiny = (weights[sources == name].sum() for name in ("large", "small", "tiny"))
    assert large == pytest.approx(small) and tiny < 0.02 and large + small + tiny == pytest.approx(1)
