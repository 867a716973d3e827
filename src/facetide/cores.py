"""Sharing one face's work between cores. NumPy, OpenCV and LiteRT all let go of the interpreter while they compute.

`one_opencv_thread` keeps `each` and `both` to one thread too, as in a batch's workers. The results are the same.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import cache, cached_property
from itertools import islice
from operator import call
from typing import Any, TypeVar

import cv2
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
First = TypeVar("First")
Second = TypeVar("Second")
_MOST_THREADS = 4
"""The most threads that share a job. More would mostly wait for the interpreter."""


@cache
def _helpers(process: int, count: int) -> ThreadPoolExecutor:
    """The helper threads of this process, since a forked one has none of its parent's."""
    return ThreadPoolExecutor(count, "facetide")


def _threads() -> int:
    return max(min(cv2.getNumThreads(), _MOST_THREADS), 1)


def each(function: Callable[[Item], First], items: Iterable[Item]) -> list[First]:
    """`map`, on several cores. The first error is the one that `map` would raise.

    Helpers start from the end, and the caller takes what none has begun, so calls can nest.
    """
    todo = list(items)
    if len(todo) < 2 or _threads() < 2:
        return [function(item) for item in todo]
    pool = _helpers(os.getpid(), _threads() - 1)
    tasks = [(item, pool.submit(copy_context().run, function, item)) for item in todo[:0:-1]][::-1]
    try:
        return [function(todo[0]), *(function(item) if task.cancel() else task.result() for item, task in tasks)]
    finally:
        wait([task for _, task in tasks if not task.cancel()])


def streamed(function: Callable[[Item], First], items: Iterable[Item]) -> Iterator[First]:
    """`each` as an iterator, which holds only one result for each core."""
    rest = iter(items)
    while batch := list(islice(rest, _threads())):
        yield from each(function, batch)


def both(first: Callable[[], First], second: Callable[[], Second]) -> tuple[First, Second]:
    """The results of two calls, made on two cores if one is free. Put the longer first, as it can get help."""
    results: list[Any] = each(call, (first, second))
    return results[0], results[1]


class shared_property(cached_property[First]):
    """A `cached_property` that is computed once however many threads ask, while other objects compute theirs.

    The standard one makes all objects take turns in Python 3.11, and later lets each thread compute its own.
    """

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        values, lock = vars(instance), f"{self.attrname} lock"
        with values.setdefault(lock, threading.Lock()):
            try:
                if self.attrname not in values:
                    values[self.attrname] = self.func(instance)
                return values[self.attrname]
            finally:
                values.pop(lock, None)  # or the object could not be pickled


def one_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """The items, none of which may be None. Each is made in another thread while the last is used."""
    with ThreadPoolExecutor(1) as pool:
        rest = iter(items)
        coming = pool.submit(next, rest, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, rest, None)
            yield item


@cache
def _libraries(with_scipy: bool) -> ThreadpoolController:
    """The thread pools of the loaded libraries. SciPy brings a BLAS of its own, so they are sought again."""
    return ThreadpoolController()


class _ProcessSetting:
    """A setting of the whole process, changed while any thread needs it. The last to leave restores the host's."""

    def __init__(self) -> None:
        self._lock, self._users, self._made, self._undo = threading.RLock(), 0, set[object](), ExitStack()

    @contextmanager
    def changed(self, change: Callable[[ExitStack], object], kind: object = None) -> Iterator[None]:
        """Make each kind of change once. It leaves its undoing on the stack."""
        with self._lock:
            if kind not in self._made:
                change(self._undo)
                self._made.add(kind)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._made.clear()
                    self._undo.close()


_BLAS_THREADS, _OPENCV_THREADS = _ProcessSetting(), _ProcessSetting()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A context or decorator that keeps BLAS to one thread. The caller's setting comes back afterwards.

    A face's matrices are small, so more threads would only spin. Their number also changes the rounding.
    """
    found = _libraries("scipy.linalg" in sys.modules)
    with _BLAS_THREADS.changed(lambda undo: undo.enter_context(found.limit(limits=1, user_api="blas")), found):
        yield


@contextmanager
def one_opencv_thread() -> Iterator[None]:
    """A context that keeps OpenCV to one thread, for work beside which codecs or other workers fill the cores."""

    def change(undo: ExitStack) -> None:
        undo.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(0)  # on macOS, OpenCV heeds no other number

    with _OPENCV_THREADS.changed(change):
        yield
