"""Sharing one face's work between cores. NumPy, OpenCV and LiteRT all let go of the interpreter while they compute.

`cv2.setNumThreads(1)` keeps it to one thread, as a batch's workers do. The results are the same either way.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from operator import call
from typing import Any, TypeVar

import cv2

Item = TypeVar("Item")
First = TypeVar("First")
Second = TypeVar("Second")
_MOST_THREADS = 4
"""More would mostly wait for the interpreter."""


def each(function: Callable[[Item], First], items: Iterable[Item]) -> list[First]:
    """`map`, on several cores."""
    items = list(items)
    threads = min(len(items), cv2.getNumThreads(), _MOST_THREADS)
    if threads < 2:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))


def both(first: Callable[[], First], second: Callable[[], Second]) -> tuple[First, Second]:
    results: list[Any] = each(call, (first, second))
    return results[0], results[1]
