"""What runs on a Dask worker.

It hands each item to a process of its own pool. So an item that crashes takes neither the Dask worker nor its other
tasks with it, and the worker's threads do not share one interpreter.
"""

import threading
import time
from pathlib import Path

from facetide.workers.pool import Pool

_IDLE_SECONDS = 60
"""A pool that is idle this long is closed, since its client may have been killed. One that lives opens it again."""
_pools: dict[str, Pool] = {}
_last_used: dict[str, float] = {}


def stamp(file: Path) -> tuple[int, int] | None:
    """A file's size and time of modification, on which two machines agree if they share it."""
    try:
        return file.stat().st_size, int(file.stat().st_mtime)
    except OSError:
        return None


def has_pool(run: str) -> bool:
    """Whether this worker has a pool for the run."""
    return run in _pools


def open_pool(run: str, function: bytes, folder: str) -> None:
    """Start a pool for the run, which works in the folder if this machine has it."""
    _pools[run], _last_used[run] = Pool(function, folder if Path(folder).is_dir() else None), time.monotonic()
    threading.Thread(target=_close_when_idle, args=[run, _pools[run]], daemon=True).start()


def close_pool(run: str) -> None:
    """End the run's pool, if there is one."""
    if pool := _pools.pop(run, None):
        pool.close()


def _close_when_idle(run: str, pool: Pool) -> None:
    while has_pool(run) and (pool.running or time.monotonic() < _last_used[run] + _IDLE_SECONDS):
        time.sleep(1)
    close_pool(run)


def work(run: str, item: bytes) -> bytes | None:
    """The pickled answer, or None if this worker has no pool for the run yet."""
    if (pool := _pools.get(run)) is None:
        return None
    _last_used[run] = time.monotonic()
    return pool.call(item)
