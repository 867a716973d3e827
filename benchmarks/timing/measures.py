"""Seconds and peak memory, of a call and of a process."""

import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

PROGRAM = Path(sysconfig.get_path("scripts"), "facetide")
IMPORTS = [sys.executable, "-c", "import numpy, cv2, PIL.Image"]
_PATIENCE = 3.0
"""Seconds after which a task is not repeated again."""
# A child's peak memory starts from its parent's, so a small process has to start the one that is measured.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
said = subprocess.run(sys.argv[1:], check=True, stdout=subprocess.PIPE, text=True).stdout
print(said, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def _median(measure: Callable[[], float], repeats: int) -> float:
    times: list[float] = []
    while len(times) < repeats and sum(times) < _PATIENCE:
        times.append(measure())
    return median(times)


def seconds(task: Callable[[], object]) -> float:
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def warm(task: Callable[[], object], repeats: int) -> float:
    """The median seconds of a task that has run before. The first run only counts if it is long."""
    first = seconds(task)
    return first if first > _PATIENCE else _median(lambda: seconds(task), repeats)


def launched(command: Sequence[str | Path], folder: Path) -> tuple[str, float, float]:
    """What a process prints, its seconds, and the peak megabytes of it or of its largest worker."""
    done = subprocess.run([sys.executable, "-c", _LAUNCHER, *command], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    said, taken, peak = done.stdout.rsplit(" ", 2)
    return said, float(taken), int(peak) * _BYTES_PER_UNIT / 1e6


def cold(command: Sequence[str | Path], folder: Path, repeats: int) -> tuple[float, float]:
    """The median seconds and the peak megabytes of a command."""
    peaks = []

    def measure() -> float:
        _, taken, peak = launched(command, folder)
        peaks.append(peak)
        return taken

    return _median(measure, repeats), max(peaks)
