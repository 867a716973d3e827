"""Pictures that are made from photos or from other such pictures, as the rows of WebMorph's tables are."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce
from pathlib import Path
from typing import Any, Literal

from facetide.bundle import Model
from facetide.io.images.photo import read_photo
from facetide.rendering.difference import Transform
from facetide.rendering.frame import Alignment, Delineated
from facetide.stimuli.composites import averaged
from facetide.stimuli.edits import EDITS, Edited
from facetide.stimuli.marked_photos import MarkedPhoto, points_beside
from facetide.stimuli.stimuli import OutputOptions, StimulusOptions

Verb = Literal["transform", "average", "edit"]


@dataclass(frozen=True)
class Recipe:
    """How a picture is made. Two are equal if their keys are."""

    key: str
    """A digest of all the rest."""
    verb: Verb = field(compare=False, repr=False)
    sources: "list[Path | Recipe]" = field(compare=False, repr=False)
    values: list[Any] = field(compare=False, repr=False)
    """A transform's three amounts, or the name and the text of each edit."""

    @property
    def description(self) -> str:
        """In words, for the file's metadata."""
        if self.verb == "transform":
            return "Transform along the difference of two faces, shape {:g}, colour {:g}, texture {:g}".format(
                *self.values
            )
        if self.verb == "average":
            return f"Average of {len(self.sources)} faces"
        return ", ".join(["Edited", *map(" ".join, self.values)])


@dataclass
class RecipeCache:
    """Makes the pictures of recipes. Rows mostly share their photos, so it keeps the last few."""

    model: Model

    @cached_property
    def picture(self) -> Callable[[Recipe], Edited]:
        """The function from a recipe to its picture."""
        return lru_cache(8)(self._make)

    @cached_property
    def _photo(self) -> Callable[[Path], Delineated]:
        return lru_cache(256)(lambda path: MarkedPhoto(path, points_beside(path), path.stem).delineated(self.model))

    @cached_property
    def _transform(self) -> Callable[..., Transform]:
        return lru_cache(1)(lambda face, *ends: Transform(self._face(face), *([self._face(end)] for end in ends)))

    def _face(self, source: Path | Recipe) -> Delineated:
        return self._photo(source) if isinstance(source, Path) else self.picture(source).delineated(self.model)

    def _unedited(self, source: Path | Recipe) -> Edited:
        if isinstance(source, Recipe):
            return self.picture(source)
        return Edited(read_photo(source), self._photo(source).shape if points_beside(source) else None)

    def _make(self, recipe: Recipe) -> Edited:
        if recipe.verb == "edit":
            edits = (EDITS[name](text) for name, text in recipe.values)
            return reduce(lambda picture, edit: edit(picture, self.model), edits, self._unedited(recipe.sources[0]))
        if recipe.verb == "transform":
            result = self._transform(*recipe.sources).at(*recipe.values)
        else:
            faces = [self._face(source) for source in recipe.sources]
            height, width = faces[0].photo.pixels.shape[:2]
            frame = Alignment(width, height, pupils_at=faces[0].shape.pupils)
            result = averaged(faces, StimulusOptions(frame, OutputOptions(), False, self.model), 1)
        return Edited(result.photo, result.shape)
