"""A poster: the last photo beside the prediction."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facetide.errors import UsageError
from facetide.io.documents.typesetting import PAPERS, isolated, write_page
from facetide.io.files import AnyPath, check_output
from facetide.io.placeholders import refuse_placeholders
from facetide.pipeline.progression import Progression, of_photo
from facetide.settings.options import taking
from facetide.settings.record import OPTIONS, POSTER, Settings, options_in

POSTER_SUFFIXES = ".pdf", ".png", ".jpg", ".jpeg"
MOST_PICTURES = 5
_PRINTED_HEIGHT = 1400
"""Pixels: 300 an inch, in the tallest frame."""
_MOST_LINES = 4
_CAUTION = (
    "The prediction was made by computer. It shows one likely appearance, as an aid to a search, and is not "
    "evidence of identity. Hair, weight and facial hair may differ."
)


def _typed(settings: Settings, name: str) -> str:
    """The text of an option, tidied for print."""
    what, longest = f"the {OPTIONS[name].title.lower()}", OPTIONS[name].kind.control()["maxlength"]
    lines = [" ".join(line.split()) for line in unicodedata.normalize("NFC", getattr(settings, name)).splitlines()]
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
    def of(settings: Settings) -> "Appeal":
        days = {"Born": settings.born, "Missing since": settings.missing_since}
        details = [(label, f"{day.day} {day:%B %Y}") for label, day in days.items() if day]
        if number := _typed(settings, "case_number"):
            details.append(("Case number", number))
        return Appeal(_typed(settings, "heading"), _typed(settings, "name"), details, _typed(settings, "contact"))


def _captions(progression: Progression) -> list[tuple[str, str]]:
    """Two lines for each picture. Ages are rounded down, as people say them."""
    start = progression.original.age

    def what(age: float) -> str:
        return "Altered" if age == start else f"Age-{'progressed' if age > start else 'regressed'} to {int(age)}"

    then = f"Age {int(start)}" if progression.age_is_known else f"Age about {start:.0f}"
    return [("Photograph", then), *((what(picture.age), "Computer prediction") for picture in progression)]


@taking([*options_in(POSTER), OPTIONS["born"], OPTIONS["font"]])
def poster(progression: Progression, output: AnyPath, **options: Any) -> list[Path]:
    """Write a poster of the photo beside up to five predictions. What is not given is left off.

    Args:
        progression: What `age` returned for a photo.
        output: A .pdf, .png or .jpg.

    Returns:
        A list of the one file.

    Raises:
        UsageError: The text is too long, or the dates are impossible or make the person younger than in the photo.
    """
    return write_poster(of_photo(progression), output, Settings().updated(**options))


def write_poster(progression: Progression, output: AnyPath, settings: Settings) -> list[Path]:
    """Write the poster with the words of these settings, and return the file."""
    start = progression.original.age
    settings.check_photo_ages(start if progression.age_is_known else round(start))
    appeal, size = Appeal.of(settings), PAPERS[settings.paper]
    refuse_placeholders(output, "a poster")
    path = check_output(output, POSTER_SUFFIXES, progression.inputs)
    if len(progression) > MOST_PICTURES:
        raise UsageError(f"{output}: a poster holds {MOST_PICTURES} predictions at most. Give fewer ages or hosts.")
    facts = vars(appeal) | {"title": f"{appeal.heading} {appeal.name}".strip() or "Poster", "paper": size}
    facts |= {"captions": _captions(progression), "caution": _CAUTION}
    pictures = [picture.tile(_PRINTED_HEIGHT) for picture in (progression.original, *progression)]
    write_page("poster", facts, pictures, path, progression.description(progression), settings.font)
    progression.saved.append(path)
    return [path]
