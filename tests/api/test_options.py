import datetime

import numpy as np
import pytest

from facetide.errors import UsageError
from facetide.pipeline.options import several, span, target_ages, with_age


@pytest.mark.parametrize("ages", ["8,12.5", " 8; 12.5 ", "8 12.5", (8, 12.5), np.float32([8, 12.5]), iter([8, "12.5"])])
def test_several_ages_are_read_in_any_form(ages):
    assert target_ages(ages) == [8, 12.5]


@pytest.mark.parametrize("age", [17, "17", np.int64(17), np.float32(17), np.array(17)])
def test_one_age_is_read_in_any_form(age):
    assert target_ages(age) == [17]


def test_a_sweep_runs_either_way_in_finer_steps_through_childhood():
    ages = target_ages("3..85")
    assert (ages[0], ages[-1]) == (3, 85)
    assert 0 < ages[1] - ages[0] < ages[-1] - ages[-2]
    assert target_ages("85..3") == ages[::-1]


@pytest.mark.parametrize("ages", [0, 91, "-4", "+10", "old", "", [], "3..", "3..200", float("nan"), [None], [5] * 501])
def test_a_wrong_target_is_refused(ages):
    with pytest.raises(UsageError):
        target_ages(ages)


def test_dates_stand_for_ages():
    assert span(None, None, "2010-03-28", datetime.date(2016, 9, 28), "28 Mar 2030") == (6.51, [20])
    born = datetime.date.today() - datetime.timedelta(4383)
    assert span(None, 4, born, None, None) == (4, [12])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((None, 5, None, None, None), "no target"),
        ((20, None, None, "2015-01-01", None), "date of birth"),
        ((20, 5, "2010-01-01", "2015-01-01", None), "both"),
        ((20, None, "2010-01-01", "2009-01-01", None), "before"),
        ((20, None, "01/02/2010", "2015-01-01", None), "could be"),
        ((20, None, 2010, "2015-01-01", None), "not a full date"),
        ((20, 130, None, None, None), "0 to 120"),
    ],
)
def test_ages_and_dates_that_do_not_add_up_are_refused(arguments, cause):
    with pytest.raises(UsageError, match=cause):
        span(*arguments)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("a.jpg@7.5", ("a.jpg", 7.5)),
        (("a.jpg", 7), ("a.jpg", 7)),
        ("me@2x.jpg", ("me@2x.jpg", None)),
        ("me@home/a.jpg@0", ("me@home/a.jpg", 0)),
    ],
)
def test_a_photo_may_carry_its_age(given, expected):
    assert with_age(given) == expected


def test_only_a_photo_and_its_age_are_a_pair():
    assert several(("a.jpg", 7)) == [("a.jpg", 7)] and several(("a.jpg", None)) == [("a.jpg", None)]
    assert several((0, 1)) == [0, 1] and several(("a.jpg", "b.jpg")) == ["a.jpg", "b.jpg"]
