"""A record for the case file: who is shown, what the picture was made from and how, and the hash of each file."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from facetide import __version__
from facetide.arrays import Pixels
from facetide.handouts.appeal import printable_text
from facetide.handouts.framing import with_whole_heads
from facetide.handouts.poster import MOST_PICTURES
from facetide.handouts.retouching import Retouched, with_retouched
from facetide.handouts.wording import Wording
from facetide.io.documents.typesetting import PAPERS, isolated, write_page
from facetide.io.files import AnyPath, check_input, check_output
from facetide.io.images.folders import is_folder
from facetide.io.images.photo import file_of
from facetide.io.placeholders import refuse_placeholders
from facetide.io.provenance import printable
from facetide.notes import Estimated
from facetide.pipeline.observation import FaceObservation
from facetide.pipeline.progression import Picture, Progression, ages_of, of_photo
from facetide.settings.ages import AgedPhotos, printed_age
from facetide.settings.kinds import Amounts, Choice, Flag, Input, Number, NumberedFace
from facetide.settings.options import Option, taking
from facetide.settings.record import HANDOUTS, OPTIONS, POSTER, RESULT, Settings

REPORT_SUFFIXES = (".pdf",)
_PRINTED_HEIGHT = 520
_LIMITS = [
    "The picture is one likely appearance. It is an aid to a search, and never evidence of identity.",
    "It applies the average change of many faces to this one. Weight, health, hairstyle, facial hair and injuries "
    "cannot be predicted.",
    "The longer the span and the younger the child, the less certain it is. A small, blurred or turned photo adds to "
    "that, and so does a group that the model saw few photos of.",
    "Studies have not shown that people recognise a progression better than an old photo. Show both.",
]
_ROLES = {
    "also": "Another photo of the person",
    "relative": "Photo of a relative",
    "into": "Host photo",
    "protect": "Mask of what stays unchanged",
    "points": "Landmarks placed by hand",
    "retouched": "Retouched prediction",
}
"""What the file of an option is, where the option's title does not say."""
_ALWAYS_STATED = "method", "hair", "seed"
_OPTIONS = "name", "case_number", "born", "missing_since", "retouched", "paper", "font"
_ADDED = (*_OPTIONS, "logo")
Rows = list[tuple[str, str]]
Hashed = tuple[str, str, str]
"""A role, a name and a SHA-256."""


def _case(settings: Settings) -> Rows:
    day = Wording.of("en").day
    rows = {
        "Name": isolated(printable_text(settings, "name")),
        "Case number": isolated(printable_text(settings, "case_number")),
        "Born": settings.born and day(settings.born),
        "Missing since": settings.missing_since and day(settings.missing_since),
        "Photo taken": settings.taken and day(settings.taken),
        "Date of this record": day(date.today()),
    }
    return [(label, value) for label, value in rows.items() if value]


def _person(progression: Progression, settings: Settings) -> Rows:
    estimate, source = progression.observation.estimate, "as given" if progression.age_is_known else "estimated"
    sexes = [f"{settings.sex.capitalize()}, as given"] if settings.sex else []
    sexes += [
        f"{'Male' if note.male > 0.5 else 'Female'}, estimated ({max(note.male, 1 - note.male):.0%} likely)"
        for note in progression.notes
        if isinstance(note, Estimated) and note.role == "subject" and note.male is not None
    ]
    return [
        ("Age in the photo", f"{printed_age(progression.original.age)}, {source}"),
        (
            "Estimate",
            f"{estimate.age:.0f}, from the face alone. The interval {estimate.low:.0f} to {estimate.high:.0f} is made "
            "to hold the true age for 80% of faces.",
        ),
        ("Age shown", ages_of(progression)),
        *(("Sex", sex) for sex in sexes[:1]),
    ]


def _in_words(option: Option, value: Any) -> str:
    """An option's value as the studio shows it. A number is followed by what it means."""
    match option.kind:
        case Flag():
            return f"Yes. {option.help}"
        case Choice() as kind:
            names = value.split(",") if isinstance(value, str) else value
            return ", ".join(kind.labels.get(name, str(name)) for name in names)
        case Amounts():
            return ", ".join(f"{name} by {amount:g}" for name, amount in value)
        case Number():
            return f"{value:g}. {option.help}"
    return str(value)


def _method(progression: Progression, settings: Settings) -> Rows:
    """Each setting that shapes the picture and is not at its default, and a few that always matter."""
    elsewhere = RESULT, HANDOUTS, POSTER
    stated = {*_ALWAYS_STATED, *["relative_amount"] * bool(settings.relative)}
    stated |= {option.name for option in settings.given() if option.section not in elsewhere}
    stated -= {"from_age", "sex", "born", "taken"}
    rows = [
        (option.title, isolated(printable(_in_words(option, getattr(settings, name)))))
        for name, option in OPTIONS.items()
        if name in stated and not isinstance(option.kind, Input)
    ]
    if _has_portraits(progression):
        rows.append(("On posters", "A portrait stands in for the prediction, since the child has outgrown the photo."))
    if isinstance(progression[0], Retouched):
        rows.append(
            ("Retouching", "The prediction was retouched by hand. These settings made what the artist began with.")
        )
    return [*rows, ("Program", f"facetide {__version__}. Other settings are at its defaults.")]


def _model(observation: FaceObservation) -> Rows:
    card = observation.model.card
    rows = [("Identifier", card["id"])]
    if isinstance(photos := card.get("photos"), dict):  # an extended model only counts those that it added
        rows.append(("Training photos", ", ".join(f"{name} ({count:,})" for name, count in photos.items())))
    if error := card.get("age error", {}).get("all"):
        rows.append(("Error of estimates", f"{error['years']} years on average, over {error['photos']:,} photos"))
    return [*rows, ("Terms", card["terms"])] if "terms" in card else rows


def _hashed_file(role: str, source: object) -> Hashed:
    if (path := file_of(source)) is None:
        return role, "Not from a file", ""
    name = Path(path).name + (f", face {source.number}" if isinstance(source, NumberedFace) else "")
    with check_input(path).open("rb") as file:
        return role, isolated(printable(name)), hashlib.file_digest(file, "sha256").hexdigest()


def _hashed_pixels(role: str, pixels: Pixels) -> Hashed:
    what = f"{pixels.shape[1]} \N{MULTIPLICATION SIGN} {len(pixels)} pixels, as upright 8-bit sRGB"
    return role, what, hashlib.sha256(pixels.tobytes()).hexdigest()


def _inputs(progression: Progression, settings: Settings) -> Iterator[Hashed]:
    yield _hashed_file("Photo of the person", progression.request.source)
    if any(map(is_folder, settings.into)):  # only the hosts that were chosen
        hosts = {picture.host: host() for picture in progression if (host := picture.steps().draws.get("host"))}
        settings = replace(settings, into=tuple(hosts.values()))
    for option in settings.given(option for option in OPTIONS.values() if isinstance(option.kind, Input)):
        role, value = _ROLES.get(option.name, option.title), getattr(settings, option.name)
        for each in value if option.kind.repeats else [value]:
            photo, age = each if isinstance(option.kind, AgedPhotos) else (each, None)
            if option.name != "model" or file_of(photo):  # a model that is in memory has its identifier
                yield _hashed_file(role if age is None else f"{role}, age {printed_age(age)}", photo)


def _has_portraits(progression: Progression) -> bool:
    """Whether a poster shows other pictures than the progression's own."""
    return progression.poster_pictures[0] is not progression[0]


def _shown(progression: Progression) -> Iterator[tuple[str, Picture]]:
    """The photo and some of the predictions, evenly spaced, each with its caption."""
    yield "Photograph", progression.original
    kinds = {"Retouched prediction" if isinstance(progression[0], Retouched) else "Prediction": progression.pictures}
    if _has_portraits(progression):
        kinds["Portrait for posters"] = progression.poster_pictures
    settings = progression.request.settings
    variant = "host" if settings.into else "variant" if settings.variants else "hairstyle"
    for kind, pictures in kinds.items():
        for picture in pictures[:: -(-len(pictures) // (MOST_PICTURES // len(kinds)))]:
            yield (
                f"{kind}, age {printed_age(picture.age)}" + f", {variant} {picture.host}" * bool(picture.host),
                picture,
            )


@taking(OPTIONS[name] for name in _OPTIONS)
def report(progression: Progression, output: AnyPath, **options: Any) -> list[Path]:
    """Write a record of how the pictures were made. It lists the files saved so far, so write it last.

    Args:
        progression: What `age` returned for a photo.
        output: A .pdf.

    Returns:
        A list of the one file.
    """
    settings = Settings().updated(**options)
    return write_report(with_retouched(of_photo(progression), settings.retouched), output, settings)


def write_report(progression: Progression, output: AnyPath, settings: Settings) -> list[Path]:
    """Write the record, and return the file. `settings` adds what is known of the case to the progression's own."""
    added = {option.name: getattr(settings, option.name) for option in settings.given(OPTIONS[name] for name in _ADDED)}
    settings = replace(progression.request.settings, **added)
    refuse_placeholders(output, "a report")
    path = check_output(output, REPORT_SUFFIXES, progression.inputs)
    captions, some = zip(*_shown(progression), strict=True)
    shown = with_whole_heads([*some])
    pixels = [_hashed_pixels(caption, picture.to_array()) for caption, picture in zip(captions, shown, strict=True)]
    saved = [file for file in dict.fromkeys(progression.saved) if file != path and file.exists()]
    facts = {
        "title": "How this picture was made",
        "size": PAPERS[settings.paper],
        "case": _case(settings),
        "captions": captions,
        "sections": [
            ("The person", _person(progression, settings)),
            ("Settings", _method(progression, settings)),
            ("Model", _model(progression.observation)),
        ],
        "hashes": [
            ("Inputs and their SHA-256", [*_inputs(progression, settings), pixels[0]]),
            ("Outputs and their SHA-256", [*pixels[1:], *(_hashed_file("File", file) for file in saved)]),
        ],
        "limits": _LIMITS,
    }
    pictures = [picture.tile(_PRINTED_HEIGHT) for picture in shown]
    write_page("report", facts, pictures, path, progression.description(progression), settings.font)
    progression.saved.append(path)
    return [path]
