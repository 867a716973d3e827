"""Sharing one face's work between cores. NumPy, OpenCV and LiteRT all let go of the interpreter while they compute.

`one_opencv_thread` keeps `each` and `both` to one thread too, as in a batch's workers. The results are the same.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from operator import call
from typing import Any, TypeVar

import cv2
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
First = TypeVar("First")
Second = TypeVar("Second")
_MOST_THREADS = 4
"""More would mostly wait for the interpreter."""


@cache
def _helpers(process: int, count: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads."""
    return ThreadPoolExecutor(count, "facetide")


def each(function: Callable[[Item], First], items: Iterable[Item]) -> list[First]:
    """`map`, on several cores. The caller takes what no helper has begun, so calls can nest."""
    helpers = min(cv2.getNumThreads(), _MOST_THREADS) - 1
    if helpers < 1:
        return [function(item) for item in items]
    tasks = [(item, _helpers(os.getpid(), helpers).submit(function, item)) for item in items]
    try:
        return [function(item) if task.cancel() else task.result() for item, task in reversed(tasks)][::-1]
    finally:
        for _, task in tasks:
            task.cancel()


def both(first: Callable[[], First], second: Callable[[], Second]) -> tuple[First, Second]:
    results: list[Any] = each(call, (first, second))
    return results[0], results[1]


def one_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """The next item, which cannot be None, is made in another thread while this one is used."""
    with ThreadPoolExecutor(1) as pool:
        rest = iter(items)
        coming = pool.submit(next, rest, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, rest, None)
            yield item


@cache
def _libraries(with_scipy: bool) -> ThreadpoolController:
    """It finds only those that are loaded, and SciPy brings a BLAS of its own."""
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Also a decorator. The caller's setting comes back afterwards.

    A face's matrices are small, so more threads would only spin. Their number also changes the rounding.
    """
    with _libraries("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"):
        yield


@contextmanager
def one_opencv_thread() -> Iterator[None]:
    """For work beside which codecs or other workers already fill the cores."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(0)  # on macOS, OpenCV heeds no other number
    try:
        yield
    finally:
        cv2.setNumThreads(threads)
