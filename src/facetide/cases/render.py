"""Drawing a saved case again."""

from contextlib import nullcontext
from pathlib import Path

from facetide.api.change import run_change
from facetide.bundle import Model
from facetide.cases.case import Case, open_case
from facetide.errors import UsageError
from facetide.handouts.handouts import write_outputs
from facetide.io.documents.case import options_in_look
from facetide.io.files import AnyPath
from facetide.io.images.photo import PHOTO_SUFFIXES
from facetide.notes import Progress, silently, tell
from facetide.settings.ages import Ages, Date
from facetide.settings.record import OPTIONS, Settings


def _whole(case: Case, ages: Ages, output: AnyPath) -> list[Path]:
    """Write the clip or the scan itself, where a photo's suffix gives only the frame or the front view."""
    look = options_in_look(case.settings.look)
    options = {name: value for name, value in look.items() if case.medium in OPTIONS[name].media}
    options |= case.known | {"to": ages, "track": case.track if case.medium == "clip" else None}
    return run_change(case.source, Settings.checked(**options, model=case.model, output=output), case.progress).saved


def render(
    case: Case | AnyPath,
    output: AnyPath | None = None,
    *,
    to: Ages | None = None,
    on: Date | None = None,
    poster: AnyPath | None = None,
    layers: AnyPath | None = None,
    report: AnyPath | None = None,
    retouched: AnyPath | None = None,
    language: str | None = None,
    layout: str | None = None,
    model: Model | AnyPath | None = None,
    progress: Progress = silently,
) -> list[Path]:
    """Write a case's result, at its own age or another. The case is left as it is.

    Args:
        case: A `Case`, or its file.
        output: A picture, or a clip or mesh if the case is of one.
        to: The ages to show, instead of the case's own.
        on: The day to show, if the case has a date of birth.
        poster: A .pdf, .png or .jpg for the case's poster.
        layers: A .psd of layers.
        report: A .pdf on how the picture was made.
        retouched: A .psd or a picture to use as the prediction, instead of any that the case holds.
        language: The poster's language, instead of the case's own.
        layout: "page", "square" or "upright", instead of the case's own.
        model: A `Model` or its file. None is the bundled one.
        progress: A function that is told a stage's name, and the share of it that is done.

    Returns:
        The files.
    """
    if not (output or poster or layers or report):
        raise UsageError("nothing would be written. Add --output FILE (-o), or --poster FILE.")
    with nullcontext(case) if isinstance(case, Case) else open_case(case, model=model, progress=progress) as opened:
        if opened.saved_with != opened.model.card["id"]:
            tell("The case was saved with model %s, so it may look different now.", opened.saved_with)
        born = opened.settings.born
        ages = [opened.age] if to is None and on is None else Settings.checked(to=to, on=on, born=born).to
        files = {"output": output, "poster": poster, "layers": layers, "report": report, "retouched": retouched}
        outputs = opened.outputs(ages, **files, language=language, layout=layout)
        written = []
        if output and opened.medium != "photo" and not _is_one_photo(output):
            written, outputs = _whole(opened, ages, output), outputs.updated(output=None)
        if outputs.output or poster or layers or report:
            progression = opened.sitting_at(ages).progression(ages, opened.host)
            progression.saved.extend(written)  # so that the report lists them
            written = write_outputs(progression, outputs).saved
        return written


def _is_one_photo(path: AnyPath) -> bool:
    return Path(path).suffix.lower() in PHOTO_SUFFIXES and "{frame}" not in str(path)
