"""Keeping BLAS and OpenCV to one thread.

A face's matrices are small, so more would only spin and take the codecs' cores. Their number also changes the rounding.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np  # noqa: F401  (the controller only finds a library that is already loaded)
from threadpoolctl import ThreadpoolController

_LIBRARIES = ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Also a decorator. The caller's setting comes back afterwards."""
    with _LIBRARIES.limit(limits=1, user_api="blas"):
        yield


@contextmanager
def one_opencv_thread() -> Iterator[None]:
    """For work on frame after frame, beside which the codecs already fill the cores."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)
