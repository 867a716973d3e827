"""Worker processes on one machine.

`multiprocessing` would run the user's script again in each. Its pools and loky's also break whole when one process
dies, without saying which item it held. Here each process has its own pipes, and one item at a time.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from facetide.errors import FacetideError

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
_KEEP_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
"""Bytes. Otherwise glibc hands each item's arrays back to the system, which must clear them again for the next."""


class WorkerDied(Exception):
    """While it held the item."""


def _ask(process: Any, request: bytes) -> Any:
    try:
        pickle.dump(request, process.stdin)
        process.stdin.flush()
        return pickle.load(process.stdout)
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        raise WorkerDied from error


def _bury(process: subprocess.Popen) -> None:
    with suppress(OSError), process:  # closes its pipes, and waits
        process.kill()


class Pool:
    """It has as many processes as threads have called it at once. The function, items and answers are pickled."""

    def __init__(self, function: bytes, folder: str | None = None) -> None:
        self._function, self._folder = function, folder
        self._idle: list[subprocess.Popen] = []
        self._busy: set[subprocess.Popen] = set()
        self._lock, self._closed = threading.Lock(), False

    @property
    def is_busy(self) -> bool:
        return bool(self._busy)

    def call(self, item: bytes) -> bytes:
        with self._lock:
            if self._closed:
                raise WorkerDied
            is_new = not self._idle
            process = self._start() if is_new else self._idle.pop()
            self._busy.add(process)
        try:
            if is_new and (fault := _ask(process, self._function)):
                raise FacetideError(f"a worker could not start: {fault} Install facetide again, or use --jobs 1.")
            answer = _ask(process, item)
        except BaseException:
            self._busy.discard(process)
            _bury(process)
            raise
        with self._lock:
            self._busy.discard(process)
            if self._closed:
                _bury(process)
            else:
                self._idle.append(process)
        return answer

    def close(self) -> None:
        """At once, whatever they are doing."""
        with self._lock:
            self._closed, idle, busy = True, self._idle, list(self._busy)
        for process in (*idle, *busy):
            process.kill()
        for process in busy:
            process.wait()
        for process in idle:
            _bury(process)

    def _start(self) -> subprocess.Popen:
        command = [sys.executable, "-P", "-m", "facetide.workers.serve"]
        imports = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        environment = os.environ | _ONE_THREAD | _KEEP_HEAP | imports
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        try:
            return subprocess.Popen(command, cwd=self._folder, env=environment, **pipes)
        except OSError as error:
            raise FacetideError(f"a worker could not start ({error.strerror}). Use fewer --jobs.") from error
