"""A poster's own words in one language: its labels, dates and ages."""

import re
import tomllib
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from facetide.errors import UsageError

if TYPE_CHECKING:
    from babel import Locale

_ENGLISH = "en-001"
"""International English, which puts the day before the month."""
_DATE_PARTS = "{day}", "{month", "{year}"


@cache
def _translations() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _own_labels(lines: str) -> dict[str, str]:
    """The user's labels by name, checked."""
    english, labels = _translations()["en"] | {"date": "", "years": "{age}"}, {}
    for line in filter(str.strip, lines.splitlines()):
        key, _, words = map(str.strip, line.partition("="))
        name = re.sub(r"[\s_]+", "-", key.lower())
        if name not in english:
            likely = "".join(f" Did you mean {each!r}?" for each in get_close_matches(name, english, 1))
            raise UsageError(f"a poster has no label {key!r}.{likely} Write one on each line, as born=Geboren.")
        if not words or name in labels:
            raise UsageError(f"the label {name!r} needs one wording. Write it once, as {name}=WORDS.")
        if "{age}" in english[name] and "{age}" not in words:
            raise UsageError(f"the label {name!r} has no place for the age. Put {{age}} in it.")
        if name == "date" and not all(part in words for part in _DATE_PARTS):
            raise UsageError("the label 'date' lacks a part. Put in {day}, {year}, and {month} or {month-name}.")
        labels[name] = words
    return labels


@dataclass(frozen=True)
class Wording:
    """The labels of one language by name, and the locale that writes its dates and ages."""

    labels: dict[str, str]
    locale: "Locale"
    untranslated: bool
    """Whether the labels are all English, though the language is not."""

    @staticmethod
    def of(language: str, own_labels: str = "") -> "Wording":
        """The wording for a language's code, with the user's lines of `name=words` in place of ours."""
        from babel import Locale, UnknownLocaleError

        try:
            locale = Locale.parse(_ENGLISH if language == "en" else language, sep="-")
        except (UnknownLocaleError, ValueError) as error:
            known = ", ".join(_translations())
            raise UsageError(f"no language has the code {language!r}. Give one such as {known}.") from error
        ours, own = _translations().get(locale.language), _own_labels(own_labels)
        bare = {"years": "{age}"} if ours is None or locale.language == "en" else {}
        return Wording((ours or _translations()["en"]) | bare | own, locale, not (ours or own))

    def day(self, day: date) -> str:
        """A date with its month's name, or as the label `date` lays it out."""
        from babel.dates import format_date

        if (text := self.labels.get("date")) is None:
            return format_date(day, "long", self.locale)
        parts = {"day": "dd" if "{month}" in text else "d", "month": "MM", "month-name": "MMMM", "year": "y"}
        for name, pattern in parts.items():
            text = text.replace(f"{{{name}}}", format_date(day, pattern, self.locale))
        return text

    def with_age(self, label: str, months: int) -> str:
        """A label with an age in it: in months under two years, and else in whole years."""
        from babel.units import format_unit

        if months < 24:
            age = format_unit(months, "duration-month", locale=self.locale)
        elif "years" in self.labels:
            age = self.labels["years"].replace("{age}", str(months // 12))
        else:
            age = format_unit(months // 12, "duration-year", locale=self.locale)
        return self.labels[label].replace("{age}", age) if months else self.labels["newborn"]
