import cv2
import numpy as np
import pytest

from facetide.io.video.reading import read_clip
from facetide.tracking.follow import follow


@pytest.fixture
def tracked(tmp_path, film):
    return lambda frames: follow(read_clip(film(tmp_path / "a.mkv", frames)).frames())


def test_landmarks_follow_a_shaking_face_without_jitter_or_lag(tracked, woman):
    random, shifts = np.random.default_rng(0), 8 * np.sin(np.arange(20) / 2)
    noisy = [(woman(shift) + random.normal(0, 6, (256, 256, 3))).clip(0, 255).astype(np.uint8) for shift in shifts]
    track = tracked(noisy)
    (person,) = track.people
    held = np.array([person.points(index)[:, :2] - (shift, 0) for index, shift in enumerate(shifts)])
    assert track.cuts.tolist() == [0]
    assert held.std(0).mean() < 0.15  # a lag of one frame would give 1.4


def test_a_cut_starts_a_new_shot_with_a_new_person(tracked, woman, model):
    track = tracked([woman()] * 8 + [cv2.resize(model.portrait, (256, 256))] * 4)
    assert track.cuts.tolist() == [0, 8]
    assert [(person.shot, person.frames.tolist()) for person in track.people] == [(0, [*range(8)]), (1, [8, 9, 10, 11])]


def test_a_face_that_is_hidden_and_returns_is_the_same_person(tracked, woman):
    def scene(hidden):
        picture = np.pad(woman(), ((0, 128), (0, 256), (0, 0)), "edge")
        picture[60:190, 70:190] = 150 if hidden else picture[60:190, 70:190]
        return picture

    (person,) = tracked([scene(4 <= number < 8) for number in range(14)]).people
    assert not {4, 5, 6, 7} & set(person.frames)
    assert {0, 1, 2, 3, 10, 11, 12, 13} <= set(person.frames)


def test_people_are_counted_from_the_left(tracked, woman, model):
    people = tracked([np.hstack([woman(), cv2.resize(model.portrait, (256, 256))])] * 3).people
    assert [person.points(2)[4, 0] for person in people] == pytest.approx([128, 384], abs=8)
