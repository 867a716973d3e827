"""The options that verbs share. Values go to the API as typed, so that each is checked in one place."""

from typing import Annotated, Any

from typer import Option


def option(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False)


Text = str | None
Texts = list[str] | None
From = Annotated[Text, option("AGE", "The age in the photo; estimated if left out.", "--from")]
Sex = Annotated[Text, option("female|male", "Estimated if left out.")]
Face = Annotated[Text, option("N|all", "Which face, counted from the left; the largest if left out.")]
Points = Annotated[
    Text, option("FILE", "Landmarks (.pts, .tem, .json) that correct the detector's; x,y,z rows for a scan.")
]
ModelFile = Annotated[Text, option("FILE", "A model from `train`, instead of the bundled one.", "--model")]
Hair = Annotated[Text, option("age|keep", "Whether hair turns grey. Default age.")]
Seed = Annotated[Text, option("N", "Another variant of the wrinkles and grey hair.")]
Method = Annotated[Text, option("svr|linear", "linear is the plain baseline. Default svr.")]
Shape = Annotated[Text, option("-3..3", "The amount of the change in shape. Default 1.")]
Colour = Annotated[Text, option("-3..3", "The amount of the change in colour. Default 1.")]
Texture = Annotated[Text, option("-3..3", "The amount of wrinkles, stubble and smoothing. Default 1.")]
Detect = Annotated[bool, Option("--detect", help="Ignore .tem and .pts files that lie beside the photos.")]
Jobs = Annotated[Text, option("N", "How many to work on at once. Default one for each core.")]
Scheduler = Annotated[Text, option("ADDRESS", "Work on the Dask cluster with this scheduler, like tcp://HOST:8786.")]
TrackFile = Annotated[Text, option("FILE", "The clip's track, from `track`.", "--track")]


def given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}
