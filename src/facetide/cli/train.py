"""`facetide train`."""

import json
from typing import Annotated, Any

from typer import Argument

import facetide
from facetide.cli.options import Jobs, Scheduler, Text, option
from facetide.cli.progress import stage_progress
from facetide.errors import UsageError


def train(
    tables: Annotated[
        list[str],
        Argument(
            metavar="LABELS.csv...", help="Of scans or photos: file, age, and more. Of clips: file, person, group."
        ),
    ],
    output: Annotated[str, option("MODEL.npz", "The model file to write.", "--output", "-o")],
    heads: Annotated[
        Text, option("DIR", "Learn anew from photos, with this folder of ict-facekit.npz and growth-norms.csv.")
    ] = None,
    model: Annotated[Text, option("FILE", "The model to extend, instead of the bundled one.", "--model")] = None,
    cache: Annotated[Text, option("DIR", "Where finished stages are kept. Default ~/.cache/facetide.")] = None,
    group: Annotated[
        Text, option("COLUMN", "Clips: the column that holds the groups. Default group, or else sex.")
    ] = None,
    poses: Annotated[Text, option("PICTURE", "Clips: write a picture of the matched poses too.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Learn a model from labelled scans and photos, or a motion model from labelled clips."""
    from facetide.api.train_motion import lists_clips

    of_clips = lists_clips(tables[0])
    if any(given is not None for given in ((heads, model, cache) if of_clips else (group, poses))):
        raise UsageError(f"{tables[0]}: scans and photos take --heads, --model and --cache; clips --group and --poses.")
    with stage_progress() as progress:
        how: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "progress": progress}
        if of_clips:
            card = facetide.train_motion(list(tables), output, group=group, poses=poses, **how).card
        else:
            card = facetide.train(list(tables), heads, output, model=model, cache=cache, **how).card
    print(json.dumps(card, indent=2))
