"""How batch and training's fitting stage speed up with more jobs, and how batch's memory grows with its rows.

uv run python benchmarks/scale.py [--jobs N] [--rows N] [--photos N] [--memory-rows N]
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from PIL import Image
from timing.measures import PROGRAM

import facetide
from facetide.notes import silently
from facetide.training.corpus import fit_all, survey, with_mattes
from facetide.training.labels import read_labels
from facetide.training.stages import Stages
from facetide.workers.spread import Workers

SIDE, SMALL_SIDE = 512, 128
"""Pixels, of the photos that are timed and of those that fill the long tables."""


def write_portrait(folder: Path, side: int) -> str:
    Image.fromarray(facetide.load_model().portrait).resize((side, side)).save(folder / "portrait.jpg", quality=92)
    return "portrait.jpg"


def batch_command(rows: int, side: int, jobs: int, folder: Path) -> list[str]:
    photo = write_portrait(folder, side)
    lines = (f"{photo},out/{row}.jpg,7,{20 + row % 60},f" for row in range(rows))
    (folder / "jobs.csv").write_text("\n".join(["input,output,from,to,sex", *lines]))
    return [str(PROGRAM), "batch", str(folder / "jobs.csv"), f"--jobs={jobs}"]


def batch_task(rows: int, jobs: int, folder: Path) -> Callable[[], object]:
    """The whole command, with its start."""
    return partial(subprocess.run, batch_command(rows, SIDE, jobs, folder), capture_output=True, check=True)


def fitting_task(photos: int, jobs: int, folder: Path) -> Callable[[], object]:
    """The stage that fits the corpus, with the start of its workers."""
    (folder / "labels.csv").write_text(f"file,age\n{write_portrait(folder, SIDE)},7")
    stages = Stages(folder / "cache", silently, Workers(jobs))
    (example,) = with_mattes(survey(read_labels(folder / "labels.csv"), stages)[0], stages)
    return partial(fit_all, "Fitting the corpus", [example] * photos, facetide.load_model().morphable, stages)


def seconds(prepare: Callable[[int, Path], Callable[[], object]], jobs: int) -> tuple[float, float]:
    """On the clock, and of CPU in all the processes."""
    with tempfile.TemporaryDirectory() as folder:
        task = prepare(jobs, Path(folder))
        clock, cpu = time.perf_counter(), sum(os.times()[:4])
        task()
        return time.perf_counter() - clock, sum(os.times()[:4]) - cpu


def peak_megabytes(rows: int, jobs: int) -> tuple[float, float]:
    """Resident, of the main process and of it with its workers, sampled ten times a second."""
    main = total = 0
    with tempfile.TemporaryDirectory() as folder:
        command = batch_command(rows, SMALL_SIDE, jobs, Path(folder))
        run = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                sizes = [process.memory_info().rss for process in (run, *run.children())]
                main, total = max(main, sizes[0]), max(total, sum(sizes))
            time.sleep(0.1)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, command)
    return main / 1e6, total / 1e6


def main(jobs: int, rows: int, photos: int, memory_rows: int) -> None:
    print(f"| Task | 1 job | {jobs} jobs | Speed-up | CPU time, {jobs} jobs to 1 |\n|---|---|---|---|---|")
    tasks = {
        f"batch, {rows} rows": partial(batch_task, rows),
        f"fitting {photos} photos": partial(fitting_task, photos),
    }
    for name, prepare in tasks.items():
        (one, one_cpu), (many, many_cpu) = seconds(prepare, 1), seconds(prepare, jobs)
        print(f"| {name} | {one:.1f} s | {many:.1f} s | {one / many:.2f}x | {many_cpu / one_cpu:.2f}x |", flush=True)
    if memory_rows:
        few, many = peak_megabytes(memory_rows // 10, jobs), peak_megabytes(memory_rows, jobs)
        print(f"\n| Peak memory | {memory_rows // 10} rows | {memory_rows} rows | Ratio |\n|---|---|---|---|")
        for name, small, large in zip(("main process", f"with {jobs} workers"), few, many, strict=True):
            print(f"| {name} | {small:.0f} MB | {large:.0f} MB | {large / small:.2f}x |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure the speed-up from more jobs, and the memory of long tables.")
    parser.add_argument("--jobs", type=int, default=2, help="to compare with 1")
    parser.add_argument("--rows", type=int, default=300, help="of the table that is timed")
    parser.add_argument("--photos", type=int, default=1000, help="to fit")
    parser.add_argument("--memory-rows", type=int, default=10_000, help="to compare with a tenth as many; 0 to skip")
    main(**vars(parser.parse_args()))
