"""Sharing one face's work between cores. NumPy, OpenCV and LiteRT all let go of the interpreter while they compute.

`cv2.setNumThreads(1)` keeps it to one thread, as a batch's workers do. The results are the same either way.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from operator import call
from typing import Any, TypeVar

import cv2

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
