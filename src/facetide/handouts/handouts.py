"""Writing every output that the settings name: the result itself, a poster, layers and a report.

Each handout's modules are loaded only if it is asked for.
"""

import os

from facetide.errors import UsageError
from facetide.io.files import AnyPath, check_output
from facetide.io.placeholders import refuse_placeholders
from facetide.pipeline.media import Result
from facetide.pipeline.progression import of_photo
from facetide.settings.record import Settings


def check_handouts(settings: Settings, inputs: list[AnyPath | None]) -> None:
    """Refuse what can be refused before any work is done."""
    paths = []
    if settings.poster is not None:
        from facetide.handouts.appeal import PosterText
        from facetide.handouts.poster import POSTER_SUFFIXES

        PosterText.of(settings)
        refuse_placeholders(settings.poster, "a poster")
        paths.append(check_output(settings.poster, POSTER_SUFFIXES, inputs))
    if settings.layers is not None:
        from facetide.handouts.layers import LAYER_SUFFIXES

        paths.append(check_output(settings.layers, LAYER_SUFFIXES, inputs))
    if settings.report is not None:
        from facetide.handouts.appeal import printable_text
        from facetide.handouts.report import REPORT_SUFFIXES

        printable_text(settings, "name"), printable_text(settings, "case_number")
        refuse_placeholders(settings.report, "a report")
        paths.append(check_output(settings.report, REPORT_SUFFIXES, inputs))
    if paths and settings.output is not None:
        paths.append(check_output(settings.output))
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise UsageError("two outputs have one name. Give each its own.")


def write_outputs(result: Result, settings: Settings) -> Result:
    """Write every output, and return the result that they show: any retouched picture takes the prediction's place.

    The poster comes first, as the likeliest to be refused, and the report last, as it lists the others.
    """
    if settings.retouched is not None:
        from facetide.handouts.retouching import with_retouched

        result = with_retouched(of_photo(result), settings.retouched)
    if settings.poster is not None:
        from facetide.handouts.poster import write_poster

        write_poster(of_photo(result), settings.poster, settings)
    if settings.layers is not None:
        from facetide.handouts.layers import layers

        layers(of_photo(result), settings.layers)
    if settings.output is not None:
        result.save(settings.output)
    if settings.report is not None:
        from facetide.handouts.report import write_report

        write_report(of_photo(result), settings.report, settings)
    return result
