"""Seconds and peak memory, of a call and of a process."""

import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean, median

PROGRAM = Path(sysconfig.get_path("scripts"), "facetide")
_PATIENCE = 3.0
"""Seconds after which a task is not repeated again."""
# A child's peak memory starts from its parent's, so a small process has to start the one that is measured.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def in_turn(measures: Sequence[Callable[[], float]], repeats: int, patience: float = _PATIENCE) -> list[float]:
    """The median of each measure of seconds. They take turns, and stop early once their mean has passed `patience`."""
    turns: list[list[float]] = []
    while len(turns) < repeats and sum(map(mean, turns)) < patience:
        turns.append([measure() for measure in measures])
    return [median(times) for times in zip(*turns, strict=True)]


def seconds(task: Callable[[], object]) -> float:
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def warm(task: Callable[[], object], repeats: int, patience: float = _PATIENCE) -> float:
    """The median seconds of a task that has run before. The first run only counts if it is long."""
    first = seconds(task)
    return first if first > patience else in_turn([lambda: seconds(task)], repeats, patience)[0]


def launched(command: Sequence[str | Path], folder: Path) -> tuple[float, float]:
    """The seconds of a process, and the peak megabytes of it or of its largest worker."""
    done = subprocess.run([sys.executable, "-c", _LAUNCHER, *command], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    taken, peak = done.stdout.split()
    return float(taken), int(peak) * _BYTES_PER_UNIT / 1e6
