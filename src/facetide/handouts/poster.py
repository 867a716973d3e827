"""A poster: the last photo beside the prediction."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from facetide.errors import UsageError
from facetide.io.documents.typesetting import PAPERS, isolated, write_page
from facetide.io.files import AnyPath, check_output
from facetide.io.placeholders import refuse_placeholders
from facetide.pipeline.options import Date, day_of, one_of
from facetide.pipeline.progression import Progression, of_photo

POSTER_SUFFIXES = ".pdf", ".png", ".jpg", ".jpeg"
MOST_PICTURES = 5
_PRINTED_HEIGHT = 1400
"""Pixels: 300 an inch, in the tallest frame."""
_MOST_LINES = 4
_CAUTION = (
    "The prediction was made by computer. It shows one likely appearance, as an aid to a search, and is not "
    "evidence of identity. Hair, weight and facial hair may differ."
)


def _typed(text: str | None, what: str, longest: int) -> str:
    lines = [" ".join(line.split()) for line in unicodedata.normalize("NFC", str(text or "")).splitlines()]
    lines = [line for line in lines if line]
    if sum(map(len, lines)) > longest or len(lines) > _MOST_LINES:
        raise UsageError(f"{what} is too long for a poster. Keep it to {longest} letters on {_MOST_LINES} lines.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for line in lines for letter in line):
        raise UsageError(f"{what} holds a character that cannot be printed. Type it again.")
    return isolated("\n".join(lines))


@dataclass(frozen=True)
class Appeal:
    """A poster's words, checked."""

    heading: str
    name: str
    details: list[tuple[str, str]]
    contact: str

    @staticmethod
    def checked(
        heading: str,
        name: str | None,
        born: Date | None,
        missing_since: Date | None,
        case_number: str | None,
        contact: str | None,
    ) -> "Appeal":
        days = {label: day_of(date) for label, date in (("Born", born), ("Missing since", missing_since)) if date}
        if len(days) == 2 and days["Missing since"] < days["Born"]:
            raise UsageError(f"{missing_since} is before the date of birth, {born}. Check the dates.")
        details = {label: f"{day.day} {day:%B %Y}" for label, day in days.items()}
        details["Case number"] = _typed(case_number, "the case number", 40)
        return Appeal(
            _typed(heading, "the heading", 40),
            _typed(name, "the name", 120),
            [(label, value) for label, value in details.items() if value],
            _typed(contact, "the contact", 300),
        )


def _captions(progression: Progression) -> list[tuple[str, str]]:
    """Ages are rounded down, as people say them."""
    start = progression.original.age

    def what(age: float) -> str:
        return "Altered" if age == start else f"Age-{'progressed' if age > start else 'regressed'} to {int(age)}"

    then = f"Age {int(start)}" if progression.age_is_known else f"Age about {start:.0f}"
    return [("Photograph", then), *((what(picture.age), "Computer prediction") for picture in progression)]


def poster(
    progression: Progression,
    output: AnyPath,
    *,
    name: str | None = None,
    born: Date | None = None,
    missing_since: Date | None = None,
    case_number: str | None = None,
    contact: str | None = None,
    paper: str = "a4",
    heading: str = "MISSING",
    font: AnyPath | None = None,
) -> list[Path]:
    """Write a poster as PDF, PNG or JPEG, and return the file. What is not given is left off. See docs/outputs.md."""
    appeal = Appeal.checked(heading, name, born, missing_since, case_number, contact)
    size = PAPERS[one_of(paper, PAPERS, "the paper")]
    refuse_placeholders(output, "a poster")
    path = check_output(output, POSTER_SUFFIXES, of_photo(progression).inputs)
    if len(progression) > MOST_PICTURES:
        raise UsageError(f"{output}: a poster holds {MOST_PICTURES} predictions at most. Give fewer ages or hosts.")
    facts = vars(appeal) | {"title": f"{appeal.heading} {appeal.name}".strip() or "Poster", "paper": size}
    facts |= {"captions": _captions(progression), "caution": _CAUTION}
    pictures = [picture.tile(_PRINTED_HEIGHT) for picture in (progression.original, *progression)]
    write_page("poster", facts, pictures, path, progression.description(progression), font)
    progression.saved.append(path)
    return [path]
