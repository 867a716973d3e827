"""Ages and dates: reading them, turning one into the other, and printing them."""

import math
import os
import re
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from facetide.errors import UsageError
from facetide.io.values import in_ascii, parse_date
from facetide.settings.kinds import Input, Kind, number_between, several, with_face

if TYPE_CHECKING:
    from facetide.io.images.photo import PhotoSource

YOUNGEST, OLDEST = 1, 90
"""Target ages. A photo itself may be of any age, and counts as the nearest of these."""
OLDEST_PERSON = 120
_MOST_AGES, _SWEEP_FRAMES = 500, 60
NAME_AND_AGE = re.compile(r"(.+)@([\d.]+)")

Ages = float | str | Iterable[float]
Date = date | str
AgedPhoto = Union["PhotoSource", tuple["PhotoSource", float | None]]


def _target(age: float | str) -> float:
    if str(age).startswith("+"):
        raise UsageError(f"the target age {age} looks like a number of years to add. Give the age to show.")
    return number_between(age, YOUNGEST, OLDEST, "the target age")


def target_ages(ages: Ages) -> list[float]:
    """One age, several (`8,12,17`), or a sweep (`3..85`) in which the face changes evenly."""
    import numpy as np  # here, since `--help` loads this module

    from facetide.attributes.maturity import maturity, years

    ages = in_ascii(ages) if isinstance(ages, str) else ages
    if isinstance(ages, str) and ".." in ages:
        first, last = (maturity(_target(end)) for end in ages.split("..", 1))
        return years(np.linspace(first, last, _SWEEP_FRAMES)).round(2).tolist()
    given: Any = re.findall(r"[^,;\s]+", ages) if isinstance(ages, str) else ages
    targets = [_target(age) for age in (given if np.iterable(given) else np.ravel(given))]
    if not 1 <= len(targets) <= _MOST_AGES:
        raise UsageError(f"{len(targets)} target ages were given. Give 1 to {_MOST_AGES}.")
    return targets


def photo_age(age: float | str | None) -> float | None:
    """The checked age in a photo, or None if it is not known."""
    return None if age is None else number_between(age, 0, OLDEST_PERSON, "the age in the photo")


def with_age(photo: AgedPhoto) -> tuple["PhotoSource", float | None]:
    """The photo and its age, from `(photo, age)`, `photo.jpg@7`, or a photo alone. A file that is so named wins."""
    if isinstance(photo, tuple):
        return photo[0], photo_age(photo[1])
    if isinstance(photo, str | Path) and (match := NAME_AND_AGE.fullmatch(str(photo))) and not os.path.lexists(photo):
        return match[1], photo_age(match[2])
    return photo, None


def day_of(given: Date) -> date:
    """The day that text, a date or a datetime names."""
    return date.fromordinal(given.toordinal()) if isinstance(given, date) else parse_date(str(given))


def age_on(born: Date, day: Date) -> float:
    """The age on a day, in years to two decimals. Its whole part goes up on the birthday, and never before."""
    start, end = day_of(born), day_of(day)
    if end < start:
        raise UsageError(f"{end} is before the date of birth, {start}. Check the dates.")
    whole = end.year - start.year - ((end.month, end.day) < (start.month, start.day))
    # Counted from the first of the month, so that 29 February is 1 March in a year that lacks it.
    birthday = date(start.year + whole, start.month, 1) + timedelta(start.day - 1)
    return round(whole + min((end - birthday).days / 365, 0.99), 2)


def printed_age(age: float) -> str:
    """The age to three figures. It is cut, not rounded, so nobody is called 18 on the eve of that birthday."""
    steps = 100 if age < 10 else 10
    return f"{math.floor(age * steps + 1e-6) / steps:g}"


class TargetAges(Kind):
    """The ages to show."""

    metavar = "AGES"

    def parse(self, value: Any, name: str) -> tuple[float, ...]:
        return tuple(target_ages(value))


class Day(Kind):
    """A date, which must have come already unless `future` allows otherwise."""

    metavar, stored = "DATE", str

    def __init__(self, *, future: bool = False) -> None:
        self.future = future

    def parse(self, value: Any, name: str) -> date | None:
        day = day_of(value) if value else None
        if day and not self.future and day > date.today():
            raise UsageError(f"{name} is {day}, which is in the future. Check the date.")
        return day

    def control(self) -> dict[str, Any]:
        return {"type": "date", "min": "1850-01-01", "max": "9999-12-31"}


class AgedPhotos(Input):
    """Photos, each with the number of a face in it and its age, if those are given."""

    def __init__(self) -> None:
        super().__init__("PHOTO[#N][@AGE]", repeats=True)

    def parse(self, value: Any, name: str) -> tuple[tuple["PhotoSource", float | None], ...]:
        return tuple((with_face(photo), age) for photo, age in map(with_age, several(value)))
