import cv2
import numpy as np
import pytest

from facetide.io.video.reading import read_clip
from facetide.tracking import tracklet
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
    assert [person.frames.tolist() for person in track.people] == [[*range(8)], [8, 9, 10, 11]]


def test_a_face_that_is_hidden_and_returns_is_the_same_person(tracked, woman):
    def scene(hidden):
        picture = np.pad(woman(), ((0, 128), (0, 256), (0, 0)), "edge")
        picture[60:190, 70:190] = 150 if hidden else picture[60:190, 70:190]
        return picture

    (person,) = tracked([scene(4 <= number < 8) for number in range(14)]).people
    assert not {4, 5, 6, 7} & set(person.frames)
    assert {0, 1, 2, 3, 10, 11, 12, 13} <= set(person.frames)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_in_a_turned_clip_a_face_is_found_again_and_so_is_one_that_joins(tracked, woman, model, quarters):
    wall, girl = np.full((256, 256, 3), 150, np.uint8), cv2.resize(model.portrait, (256, 256))
    frames = [np.hstack([woman(), wall])] * 2 + [np.hstack([wall, wall])] * 2 + [np.hstack([woman(), wall])] * 4
    frames += [np.hstack([woman(), girl])] * 12
    people = tracked([np.rot90(frame, quarters) for frame in frames]).people
    shown = np.bincount(np.hstack([person.frames for person in people]), minlength=20)
    assert shown[[0, 3, 7, 19]].tolist() == [1, 0, 1, 2]
    assert min(person.presence.min() for person in people) > 10


def test_people_are_counted_from_the_left(tracked, woman, model):
    people = tracked([np.hstack([woman(), cv2.resize(model.portrait, (256, 256))])] * 3).people
    assert [person.points(2)[4, 0] for person in people] == pytest.approx([128, 384], abs=8)


def test_flow_stands_in_for_the_network_until_something_covers_the_face(tracked, woman, monkeypatch):
    runs, network = [], tracklet.mesh_in_crop
    monkeypatch.setattr(tracklet, "mesh_in_crop", lambda *given: runs.append(1) or network(*given))
    frames = [woman(step) for step in range(16)]
    tracked(frames)
    assert len(runs) <= 6
    runs.clear()
    for frame in frames[::2]:
        frame[140:160, 110:160] = 30
    tracked(frames)
    assert len(runs) >= 16
