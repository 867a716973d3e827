"""This install beside another, such as one of the last release. They take turns, so that they meet the same load."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timing.calls import CALLS
from timing.inputs import SIZES, write_portrait, write_still_inputs
from timing.jobs import JOBS
from timing.measures import PROGRAM, launched
from timing.studio import studio_times


def _row(name: str, here: float, beside: float | None = None) -> tuple[str, ...]:
    return name, f"{1000 * here:.0f}", *((f"{1000 * beside:.0f}", f"{here / beside:.2f}") if beside else ("", ""))


def comparison(other: Path, folder: Path, repeats: int) -> Iterator[tuple[str, ...]]:
    """What is timed, its milliseconds here and in the virtual environment `other`, and their ratio."""
    write_still_inputs(folder, SIZES["usual"])
    write_portrait(folder / "large.jpg", 48, fill=0.6)
    programs = PROGRAM, other.absolute() / PROGRAM.parent.name / PROGRAM.name
    pythons = sys.executable, programs[1].with_name("python")
    command = JOBS["photo"]["age"].command()[1:]
    turns = [[launched([program, *command], folder)[1] for program in programs] for _ in range(2 * repeats + 2)]
    yield _row("age, cold", *map(median, zip(*turns[1:], strict=True)))  # the first turn compiles
    for name in CALLS:
        able = pythons[:1] if "portrait" in name else pythons  # the first release draws none
        said = [launched([python, "-m", "timing.calls", name, str(3 * repeats)], folder)[0] for python in able]
        yield _row(name, *map(float, said))
    for name, (taken, _) in studio_times("photo", folder, 3 * repeats).items():
        if name.startswith("slider"):
            yield _row(f"studio: {name}", taken)
