"""What a result says of how it came about."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

import facetide


def test_notes_are_data_on_the_result_and_are_logged(woman, model, caplog):
    pair = np.hstack([woman(), woman()[:, ::-1]])
    result = facetide.age(pair, 60, sex="f", relative=model.portrait)
    largest, relative, subject = result.notes
    assert isinstance(largest, facetide.LargestFace) and largest.count == 2
    assert (relative.role, subject.role) == ("relative", "subject")
    assert (subject.age, subject.male) == (result.original.age, None)
    assert [note.text for note in result.notes] == caplog.messages


def test_jobs_in_two_threads_keep_their_own_notes(folder):
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(lambda name: facetide.age(folder / name, 50), ["woman.png", "girl.png"])
    assert [[note.age > 18 for note in result.notes] for result in results] == [[True], [False]]
