import cv2
import numpy as np
import pytest
from skimage.data import astronaut

import facetide
from facetide.cores import both, each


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
