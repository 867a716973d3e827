"""`facetide batch`."""

import sys
from typing import Annotated

import typer
from typer import Argument

import facetide
from facetide.cli.options import ModelFile


def batch(table: Annotated[str, Argument(metavar="JOBS.csv")], model: ModelFile = None) -> None:
    """Run `age` for each row of a table with the columns input, output, and any of its options.

    A table of transforms from WebMorph (trans-img, from-img, to-img, shape, color, texture, outname) runs too.
    """
    failed = False
    for outcome in facetide.batch(table, model=model):
        failed |= outcome.error is not None
        for path in outcome.outputs:
            print(path, flush=True)
        if outcome.error:
            print(outcome.error, file=sys.stderr)
    raise typer.Exit(int(failed))
