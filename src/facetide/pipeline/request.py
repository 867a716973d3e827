"""One job: an input, with its checked settings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from facetide import __version__
from facetide.bundle import Model
from facetide.io.files import AnyPath
from facetide.io.images.folders import is_folder, photos_in
from facetide.io.images.photo import PhotoSource, file_of
from facetide.model.change import Change
from facetide.notes import Notes, Progress, silently
from facetide.settings.ages import AgedPhotos
from facetide.settings.kinds import Amounts, Input
from facetide.settings.record import Settings, options_kept_in


def files_among(given: Iterable[Any]) -> list[AnyPath | None]:
    """The files that any of these sources came from."""
    return [*filter(None, map(file_of, given))]


def _within(source: Any, settings: Settings) -> list[Any]:
    """The photos of a folder of hosts, or else the source itself."""
    return [*photos_in(source)] if any(source is host for host in settings.into) and is_folder(source) else [source]


@dataclass(frozen=True)
class Difference:
    """The Change from one face or group to another, and the files that it was measured on."""

    change: Change
    name: str
    inputs: list[AnyPath | None]


@dataclass(frozen=True)
class Request:
    """What is to be done with one photo, clip or scan, and the notes that the work has given so far."""

    source: PhotoSource
    settings: Settings
    difference: Difference | None = None
    """Between the settings' `away_from` and `toward`."""
    progress: Progress = silently
    notes: Notes = field(default_factory=Notes)

    def inputs(self) -> list[AnyPath | None]:
        """The files that are read, which must not be written over."""
        sources = [self.source, *(self.difference.inputs if self.difference else [])]
        for option in self.settings.given():
            if isinstance(option.kind, Input) and option.name not in ("away_from", "toward"):
                value = getattr(self.settings, option.name)
                values = [photo for photo, _ in value] if isinstance(option.kind, AgedPhotos) else value
                sources += values if option.kind.repeats else [value]
        return files_among(file for source in sources for file in _within(source, self.settings))

    def described(self, model: Model, more: dict[str, Any]) -> str:
        """How a result was made, for its metadata. Values that are 0 or empty are left out."""
        settings = self.settings
        words = {"facetide": __version__, "model": model.card["id"], "method": settings.method, "seed": settings.seed}
        words["hair"] = "kept" if settings.hair == "keep" else "aged"
        for option in settings.given(options_kept_in("look")):
            value = getattr(settings, option.name)
            for name, each in value if isinstance(option.kind, Amounts) else [(option.column, value)]:
                words.setdefault(name, f"{each:g}" if isinstance(each, float) else each)
        if self.difference:
            words[self.difference.name] = f"{settings.amount:g}"
        return ", ".join(f"{name} {value}" for name, value in (words | more).items() if value)
