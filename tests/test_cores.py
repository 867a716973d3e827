import subprocess
import sys
import threading

import cv2
import numpy as np
import pytest
from skimage.data import astronaut

import facetide
from facetide.cores import both, each, one_opencv_thread


def test_results_keep_their_order_when_work_is_nested():
    assert each(lambda n: both(lambda: n, lambda: -n), range(20)) == [(n, -n) for n in range(20)]


def test_an_error_on_another_core_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        both(lambda: 1, lambda: 1 / 0)


def test_one_core_gives_the_same_pixels_as_several():
    threads, pictures = cv2.getNumThreads(), []
    try:
        for count in 1, 4:
            cv2.setNumThreads(count)
            pictures.append(facetide.age(astronaut(), 70, from_age=40, sex="female")[0].to_array())
    finally:
        cv2.setNumThreads(threads)
    np.testing.assert_array_equal(*pictures)


def test_one_opencv_thread_keeps_shared_work_in_the_caller_and_is_undone():
    before = cv2.getNumThreads()
    with one_opencv_thread():
        assert cv2.getNumThreads() == 1
        assert set(each(lambda _: threading.get_ident(), range(50))) == {threading.get_ident()}
    assert cv2.getNumThreads() == before


def test_the_blas_that_scipy_brings_later_is_limited_too():
    script = """
from threadpoolctl import threadpool_info, threadpool_limits
from facetide.cores import one_blas_thread
with one_blas_thread():
    import scipy.linalg
with threadpool_limits(2), one_blas_thread():
    print(max(library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1"
