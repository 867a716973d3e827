"""The verbs and their options. Values go to the API as typed, so that each is checked in one place."""

import json
import sys
from typing import Annotated, Any

import typer
from typer import Argument, Option

import facetide
from facetide.cli.progress import stage_progress
from facetide.errors import FacetideError, UsageError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False, rich_markup_mode=None)


def _text(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False)


Text = str | None
Texts = list[str] | None
From = Annotated[Text, _text("AGE", "The age in the photo; estimated if left out.", "--from")]
Sex = Annotated[Text, _text("female|male", "Estimated if left out.")]
Face = Annotated[Text, _text("N|all", "Which face, counted from the left; the largest if left out.")]
Points = Annotated[Text, _text("FILE", "Landmarks (.pts, .tem, .json) that correct the detector's.")]
ModelFile = Annotated[Text, _text("FILE", "A model from `train`, instead of the bundled one.", "--model")]


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"facetide {facetide.__version__}")
        raise typer.Exit


@app.callback()
def _(version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False) -> None:
    """Show how a face will look at another age, offline.

    A result is one likely appearance: an aid to a search, never evidence of identity.
    """


@app.command()
def demo(
    output: Annotated[str, Option("--output", "-o", metavar="DIR")] = "facetide-demo", model: ModelFile = None
) -> None:
    """Write an age strip of a made-up child."""
    print(*(path.absolute() for path in facetide.demo(output, model=model)), sep="\n")


@app.command()
def age(
    photo: Annotated[str, Argument(metavar="INPUT")],
    output: Annotated[
        str, _text("FILE", "A picture, .gif or .mp4. {age} in the name writes one each.", "--output", "-o")
    ],
    to: Annotated[Text, _text("AGES", "One age (17), several (8,12,17) or a sweep (3..85).")] = None,
    from_age: From = None,
    sex: Sex = None,
    born: Annotated[Text, _text("DATE", "Date of birth, as 2015-03-28. Without --to, the age is today's.")] = None,
    taken: Annotated[Text, _text("DATE", "When the photo was taken, instead of --from.")] = None,
    on: Annotated[Text, _text("DATE", "The day to show, instead of --to.")] = None,
    face: Face = None,
    points: Points = None,
    into: Annotated[Texts, _text("PHOTO", "Draw the face into this photo. Repeat for a sheet of hairstyles.")] = None,
    also: Annotated[Texts, _text("PHOTO[@AGE]", "Another photo of the same person. Can be repeated.")] = None,
    relative: Annotated[Texts, _text("PHOTO[@AGE]", "A parent or sibling to resemble. Can be repeated.")] = None,
    relative_amount: Annotated[Text, _text("0..1", "How far toward the relative. Default 0.3.")] = None,
    relative_region: Annotated[Texts, _text("NAMES", "Only these: eyes, nose, mouth, jaw.")] = None,
    turn: Annotated[Text, _text("DEGREES", "Show the head alone, turned to its left (or right, if negative).")] = None,
    hair: Annotated[Text, _text("age|keep", "Whether hair turns grey. Default age.")] = None,
    seed: Annotated[Text, _text("N", "Another variant of the wrinkles and grey hair.")] = None,
    method: Annotated[Text, _text("svr|linear", "linear is the plain baseline. Default svr.")] = None,
    model: ModelFile = None,
) -> None:
    """Show the face in a photo at other ages."""
    print(*facetide.age(**_given(locals())).saved, sep="\n")


@app.command()
def estimate(
    inputs: Annotated[list[str], Argument(metavar="INPUT...")],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object per line.")] = False,
    face: Face = None,
    points: Points = None,
    model: ModelFile = None,
) -> None:
    """Say how old each face looks, with an 80% interval."""
    trained, failed, every = facetide.load_model(model), False, face == "all" and points is None
    for path in inputs:
        try:
            one = None if every else facetide.estimate(path, face=face, points=points, model=trained)
            estimates = facetide.estimate_all(path, model=trained) if one is None else [one]
        except UsageError:
            raise
        except FacetideError as error:
            failed, estimates = True, []
            print(
                json.dumps({"path": path, "error": str(error)}) if as_json else error,
                file=None if as_json else sys.stderr,
            )
        for number, found in enumerate(estimates, 1):
            line = {"path": path} | ({"face": number} if every else {})
            line |= {name: round(getattr(found, name), 1) for name in ("age", "low", "high")}
            where = f"{path}, face {number}" if every else path
            print(
                json.dumps(line)
                if as_json
                else f"{where}: {found.age:.0f} (likely {found.low:.0f} to {found.high:.0f})"
            )
    raise typer.Exit(int(failed))


@app.command()
def fit(
    photos: Annotated[list[str], Argument(metavar="INPUT...", help="Views of one person.")],
    output: Annotated[str, _text("FILE", "A .glb, .obj or .ply.", "--output", "-o")],
    from_age: From = None,
    sex: Sex = None,
    face: Face = None,
    points: Points = None,
    model: ModelFile = None,
) -> None:
    """Write a textured 3D head."""
    facetide.fit(**_given(locals()))
    print(output)


@app.command()
def batch(table: Annotated[str, Argument(metavar="JOBS.csv")], model: ModelFile = None) -> None:
    """Run `age` for each row of a table with the columns input, output, and any of its options."""
    failed = False
    for outcome in facetide.batch(table, model=model):
        failed |= outcome.error is not None
        for path in outcome.outputs:
            print(path, flush=True)
        if outcome.error:
            print(outcome.error, file=sys.stderr)
    raise typer.Exit(int(failed))


@app.command()
def train(
    tables: Annotated[list[str], Argument(metavar="LABELS.csv...", help="Columns: file, age; sex, group, source.")],
    heads: Annotated[str, _text("DIR", "The folder with ict-facekit.npz and growth-norms.csv.")],
    output: Annotated[str, _text("MODEL.npz", "The model file to write.", "--output", "-o")],
    cache: Annotated[Text, _text("DIR", "Where finished stages are kept. Default ~/.cache/facetide.")] = None,
) -> None:
    """Learn a model from labelled photos."""
    with stage_progress() as progress:
        model = facetide.train(list(tables), heads, output, cache=cache, progress=progress)
    print(json.dumps(model.card, indent=2))
