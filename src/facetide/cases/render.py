"""Drawing a saved case again."""

from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

from facetide.api.transform import transform
from facetide.bundle import Model
from facetide.cases.case import Case, arguments_of, open_case
from facetide.errors import UsageError
from facetide.handouts.handouts import Handouts
from facetide.io.files import AnyPath
from facetide.io.images.photo import PHOTO_SUFFIXES
from facetide.notes import Progress, silently, tell
from facetide.pipeline.options import Ages, Date, span


def _whole(case: Case, ages: list[float], output: AnyPath) -> list[Path]:
    """The clip or the scan itself, where a photo's suffix gives only the frame or the portrait."""
    given = case.settings
    return transform(
        case.source,
        to=ages,
        from_age=case.from_age,
        sex=given.sex,
        face=given.face,
        seed=given.seed,
        track=case.track if case.medium == "clip" else None,
        model=case.model,
        output=output,
        progress=case.progress,
        **arguments_of(given.look),
    ).saved


def render(
    case: Case | AnyPath,
    output: AnyPath | None = None,
    *,
    to: Ages | None = None,
    on: Date | None = None,
    poster: AnyPath | None = None,
    layers: AnyPath | None = None,
    report: AnyPath | None = None,
    model: Model | AnyPath | None = None,
    progress: Progress = silently,
) -> list[Path]:
    """Write a case's result, at its own age or another, and return the files. The case is left as it is."""
    if not (output or poster or layers or report):
        raise UsageError("nothing would be written. Add --output FILE (-o), or --poster FILE.")
    with nullcontext(case) if isinstance(case, Case) else open_case(case, model=model, progress=progress) as opened:
        given, words = opened.settings, asdict(opened.settings.notice)
        paper = words.pop("paper")
        words = words | {"born": given.born} if poster else dict.fromkeys([*words, "born"])
        handouts = Handouts(poster, layers, report, words, paper, None)
        handouts.check(output, [])
        if opened.saved_with != opened.model.card["id"]:
            tell("The case was saved with model %s, so it may look different now.", opened.saved_with)
        ages = [opened.age] if to is None and on is None else span(to, None, given.born, None, on)[1]
        files = []
        if output and opened.medium != "photo" and not _is_one_photo(output):
            files, output = _whole(opened, ages, output), None
        if output or handouts:
            progression = opened.sitting.progression(ages, opened.host)
            handouts.write(progression, output)
            files += progression.saved
        return files


def _is_one_photo(path: AnyPath) -> bool:
    return Path(path).suffix.lower() in PHOTO_SUFFIXES and "{frame}" not in str(path)
