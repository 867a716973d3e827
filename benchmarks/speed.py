"""Time every verb through the API, the command line and the studio, on made-up inputs of three sizes.

uv run python benchmarks/speed.py [--beside VENV] [--repeats N] [--commands] [photo photos clip scan studio aims]

Each time is a median, from file to file. With `--beside`, another install, such as the last release, takes turns with
this one, and the ratio to its time follows in brackets. A figure that misses its aim is bold. It takes about five
minutes on two quiet cores.
"""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from timing.aims import aims
from timing.inputs import SIZES, write_inputs
from timing.installs import Install, cell
from timing.jobs import JOBS
from timing.measures import in_turn
from timing.studio import studio_times

_TITLES = {"photo": "", "photos": ", many photos", "clip": ", clip", "scan": ", scan"}
_SLIDER_SECONDS = 0.1
_PATIENCE, _PATIENCE_FOR_AN_AIM = 0.25, 1.0
"""Seconds after which a job is not repeated again."""


def verbs(medium: str, venvs: list[Path], folders: list[Path], repeats: int, commands: list[Path]) -> Iterator[list]:
    """A row for each job: its time as a call on each size, and as a command on some."""
    with ExitStack() as stack:
        installs = [stack.enter_context(Install(venv)) for venv in venvs]
        for name, job in JOBS[medium].items():
            able, patience = installs[: 1 if job.is_new else None], _PATIENCE_FOR_AN_AIM if job.aim else _PATIENCE
            suits = {folder: job.size in (None, folder.name) for folder in folders}
            for install in able if job.size is None else ():
                install.call(medium, name, folders[0])  # which loads what the job needs
            ways = [(folder, [partial(each.call, medium, name, folder) for each in able]) for folder in folders]
            ways += [(folder, [partial(each.command, job, folder) for each in able]) for folder in commands]
            cells = [cell(in_turn(tasks, repeats, patience), job.aim) if suits[one] else "" for one, tasks in ways]
            yield [f"`{name}`{_TITLES[medium]}", *cells, f"{job.aim:g}" if job.aim else ""]


def studio(folders: list[Path], repeats: int, blanks: int) -> Iterator[list]:
    """A row for each request of the studio's page, which the first release does not share."""
    for medium in "photo", "clip", "scan":
        columns = [studio_times(medium, folder, repeats) for folder in folders]
        for name in columns[0]:
            most = _SLIDER_SECONDS if name.startswith("slider") else None
            cells = [cell([column[name]], most_seconds=most) for column in columns]
            yield [f"Studio: {name}{_TITLES[medium]}", *cells, *[""] * blanks, f"{1000 * most:g} ms" if most else ""]


def print_rows(rows: Iterable[Iterable[str]]) -> None:
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)


def print_header(*titles: str) -> None:
    print("\n|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")


def main(parts: list[str], repeats: int, beside: Path | None, commands: bool) -> None:
    parts, venvs = parts or [*JOBS, "studio", "aims"], [Path(sys.prefix), *([beside.absolute()] if beside else [])]
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    with TemporaryDirectory() as root:
        os.environ.setdefault("PYTHONPYCACHEPREFIX", str(Path(root, "compiled")))  # and neither install is written to
        folders = {name: write_inputs(Path(root, name), size, venvs[-1]) for name, size in SIZES.items()}
        for venv in venvs:
            Install(venv).command(JOBS["photo"]["age"], folders["small"])  # which compiles it
        print(*(f"{name.capitalize()}: {size}." for name, size in SIZES.items()))
        sizes = [*folders.values()]
        launched = sizes if commands else [folders["usual"]]
        if set(parts) - {"aims"}:
            print_header("Milliseconds", *map(str.capitalize, SIZES), *(f"Command, {f.name}" for f in launched), "Aim")
        for medium in (part for part in parts if part in JOBS):
            print_rows(verbs(medium, venvs, sizes, repeats, launched))
        if "studio" in parts:
            print_rows(studio(sizes, repeats, len(launched)))
        if "aims" in parts:
            print_header("Other aims", "Measured", "Aim")
            print_rows(aims(venvs, folders, repeats))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help="which rows; all if left out")
    parser.add_argument("--repeats", type=int, default=7, help="the most runs of which each figure is the median")
    parser.add_argument("--beside", type=Path, help="the virtual environment of another install")
    parser.add_argument("--commands", action="store_true", help="time commands on every size, not only the usual one")
    main(**vars(parser.parse_args()))
