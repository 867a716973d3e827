"""A poster: the last photo beside the prediction, as a page to print or a picture for phones."""

from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from facetide.errors import UsageError
from facetide.handouts.appeal import Details, PosterText
from facetide.handouts.framing import with_whole_heads
from facetide.handouts.retouching import Retouched, with_retouched
from facetide.handouts.wording import Wording
from facetide.io.documents.typesetting import PAPERS, isolated, write_page
from facetide.io.files import AnyPath, check_output
from facetide.io.images.photo import PhotoSource, file_of, read_photo
from facetide.io.images.raster import eight_bit
from facetide.io.placeholders import refuse_placeholders
from facetide.notes import tell
from facetide.pipeline.progression import Picture, Progression, of_photo
from facetide.settings.options import taking
from facetide.settings.record import OPTIONS, POSTER, Settings, options_in

POSTER_SUFFIXES = ".pdf", ".png", ".jpg", ".jpeg"
MOST_PICTURES = 5
_LOGO_SIDE = 600
"""Pixels: 300 an inch, at its widest."""
_ROUNDING = 0.005
"""Years by which an age that was worked out from dates may lie below the true one."""
_DRAWN = "sex", "eye_colour", "hair_colour"
"""Options that are printed as the pictures were drawn with them."""
_OTHER_OPTIONS = "born", "logo", "retouched", "font"


@dataclass(frozen=True)
class _Sheet:
    """What a layout is set on. Lengths are in points."""

    size: tuple[float, float]
    margins: tuple[float, float]
    ppi: float
    picture_height: int
    """Pixels, for the tallest frame."""


_PAGES = {paper: _Sheet(size, (37, 37), 300, 1400) for paper, size in PAPERS.items()}
_PHONES = {"square": _Sheet((432, 432), (14, 14), 180, 700), "upright": _Sheet((405, 720), (16, 48), 192, 700)}
"""1,080 pixels wide. Apps draw their own buttons over the top and the bottom of an upright picture."""


def _months_in_photo(progression: Progression) -> int:
    """The age in the photo in whole months: by the calendar where the dates allow, and rounded if it is estimated."""
    settings = progression.request.settings
    age, born, taken = progression.original.age, settings.born, settings.taken
    if born and taken:
        return 12 * (taken.year - born.year) + taken.month - born.month - (taken.day < born.day)
    return _months(age) if progression.age_is_known else 12 * round(age) or _months(age)


def _months(age: float) -> int:
    """Whole months, which never reach a birthday before the age does."""
    return 12 * int(age) + min(int(12 * (age % 1 + _ROUNDING)), 11)


def _captions(progression: Progression, wording: Wording) -> list[tuple[str, str]]:
    """Two lines for each picture. Ages are rounded down, as people say them."""
    start, labels = progression.original.age, wording.labels

    def caption(picture: Picture) -> tuple[str, str]:
        what = wording.with_age("progressed" if picture.age > start else "regressed", _months(picture.age))
        how = labels["retouched" if isinstance(picture, Retouched) else "prediction"]
        return labels["altered"] if picture.age == start else what, how

    then = wording.with_age("age" if progression.age_is_known else "age-about", _months_in_photo(progression))
    return [(labels["photograph"], then), *map(caption, progression.poster_pictures)]


def _logo(source: PhotoSource) -> bytes:
    """A PNG in sRGB, with the picture's transparency."""
    photo, file = read_photo(source), BytesIO()
    alpha = photo.raster.alpha
    image = Image.fromarray(photo.pixels if alpha is None else np.dstack([photo.pixels, eight_bit(alpha)]))
    image.thumbnail((_LOGO_SIDE, _LOGO_SIDE))
    image.save(file, "png")
    return file.getvalue()


def _qr_code(link: str) -> tuple[bytes, int]:
    """An SVG, and the number of squares along its side with its white border."""
    import segno

    code, file = segno.make_qr(link, error="m"), BytesIO()
    code.save(file, "svg")
    return file.getvalue(), int(code.symbol_size()[0])


def _words(appeal: PosterText, captions: list[tuple[str, str]], *, brief: bool) -> dict[str, Any]:
    """Every text for pages/poster.typ. A brief poster leaves off the date of birth and the description."""
    labels = appeal.wording.labels

    def labelled(details: Details) -> list[tuple[str, str]]:
        return [(isolated(labels[name]), isolated(value)) for name, value in details.items()]

    case = {name: value for name, value in appeal.case.items() if not (brief and name == "born")}
    lines = {"heading": appeal.heading, "name": appeal.name, "contact": appeal.contact, "link": appeal.link}
    lines |= {"ask": labels["contact"], "caution": labels["caution"]}
    return {name: isolated(text) for name, text in lines.items()} | {
        "title": f"{appeal.heading} {appeal.name}".strip() or "Poster",
        "language": appeal.wording.locale.language,
        "direction": appeal.wording.locale.text_direction,
        "captions": [[*map(isolated, caption)] for caption in captions],
        "rows": [labelled(row) for row in ([case] if brief else [case, appeal.description]) if row],
        "paragraphs": [] if brief else labelled(appeal.paragraphs),
    }


@taking([*options_in(POSTER), *(OPTIONS[name] for name in _OTHER_OPTIONS)])
def poster(progression: Progression, output: AnyPath, **options: Any) -> list[Path]:
    """Write a poster of the photo beside up to five predictions. What is not given is left off.

    The sex and the colours of eyes and hair are those that were given to `age`.

    Args:
        progression: What `age` returned for a photo.
        output: A .pdf, .png or .jpg.

    Returns:
        A list of the one file.

    Raises:
        UsageError: The text is too long, or the dates are impossible or make the person younger than in the photo.
    """
    settings = Settings().updated(**options)
    return write_poster(with_retouched(of_photo(progression), settings.retouched), output, settings)


def write_poster(progression: Progression, output: AnyPath, settings: Settings) -> list[Path]:
    """Write the poster with the words of these settings, and return the file."""
    start = progression.original.age
    settings.check_photo_ages(start if progression.age_is_known else round(start))
    settings = replace(settings, **{name: getattr(progression.request.settings, name) for name in _DRAWN})
    appeal, sheet = PosterText.of(settings), _PHONES.get(settings.layout) or _PAGES[settings.paper]
    refuse_placeholders(output, "a poster")
    path = check_output(output, POSTER_SUFFIXES, [*progression.inputs, file_of(settings.logo)])
    if len(progression.poster_pictures) > MOST_PICTURES:
        raise UsageError(f"{output}: a poster holds {MOST_PICTURES} predictions at most. Ask for fewer.")
    if appeal.wording.untranslated:
        tell("The poster has no labels in %s, so they are English. Give your own.", appeal.wording.locale.english_name)

    facts = _words(appeal, _captions(progression, appeal.wording), brief=settings.layout == "square")
    facts |= {"size": sheet.size, "margins": sheet.margins, "logo": settings.logo is not None, "code": None}
    files = {} if settings.logo is None else {"logo.png": _logo(settings.logo)}
    if appeal.link and settings.layout == "page":  # a phone cannot scan its own screen
        files["code.svg"], facts["code"] = _qr_code(appeal.coded_link)
    shown = with_whole_heads([progression.original, *progression.poster_pictures])
    pictures = [picture.tile(sheet.picture_height) for picture in shown]
    description = progression.description(progression)
    write_page("poster", facts, pictures, path, description, settings.font, files=files, ppi=sheet.ppi)
    progression.saved.append(path)
    return [path]
