"""`facetide estimate`."""

import json
import sys
from typing import Annotated

import typer
from typer import Argument, Option

import facetide
from facetide.cli.options import Face, ModelFile, Points
from facetide.errors import FacetideError, UsageError


def estimate(
    inputs: Annotated[list[str], Argument(metavar="INPUT...")],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object per line.")] = False,
    face: Face = None,
    points: Points = None,
    model: ModelFile = None,
) -> None:
    """Say how old each face looks, with an 80% interval."""
    trained, failed = facetide.load_model(model), False
    every = str(face).strip().lower() == "all" and points is None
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
