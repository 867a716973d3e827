"""`facetide train`."""

import json
from typing import Annotated

from typer import Argument

import facetide
from facetide.cli.options import Text, option
from facetide.cli.progress import stage_progress


def train(
    tables: Annotated[list[str], Argument(metavar="LABELS.csv...", help="Columns: file, age; sex, group, source.")],
    heads: Annotated[str, option("DIR", "The folder with ict-facekit.npz and growth-norms.csv.")],
    output: Annotated[str, option("MODEL.npz", "The model file to write.", "--output", "-o")],
    cache: Annotated[Text, option("DIR", "Where finished stages are kept. Default ~/.cache/facetide.")] = None,
) -> None:
    """Learn a model from labelled photos."""
    with stage_progress() as progress:
        model = facetide.train(list(tables), heads, output, cache=cache, progress=progress)
    print(json.dumps(model.card, indent=2))
