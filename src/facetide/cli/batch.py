"""`facetide batch`."""

import sys
from contextlib import closing
from typing import Any

from click import argument, option

import facetide
from facetide.cli.options import JOBS, MODEL_FILE, SCHEDULER
from facetide.cli.progress import stage_progress
from facetide.cli.verb import verb


@verb
@argument("table", metavar="JOBS.csv")
@JOBS
@SCHEDULER
@option("--force", is_flag=True, help="Run the finished rows again too, even over files that were changed since.")
@MODEL_FILE
def batch(**arguments: Any) -> int:
    """Run `age` or `transform` for each row of a table.

    Its columns are input, output, and any of their options.

    Finished rows are skipped when it is run again. JOBS.results.csv says what came of each.

    WebMorph's tables of transforms, averages and edits run too, as they are.
    """
    failed = False
    with stage_progress() as progress:
        outcomes = facetide.batch(**arguments, progress=progress)
        with closing(outcomes):
            for outcome in outcomes:
                failed |= outcome.error is not None
                for path in outcome.outputs:
                    print(path, flush=True)
                if outcome.error:
                    print(outcome.error, file=sys.stderr)
    return int(failed)
