import datetime
import json
import os
import zipfile
from fractions import Fraction
from io import BytesIO

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import facetide
from facetide.io.documents.case import AddedPhoto, Look, Mark, Notice, Stroke, read_case


@pytest.fixture
def saved(folder):
    with facetide.new_case(folder / "woman.png") as case:
        case.update(from_age=35, sex="female", to=70)
        case.save(folder / "her.facetide")
    return folder / "her.facetide"


def rewritten(path, edit):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members.pop("case.json"))
    edit(document, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {"case.json": json.dumps(document)}).items():
            archive.writestr(name, data)
    return path


def test_the_command_draws_a_case_as_age_would_with_the_photo_gone(command, folder, saved):
    expected = facetide.age(folder / "woman.png", 70, from_age=35, sex="female")[0].to_array()
    (folder / "woman.png").unlink()
    done = command("render", saved, "-o", "again.png", "--poster", "poster.pdf", cwd=folder)
    assert done.stdout.split() == ["poster.pdf", "again.png"]
    assert np.array_equal(Image.open(folder / "again.png"), expected)


def test_everything_in_a_case_comes_back(folder, saved):
    with facetide.open_case(saved) as case:
        plain = case.preview()
        chin = case.view.observation.landmarks.points[152, :2] + np.array([0.0, 5])
        case.update(
            marks=(Mark(152, *chin.tolist()),),
            protect=(Stroke(8, ((140, 120), (145, 125))),),
            relatives=(AddedPhoto(case.add(folder / "girl.png"), 7),),
            look=Look(colour=0.5, emotion="sad"),
            notice=Notice(name="李 <b>Ann</b>"),
        )
        assert case.view.observation.landmarks.points[152, 1] == pytest.approx(chin[1], abs=1)
        case.save(saved)
        settings, preview, working = case.settings, case.preview(), case.folder
    assert not working.exists()
    with facetide.open_case(saved) as again:
        assert again.settings == settings
        assert np.array_equal(again.preview(), preview)
        assert not np.array_equal(preview, plain)


def test_a_date_of_birth_keeps_the_age_up_to_date(saved):
    born = datetime.date.today() - datetime.timedelta(round(50 * 365.25))
    with facetide.open_case(saved) as case:
        case.update(to=None, born=str(born), taken=str(born + datetime.timedelta(round(30 * 365.25))))
        assert (case.from_age, case.age) == pytest.approx((30, 50), abs=0.02)


def test_a_failed_save_leaves_the_last_one_whole(saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with facetide.open_case(saved) as case, pytest.raises(facetide.FacetideError, match="No space"):
        case.update(to=20)
        case.save(saved)
    assert read_case(saved).settings.to == 70
    assert not list(saved.parent.glob(".facetide*"))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda document, _: document.update(version=3, settings=None), "newer facetide"),
        (lambda document, _: document.update(format="other"), "not a facetide case"),
        (lambda document, _: document["settings"].update(source="../../woman.png"), "damaged"),
        (lambda document, _: document["settings"].update(to="old"), r"damaged .*got `str`.*settings\.to"),
        (lambda _, members: members.clear(), "damaged"),
        (lambda _, members: members.update(dict.fromkeys(members, b"another picture")), "damaged"),
    ],
)
def test_a_bad_case_is_refused_in_one_line(saved, edit, message):
    with pytest.raises(facetide.FacetideError, match=message):
        facetide.open_case(rewritten(saved, edit))


@pytest.mark.parametrize("name", ["..", "a\\b:{age}@7.png", "顔" * 200 + ".png", ".png", "a\n.png", "x. "])
def test_any_file_name_can_be_kept(tmp_path, name):
    with facetide.new_case(name, BytesIO(b"bytes")) as case:
        case.save(tmp_path / "odd.facetide")
    with facetide.open_case(tmp_path / "odd.facetide") as case:
        assert case.source.read_bytes() == b"bytes"
        assert case.source.parent.parent == case.folder


def test_a_clip_is_corrected_on_a_frame_and_exported(tmp_path, film, woman):
    with facetide.new_case(film(tmp_path / "walk.mkv", [woman(2 * n) for n in range(6)])) as case:
        first = case.view.observation.landmarks.points[4, :2]
        case.update(born="1960-03-28", notice=Notice(missing_since="2001-07-14"))
        case.update(frame=4, from_age=35, sex="female", to=70)
        nose = case.view.observation.landmarks.points[4, :2]
        assert nose - first == pytest.approx([8, 0], abs=1.5)
        case.update(marks=(Mark(4, float(nose[0]) + 5, float(nose[1]), frame=4),))
        assert case.view.observation.landmarks.points[4, 0] == pytest.approx(nose[0] + 5, abs=1.5)
        assert len(facetide.render(case, tmp_path / "{frame}.png")) == case.view.frames == 6


def test_the_dates_of_a_case_limit_the_age_in_its_photo(saved):
    with facetide.open_case(saved) as case:
        case.update(from_age=None, born="2009-03-28", notice=Notice(missing_since="2018-07-14"))
        assert case.sitting.person.age == pytest.approx(9.3, abs=0.01)
        case.update(born=None, taken=str(datetime.date.today() + datetime.timedelta(1)))
        with pytest.raises(facetide.UsageError, match="future"):
            case.preview()


def test_marks_of_version_1_follow_a_clip_whose_pixels_are_not_square(tmp_path, woman):
    with av.open(tmp_path / "wide.mp4", "w") as file:
        stream = file.add_stream("mpeg4", 25, width=192, height=256)
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(woman()[:, :192]), "rgb24")
        file.mux([*stream.encode(frame), *stream.encode()])
    with facetide.new_case(tmp_path / "wide.mp4") as case:
        case.update(marks=(Mark(4, 89.5, 120),))
        case.save(path := tmp_path / "old.facetide")
    rewritten(path, lambda document, _: document.update(version=1))
    for _ in range(2):
        with facetide.open_case(path) as case:
            assert (case.settings.marks[0].x, case.settings.marks[0].y) == pytest.approx((119.5, 120))
            case.save(path)


def test_a_face_in_a_group_is_chosen_alike_by_a_case_a_call_and_a_batch(folder, saved, woman):
    girl = np.asarray(Image.open(folder / "girl.png").resize((256, 256)))
    Image.fromarray(np.hstack([girl, woman()])).save(folder / "pair.png")
    (folder / "jobs.csv").write_text("input,output,from,sex,to,relative\nwoman.png,row.png,35,f,70,pair.png#2@40")
    (row,) = facetide.batch(folder / "jobs.csv")
    with facetide.open_case(saved) as case:
        case.update(relatives=(AddedPhoto(case.add(folder / "pair.png"), 40, face=2),))
        facetide.render(case, folder / "case.png")
    photo, known = folder / "woman.png", {"from_age": 35, "sex": "female"}
    first, second = (facetide.age(photo, 70, **known, relative=f"{folder}/pair.png#{n}@40") for n in (1, 2))
    assert np.array_equal(Image.open(folder / "case.png"), second[0].to_array())
    assert np.array_equal(Image.open(row.outputs[0]), second[0].to_array())
    assert not np.array_equal(first[0].to_array(), second[0].to_array())
    with pytest.raises(facetide.UsageError, match="never written over"):
        facetide.age(photo, 70, into=f"{folder}/pair.png#2", output=folder / "pair.png")


def test_a_turned_print_gives_what_the_upright_one_does(folder, saved):
    Image.open(folder / "woman.png").rotate(-90).save(folder / "side.png")
    with facetide.new_case(folder / "side.png") as case:
        case.update(from_age=35, sex="female", to=70, turns=1)
        turned, level = facetide.render(case, folder / "a.png") + facetide.render(saved, folder / "b.png")
    assert np.array_equal(Image.open(turned), Image.open(level))


def test_a_face_of_version_1_is_counted_within_its_shot(tmp_path, film, woman, model):
    girl = cv2.resize(model.portrait, (256, 256), interpolation=cv2.INTER_AREA)
    with facetide.new_case(film(tmp_path / "cut.mkv", [woman()] * 5 + [girl] * 5)) as case:
        case.update(face=1, frame=7)
        case.save(path := tmp_path / "old.facetide")
    with facetide.open_case(rewritten(path, lambda document, _: document.update(version=1))) as case:
        assert (case.settings.face, case.view.observation is not None) == (2, True)


@pytest.mark.parametrize(
    ("settings", "view"),
    [
        ({"to": 12.9}, {}),
        ({"to": 13}, {"portrait": True}),
        ({"to": 25, "look": Look(own_photo=True)}, {}),
        ({"to": 9, "look": Look(portrait=True, hairstyle="bob")}, {"portrait": True, "hairstyle": "bob"}),
    ],
)
def test_a_child_who_grows_by_six_years_is_a_portrait_unless_the_case_says_otherwise(folder, settings, view):
    with facetide.new_case(folder / "girl.png") as case:
        case.update(from_age=7, sex="female", **settings)
        facetide.render(case, folder / "drawn.png")
    expected = facetide.age(folder / "girl.png", settings["to"], from_age=7, sex="female", **view)[0].to_array()
    assert np.array_equal(Image.open(folder / "drawn.png"), expected)


def test_a_host_in_use_wins_over_the_portrait_and_the_report_names_every_input(command, folder):
    with facetide.new_case(folder / "girl.png") as case:
        host = AddedPhoto(case.add(folder / "woman.png"), face=1)
        case.update(from_age=7, to=30, hosts=(host,), host=host.file, look=Look(portrait=True, weight=0.5))
        case.save(folder / "her.facetide")
    command("render", "her.facetide", "-o", "a.png", "--report", "a.pdf", cwd=folder)
    assert Image.open(folder / "a.png").size == Image.open(folder / "woman.png").size
    text = "".join(page.extract_text() for page in PdfReader(folder / "a.pdf").pages)
    assert all(word in text for word in ("girl.png", "woman.png", "a.png", "Weight"))
