"""Worker processes on one machine. They are loky's, which do not run the user's script again.

An executor breaks whole when one of its processes dies, and cannot say which item that held. So each process has an
executor of its own, and one item at a time.
"""

import multiprocessing
import threading
from collections.abc import Callable
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor

from facetide.errors import FacetideError
from facetide.workers import process

_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    # Bytes. Otherwise glibc hands each item's arrays back to the system, which must clear them again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # a large photo is no leak, and a new process would lack the function
    "PYTHONSAFEPATH": "1",  # a script that lies beside the photos is not a module
}
_starting = threading.Lock()


class WorkerDied(Exception):
    """The worker ended while it held the item."""


class Pool:
    """As many processes as threads have called it at once. The function, items and answers are pickled."""

    def __init__(self, function: bytes, folder: str | None = None) -> None:
        self._function, self._folder = function, folder
        self._watched, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._idle: list[ProcessPoolExecutor] = []
        self._changed, self._closed, self.running = threading.Condition(), False, 0

    def call(self, item: bytes) -> bytes:
        """The function's answer, from an idle process or a new one."""
        with self._changed:
            if self._closed:
                raise WorkerDied
            worker = self._idle.pop() if self._idle else None
            self.running += 1
        try:
            worker = worker or self._start()
            answer = _result(worker, process.answer, item)
            self._idle.append(worker)
            return answer
        finally:
            with self._changed:
                self.running -= 1
                self._changed.notify_all()

    def close(self) -> None:
        """End the processes, whatever they are doing, and wait until they are gone."""
        with self._changed:
            self._closed = True
            if self.running:
                self._lifeline.close()
            self._changed.wait_for(lambda: not self.running)
        for worker in self._idle:
            worker.shutdown()
        self._lifeline.close()
        self._watched.close()

    def _start(self) -> ProcessPoolExecutor:
        host, arguments = multiprocessing.current_process(), (self._watched, self._folder)
        with _starting:
            # A daemon, as Dask's workers are, may start no process lest it be orphaned. The lifeline prevents that.
            is_daemon, host.daemon = host.daemon, False
            try:
                worker = ProcessPoolExecutor(1, initializer=process.start, initargs=arguments, env=_ENVIRONMENT)
                worker.submit(int)  # starts the process
            except OSError as error:
                raise FacetideError(f"a worker could not start ({error.strerror}). Use fewer --jobs.") from error
            finally:
                host.daemon = is_daemon
        if fault := _result(worker, process.load, self._function):
            worker.shutdown()
            raise FacetideError(f"a worker could not start: {fault} Install facetide again, or use --jobs 1.")
        return worker


def _result(worker: ProcessPoolExecutor, step: Callable[[bytes], Any], request: bytes) -> Any:
    try:
        return worker.submit(step, request).result()
    except (BrokenProcessPool, KeyboardInterrupt, SystemExit) as error:  # only the worker's signals reach this thread
        worker.shutdown()
        raise WorkerDied from error
