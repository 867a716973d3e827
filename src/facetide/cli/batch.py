"""`facetide batch`."""

import sys
from contextlib import closing
from typing import Annotated

import typer
from typer import Argument, Option

import facetide
from facetide.cli.options import Jobs, ModelFile, Scheduler
from facetide.cli.progress import stage_progress


def batch(
    table: Annotated[str, Argument(metavar="JOBS.csv")],
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    force: Annotated[bool, Option("--force", help="Run the finished rows again too.")] = False,
    model: ModelFile = None,
) -> None:
    """Run `age` for each row of a table with the columns input, output, and any of its options.

    Finished rows are skipped when it is run again. JOBS.results.csv says what came of each.

    A table of transforms from WebMorph (trans-img, from-img, to-img, shape, color, texture, outname) runs too.
    """
    failed = False
    with stage_progress() as progress:
        outcomes = facetide.batch(table, model=model, jobs=jobs, scheduler=scheduler, force=force, progress=progress)
        with closing(outcomes):
            for outcome in outcomes:
                failed |= outcome.error is not None
                for path in outcome.outputs:
                    print(path, flush=True)
                if outcome.error:
                    print(outcome.error, file=sys.stderr)
    raise typer.Exit(int(failed))
