"""What `age` writes besides its picture."""

import os
from dataclasses import dataclass
from typing import Any

from facetide.errors import UsageError
from facetide.handouts.layers import LAYER_SUFFIXES, layers
from facetide.handouts.poster import POSTER_SUFFIXES, Appeal, poster
from facetide.handouts.report import REPORT_SUFFIXES, report
from facetide.io.documents.typesetting import PAPERS
from facetide.io.files import AnyPath, check_output
from facetide.io.placeholders import refuse_placeholders
from facetide.pipeline.options import one_of
from facetide.pipeline.progression import Progression


@dataclass(frozen=True)
class Handouts:
    """True if any is wanted."""

    poster: AnyPath | None
    layers: AnyPath | None
    report: AnyPath | None
    words: dict[str, Any]
    """The poster's, by the names that `poster` takes."""
    paper: str
    font: AnyPath | None

    def check(self, output: AnyPath | None, inputs: list[AnyPath | None]) -> None:
        """Refuse what can be refused before any work is done."""
        Appeal.checked(**self.words)
        one_of(self.paper, PAPERS, "the paper")
        if self.poster is None and any(self.words[key] for key in ("name", "missing_since", "case_number", "contact")):
            raise UsageError("a name, missing-since, a case number and a contact are for a poster. Add --poster FILE.")
        refuse_placeholders(self.poster, "a poster")
        refuse_placeholders(self.report, "a report")
        kinds = (self.poster, POSTER_SUFFIXES), (self.layers, LAYER_SUFFIXES), (self.report, REPORT_SUFFIXES)
        paths = [check_output(path, suffixes, inputs) for path, suffixes in kinds if path is not None]
        paths += [] if output is None or not self else [check_output(output)]
        if len(set(map(os.path.realpath, paths))) < len(paths):
            raise UsageError("two outputs have one name. Give each its own.")

    def write(self, progression: Progression, output: AnyPath | None) -> None:
        """The poster goes first, as the likeliest to be refused, and the report last, as it lists the others."""
        if self.poster is not None:
            poster(progression, self.poster, **self.words, paper=self.paper, font=self.font)
        if self.layers is not None:
            layers(progression, self.layers)
        if output is not None:
            progression.save(output)
        if self.report is not None:
            report(progression, self.report, paper=self.paper, font=self.font)

    def __bool__(self) -> bool:
        return any(path is not None for path in (self.poster, self.layers, self.report))
