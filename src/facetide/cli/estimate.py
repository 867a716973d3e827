"""`facetide estimate`."""

import json
import sys

import click
from click import argument

import facetide
from facetide.cli.options import settings
from facetide.cli.verb import verb
from facetide.errors import FacetideError, UsageError


@verb
@argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per line.")
@settings("face", "points", "model")
def estimate(
    inputs: list[str],
    face: str | None = None,
    points: str | None = None,
    model: str | None = None,
    as_json: bool = False,
) -> int:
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
    return int(failed)
