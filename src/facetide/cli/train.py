"""`facetide train`."""

import json
from typing import Annotated

from typer import Argument

import facetide
from facetide.cli.options import Text, option
from facetide.cli.progress import stage_progress
from facetide.errors import UsageError


def train(
    tables: Annotated[
        list[str],
        Argument(
            metavar="LABELS.csv...", help="Of photos: file, age; sex, group, source. Of clips: file, person, group."
        ),
    ],
    output: Annotated[str, option("MODEL.npz", "The model file to write.", "--output", "-o")],
    heads: Annotated[Text, option("DIR", "Photos: the folder with ict-facekit.npz and growth-norms.csv.")] = None,
    cache: Annotated[Text, option("DIR", "Where finished stages are kept. Default ~/.cache/facetide.")] = None,
    group: Annotated[
        Text, option("COLUMN", "Clips: the column that holds the groups. Default group, or else sex.")
    ] = None,
    poses: Annotated[Text, option("PICTURE", "Clips: write a picture of the matched poses too.")] = None,
) -> None:
    """Learn a model from labelled photos, or a motion model from labelled clips."""
    from facetide.api.train_motion import lists_clips

    of_clips = lists_clips(tables[0])
    if (
        (heads is not None or cache is not None)
        if of_clips
        else (heads is None or group is not None or poses is not None)
    ):
        raise UsageError(f"{tables[0]}: photos need --heads and take --cache; clips take --group and --poses.")
    with stage_progress() as progress:
        if heads is None:
            card = facetide.train_motion(list(tables), output, group=group, poses=poses, progress=progress).card
        else:
            card = facetide.train(list(tables), heads, output, cache=cache, progress=progress).card
    print(json.dumps(card, indent=2))
