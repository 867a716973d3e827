"""A person stays one person, whatever the footage does. The woman and the girl are told apart by where they are."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

import facetide
from facetide.io.video.reading import read_clip
from facetide.pipeline.clips.cast import cast_of, spoken
from facetide.tracking.track_file import read_track, write_track

KNOWN = {"from_age": 30, "sex": "female"}
HEAD = np.s_[24:216, 64:192]


@pytest.fixture(scope="module")
def stage(woman, model):
    """Draws the two heads on a wall, with their left edges at these columns. The girl is in front."""
    heads = woman()[HEAD], cv2.resize(model.portrait, (208, 208), interpolation=cv2.INTER_AREA)[8:200, 40:168]

    def draw(*columns):
        picture = np.full((192, 768, 3), 150, np.uint8)
        for head, column in zip(heads, columns, strict=True):
            if column is not None:
                picture[:, 128 + int(column) : 256 + int(column)] = head
        return np.ascontiguousarray(picture[:, 128:640])

    return draw


@pytest.fixture
def tracked(tmp_path, film):
    return lambda frames: facetide.track(film(tmp_path / "a.mkv", frames))


def columns(person):
    """The left edge of the head, by frame."""
    return {frame: person.points(index)[4, 0] - 64 for index, frame in enumerate(person.frames.tolist())}


def test_people_who_cross_keep_their_numbers(tracked, stage):
    path = np.linspace(40, 340, 31)
    behind, front = tracked([stage(column, 380 - column) for column in path]).people
    for person, truth in (behind, path), (front, 380 - path):
        found = columns(person)
        assert {*range(9), *range(22, 31)} <= set(found)
        assert max(abs(column - truth[frame]) for frame, column in found.items()) < 20


def test_a_person_is_followed_across_a_cut_a_flash_and_an_exit_into_the_dark(tracked, stage):
    flash, empty = cv2.convertScaleAbs(stage(40, 300), alpha=1.4, beta=50), stage(None, None)
    frames = [stage(40, 300)] * 3 + [flash] + [stage(40, 300)] * 3 + [stage(320, 20)] * 3
    track = tracked(frames + [empty] * 2 + [stage(180, None) // 2] * 3)
    woman, girl = track.people
    assert 3 not in track.cuts and 7 in track.cuts
    assert [*columns(woman).values()] == pytest.approx([40] * 7 + [320] * 3 + [180] * 3, abs=10)
    assert [*columns(girl).values()] == pytest.approx([300] * 7 + [20] * 3, abs=10)


def test_a_dissolve_keeps_two_people_apart(tracked, stage):
    shares = np.clip(np.arange(-14, 30) / 15, 0, 1)
    frames = [cv2.addWeighted(stage(180, None), 1 - share, stage(None, 180), share, 0) for share in shares]
    woman, girl = tracked(frames).people
    assert shares[woman.frames].max() < 0.6 and shares[girl.frames].min() > 0.3
    assert len(woman.frames) > 15 and len(girl.frames) > 15


def test_a_dissolve_that_the_whole_picture_does_not_show_gives_nobody_the_others_face(tracked, stage, monkeypatch):
    shares = np.clip(np.arange(-14, 30) / 15, 0, 1)
    frames = [cv2.addWeighted(stage(180, None), 1 - share, stage(None, 180), share, 0) for share in shares]
    monkeypatch.setattr("facetide.tracking.cuts._is_blend", lambda *_: False)
    woman, girl = tracked(frames).people
    assert shares[woman.frames].max() < 0.45 < 0.55 < shares[girl.frames].min()
    assert len(woman.frames) > 15 and len(girl.frames) > 15


def test_a_face_that_comes_in_is_tracked_from_its_first_frame(tracked, stage):
    _, girl = tracked([stage(40, None)] * 3 + [stage(40, 300)] * 5).people
    assert girl.frames.tolist() == [3, 4, 5, 6, 7]


def test_a_person_is_learned_once_and_changed_in_every_shot(tmp_path, film, stage):
    frames = [stage(40, 300)] * 3 + [stage(320, 20)] * 3
    aged = facetide.age(film(tmp_path / "a.mkv", frames), 75, face=1)
    first, *_, last = (cv2.absdiff(pixels, frame) for (_, pixels), frame in zip(aged, frames, strict=True))
    assert not first[:, 300:428].any() and not last[:, 20:148].any()
    assert last[:, 320:448].mean() == pytest.approx(first[:, 40:168].mean(), rel=0.15) and last.mean() > 0.5
    assert len(aged.notes) == 1


def test_twins_are_left_alone_after_a_cut_and_the_seconds_are_told(tmp_path, film, stage):
    def twins(left, right):
        return np.hstack([stage(left, None)[:, :256], stage(right, None)[:, 256:]])

    frames = [twins(20, 270)] * 5 + [twins(110, 370)] * 5
    aged = facetide.age(film(tmp_path / "a.mkv", frames), 75, face=1, **KNOWN)
    assert [(pixels != frame).any() for (_, pixels), frame in zip(aged, frames, strict=True)] == [1] * 5 + [0] * 5
    assert "from 0.2 to 0.4 s" in aged.notes[0].text


def test_the_command_shows_who_was_found(tmp_path, film, stage, command):
    clip = film(tmp_path / "a.mkv", [stage(40, None)] * 5 + [stage(320, 20)] * 5)
    lines = command("track", clip, "-o", "a.npz", cwd=tmp_path).stdout.splitlines()
    assert [line.split(";")[0] for line in lines] == [
        "face 1: 10 frames, from 0.0 to 0.4 s",
        "face 2: 5 frames, from 0.2 to 0.4 s",
        "a-people.png",
    ]
    sheet = np.array(Image.open(tmp_path / "a-people.png"))
    cast = cast_of(read_clip(clip), read_track(tmp_path / "a.npz"))
    places = [cv2.minMaxLoc(cv2.matchTemplate(sheet, one.picture, cv2.TM_SQDIFF))[2][0] for one in cast]
    assert places[0] < 50 < places[1] and cast[1].frame >= 5


def test_a_track_of_the_first_release_gets_its_people_recognised(tmp_path, tracked, stage):
    track = tracked([stage(40, 300)] * 3 + [stage(320, 20)] * 3)
    by_shot = [run for person in track.people for run in person.runs(track.cuts)]
    write_track(replace(track, people=[], unknown=by_shot), tmp_path / "new.npz")
    entries = dict(np.load(tmp_path / "new.npz"), version=1)
    del entries["people"]
    np.savez(tmp_path / "old.npz", **entries)
    assert [*map(columns, read_track(tmp_path / "old.npz").people)] == [*map(columns, track.people)]


def test_times_are_rounded_outward_and_joined():
    assert spoken([(0.04, 0.2), (0.24, 0.31), (61.0, 62.5)]) == "0.0 to 0.4 s, 61.0 to 62.5 s"
