"""An install of facetide, whose jobs are timed in processes of its own."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

from timing.jobs import Job
from timing.measures import PROGRAM, launched


class Install:
    """A virtual environment. As a context, it keeps a process in which calls are warm."""

    def __init__(self, venv: Path) -> None:
        self.program = venv / PROGRAM.parent.name / PROGRAM.name

    def __enter__(self) -> Self:
        self._errors, command = TemporaryFile("w+"), [self.program.with_name("python"), "-m", "timing.calls"]
        self._process = subprocess.Popen(command, 1, None, subprocess.PIPE, subprocess.PIPE, self._errors, text=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
        self._errors.close()

    def call(self, medium: str, name: str, folder: Path) -> float:
        """The seconds of one of `timing.calls`, on the inputs in a folder."""
        print(json.dumps([medium, name, str(folder)]), file=self._process.stdin)
        if answer := self._process.stdout.readline():
            return float(answer)
        self._errors.seek(0)
        raise RuntimeError(self._errors.read())

    def command(self, job: Job, folder: Path) -> float:
        """The seconds of a job as a command, from a cold start."""
        return self.launched(job, folder)[0]

    def launched(self, job: Job, folder: Path) -> tuple[float, float]:
        """The seconds and the peak megabytes of a job as a command."""
        return launched([self.program, *job.words()], folder)


def marked(text: str, misses: bool) -> str:
    return f"**{text}**" if misses else text


def cell(seconds: list[float], most_ratio: float | None = None, most_seconds: float | None = None) -> str:
    """The milliseconds of the first install, and their ratio to the second's if there is one."""
    if len(seconds) == 1:
        return marked(f"{1000 * seconds[0]:.0f}", most_seconds is not None and seconds[0] > most_seconds)
    ratio = round(seconds[0] / seconds[1], 2)
    return marked(f"{1000 * seconds[0]:.0f} ({ratio:.2f})", most_ratio is not None and ratio > most_ratio)
