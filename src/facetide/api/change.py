"""The two verbs that change a face: `age` and `transform`."""

from dataclasses import replace
from datetime import date
from typing import Any

from facetide.attributes.own import own_amounts
from facetide.bundle import load_model
from facetide.cores import one_blas_thread
from facetide.errors import UsageError
from facetide.handouts.handouts import check_handouts, write_outputs
from facetide.io.images.photo import PhotoSource
from facetide.notes import Progress, noting, silently
from facetide.pipeline.media import Result, changed, medium_of
from facetide.pipeline.request import Request
from facetide.settings.ages import Ages
from facetide.settings.options import taking
from facetide.settings.record import ATTRIBUTES, Settings, options_of

_CHANGES = "to", "on", "away_from", "toward", "amount", "groups", *(attribute.name for attribute in ATTRIBUTES)
"""The options that ask for a change. The others only say how, or to whom."""


@taking(options_of("age"))
def age(photo: PhotoSource, to: Ages | None = None, *, progress: Progress = silently, **options: Any) -> Result:
    """The face in a photo or a scan at one or more other ages, or in a clip at one.

    Args:
        photo: The path of a photo, a clip or a scan. A photo may also be bytes, a Pillow image or an RGB array.
        to: The ages to show: a number, several, or text like "8,12,17" or "3..85". With `born` it may be left out.
        progress: A function that is told a stage's name, and the share of it that is done.

    Returns:
        A `Progression` for a photo, a `ChangedClip` for a clip, and a `ScanProgression` for a scan. Each has
        `save(path)`, the files `saved` so far, and `notes` on what was estimated or chosen.

    Raises:
        UsageError: An option is out of range, or conflicts with another.
        NoFaceError: The face was not found.
        FacetideError: A file cannot be read or written.
    """
    if to is None and not options.get("born") and not options.get("on"):
        raise UsageError("no target age was given. Add --to AGE, or --born DATE for the age today.")
    return run_change(photo, settings_of_a_change(options | {"to": to}), progress)


@taking(options_of("transform"))
def transform(source: PhotoSource, *, progress: Progress = silently, **options: Any) -> Result:
    """The face in a photo, a clip or a scan with other attributes, such as sex or emotion, and if wanted another age.

    Args:
        source: The path of a photo, a clip or a scan. A photo may also be bytes, a Pillow image or an RGB array.
        progress: A function that is told a stage's name, and the share of it that is done.

    Returns:
        What `age` returns. It raises the same errors too.
    """
    return run_change(source, settings_of_a_change(options), progress)


def settings_of_a_change(options: dict[str, Any]) -> Settings:
    """The checked settings, which must ask for some change, if only by 0. A date of birth alone asks for today."""
    if options.get("born") and options.get("to") is None and not options.get("on"):
        options = options | {"on": date.today()}
    if all(options.get(name) is None for name in _CHANGES):
        raise UsageError("no change was asked for. Add --to AGE, --masculine AMOUNT or --emotion NAME.")
    return Settings.checked(**options)


@one_blas_thread()
def run_change(source: PhotoSource, settings: Settings, progress: Progress = silently) -> Result:
    """Refuse what can be refused before any work, then change the input and write every output."""
    medium = medium_of(source)
    settings.check_medium(medium, source)
    if settings.attribute:
        own_amounts(load_model(settings.model).aging, settings)
    with noting() as notes:
        request = Request(source, settings, None, progress, notes)
        if settings.away_from or settings.toward:
            from facetide.stimuli.difference import difference_of, with_difference
            from facetide.stimuli.marked_photos import points_beside

            if medium == "photo" and settings.points is None and settings.face is None and not settings.detect:
                settings = replace(settings, points=points_beside(source))
            difference = difference_of(settings, medium)
            request = replace(request, settings=settings, difference=difference)
        check_handouts(settings, request.inputs())
        result = changed(request, medium)
        result = write_outputs(with_difference(result, request) if request.difference else result, settings)
    return result
