"""Spreading items over workers, a few at a time, and running again those whose worker dies."""

import pickle
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from loky import cpu_count  # unlike Python's own, it heeds a container's limit

from facetide.errors import UsageError
from facetide.io.files import AnyPath
from facetide.notes import tell
from facetide.workers.calls import Failure, guarded
from facetide.workers.pool import Pool, WorkerDied

if TYPE_CHECKING:
    from facetide.workers.cluster import Cluster

Key = TypeVar("Key")
Result = TypeVar("Result")
MOST_JOBS = 1024
_KILLED = Failure("its worker was killed three times, most likely for want of memory. Try a smaller file.")


@dataclass(frozen=True)
class Workers:
    """Where items run, and how many at once."""

    jobs: int | None = None
    """The most items at once; None for all cores."""
    scheduler: str | None = None
    shared: Sequence[Path] = ()
    """Files that a cluster's workers must see."""

    @staticmethod
    def checked(jobs: int | str | None, scheduler: str | None, shared: Iterable[AnyPath]) -> "Workers":
        """The workers that a user's options ask for."""
        if jobs is not None and not (str(jobs).strip().isdecimal() and 1 <= int(jobs) <= MOST_JOBS):
            raise UsageError(f"jobs cannot be {jobs}. Give a whole number from 1 to {MOST_JOBS}, or leave it out.")
        if scheduler is not None and find_spec("distributed") is None:
            raise UsageError("a scheduler needs Dask. Install facetide with its extra: pip install 'facetide[cluster]'")
        address = None if scheduler is None else str(scheduler).strip()
        return Workers(None if jobs is None else int(jobs), address, [Path(file) for file in shared])

    @property
    def local_threads(self) -> int:
        """The number of threads for work that stays in this process."""
        return min(self.jobs or MOST_JOBS, cpu_count())

    def map(
        self, function: Callable[[Any], Result], items: Iterable[tuple[Key, Any]], *, few: int = 1
    ) -> Generator[tuple[Key, Result | Failure], None, None]:
        """For each `(key, item)`, the key and `function(item)`, as they finish. Closing it stops the workers.

        Each worker gets the function once, so it may hold a model. `few` items take less time than starting workers.
        """
        items, few = iter(items), 1 if self.jobs else few
        first = list(islice(items, few + 1))
        items = chain(first, items)
        if not first:
            return
        if self.scheduler is not None:
            from facetide.workers.cluster import Cluster

            cluster = Cluster(self.scheduler, pickle.dumps(function), self.shared)
            yield from _spread(cluster, items, self.jobs or MOST_JOBS, cluster.threads)
        elif len(first) > few and (jobs := self.jobs or cpu_count()) > 1:
            yield from _spread(Pool(pickle.dumps(function)), items, jobs, lambda: jobs)
        else:
            call = guarded(function, one_core=self.jobs == 1)
            yield from ((key, call(item)) for key, item in items)


def _answer(pool: "Pool | Cluster", request: bytes, tries: int) -> bytes | None:
    """The pickled answer, or None if the worker died each time."""
    for _ in range(tries):
        with suppress(WorkerDied):
            return pool.call(request)
    return None


def _opened(answer: bytes) -> Any:
    """The result in a pickled answer. Its notes are passed on to the user."""
    result, notes = pickle.loads(answer)
    for note in notes:
        tell("%s", note)
    return result


def _spread(
    pool: "Pool | Cluster", items: Iterator[tuple[Key, Any]], most: int, places: Callable[[], int]
) -> Iterator[tuple[Key, Any]]:
    """Each key and result, as they finish. Each of the pool's places has one item in hand and one waiting."""
    running, suspects = dict[Future, tuple[Key, Any]](), []
    with ThreadPoolExecutor(most) as threads, closing(pool):
        while True:
            for key, item in islice(items, max(2 * min(max(places(), 1), most) - len(running), 0)):
                running[threads.submit(_answer, pool, pickle.dumps(item), 2)] = key, item
            if not running:
                break
            for future in wait(running, 1, FIRST_COMPLETED).done:
                key, item = running.pop(future)
                if (answer := future.result()) is None:
                    suspects.append((key, item))
                else:
                    yield key, _opened(answer)
        for key, item in suspects:  # alone, since the others may have taken the memory that it needs
            answer = threads.submit(_answer, pool, pickle.dumps(item), 1).result()
            yield key, _KILLED if answer is None else _opened(answer)
