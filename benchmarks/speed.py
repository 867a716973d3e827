"""Time every verb through the API, the command line and the studio, on made-up inputs of three sizes.

uv run python benchmarks/speed.py [aims] [photo] [photos] [clip] [scan] [--repeats N]
uv run python benchmarks/speed.py --beside VENV

A ratio is to the plain copy of the same input in the same run. For a command, the imports of NumPy, OpenCV and Pillow
are added to that. With `--beside`, the commonest jobs are timed here and in another install, such as the last release.
"""

import argparse
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from timing.aims import aims
from timing.comparison import comparison
from timing.inputs import SIZES, copy_clip, copy_photo, copy_scan, write_inputs
from timing.jobs import JOBS
from timing.measures import IMPORTS, cold, launched, warm
from timing.studio import studio_times

from facetide.training.own.table import FEWEST_FACES

_COPIES = {
    "photo": (copy_photo, "photo.jpg"),
    "photos": (copy_photo, "photos/*.jpg"),
    "clip": (copy_clip, "clip.mp4"),
    "scan": (copy_scan, "scan.ply"),
}


def cells(medium: str, folder: Path, repeats: int) -> Iterator[tuple[str, str]]:
    copy, pattern = _COPIES[medium]
    files = list(folder.glob(pattern))
    plain = warm(lambda: [copy(file, folder / f"copy{file.suffix}") for file in files], repeats)
    imports, _ = cold(IMPORTS, folder, repeats)

    def cell(taken: float, peak: float, baseline: float = plain) -> str:
        return f"{taken:.3g} s, {taken / baseline:.3g}x, {peak:.0f} MB"

    yield "plain copy", f"{plain:.3g} s"
    for name, job in JOBS[medium].items():
        if job.verb == "train" and len(files) < FEWEST_FACES:
            continue
        taken, _, peak = launched([sys.executable, "-m", "timing.jobs", medium, name, str(repeats)], folder)
        yield f"{name}: API", cell(float(taken), peak)
        as_command = cold(job.command(), folder, 1 if job.verb == "train" else repeats)
        yield f"{name}: command", cell(*as_command, plain + imports)
        shutil.rmtree(folder / "cache", ignore_errors=True)
    for name, measured in studio_times(medium, folder, repeats).items():
        yield f"{name}: studio", cell(*measured)


def print_table(header: list[str], rows: Iterable[Iterable[str]]) -> None:
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()


def main(parts: list[str], repeats: int, beside: Path | None) -> None:
    parts = parts or ([] if beside else ["aims", *JOBS])
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    with TemporaryDirectory() as root:
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(root, "compiled"))  # and neither install is written to
        if beside:
            print_table(["Milliseconds", "Here", "Beside", "Ratio"], comparison(beside, Path(root), repeats))
        if "aims" in parts:
            print_table(["Aims", "Measured", "At most"], aims(Path(root), repeats))
        media, folders = [part for part in parts if part != "aims"], {name: Path(root, name) for name in SIZES}
        for name, size in SIZES.items() if media else ():
            folders[name].mkdir()
            write_inputs(folders[name], size)
        for medium in media:
            columns = [dict(cells(medium, folder, repeats)) for folder in folders.values()]
            print_table(
                [medium, *SIZES], ([name, *(column.get(name, "") for column in columns)] for name in columns[-1])
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help="which tables; all if left out")
    parser.add_argument("--repeats", type=int, default=3, help="runs of which each figure is the median")
    parser.add_argument("--beside", type=Path, help="the virtual environment of another install")
    main(**vars(parser.parse_args()))
