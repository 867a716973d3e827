import datetime

import numpy as np
import pytest

from facetide.api.change import settings_of_a_change
from facetide.errors import UsageError
from facetide.settings.ages import age_on, printed_age, target_ages, with_age
from facetide.settings.kinds import several

TODAY = datetime.date.today()
TOMORROW = TODAY + datetime.timedelta(1)


@pytest.mark.parametrize(
    "ages", ["8,12.5", "8\uff0c12\uff0e5", " 8; 12.5 ", "8 12.5", (8, 12.5), np.float32([8, 12.5]), iter([8, "12.5"])]
)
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
    dated = settings_of_a_change({"born": "2010-03-28", "taken": datetime.date(2016, 9, 28), "on": "28 Mar 2030"})
    assert (dated.from_age, dated.to) == (6.5, (20,))
    assert settings_of_a_change({"born": TODAY - datetime.timedelta(4383), "from_age": 4}).to == (12,)


def test_the_years_go_up_on_the_birthday_and_never_before():
    random = np.random.default_rng(0)
    for days, years in zip(random.integers(0, 20_000, 500).tolist(), random.integers(1, 90, 500).tolist(), strict=True):
        born = datetime.date(1950, 1, 1) + datetime.timedelta(days)
        if (born.month, born.day) != (2, 29):
            birthday = born.replace(year=born.year + years)
            eve = age_on(born, birthday - datetime.timedelta(1))
            assert (age_on(born, birthday), int(eve), int(float(printed_age(eve)))) == (years, years - 1, years - 1)
    days = "2026-02-28", "2026-03-01", "2028-02-28", "2028-02-29"
    assert [age_on("2008-02-29", day) for day in days] == [17.99, 18, 19.99, 20]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (dict(to=None, from_age=5), "no change"),
        (dict(taken="2015-01-01"), "date of birth"),
        (dict(from_age=5, born="2010-01-01", taken="2015-01-01"), "both"),
        (dict(born="2010-01-01", taken="2009-01-01"), "before"),
        (dict(born="01/02/2010", taken="2015-01-01"), "could be"),
        (dict(born=2010, taken="2015-01-01"), "not a full date"),
        (dict(from_age=130), "0 to 120"),
        (dict(born=TOMORROW), "future"),
        (dict(born="2010-01-01", taken=TOMORROW), "future"),
        (dict(poster="p.pdf", missing_since=TOMORROW), "future"),
        (dict(born="2010-01-01", taken="2015-01-02", missing_since="2015-01-01"), "after the person was last seen"),
        (dict(born="2010-01-01", from_age=6, missing_since="2015-12-31"), "was 5 when last seen"),
        (dict(born="2010-01-01", also="b.jpg@6", missing_since="2015-12-31"), "was 5 when last seen"),
        (dict(born=TODAY - datetime.timedelta(4383), from_age=13), "is 12 today"),
    ],
)
def test_ages_and_dates_that_do_not_add_up_are_refused(options, cause):
    with pytest.raises(UsageError, match=cause):
        settings_of_a_change({"to": 20} | options)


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


def test_a_file_whose_name_ends_like_an_age_is_that_file(tmp_path):
    (photo := tmp_path / "scan@2").touch()
    assert with_age(photo) == (photo, None)
    assert with_age(f"{photo}@7") == (str(photo), 7)
