import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import cv2
import numpy as np
import pytest
from skimage.data import astronaut
from threadpoolctl import threadpool_info, threadpool_limits

import facetide
from facetide.cores import both, each, one_blas_thread, one_opencv_thread, shared_property, streamed
from facetide.notes import noting, tell
from facetide.rendering import photo


def test_results_keep_their_order_when_work_is_nested():
    assert each(lambda n: both(lambda: n, lambda: -n), range(20)) == [(n, -n) for n in range(20)]


def test_an_error_on_another_core_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        both(lambda: 1, lambda: 1 / 0)


def test_one_core_gives_the_same_pixels_as_several():
    threads, pictures = cv2.getNumThreads(), []
    try:
        for cores in 1, 4:
            cv2.setNumThreads(cores)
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


def test_the_hosts_threads_come_back_after_calls_that_overlap():
    def counts():
        return cv2.getNumThreads(), max(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")

    with threadpool_limits(2):
        before = counts()
        for place, limit in enumerate([one_opencv_thread, one_blas_thread]):
            first, second = limit(), limit()
            first.__enter__(), second.__enter__()
            first.__exit__(None, None, None)
            assert counts()[place] == 1
            second.__exit__(None, None, None)
            assert counts() == before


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


def test_two_threads_share_one_painter(monkeypatch):
    made, reduced_fit = [], photo.reduced_fit

    def slowly(*arguments):
        made.append(arguments)
        time.sleep(0.1)
        return reduced_fit(*arguments)

    monkeypatch.setattr(photo, "reduced_fit", slowly)
    facetide.age(astronaut(), 70, from_age=40, sex="female")[0].to_array()
    assert len(made) == 1


@pytest.mark.parametrize(("options", "times"), [({}, 1), ({"method": "linear"}, 0), ({"colour": 0}, 0)])
def test_hair_is_prepared_only_if_it_changes(options, times, monkeypatch):
    calls = []
    monkeypatch.setattr("facetide.rendering.crop.prepare_hair", lambda *given, **named: calls.append(given))
    facetide.transform(astronaut(), to=70, from_age=40, sex="female", **options)[0].to_array()
    assert len(calls) == times


def test_the_first_error_is_the_one_raised():
    with pytest.raises(KeyError, match="1"):
        each(lambda key: {0: 0}[key], range(9))


def test_notes_told_on_another_core_are_collected():
    with noting() as notes:
        each(lambda number: (time.sleep(0.01), tell("note %d", number)), range(4))
    assert sorted(note.text for note in notes) == [f"note {number}" for number in range(4)]


class Meeting:
    barrier, calls = threading.Barrier(2, timeout=30), 0

    @shared_property
    def value(self):
        self.calls += 1
        self.barrier.wait()  # for the other object's turn
        return self.calls


def test_a_shared_property_is_computed_once_and_objects_do_not_wait_for_each_other():
    first, second = Meeting(), Meeting()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda one: one.value, [first, first, second, second])) == [1] * 4
    assert pickle.loads(pickle.dumps(first)).value == 1


def test_a_stream_keeps_its_order_and_takes_only_a_few_items_ahead():
    numbers = count()
    assert list(islice(streamed(lambda number: -number, numbers), 5)) == [0, -1, -2, -3, -4]
    assert next(numbers) <= 8


def test_aging_a_photo_loads_nothing_of_portraits_handouts_or_scipy():
    script = """
import sys, facetide
facetide.age(facetide.load_model().portrait, 70, from_age=7, sex="female")[0].to_array()
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "facetide.rendering.photo" in loaded
    assert not loaded & {"facetide.portrait.model", "facetide.handouts.poster", "facetide.handouts.layers", "scipy"}


def test_a_photo_is_fitted_only_once_a_picture_needs_it():
    result = facetide.age(astronaut(), 70)
    assert "fit" not in vars(result.observation)
    result[0].to_array()
    assert "fit" in vars(result.observation)
