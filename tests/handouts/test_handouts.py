import hashlib
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
import typst
from PIL import Image
from pypdf import PdfReader
from skimage.data import astronaut

import facetide
from facetide.geometry.frames import Pyramid
from facetide.io.documents.typesetting import isolated
from facetide.io.provenance import SOURCE_TYPE
from facetide.landmarks.search import find_faces
from facetide.notes import Estimated
from facetide.pipeline.observation import quarter_turns

WOMAN = astronaut()[:256, 96:352]


@pytest.mark.parametrize(("paper", "points"), [("a4", (595, 842)), ("Letter", (612, 792))])
def test_a_poster_says_what_it_was_given_and_what_it_is(aged, paper, points, tmp_path, words):
    typed = '#read("a") $x$ *b* <c> \\n'
    details = dict(born=date(1960, 3, 28), missing_since="14 Jul 2001", case_number="A-17", contact=typed)
    (path,) = facetide.poster(aged, tmp_path / "p.pdf", name="Zoë Ngô", paper=paper, **details)
    for expected in ("Zoë Ngô", "28 March 1960", "14 July 2001", "A-17", typed, "Age-progressed to 70", "Age 40"):
        assert expected in words(path)
    (page,) = PdfReader(path).pages
    assert (round(page.mediabox.width), round(page.mediabox.height), len(page.images)) == (*points, 2)
    assert SOURCE_TYPE in PdfReader(path).metadata.subject
    assert facetide.poster(aged, tmp_path / "q.pdf", name="Zoë Ngô", paper=paper, **details)[0].read_bytes() == (
        path.read_bytes()
    )


def test_the_longest_words_fit_one_page_of_a_picture(aged, tmp_path):
    longest = dict(name="W" * 120, case_number="9" * 40, contact="Call us. " * 33, link="example.org/" + "x" * 288)
    longest |= dict(missing_from="m" * 120, height="h" * 40, build="b " * 20, marks="A scar. " * 25)
    facetide.poster(aged, tmp_path / "p.png", **longest, circumstances="She was seen there. " * 25, born="1960-03-28")
    page = Image.open(tmp_path / "p.png")
    assert page.size == (2480, 3508)
    assert np.array(page)[:, :140].min() == np.array(page)[:, -140:].min() == np.array(page)[-120:].min() == 255


@pytest.mark.parametrize(("name", "font"), [("प्रिया", "Noto Sans Devanagari"), ("สมชาย", "Thai"), ("李明", "CJK")])
def test_a_script_with_no_font_is_refused(aged, name, font, tmp_path, monkeypatch):
    built_in = typst.Fonts(include_system_fonts=False)
    monkeypatch.setattr(typst, "Fonts", lambda: built_in)
    for output in ("p.pdf", "p.png"):
        with pytest.raises(facetide.FacetideError, match=f"Install .*{font}"):
            facetide.poster(aged, tmp_path / output, name=name)
    assert not list(tmp_path.iterdir())


def test_a_telephone_number_is_held_left_to_right():
    assert isolated("משמר +972 (3) 555-0100\nb") == "\u2068משמר \u202d+972 (3) 555-0100\u202c\u2069\n\u2068b\u2069"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (dict(poster="p.pdf", name="x" * 121), "too long"),
        (dict(poster="p.pdf", name="a\0b"), "cannot be printed"),
        (dict(poster="p.pdf", born="2010-01-01", missing_since="2009-01-01"), "before the date of birth"),
        (dict(poster="p.pdf", paper="a3"), "a4, letter"),
        (dict(poster="p.pdf", report="p.pdf"), "one name"),
        (dict(poster="wall.png"), "never written over"),
        (dict(poster="p.pdf", language="klingon"), "Give a code"),
        (dict(poster="p.pdf", language="qq"), "no language has"),
        (dict(poster="p.pdf", label="bron=Geboren"), "Did you mean 'born'"),
        (dict(poster="p.pdf", label="prediction="), "needs one wording"),
        (dict(poster="p.pdf", label="progressed=Heute"), "no place for the age"),
        (dict(poster="p.pdf", label="date=DD/MM/YYYY"), "lacks a part"),
        (dict(poster="p.pdf", link="call us"), "not a web address"),
        (dict(poster="p.pdf", link="mailto:a@example.org"), "not a web address"),
        (dict(poster="p.pdf", link="example.org/" + "é" * 99), "too long for a QR code"),
        (dict(poster="girl.png", logo="girl.png"), "never written over"),
        (dict(output="girl.png", retouched="girl.png"), "never written over"),
        (dict(report="r.pdf", name="x" * 121), "too long"),
        (dict(layers="l.png"), ".psd"),
        (dict(output="o.png", name="Ann"), "Add --poster"),
    ],
)
def test_bad_requests_are_refused_before_a_face_is_looked_for(options, cause, folder, monkeypatch):
    monkeypatch.chdir(folder)
    with pytest.raises(facetide.UsageError, match=cause):
        facetide.age("wall.png", 30, **options)


def test_the_report_holds_the_hashes_the_model_and_the_estimate(command, folder, model, words):
    options = "--from 40 --sex f --to 60 --seed 3 -o o.png --poster p.pdf --layers l.psd --report r.pdf --name Ann"
    done = command("age", "woman.png", *options.split(), cwd=folder)
    assert done.stdout.split() == ["p.pdf", "l.psd", "o.png", "r.pdf"]
    text, estimate = words(folder / "r.pdf"), facetide.estimate(folder / "woman.png")
    for name in ("woman.png", "o.png", "p.pdf", "l.psd"):
        assert hashlib.sha256((folder / name).read_bytes()).hexdigest() in text
    for expected in (model.card["id"], "Seed 3", f"{estimate.low:.0f} to {estimate.high:.0f}", "never evidence"):
        assert expected in text


def test_a_table_writes_posters_but_not_over_one_another(folder, words):
    rows = ["input,output,from,to,sex,poster,name,report", "girl.png,a.png,7,20,f,p.pdf,Ann,r.pdf"]
    (folder / "jobs.csv").write_text("\n".join([*rows, "girl.png,b.png,7,20,f,p.pdf,Bea,"]))
    first, second = facetide.batch(folder / "jobs.csv")
    assert first.outputs == [folder / name for name in ("p.pdf", "a.png", "r.pdf")]
    assert "row 2 writes this file" in second.error
    assert "Ann" in words(folder / "p.pdf")
    assert "a.png" in words(folder / "r.pdf")


def test_a_report_names_a_model_that_was_extended_from_photos(model, tmp_path, words):
    own = replace(model, card={"id": "0wn1", "extends": model.card["id"], "scans": 0, "photos": 24})
    facetide.age(WOMAN, 50, from_age=40, sex="female", model=own, report=tmp_path / "r.pdf")
    assert "Identifier 0wn1" in words(tmp_path / "r.pdf")


def test_a_name_that_would_keep_its_braces_is_refused(aged, tmp_path):
    for call in (
        lambda: facetide.age(tmp_path / "clip.mp4", 70, output=tmp_path / "c_{age}.mp4"),
        lambda: facetide.age(WOMAN, 70, poster=tmp_path / "p_{age}.png"),
        lambda: facetide.age(WOMAN, 70, output=tmp_path / "a.png", report=tmp_path / "r_{host}.pdf"),
        lambda: facetide.poster(aged, tmp_path / "p_{host}.pdf"),
        lambda: facetide.report(aged, tmp_path / "r_{age}.pdf"),
    ):
        with pytest.raises(facetide.UsageError, match="is not filled in"):
            call()
    assert not list(tmp_path.iterdir())


def test_nobody_is_a_year_older_on_the_eve_of_a_birthday(tmp_path, words):
    dates = {"born": "2009-01-03", "taken": "2021-01-02", "on": "2027-01-02"}
    facetide.age(WOMAN, **dates, sex="f", poster=tmp_path / "p.pdf", report=tmp_path / "r.pdf")
    assert "Age 11" in words(tmp_path / "p.pdf") and "Age-progressed to 17" in words(tmp_path / "p.pdf")
    assert "11.9, as given" in words(tmp_path / "r.pdf") and "age 17.9" in words(tmp_path / "r.pdf")


def test_a_photo_is_never_taken_to_be_older_than_the_person_when_last_seen(tmp_path, words):
    dates = {"born": "2009-03-28", "missing_since": "2019-01-14"}
    aged = facetide.age(WOMAN, **dates, on="2027-01-02", also=WOMAN, poster=tmp_path / "p.pdf")
    assert "Age about 9" in words(tmp_path / "p.pdf") and "Age-progressed to 17" in words(tmp_path / "p.pdf")
    assert [round(note.age) for note in aged.notes if isinstance(note, Estimated)] == [9, 9]
    with pytest.raises(facetide.UsageError, match="was 9 when last seen"):
        facetide.poster(facetide.age(WOMAN, 17), tmp_path / "q.pdf", **dates)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_strips_animations_and_posters_show_a_turned_photo_upright(turns, tmp_path):
    aged = facetide.age(np.rot90(WOMAN, turns), [50, 60], from_age=40, sex="f", output=tmp_path / "a.gif")
    facetide.poster(aged, tmp_path / "p.pdf")
    printed = [each.image for each in PdfReader(tmp_path / "p.pdf").pages[0].images]
    for image in (aged.strip(), Image.open(tmp_path / "a.gif"), printed[0], printed[-1]):
        assert {quarter_turns(face) for face in find_faces(Pyramid(np.array(image.convert("RGB"))))} == {0}
    assert aged[0].to_array().shape == np.rot90(WOMAN, turns).shape
