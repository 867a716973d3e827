"""The options that verbs share. Values go to the API as typed, so that each is checked in one place."""

from typing import Any

import click


def option(flag: str, metavar: str, help: str, *, name: str | None = None, **settings: Any) -> Any:
    return click.option(flag, *filter(None, [name]), metavar=metavar, help=help, **settings)


def output_option(metavar: str, help: str, *, required: bool = True) -> Any:
    return click.option("--output", "-o", metavar=metavar, help=help, required=required)


def flag(name: str, help: str) -> Any:
    return click.option(name, is_flag=True, help=help)


FROM = option("--from", "AGE", "The age in the photo; estimated if left out.", name="from_age")
SEX = option("--sex", "female|male", "Estimated if left out.")
FACE = option("--face", "N|all", "Which face, counted from the left; the largest if left out.")
ONE_FACE = option("--face", "N", "Which face, counted from the left; the largest if left out.")
POINTS = option("--points", "FILE", "Landmarks (.pts, .tem, .json) that correct the detector's; x,y,z rows for a scan.")
MODEL_FILE = option("--model", "FILE", "A model from `train`, instead of the bundled one.")
HAIR = option("--hair", "age|keep", "Whether hair turns grey. Default age.")
SEED = option("--seed", "N", "Another variant of the wrinkles and grey hair.")
METHOD = option("--method", "svr|linear", "linear is the plain baseline. Default svr.")
SHAPE = option("--shape", "-3..3", "The amount of the change in shape. Default 1.")
COLOUR = option("--colour", "-3..3", "The amount of the change in colour. Default 1.")
TEXTURE = option("--texture", "-3..3", "The amount of wrinkles, stubble and smoothing. Default 1.")
DETECT = flag("--detect", "Ignore .tem and .pts files that lie beside the photos.")
JOBS = option("--jobs", "N", "How many to work on at once. Default one for each core.")
SCHEDULER = option("--scheduler", "ADDRESS", "Work on the Dask cluster with this scheduler, like tcp://HOST:8786.")
TRACK_FILE = option("--track", "FILE", "The clip's track, from `track`.")
