from dataclasses import replace
from datetime import date

import cv2
import numpy as np
import pytest
import typst
from PIL import Image
from pypdf import PdfReader

import facetide
from facetide.geometry.box import Box
from facetide.handouts.framing import with_whole_heads
from facetide.handouts.wording import Wording
from facetide.io.images.photo import read_photo
from facetide.portrait.palette import EYE_COLOURS, HAIR_COLOURS

LINK = "https://example.org/cases/17?from=poster"
DETAILS = dict(
    missing_from="Victoria Park", height="1.32 m", build="Slim", marks="A scar", circumstances="By the lake", link=LINK
)


def runs(path):
    """Each stretch of a page's text, with its size in points, its font and its height on the page."""
    found = []

    def visit(text, outer, inner, font, size):
        if text := "".join(filter(str.isprintable, text)).strip():
            found.append((text, size * abs(inner[0] * outer[0]), font["/BaseFont"], inner[5] * outer[3] + outer[5]))

    PdfReader(path).pages[0].extract_text(visitor_text=visit)
    return found


@pytest.fixture
def built_in_fonts(monkeypatch):
    fonts = typst.Fonts(include_system_fonts=False)
    monkeypatch.setattr(typst, "Fonts", lambda: fonts)


def test_each_detail_is_printed_only_if_it_is_given(aged, words, tmp_path):
    full = words(facetide.poster(aged, tmp_path / "full.pdf", **DETAILS)[0])
    bare = words(facetide.poster(aged, tmp_path / "bare.pdf")[0])
    for label in ("Missing from", "Height", "Build", "Distinguishing marks", "Circumstances", "any information"):
        assert label in full and label not in bare
    assert all(value in full for value in (*DETAILS.values(), "Sex Female"))


@pytest.mark.parametrize("name", ["heading", "missing_from", "height", "build", "marks", "circumstances"])
def test_a_detail_is_never_read_as_markup(aged, words, name, tmp_path):
    typed = '#panic("a") $x$ *b* {age} \\n'
    assert typed in words(facetide.poster(aged, tmp_path / "p.pdf", **{name: typed})[0])


@pytest.mark.parametrize(
    ("link", "opened"), [(LINK, LINK), ("www.example.org/fälle/17", "https://www.example.org/f%C3%A4lle/17")]
)
def test_the_printed_code_opens_the_address_and_the_logo_keeps_its_transparency(aged, link, opened, tmp_path):
    logo = np.zeros((40, 80, 4), np.uint8)
    logo[:, :40] = 0, 0, 255, 255
    page = np.array(Image.open(facetide.poster(aged, tmp_path / "p.png", link=link, logo=logo)[0]))
    assert cv2.QRCodeDetector().detectAndDecode(page[-900:, -900:])[0] == opened
    rows, columns = np.nonzero((page[:600] == (0, 0, 255)).all(2))
    assert np.ptp(rows) == pytest.approx(np.ptp(columns), rel=0.03)
    assert page[rows.min() : rows.max(), columns.max() + 20 : columns.max() + 200].min() == 255


@pytest.mark.parametrize(
    ("language", "day", "caption", "baby"),
    [
        ("en", "28 March 2009", "Age-progressed to 17", "Age 8 months"),
        ("en-us", "March 28, 2009", "Age-progressed to 17", "Age 8 months"),
        ("es", "28 de marzo de 2009", "Progresión de edad: 17 años", "Edad: 8 meses"),
        ("fr", "28 mars 2009", "Portrait vieilli : 17 ans", "Âge : 8 mois"),
        ("de", "28. März 2009", "Mögliches Aussehen: 17 Jahre", "Alter: 8 Monate"),
        ("pt-br", "28 de março de 2009", "Progressão de idade: 17 anos", "Idade: 8 meses"),
        ("ar", "28 مارس 2009", "الشكل المتوقع بعمر 17 سنة", "العمر: 8 أشهر"),
    ],
)
def test_each_language_has_every_label_and_its_own_dates_and_ages(language, day, caption, baby):
    wording = Wording.of(language)
    said = wording.day(date(2009, 3, 28)), wording.with_age("progressed", 17 * 12 + 11), wording.with_age("age", 8)
    assert [" ".join(text.split()) for text in said] == [day, caption, baby]
    assert {*wording.labels, "years"} == {*Wording.of("en").labels}


def test_a_poster_in_another_language_takes_ones_own_labels(command, folder, words):
    options = ["--from", 40, "--sex", "f", "--to", 60, "--born", "1960-03-08", "--language", "DE", "--poster", "p.pdf"]
    labels = ["--label", "Born = Geburtstag", "--label", "date={day}.{month}.{year}"]
    command("age", "woman.png", *options, *labels, cwd=folder)
    for expected in ("VERMISST", "Geburtstag 08.03.1960", "Geschlecht Weiblich", "60 Jahre", "kein Identitätsnachweis"):
        assert expected in words(folder / "p.pdf")


def test_a_language_without_labels_gets_its_dates_and_a_note(aged, words, tmp_path, caplog):
    text = words(facetide.poster(aged, tmp_path / "p.pdf", language="nl", born="1960-03-28")[0])
    assert "Born 28 maart 1960" in text and "no labels in Dutch" in caplog.text


def test_an_arabic_poster_runs_from_the_right(aged, built_in_fonts, tmp_path):
    def darker_side(language):
        page = Image.open(facetide.poster(aged, tmp_path / "p.png", language=language, layout="square")[0])
        return np.nonzero((np.array(page) == 25).all(2))[1].mean() / page.width

    assert darker_side("ar") < 0.4 < 0.6 < darker_side("en")


@pytest.mark.parametrize(("layout", "size"), [("square", (1080, 1080)), ("upright", (1080, 1920))])
def test_pictures_for_phones(aged, layout, size, words, tmp_path):
    options = dict(layout=layout, name="Ann Lee", contact="555 0100", **DETAILS)
    assert Image.open(facetide.poster(aged, tmp_path / "p.jpg", **options)[0]).size == size
    text = words(facetide.poster(aged, tmp_path / "p.pdf", **options)[0])
    assert all(expected in text for expected in ("Ann Lee", "555 0100", "Victoria Park", LINK, "not evidence"))
    assert ("By the lake" in text) == (layout == "upright")


def test_words_that_would_crowd_out_the_pictures_are_refused(aged, tmp_path):
    long = dict(contact="W" * 300, link="example.org/" + "W" * 288, missing_from="W" * 120, name="W" * 120)
    with pytest.raises(facetide.UsageError, match="too little room"):
        facetide.poster(aged, tmp_path / "p.png", layout="square", **long)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("letters", ["ご連絡くださいませ警視庁", "xyzxyzxyzxyz"])
def test_a_long_contact_without_spaces_is_wrapped_at_a_size_that_can_be_read(aged, letters, tmp_path):
    try:
        (path,) = facetide.poster(aged, tmp_path / "p.pdf", contact=letters * 20)
    except facetide.FacetideError as error:
        assert "Install Noto Sans CJK" in str(error)
        pytest.skip("no font for Japanese")
    lines = [run for run in runs(path) if set(run[0]) <= {*letters, " "}]
    assert len({height for *_, height in lines}) > 2 and min(size for _, size, *_ in lines) >= 11


@pytest.mark.parametrize("before", range(14, 34, 4))
def test_a_telephone_number_stays_on_one_line(aged, before, tmp_path):
    (path,) = facetide.poster(aged, tmp_path / "p.pdf", contact="n" * before + " 020 7946 0958 at any hour of the day")
    assert any("020 7946 0958" in text for text, *_ in runs(path))


def test_a_word_is_set_in_one_font_though_the_first_choice_has_most_of_its_letters(aged, built_in_fonts, tmp_path):
    (path,) = facetide.poster(aged, tmp_path / "p.pdf", name="ЖЯѨЮ", font="DejaVu Sans Mono")
    assert len({font for text, _, font, _ in runs(path) if set(text) & set("ЖЯѨЮ")}) == 1


@pytest.mark.parametrize(
    ("age", "dates", "caption"),
    [
        (0.67, {}, "Age 8 months"),
        (0.08, dict(born="2020-01-15", taken="2020-02-15"), "Age 1 month "),
        (0.67, dict(born="2020-01-15", taken="2020-09-14"), "Age 7 months"),
        (0.02, {}, "Newborn"),
        (1.999, {}, "Age 23 months"),
    ],
)
def test_a_baby_has_its_age_in_months(aged, age, dates, caption, words, tmp_path):
    request = replace(aged.request, settings=aged.request.settings.updated(**dates))
    baby = replace(aged, original=replace(aged.original, age=age), request=request)
    assert caption in words(facetide.poster(baby, tmp_path / "p.pdf")[0])


@pytest.mark.parametrize("count", [1, 3, 5])
def test_no_picture_is_cropped(aged, count, tmp_path):
    framed = np.full((200, 140, 3), (0, 255, 0), np.uint8)
    framed[4:-4, 4:-4] = 128
    picture = replace(aged[0], draw=lambda: read_photo(framed), head=None)
    (path,) = facetide.poster(replace(aged, poster_pictures=[picture] * count), tmp_path / "p.png", layout="upright")
    green = cv2.inRange(np.array(Image.open(path)), (0, 200, 0), (80, 255, 80))
    _, nesting = cv2.findContours(green, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    assert (nesting[0, :, 3] >= 0).sum() == count  # each frame is closed


def test_a_frame_is_widened_to_hold_the_hair(aged):
    brow_to_chin = replace(aged[0], head=Box(80, 80, 100, 100, (100, 100)))
    (framed,) = with_whole_heads([brow_to_chin])
    assert framed.head.top < 20 and framed.head.left < 60 and framed.head.left + framed.head.width > 195


def test_a_grown_child_is_shown_as_a_portrait_with_only_the_colours_that_were_given(model, words, tmp_path):
    def printed(**options):
        files = dict(poster=tmp_path / "p.pdf", report=tmp_path / "r.pdf")
        facetide.age(model.portrait, 20, from_age=7, **options, **files)
        width, height = PdfReader(files["poster"]).pages[0].images[1].image.size
        return width / height, words(files["poster"]), words(files["report"])

    aspect, poster, report = printed(eye_colour="Dark brown", hair_colour="#302010")
    assert aspect == pytest.approx(0.8, abs=0.002) and "Portrait for posters, age 20" in report
    assert "Eyes Dark brown" in poster and "Hair " not in poster.partition("The prediction")[0] and "Sex" not in poster
    other, poster, report = printed(own_photo=True, hair_colour="red")
    assert other != aspect and "Hair Red" in poster and "Portrait for posters" not in report


def test_every_named_colour_has_a_label():
    names = {f"eyes-{name}" for name in EYE_COLOURS} | {f"hair-{name}" for name in HAIR_COLOURS}
    assert names <= Wording.of("en").labels.keys()
