"""What a poster says of the person and the case, checked and worded."""

import re
import string
import unicodedata
from dataclasses import dataclass
from urllib.parse import quote

from facetide.errors import UsageError
from facetide.handouts.wording import Wording
from facetide.settings.record import OPTIONS, Settings

_MOST_LINES = 4
_WEB_ADDRESS = re.compile(r"(https?://)?[^\s/:@.]+(\.[^\s/:@.]+)+(:\d+)?([/?#]\S*)?", re.IGNORECASE)
_LONGEST_CODE = 400
"""Bytes. A QR code of more is too fine for a phone to read off a page."""
Details = dict[str, str]
"""Values by the name of their label."""


def printable_text(settings: Settings, name: str, most_lines: int = _MOST_LINES) -> str:
    """The text of an option, tidied for print."""
    what, longest = f"the text of '{OPTIONS[name].title}'", OPTIONS[name].kind.control()["maxlength"]
    lines = [" ".join(line.split()) for line in unicodedata.normalize("NFC", getattr(settings, name)).splitlines()]
    lines = [line for line in lines if line]
    if sum(map(len, lines)) > longest or len(lines) > most_lines:
        raise UsageError(f"{what} is too long to print. Keep it to {longest} letters on {most_lines} lines.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for line in lines for letter in line):
        raise UsageError(f"{what} holds a character that cannot be printed. Type it again.")
    return "\n".join(lines)


def _coded(link: str) -> str:
    """The whole web address in ASCII, as a phone is to open it."""
    if (address := _WEB_ADDRESS.fullmatch(link)) is None:
        raise UsageError(f"{link!r} is not a web address. Give one like https://example.org/case/17.")
    coded = quote(link if address[1] else f"https://{link}", safe=string.punctuation)
    if len(coded) > _LONGEST_CODE:
        raise UsageError("the web address is too long for a QR code. Give a shorter one.")
    return coded


def _given(details: dict[str, str | None]) -> Details:
    return {name: value for name, value in details.items() if value}


@dataclass(frozen=True)
class PosterText:
    """A poster's words. What was not given is empty, and nothing is estimated."""

    wording: Wording
    heading: str
    name: str
    case: Details
    description: Details
    paragraphs: Details
    contact: str
    link: str
    coded_link: str

    @staticmethod
    def of(settings: Settings) -> "PosterText":
        """The appeal that the settings give, or a UsageError."""
        wording = Wording.of(settings.language, printable_text(settings, "label", most_lines=100))
        heading, link = printable_text(settings, "heading"), printable_text(settings, "link")
        case = {
            "missing-since": wording.day(settings.missing_since) if settings.missing_since else None,
            "missing-from": printable_text(settings, "missing_from"),
            "born": wording.day(settings.born) if settings.born else None,
            "case-number": printable_text(settings, "case_number"),
        }
        description = {
            "sex": settings.sex and wording.labels[settings.sex],
            "height": printable_text(settings, "height"),
            "build": printable_text(settings, "build"),
            "eyes": wording.labels.get(f"eyes-{settings.eye_colour}"),
            "hair": wording.labels.get(f"hair-{settings.hair_colour}"),
        }
        return PosterText(
            wording,
            wording.labels["heading"] if heading == OPTIONS["heading"].default else heading,
            printable_text(settings, "name"),
            _given(case),
            _given(description),
            _given({name: printable_text(settings, name) for name in ("marks", "circumstances")}),
            printable_text(settings, "contact"),
            link,
            link and _coded(link),
        )
