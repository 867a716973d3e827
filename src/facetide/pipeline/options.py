"""Checking and converting the verbs' arguments, which may be given as a person would type them."""

import datetime
import re
from collections.abc import Collection, Iterable
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from facetide.attributes.maturity import maturity, years
from facetide.errors import UsageError
from facetide.io.images.photo import PhotoSource
from facetide.io.values import parse_date, parse_number, parse_sex

YOUNGEST, OLDEST = 1, 90
"""Target ages. A photo itself may be of any age, and counts as the nearest of these."""
_OLDEST_PERSON = 120
MOST_AGES = 500
_SWEEP_FRAMES, _MOST_STEPS = 60, 1001
NAME_AND_AGE = re.compile(r"(.+)@([\d.]+)")
_DAYS_A_YEAR = 365.2425

Ages = float | str | Iterable[float]
Date = datetime.date | str
AgedPhoto = PhotoSource | tuple[PhotoSource, float | None]
Choice = TypeVar("Choice", bound=str)


def number_between(value: float | str, low: float, high: float, name: str) -> float:
    number = parse_number(value) if isinstance(value, str) else value
    if not isinstance(number, Real) or not low <= float(number) <= high:
        raise UsageError(f"{name} is {value}, which is out of range. Give a number from {low:g} to {high:g}.")
    return float(number)


def steps_between(first: float, last: float, steps: int | str) -> dict[str, float]:
    """Even amounts with both ends, each under its percentage."""
    count = number_between(steps, 2, _MOST_STEPS, "the number of steps")
    named = {
        f"{round(100 * amount, 2) + 0:g}": amount for amount in np.linspace(first, last, int(count)).round(12).tolist()
    }
    if len(named) != count:
        raise UsageError(f"{steps} different steps cannot be made. Give a whole number, and ends that lie apart.")
    return named


def one_of(value: str, choices: Collection[Choice], name: str) -> Choice:
    for choice in choices:
        if str(value).strip().lower() == choice:
            return choice
    raise UsageError(f"{name} cannot be {value!r}. Choose from: {', '.join(choices)}.")


def _target(age: float | str) -> float:
    if str(age).startswith("+"):
        raise UsageError(f"the target age {age} looks like a number of years to add. Give the age to show.")
    return number_between(age, YOUNGEST, OLDEST, "the target age")


def target_ages(ages: Ages) -> list[float]:
    """One age, several (`8,12,17`), or a sweep (`3..85`) in which the face changes evenly."""
    if isinstance(ages, str) and ".." in ages:
        first, last = (maturity(_target(end)) for end in ages.split("..", 1))
        return years(np.linspace(first, last, _SWEEP_FRAMES)).round(2).tolist()
    given: Any = re.findall(r"[^,;\s]+", ages) if isinstance(ages, str) else ages
    given = given if np.iterable(given) else np.ravel(given)
    targets = [_target(age) for age in given]
    if not 1 <= len(targets) <= MOST_AGES:
        raise UsageError(f"{len(targets)} target ages were given. Give 1 to {MOST_AGES}.")
    return targets


def photo_age(age: float | str | None) -> float | None:
    return None if age is None else number_between(age, 0, _OLDEST_PERSON, "the age in the photo")


def day_of(date: Date) -> datetime.date:
    return datetime.date.fromordinal(date.toordinal()) if isinstance(date, datetime.date) else parse_date(str(date))


def years_between(born: Date, day: Date) -> float:
    start, end = day_of(born), day_of(day)
    if end.toordinal() < start.toordinal():
        raise UsageError(f"{end} is before the date of birth, {start}. Check the dates.")
    return round((end.toordinal() - start.toordinal()) / _DAYS_A_YEAR, 2)


def span(
    to: Ages | None, from_age: float | str | None, born: Date | None, taken: Date | None, on: Date | None
) -> tuple[float | None, list[float]]:
    """The age in the photo, if known, and the target ages. A date of birth with no target means today."""
    if born is None and (taken is not None or on is not None):
        raise UsageError("a date needs the date of birth beside it. Add born, or give ages instead.")
    if (from_age is not None and taken is not None) or (to is not None and on is not None):
        raise UsageError("an age was given both as a number and by a date. Keep one.")
    if born is not None:
        from_age = from_age if taken is None else years_between(born, taken)
        to = years_between(born, on or datetime.date.today()) if to is None else to
    if to is None:
        raise UsageError("no target age was given. Add --to AGE, or --born DATE for the age today.")
    return photo_age(from_age), target_ages(to)


def maleness(sex: str | None) -> float | None:
    return None if sex is None else float(parse_sex(str(sex)) == "male")


def several(value: Any) -> list[Any]:
    """The items of a list or tuple, none for None, and anything else as one. So is a `(photo, age)` pair."""
    match value:
        case None:
            return []
        case tuple((photo, Real() | None)) if not isinstance(photo, Real):
            return [value]
    return list(value) if isinstance(value, list | tuple) else [value]


def with_age(photo: AgedPhoto) -> tuple[PhotoSource, float | None]:
    """`(photo, age)`, `photo.jpg@7`, or a photo alone."""
    if isinstance(photo, tuple):
        return photo[0], photo_age(photo[1])
    if isinstance(photo, str | Path) and (match := NAME_AND_AGE.fullmatch(str(photo))):
        return match[1], photo_age(match[2])
    return photo, None
