"""Numbers, sexes and dates as people type them, in a table or on the command line."""

import math
import re
from contextlib import suppress
from datetime import date, datetime
from typing import Literal

from facetide.errors import UsageError

Sex = Literal["female", "male"]

_SEXES: dict[Sex, tuple[str, ...]] = {"female": ("f", "female", "woman", "girl"), "male": ("m", "male", "man", "boy")}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_TIME_OF_DAY = re.compile(r"[T ]\d{1,2}:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d| ?[AP]M)?$")
_DATE_ORDERS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_AS_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {ord("\N{MINUS SIGN}"): ord("-")}
"""The full-width forms that East Asian keyboards type, and the minus sign. NFKC would also turn 7² into 72."""


def in_ascii(text: str) -> str:
    """The text without surrounding spaces, and with ASCII in place of its full-width letters, digits and signs."""
    return text.strip().translate(_AS_ASCII)


def parse_number(text: str, *, decimal_comma: bool = False) -> float:
    """The number that some text spells. With `decimal_comma`, one that could be read in two ways is refused."""
    plain = in_ascii(text)
    if decimal_comma and re.fullmatch(r"[-+]?[1-9]\d{0,2}\.\d{3}", plain):
        raise UsageError(
            f"{text!r} could be {plain.replace('.', '')} or {plain.replace('.', ',')}. Write one of those."
        )
    plain = plain.replace(",", ".") if decimal_comma else plain
    if not _NUMBER.fullmatch(plain) or not math.isfinite(float(plain)):
        raise UsageError(f"{text!r} is not a number. Write it like 12 or 7.5.")
    return float(plain)


def parse_sex(text: str) -> Sex:
    """The sex that a word or letter names."""
    for sex, spellings in _SEXES.items():
        if in_ascii(text).lower() in spellings:
            return sex
    raise UsageError(f"{text!r} is not a sex that the model knows. Write female or male, or leave it out.")


def parse_date(text: str) -> date:
    """A date with a four-digit year that can be read in only one way. A time of day is dropped."""
    fields = re.sub(r"[-/.,:\s]+", " ", _TIME_OF_DAY.sub("", in_ascii(text)))
    readings = set()
    for order in _DATE_ORDERS:
        with suppress(ValueError):
            readings.add(datetime.strptime(fields, order).date())
    if not readings:
        raise UsageError(f"{text!r} is not a full date. Write year-month-day, like 2015-03-28.")
    if len(readings) > 1:
        first, second = sorted(readings)
        raise UsageError(f"{text!r} could be {first} or {second}. Write the one that you mean, as year-month-day.")
    return readings.pop()
