import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

import facetide
from facetide.errors import FacetideError, NoFaceError, UsageError
from facetide.io.images.points import write_points
from facetide.io.video.reading import read_clip
from facetide.motion.model import load_motion
from facetide.rendering.clips import carrier

KNOWN = {"from_age": 30, "sex": "female"}
FACE = np.s_[85:165, 95:160]
WALL = np.full((256, 256, 3), 150, np.uint8)


def pictures(changed):
    return np.array([pixels for _, pixels in changed], np.float32)


@pytest.fixture(scope="module")
def nodding(tmp_path_factory, film, woman):
    frames = [woman(2 * number, 0, number) for number in range(10)]
    return film(tmp_path_factory.mktemp("clip") / "nodding.mkv", frames, sound="flac"), np.array(frames)


def test_every_frame_is_aged_as_a_photo_is_and_wrinkles_stay_on_the_skin(nodding):
    path, frames = nodding
    aged = pictures(facetide.age(path, 75, **KNOWN))
    photo = facetide.age(frames[0], 75, **KNOWN)[0].to_array()
    effect = np.abs(photo - frames[0].astype(float))[FACE].mean()
    for number, picture in enumerate(aged):
        matrix = cv2.getRotationMatrix2D((128, 126), number, 1) + np.array([[0, 0, 2 * number], [0, 0, 0]])
        back = cv2.warpAffine(picture, matrix, (256, 256), flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
        assert np.abs(back - photo)[FACE].mean() < 0.45 * effect
        assert np.abs(back - aged[0])[FACE].mean() < 0.3 * effect


def test_a_clip_is_estimated_like_its_frames(nodding):
    assert facetide.estimate(nodding[0]).age == pytest.approx(facetide.estimate(nodding[1][5]).age, abs=4)


def test_a_still_face_does_not_shimmer(tmp_path, film, woman):
    noisy = (woman() + np.random.default_rng(0).normal(0, 3, (12, 256, 256, 3))).clip(0, 255).astype(np.uint8)
    aged = pictures(facetide.age(film(tmp_path / "a.mkv", noisy), 75, **KNOWN))
    assert aged.std(0)[FACE].mean() < 1.3 * noisy.std(0)[FACE].mean()


def test_faceless_frames_and_other_people_pass_through(tmp_path, film, woman, model):
    both = np.hstack([woman(), WALL, cv2.resize(model.portrait, (256, 256))])
    path = film(tmp_path / "a.mkv", [np.hstack([WALL] * 3)] * 8 + [both] * 2)
    for face, changed in ((1, [True, False]), (2, [False, True]), ("all", [True, True])):
        aged = pictures(facetide.age(path, 70, face=face, **KNOWN))
        assert (aged[:8] == 150).all()
        assert [(aged[9] != both)[:, part].any() for part in (np.s_[:256], np.s_[512:])] == changed
    with pytest.raises(NoFaceError, match="no face 3"):
        facetide.age(path, 70, face=3)


def test_nothing_is_drawn_on_what_passes_before_the_face(tmp_path, film, woman):
    frames = [np.pad(woman(), ((0, 128), (0, 128), (0, 0)), "edge") for _ in range(5)]
    frames[3][68:96, 100:156] = 40, 60, 200
    aged = pictures(facetide.transform(film(tmp_path / "a.mkv", frames), to=80, shape=0, **KNOWN))
    assert np.abs(aged - frames)[2, 76:88, 112:144].mean() > 2
    assert np.abs(aged - frames)[3, 76:88, 112:144].max() <= 1


def test_a_movie_shows_what_the_frames_do_even_if_it_is_stored_turned(tmp_path, film, woman):
    stored = [np.rot90(woman(3 * number)[:, 10:], -1) for number in range(3)]
    path = film(tmp_path / "a.mp4", stored, codec="libx264", pix_fmt="yuv420p", rotation=90)
    changed = facetide.age(path, 75, output=tmp_path / "out.mp4", **KNOWN)
    before, movie = ([frame.pixels[FACE] for frame in read_clip(file).frames()] for file in (path, *changed.saved))
    frames = pictures(changed)[:, *FACE]
    assert np.abs(movie - frames).mean() < 0.4 * np.abs(before - frames).mean()
    assert np.mean(movie, (0, 1, 2)) == pytest.approx(frames.mean((0, 1, 2)), abs=1.5)


def test_a_child_in_a_tight_frame_grows_as_in_a_photo_whose_figure_stays(tmp_path, film, woman, monkeypatch):
    monkeypatch.setattr("facetide.rendering.photo.CHILDHOOD", 0)  # only a still picture gets a grown figure
    tight, child = woman()[30:], {"from_age": 4, "sex": "female"}
    (frame,) = pictures(facetide.age(film(tmp_path / "a.mkv", [tight]), 35, **child))
    photo = facetide.age(tight, 35, **child)[0].to_array().astype(float)
    for part in np.s_[:], np.s_[105:130, 108:148]:  # the second is the mouth, which gets an adult's teeth
        assert np.abs(frame - photo)[part].mean() < 0.3 * np.abs(tight - photo)[part].mean()


def test_a_face_that_walks_in_is_aged_on_both_sides_at_once(tmp_path, film, woman):
    frames = [woman(step)[:, :200] for step in range(80, -1, -10)]
    aged = pictures(facetide.transform(film(tmp_path / "a.mkv", frames), to=80, shape=0, **KNOWN))
    changes = np.abs(aged - frames)
    assert changes[5, 40:165, 170:195].mean() > 0.8 * changes[8, 40:165, 140:165].mean() > 3


def test_a_small_patch_that_stays_changed_is_drawn_again(tmp_path, film, woman):
    shaded = woman()
    shaded[125:140, 100:115] //= 2
    frames = [woman()] * 11 + [shaded] * 9
    aged = pictures(facetide.transform(film(tmp_path / "a.mkv", frames, 100 * np.arange(20)), to=80, shape=0, **KNOWN))
    drawn = np.abs(aged - frames)[:, 129:136, 104:111].mean((1, 2, 3))
    assert drawn[12] < 0.5 < 2 < drawn[19]


def test_levels_add_motion_and_equal_groups_add_nothing(nodding):
    path, frames = nodding
    options = {"track": facetide.track(path), **KNOWN}
    still, moving = (
        pictures(facetide.transform(path, masculine=1, level=at, **options)) for at in ("identity", "dynamics")
    )
    assert 0 < np.abs(moving - still).mean() < np.abs(still - frames).mean()
    assert (
        np.abs(pictures(facetide.transform(path, groups="male:male", level="dynamics", **options)) - frames).max() == 0
    )
    assert np.abs(pictures(facetide.transform(path, groups="female:male", **options)) - frames).max() > 10


def test_the_command_retimes_by_the_groups_speeds(nodding, command, tmp_path):
    done = command("transform", nodding[0], "--masculine", "1", "--retime", "-o", "out.mp4", cwd=tmp_path)
    female, male = load_motion().speeds
    times = [frame.time for frame in read_clip(tmp_path / "out.mp4").frames()]
    assert times == pytest.approx(np.arange(10) * 0.04 * female / male, abs=1e-4)
    assert done.stdout == "out.mp4\n"
    assert "Drawing: 100%" in done.stderr


def test_the_same_input_gives_the_same_file_with_or_without_a_saved_track(nodding, tmp_path):
    facetide.track(nodding[0], output=tmp_path / "track.npz")
    facetide.age(nodding[0], 60, output=tmp_path / "a.mp4", **KNOWN)
    facetide.age(nodding[0], 60, track=tmp_path / "track.npz", output=tmp_path / "b.mp4", **KNOWN)
    assert (tmp_path / "a.mp4").read_bytes() == (tmp_path / "b.mp4").read_bytes()


def test_a_correction_is_kept_and_reaches_frames_that_look_alike(nodding, command, tmp_path):
    path = nodding[0]
    command("track", path, "--export", "4", "-o", "first.npz", cwd=tmp_path)
    assert np.array_equal(Image.open(tmp_path / "frame-4.png"), nodding[1][4])
    chin = np.add(json.loads((tmp_path / "frame-4-face-1.json").read_text())["points"]["152"], (0, 5))
    write_points(tmp_path / "chin.json", chin[None], [152])
    first = facetide.track(path, track=tmp_path / "first.npz").people[0]
    facetide.track(path, points=f"{tmp_path / 'chin.json'}@4", output=tmp_path / "second.npz")
    second = facetide.track(path, track=tmp_path / "second.npz").people[0]
    assert [second.points(index)[152, 1] - first.points(index)[152, 1] for index in (0, 4, 9)] == pytest.approx(
        [5] * 3, abs=1
    )
    third = facetide.track(path, track=tmp_path / "second.npz", points=(tmp_path / "frame-4-face-1.json", 5))
    assert [correction.frame for correction in third.corrections] == [4, 5]
    assert len(pictures(facetide.age(path, 60, track=third, **KNOWN))) == 10


def test_wrong_requests_are_explained(nodding, tmp_path, film):
    path, wall = nodding[0], film(tmp_path / "wall.mkv", [WALL] * 2)
    for error, message, call in (
        (NoFaceError, "no face was found", lambda: facetide.age(wall, 60, output=tmp_path / "out.mp4")),
        (UsageError, "one age", lambda: facetide.age(path, "20,30")),
        (UsageError, "for photos", lambda: facetide.age(path, 60, turn=30)),
        (UsageError, "female, male", lambda: facetide.transform(path, groups="young:old")),
        (FacetideError, "another clip", lambda: facetide.age(wall, 60, track=facetide.track(path))),
        (FacetideError, "no frame 99", lambda: facetide.track(path, export=99, output=tmp_path / "track.npz")),
    ):
        with pytest.raises(error, match=message):
            call()
    assert list(tmp_path.iterdir()) == [wall]


def test_a_motion_model_is_learned_from_a_table_with_any_groups(nodding, tmp_path, film, woman, command):
    rows = ["file,person,Mood", "missing.mkv,e,calm"]
    for number, (name, mood) in enumerate(zip("abcd", ["calm", "calm", "lively", "lively"], strict=True)):
        film(tmp_path / f"{name}.mkv", [woman(0, 0, number * np.sin(step)) for step in range(13)])
        rows.append(f"{name}.mkv,{name},{mood}")
    (tmp_path / "clips.csv").write_text("\n".join(rows))
    done = command("train", "clips.csv", "--group", "Mood", "--poses", "poses.png", "-o", "own.npz", cwd=tmp_path)
    assert json.loads(done.stdout)["people"] == {"calm": 2, "lively": 2}
    assert "Skipped clips.csv, row 2: missing.mkv" in done.stderr
    assert len(cv2.imread(tmp_path / "poses.png")) > 4 * 192
    assert facetide.transform(nodding[0], groups="calm:lively", retime=True, motion=tmp_path / "own.npz").tempo > 1


def test_an_exported_frame_replaces_only_an_exported_frame(nodding, tmp_path):
    still, output = tmp_path / "frame-0.png", tmp_path / "track.npz"
    Image.fromarray(WALL).save(still)
    with pytest.raises(UsageError, match="did not make it"):
        facetide.track(nodding[0], export=0, output=output)
    assert (np.array(Image.open(still)) == WALL).all() and not output.exists()
    still.unlink()
    facetide.track(nodding[0], track=facetide.track(nodding[0], export=0, output=output), export=0, output=output)
    np.testing.assert_array_equal(Image.open(still), nodding[1][0])


def test_frames_that_are_passed_on_show_what_fitted_ones_would(tmp_path, film, woman, monkeypatch):
    frames = [woman(0.7 * number, 0, 0.2 * number) for number in range(12)]
    path = film(tmp_path / "a.mkv", frames)
    changed = facetide.age(path, 75, **KNOWN)
    passed_on = pictures(changed)
    monkeypatch.setattr(carrier, "CARRYING", replace(carrier.CARRYING, longest=0))
    fitted = pictures(changed)
    gaps, effects = (np.abs(fitted - other)[:, *FACE].mean((1, 2, 3)) for other in (passed_on, frames))
    assert 0 < (gaps / effects).max() < 0.2


def test_a_key_frame_serves_again_when_its_pose_returns(tmp_path, film, woman):
    near = cv2.warpAffine(woman(), cv2.getRotationMatrix2D((128, 126), 0, 1.25), (256, 256))
    frames = [
        cv2.warpAffine(
            near, cv2.getRotationMatrix2D((128, 126), 0, 0.97**step), (256, 256), borderMode=cv2.BORDER_REPLICATE
        )
        for step in range(10)
    ]
    changed = facetide.age(film(tmp_path / "a.mkv", frames[1:] + frames[::-1], 100 * np.arange(19)), 75, **KNOWN)
    overlays = [edit.key.overlay for _, (edit,) in changed._edited()]
    assert overlays[9] is not overlays[0] and overlays[-1] is overlays[0]


def test_a_flash_leaves_no_trace_in_later_frames(tmp_path, film, woman):
    dim = cv2.convertScaleAbs(woman(), alpha=0.7)
    frames = [dim] * 7 + [cv2.convertScaleAbs(dim, alpha=1.6, beta=70)] + [dim] * 3
    aged = pictures(facetide.age(film(tmp_path / "a.mkv", frames), 75, **KNOWN))
    assert np.abs(aged[8:] - aged[6])[:, *FACE].mean() < 0.2 * np.abs(aged[6] - dim)[FACE].mean()


def test_hair_that_is_lost_leaves_no_strands_as_it_moves(tmp_path, film, woman):
    random, top = np.random.default_rng(0), np.s_[40:60, 110:146]
    frames = [woman().astype(float) for _ in range(3)]
    for frame in frames:
        frame[top] += random.normal(0, 8, (20, 36, 1))
    path = film(tmp_path / "a.mkv", [frame.clip(0, 255).astype(np.uint8) for frame in frames])
    bald = pictures(facetide.age(path, 70, from_age=30, sex="male", hair_loss=1))
    assert bald.std(0)[top].mean() < 0.3 * np.std(frames, 0)[top].mean()
