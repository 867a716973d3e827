"""Learning the descriptor that tells the people of a clip apart."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from facetide.bundle import load_model
from facetide.io.images.photo import read_photo
from facetide.landmarks.search import find_faces
from facetide.tracking.descriptor import Describer
from facetide.training.recognition.discriminant import learn_describer
from facetide.training.recognition.views import views_of

_VIEWS, _MOST_IN_FOLDER = 5, 700


def _records(paths: Iterable[Path]) -> dict[Path, np.ndarray]:
    """The views of the largest face in each photo that has one."""
    model, random, records = load_model().morphable, np.random.default_rng(0), {}
    for path in paths:
        if faces := find_faces(pixels := read_photo(path).pixels, quick=True):
            records[path] = views_of(model, pixels, max(faces, key=lambda face: face.size), _VIEWS, random)
    return records


def _spread_over(folder: Path) -> list[Path]:
    paths = sorted(folder.glob("*.jpg"))
    return [paths[index] for index in np.unique(np.linspace(0, len(paths) - 1, _MOST_IN_FOLDER).astype(int))]


def learn_descriptor(folders: Iterable[Path], one: Path, other: Path) -> Describer:
    """`folders` hold whole heads, each of another person. In `one` and `other`, a name is one person."""
    records = _records(path for folder in [*folders, one, other] for path in _spread_over(folder))
    rows = {path: row for row, path in enumerate(records)}
    pairs = [
        (row, rows[other / path.name]) for path, row in rows.items() if path.parent == one and other / path.name in rows
    ]
    return learn_describer(list(records.values()), pairs)
