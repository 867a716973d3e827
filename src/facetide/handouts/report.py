"""A page that says how a picture was made."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from facetide.handouts.poster import MOST_PICTURES
from facetide.io.documents.typesetting import PAPERS, isolated, write_page
from facetide.io.files import AnyPath, check_input, check_output
from facetide.io.placeholders import refuse_placeholders
from facetide.io.provenance import printable
from facetide.pipeline.observation import FaceObservation
from facetide.pipeline.progression import Progression, ages_of, of_photo
from facetide.settings.ages import printed_age
from facetide.settings.kinds import one_of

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
Rows = list[tuple[str, str]]


def _hashes(role: str, paths: Iterable[AnyPath | None]) -> list[tuple[str, str, str]]:
    rows = []
    for path in dict.fromkeys(filter(None, paths)):
        with check_input(path).open("rb") as file:
            rows.append((role, isolated(printable(Path(path).name)), hashlib.file_digest(file, "sha256").hexdigest()))
    return rows


def _ages(progression: Progression, observation: FaceObservation) -> Rows:
    estimate, source = observation.estimate, "as given" if progression.age_is_known else "estimated"
    return [
        ("In the photo", f"{printed_age(progression.original.age)}, {source}"),
        (
            "Estimate",
            f"{estimate.age:.0f}, from the face alone. The interval {estimate.low:.0f} to {estimate.high:.0f} is made "
            "to hold the true age for 80% of faces.",
        ),
        ("Shown", ages_of(progression)),
    ]


def _model(observation: FaceObservation) -> Rows:
    card = observation.model.card
    rows = [("Identifier", card["id"])]
    if isinstance(photos := card.get("photos"), dict):  # an extended model only counts those that it added
        rows.append(("Training photos", ", ".join(f"{name} ({count:,})" for name, count in photos.items())))
    if error := card.get("age error", {}).get("all"):
        rows.append(("Error of estimates", f"{error['years']} years on average, over {error['photos']:,} photos"))
    return [*rows, ("Terms", card["terms"])] if "terms" in card else rows


def report(progression: Progression, output: AnyPath, *, paper: str = "a4", font: AnyPath | None = None) -> list[Path]:
    """Write a page on how the pictures were made. It lists the files saved so far, so write it last.

    Args:
        progression: What `age` returned for a photo.
        output: A .pdf.
        paper: "a4" or "letter".
        font: The name or file of a font to try first.

    Returns:
        A list of the one file.
    """
    size = PAPERS[one_of(paper, PAPERS, "the paper")]
    refuse_placeholders(output, "a report")
    path = check_output(output, REPORT_SUFFIXES, of_photo(progression).inputs)
    original, observation = progression.original, progression.observation
    shown = progression.pictures[:: -(-len(progression) // MOST_PICTURES)]
    pixels = original.to_array()
    extent = f"{pixels.shape[1]} \N{MULTIPLICATION SIGN} {len(pixels)}"
    facts = {
        "title": "How this picture was made",
        "paper": size,
        "captions": ["Photograph", *(f"Prediction, age {printed_age(picture.age)}" for picture in shown)],
        "sections": [
            ("Ages in years", _ages(progression, observation)),
            ("Method", [("Settings", progression.made_with)]),
            ("Model", _model(observation)),
        ],
        "hashes": [
            *_hashes("Input", progression.inputs),
            ("Photograph", f"{extent} pixels, as upright 8-bit sRGB", hashlib.sha256(pixels.tobytes()).hexdigest()),
            *_hashes("Output", (file for file in progression.saved if file != path and file.exists())),
        ],
        "limits": _LIMITS,
    }
    pictures = [picture.tile(_PRINTED_HEIGHT) for picture in (original, *shown)]
    write_page("report", facts, pictures, path, progression.description(progression), font)
    progression.saved.append(path)
    return [path]
