"""Rebuild the learned files that the package ships, in place. docs/training.md lists the data that this needs."""

import argparse
import sys
from pathlib import Path

import facetide
from facetide.cli.progress import stage_progress
from facetide.errors import FacetideError
from facetide.training.rebuild.data import Data
from facetide.training.rebuild.recipes import RECIPES
from facetide.training.stages import Stages, default_cache
from facetide.workers.spread import Workers


def main() -> None:
    names = {Path(file).stem: file for file in RECIPES}
    parser = argparse.ArgumentParser("python -m facetide.training.rebuild", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published data")
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="the files to rebuild")
    parser.add_argument("--into", type=Path, default=Path(facetide.__file__).parent, help="another folder to write to")
    parser.add_argument("--cache", type=Path, default=default_cache(), help="where finished stages are kept")
    parser.add_argument("--jobs", type=int, help="how many photos are worked on at once")
    given = parser.parse_args()
    try:
        with stage_progress() as progress:
            stages = Stages(given.cache, progress, Workers.checked(given.jobs, None, []))
            for file in (file for name, file in names.items() if name in given.only):
                (given.into / file).parent.mkdir(parents=True, exist_ok=True)
                RECIPES[file](Data(given.data), stages, given.into / file)
                print(given.into / file)
    except FacetideError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
