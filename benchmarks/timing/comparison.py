"""This install beside another, such as one of the last release."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timing.inputs import SIZES, write_portrait, write_still_inputs
from timing.jobs import JOBS
from timing.measures import PROGRAM, launched
from timing.studio import studio_times


def comparison(other: Path, folder: Path, repeats: int) -> Iterator[tuple[str, ...]]:
    """What is timed, its milliseconds here and in the virtual environment `other`, and their ratio."""
    write_still_inputs(folder, SIZES["usual"])
    write_portrait(folder / "large.jpg", 48, fill=0.6)
    programs = PROGRAM, other.absolute() / PROGRAM.parent.name / PROGRAM.name
    pythons = sys.executable, programs[1].with_name("python")
    here, there = (json.loads(launched([python, "-m", "timing.calls"], folder)[0]) for python in pythons)
    command = JOBS["photo"]["age"].command()[1:]
    turns = [[launched([program, *command], folder)[1] for program in programs] for _ in range(2 * repeats + 1)]
    here["age, cold"], there["age, cold"] = map(median, zip(*turns, strict=True))
    served = studio_times("photo", folder, 3 * repeats)
    here |= {f"studio: {name}": taken for name, (taken, _) in served.items() if name.startswith("slider")}
    for name, taken in here.items():
        beside = (f"{1000 * there[name]:.0f}", f"{taken / there[name]:.2f}") if name in there else ("", "")
        yield name, f"{1000 * taken:.0f}", *beside
