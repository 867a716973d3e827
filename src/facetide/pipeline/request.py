"""The checked arguments of `age` and `transform` that every medium takes."""

from dataclasses import dataclass, field
from typing import Any, get_args

from facetide import __version__
from facetide.attributes.aging import Method
from facetide.bundle import Model
from facetide.io.files import AnyPath
from facetide.io.images.photo import PhotoSource, file_of
from facetide.pipeline.edit import Edit
from facetide.pipeline.observation import FaceChoice
from facetide.pipeline.options import number_between, one_of


def files_among(given: list[Any]) -> list[AnyPath | None]:
    return [*filter(None, map(file_of, given))]


@dataclass(frozen=True)
class Style:
    """How a person is aged."""

    method: Method = "svr"
    keep_hair: bool = False
    seed: int = 0

    @staticmethod
    def checked(method: str, hair: str, seed: int | str) -> "Style":
        return Style(
            one_of(method, get_args(Method), "the method"),
            one_of(hair, ("age", "keep"), "hair") == "keep",
            int(number_between(seed, 0, 2**31, "the seed")),
        )


@dataclass(frozen=True)
class Request:
    source: PhotoSource
    start: float | None
    targets: list[float]
    """Empty to keep the age."""
    male: float | None
    face: FaceChoice
    points: AnyPath | None
    style: Style
    model: Model | AnyPath | None
    output: AnyPath | None
    edit: Edit = field(default_factory=Edit)

    def inputs(self, *more: Any) -> list[AnyPath | None]:
        """The files among the sources, which must not be written over."""
        ends = [] if self.edit.difference is None else self.edit.difference.inputs
        return files_among([self.source, self.points, self.model, *ends, *more])

    def settings(self, model: Model, more: dict[str, Any]) -> str:
        """How a result was made, for its metadata."""
        style = self.style
        settings = {"facetide": __version__, "model": model.card["id"], "method": style.method, "seed": style.seed}
        settings |= {"hair": "kept" if style.keep_hair else "aged"} | self.edit.settings() | more
        return ", ".join(f"{name} {value}" for name, value in settings.items() if value)
