"""How long each verb takes on made-up portraits, in seconds and as a ratio to a baseline from the same run.

uv run python benchmarks/speed.py [--repeats N]
"""

import argparse
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from PIL import Image

import facetide

MEGAPIXELS = 0.25, 1, 12
KNOWN = {"from_age": 7, "sex": "female"}
IMPORTS = "import numpy, cv2, PIL.Image"
# A child's peak memory starts from its parent's, so a small process has to start the one that is measured.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def write_portrait(path: Path, megapixels: float) -> Path:
    """The demo's portrait, whose head fills the frame, with a camera's grain."""
    side = round(1000 * megapixels**0.5)
    pixels = cv2.resize(facetide.load_model().portrait, (side, side), interpolation=cv2.INTER_CUBIC)
    grain = np.random.default_rng(0).integers(0, 6, pixels.shape, np.uint8)
    Image.fromarray(cv2.add(pixels, grain)).save(path, quality=92)
    return path


def warm(task: Callable[[], object], repeats: int) -> float:
    """The median seconds, after a run that is not counted."""
    task()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        task()
        times.append(time.perf_counter() - start)
    return median(times)


def cold(command: list[str | Path], repeats: int) -> tuple[float, float]:
    """The median seconds and peak megabytes of a new process."""
    runs = [subprocess.check_output([sys.executable, "-c", LAUNCHER, *command]).split() for _ in range(repeats)]
    seconds, peak = np.median(np.array(runs, float), 0)
    return seconds, peak * BYTES_PER_UNIT / 1e6


def api_cells(photo: Path, repeats: int) -> dict[str, str]:
    output = photo.with_name("out.jpg")
    age, fitted = partial(facetide.age, photo, 70, **KNOWN, output=output), facetide.age(photo, 70, **KNOWN)
    tasks = {
        "baseline: decode and encode": lambda: Image.open(photo).save(output, quality=95, subsampling=0),
        "estimate": partial(facetide.estimate, photo),
        "age, first": age,
        "age, each further": partial(fitted.save, output),
        "age into a host": partial(age, into=photo),
        "fit": partial(facetide.fit, photo, **KNOWN, output=photo.with_name("out.glb")),
    }
    seconds = {name: warm(task, repeats) for name, task in tasks.items()}
    baseline = next(iter(seconds.values()))
    return {name: f"{taken:.3f} s, {taken / baseline:.1f}x" for name, taken in seconds.items()}


def command_cells(photo: Path, repeats: int) -> dict[str, str]:
    program, known = Path(sysconfig.get_path("scripts"), "facetide"), ["--from", "7", "--sex", "female"]
    age: list[str | Path] = [program, "age", photo, *known, "--to", "70", "-o", photo.with_name("out.jpg")]
    commands: dict[str, list[str | Path]] = {
        f"baseline: `{IMPORTS}`": [sys.executable, "-c", IMPORTS],
        "estimate": [program, "estimate", photo],
        "age": age,
        "age --into": [*age, "--into", photo],
        "fit": [program, "fit", photo, *known, "-o", photo.with_name("out.glb")],
    }
    runs = {name: cold(command, repeats) for name, command in commands.items()}
    baseline, _ = next(iter(runs.values()))
    return {name: f"{taken:.2f} s, {taken / baseline:.1f}x, {peak:.0f} MB" for name, (taken, peak) in runs.items()}


def main(repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        photos = [write_portrait(Path(folder, f"{size}.jpg"), size) for size in MEGAPIXELS]
        for title, cells in (("API, warm", api_cells), ("Command, cold", command_cells)):
            columns = [cells(photo, repeats) for photo in photos]
            print(f"| {title} |", *(f"{size} megapixels |" for size in MEGAPIXELS))
            print("|---" * (1 + len(columns)) + "|")
            for name in columns[0]:
                print(f"| {name} |", *(f"{column[name]} |" for column in columns))
            print(flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time each verb on made-up portraits.")
    parser.add_argument("--repeats", type=int, default=5, help="runs of which each figure is the median")
    main(parser.parse_args().repeats)
