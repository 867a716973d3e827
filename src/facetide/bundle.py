"""A trained model: everything that `facetide train` learns, in one file."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from facetide.arrays import Pixels
from facetide.attributes.aging import AgingModel
from facetide.attributes.soundness import find_fault
from facetide.errors import FacetideError
from facetide.estimation.estimator import Estimator
from facetide.io.archive import read_archive, write_archive
from facetide.io.files import AnyPath, check_input
from facetide.model.morphable import MorphableModel

BUNDLED = Path(__file__).with_name("model.npz")
PORTRAIT_AGE = 7
_LABEL, _VERSION = "facetide model", 2


@dataclass(frozen=True, repr=False)
class Model:
    """Everything that `train` learns. `load_model` reads one.

    Attributes:
        card: What it was trained on, and its cross-validated errors.
    """

    morphable: MorphableModel
    aging: AgingModel
    estimator: Estimator
    portrait: Pixels
    """The average of many girls of about PORTRAIT_AGE, for the demo."""
    card: dict[str, Any]

    def __repr__(self) -> str:
        return f"Model({self.card['id']!r})"

    def save(self, path: AnyPath) -> None:
        """Write the model as an .npz file."""
        write_archive(self, path, _LABEL, _VERSION)


@lru_cache(2)
def _load(path: Path, changed: int) -> Model:
    model = read_archive(Model, path, _LABEL, _VERSION)
    if path != BUNDLED and (fault := find_fault(model.morphable, model.aging, model.estimator, model.portrait)):
        raise FacetideError(f"{path}: this {_LABEL} is damaged ({fault}). Copy or make it again.")
    if not isinstance(model.card.get("id"), str):
        raise FacetideError(f"{path}: this {_LABEL} is damaged (its card has no id). Copy or make it again.")
    return model


def load_model(source: Model | AnyPath | None = None) -> Model:
    """The model in a file, or the bundled one. A file is read again only once it has changed."""
    if isinstance(source, Model):
        return source
    path = check_input(BUNDLED if source is None else source)
    return _load(path.absolute(), path.stat().st_mtime_ns)
