"""`facetide train`."""

import json
from typing import Any

from click import argument

import facetide
from facetide.cli.options import JOBS, SCHEDULER, option, output_option
from facetide.cli.progress import stage_progress
from facetide.cli.verb import verb
from facetide.errors import UsageError


@verb
@argument("tables", metavar="LABELS.csv...", nargs=-1, required=True)
@output_option("MODEL.npz", "The model file to write.")
@option("--heads", "DIR", "Learn anew from photos, with this folder of head statistics and growth norms.")
@option("--model", "FILE", "The model to extend, instead of the bundled one.")
@option("--cache", "DIR", "Where finished stages are kept. Default: facetide in your cache folder.")
@option("--group", "COLUMN", "Clips: the column that holds the groups. Default group, or else sex.")
@option("--poses", "PICTURE", "Clips: write a picture of the matched poses too.")
@JOBS
@SCHEDULER
def train(tables: list[Any], **arguments: Any) -> None:
    """Learn a model from labelled scans, photos or clips.

    A table of scans or photos has the columns file, age, and more. One of clips has file, person and group,
    and gives a motion model.
    """
    from facetide.api.train_motion import lists_clips

    of_clips = lists_clips(tables[0])
    if arguments.keys() & ({"heads", "model", "cache"} if of_clips else {"group", "poses"}):
        raise UsageError(f"{tables[0]}: scans and photos take --heads, --model and --cache; clips --group and --poses.")
    with stage_progress() as progress:
        if of_clips:
            card = facetide.train_motion(tables, **arguments, progress=progress).card
        else:
            card = facetide.train(tables, **arguments, progress=progress).card
    print(json.dumps(card, indent=2))
