"""Handing items to the workers of a Dask cluster, through its scheduler alone."""

import logging
import pkgutil
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker
from distributed.comm import get_address_host_port

from facetide import __version__
from facetide.errors import FacetideError, UsageError
from facetide.workers import remote
from facetide.workers.pool import WorkerDied
from facetide.workers.remote import stamp

_SECONDS_TO_CONNECT, _SECONDS_TO_STAFF, _SECONDS_TO_RESTAFF = 3, 15, 120
_VERSION = pkgutil.resolve_name, "facetide:__version__"
"""A call that a machine without facetide can still receive."""


def _in_background(function: Callable[..., Any], *arguments: Any, **options: Any) -> Future:
    """The future of a call that may never return. An executor's thread would keep the program from ending."""
    future: Future = Future()

    def run() -> None:
        try:
            future.set_result(function(*arguments, **options))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class Cluster:
    """A Dask cluster, called like a Pool. Workers may come and go, and each is checked before it gets the function."""

    def __init__(self, address: str, function: bytes, shared: Sequence[Path]) -> None:
        self._address, self._function, self._shared = address, function, [file.absolute() for file in shared]
        self._run, self._admitting, self._closed = uuid.uuid4().hex, threading.Lock(), False
        with ExitStack() as stack:
            log = logging.getLogger("distributed")
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL + 1)  # what goes wrong is said in one line instead
            self._client = self._connect()
            stack.callback(self._client.close, _SECONDS_TO_CONNECT)
            self._wait_for_workers(_SECONDS_TO_STAFF)
            self._check_version("the scheduler", self._scheduler_version())
            self._admit()
            self._stack = stack.pop_all()

    def threads(self) -> int:
        """The number of items that the cluster can run at once."""
        try:
            return self._client.scheduler_info(n_workers=0)["total_threads"]
        except Exception as error:
            raise self._lost() from error

    def call(self, item: bytes) -> bytes:
        try:
            while (answer := self._submit(item)) is None:
                self._admit()
        except KilledWorker as error:
            raise WorkerDied from error
        except (FacetideError, WorkerDied):
            raise
        except Exception as error:
            self._admit()  # it names a newcomer that cannot run facetide
            raise self._lost() from error
        return answer

    def close(self) -> None:
        self._closed = True
        with suppress(Exception), self._stack:  # if the scheduler is gone, the pools close once they are idle
            self._client.run(remote.close_pool, self._run, on_error="ignore", callback_timeout=_SECONDS_TO_CONNECT)

    def _error(self, cause: str) -> FacetideError:
        return FacetideError(f"{self._address}: {cause}")

    def _lost(self) -> FacetideError:
        return self._error("contact with the cluster was lost. What was finished is kept: run again when it is back.")

    def _connect(self) -> Client:
        try:
            get_address_host_port(self._address, strict=False)
        except (ValueError, RuntimeError) as error:
            raise UsageError(f"{self._address!r} is not an address. Write it like tcp://HOST:8786.") from error
        client = _in_background(
            Client, self._address, timeout=_SECONDS_TO_CONNECT, set_as_default=False, direct_to_workers=False
        )
        try:  # Dask's own limit does not cover a server that accepts the call and then says nothing
            return client.result(2 * _SECONDS_TO_CONNECT)
        except Exception as error:  # another kind of server can cause almost any
            raise self._error("no Dask scheduler answers there. Check the address, and that it runs.") from error

    def _wait_for_workers(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self.threads():
            if self._closed or time.monotonic() > deadline:
                raise self._error(f"the cluster has no workers. Start some with: dask worker {self._address}")
            time.sleep(0.2)

    def _submit(self, item: bytes) -> bytes | None:
        if self._closed:
            raise WorkerDied
        future = self._client.submit(remote.work, self._run, item, key=f"facetide-{uuid.uuid4().hex}")
        while not self._closed:
            with suppress(TimeoutError):
                future.exception(timeout=1)
            if future.done():
                return future.result()
            if self._client.status != "running":
                raise self._lost()
            self._wait_for_workers(_SECONDS_TO_RESTAFF)
        raise WorkerDied

    def _scheduler_version(self) -> object:
        with suppress(ImportError):
            return self._client.run_on_scheduler(*_VERSION)
        return None

    def _check_version(self, machine: str, version: object) -> None:
        if version != __version__:
            has = f"facetide {version}" if isinstance(version, str) else "no facetide"
            raise self._error(f"{machine} has {has}. Install facetide {__version__} there.")

    def _admit(self) -> None:
        """Open a pool on each worker that has none. One that dies meanwhile is passed over."""
        with self._admitting:
            try:
                self._open_pools(self._newcomers())
            except FacetideError:
                raise
            except Exception as error:
                raise self._lost() from error

    def _newcomers(self) -> list[str]:
        for worker, version in self._client.run(*_VERSION, on_error="return").items():
            if not isinstance(version, OSError):
                self._check_version(f"the worker {worker}", version)
        pools = self._client.run(remote.has_pool, self._run, on_error="ignore")
        return [worker for worker, has_one in pools.items() if not has_one]

    def _open_pools(self, workers: list[str]) -> None:
        if not workers or self._closed:
            return
        for file in self._shared:
            for worker, seen in self._client.run(remote.stamp, file, workers=workers, on_error="ignore").items():
                if seen != stamp(file):
                    raise self._error(f"the worker {worker} does not see {file}. Share its folder under the same path.")
        arguments = self._run, self._function, str(Path.cwd())
        self._client.run(remote.open_pool, *arguments, workers=workers, on_error="ignore")
