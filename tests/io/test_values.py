from datetime import date

import pytest

from facetide.errors import UsageError
from facetide.io.values import parse_date, parse_number, parse_sex


@pytest.mark.parametrize(("text", "number"), [(" 7.5 ", 7.5), ("\N{MINUS SIGN}1", -1), (".5", 0.5), ("1.2E+01", 12)])
def test_numbers(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1_0", "7,5", "12 years", "7\N{SUPERSCRIPT TWO}", "50%"])
def test_what_is_not_a_number(text):
    with pytest.raises(UsageError, match="not a number"):
        parse_number(text)


def test_sexes():
    assert [parse_sex(text) for text in ("F", " Woman", "MALE", "boy")] == ["female", "female", "male", "male"]
    with pytest.raises(UsageError, match="female or male"):
        parse_sex("1")


@pytest.mark.parametrize(
    "text",
    ["2015-03-28", "2015/3/28", "2015-03-28 00:00:00", "28.03.2015", "3/28/2015", "28-Mar-2015", "March 28, 2015"],
)
def test_dates(text):
    assert parse_date(text) == date(2015, 3, 28)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2015", "2015-01-02 or 2015-02-01"),
        *((text, "not a full") for text in ("28/03/15", "2015", "2015-02-30")),
    ],
)
def test_dates_are_never_guessed(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_date(text)
