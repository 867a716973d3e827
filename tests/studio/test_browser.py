"""The studio, driven in headless Chromium as an artist would use it."""

import os
import shutil
from datetime import date, timedelta
from io import BytesIO
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import facetide
from facetide.io.documents.case import read_case

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium on PATH (on Debian: apt install chromium)"
)
NAME = "Zoë <img src=x> O'Neil"
PIXELS = """async (image) => {
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), {width: 96, height: 96});
    canvas.getContext("2d").drawImage(image, 0, 0, 96, 96);
    return canvas.toDataURL();
}"""
expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    assert CHROMIUM, "CI must install Chromium"
    requests, faults = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(60_000)
        page.context.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield page
        browser.close()
    assert {urlsplit(url.removeprefix("blob:")).hostname for url in requests} == {"127.0.0.1"}
    assert not faults


def prediction_after(page, action):
    """The picture that the action brings on screen."""
    earlier = page.locator("#after").get_attribute("src") or ""
    with page.expect_response(lambda answer: "/pictures/preview" in answer.url and "age=67" in answer.url):
        action()
    expect(page.locator("#after")).not_to_have_attribute("src", earlier)
    return page.locator("#after").evaluate(PIXELS)


def saved(page, studio):
    expect(page.locator("#saved")).to_have_text("Saved")
    (file,) = studio.cases.glob("*.facetide")
    return read_case(file).settings


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_from_a_snapshot_to_a_poster_across_a_crash(page, start_studio, folder):
    studio = start_studio()
    page.goto(studio.address)
    page.set_input_files("#first-file", folder / "woman.png")
    page.get_by_label("Age in the photo").fill("35")
    expect(page.locator(".then").first).to_have_text("Photo, age 35")
    aged = prediction_after(page, lambda: page.get_by_label("Age to show").fill("67"))
    assert saved(page, studio).to == 67

    page.get_by_label("Age in years").fill("200")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("from 1 to 90")
    expect(page.get_by_label("Age in years")).to_have_value("67")

    for view, last in (
        ("3D head", "#after"),
        ("Trajectory", "#plot .svr"),
        ("Wipe", "#under"),
        ("Side by side", "#after"),
    ):
        click(page, view)
        expect(page.locator(last)).to_be_visible()
    assert page.locator("#over").evaluate(PIXELS) != aged

    click(page, "Correct")
    chin = page.locator("#point-152")
    chin.hover()
    before, box = float(chin.get_attribute("cy")), chin.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 25)
    corrected = prediction_after(page, page.mouse.up)
    (mark,) = saved(page, studio).marks
    assert (mark.landmark, mark.y > before + 3, corrected != aged) == (152, True, True)
    assert prediction_after(page, lambda: page.keyboard.press("Control+z")) == aged
    assert prediction_after(page, lambda: click(page, "Redo")) == corrected

    click(page, "Photos")
    page.set_input_files("[data-extras=hosts] input", folder / "wall.png")
    expect(page.get_by_role("alert")).to_contain_text("wall.png: no face was found. Crop closer to it.")
    hosted = prediction_after(page, lambda: page.set_input_files("[data-extras=hosts] input", folder / "girl.png"))
    assert hosted != corrected

    click(page, "Export")
    page.get_by_label("Name", exact=True).fill(NAME)
    expect(page.locator("#title")).to_have_text(NAME)
    assert saved(page, studio).notice.name == NAME

    studio.process.kill()
    page.goto(start_studio().address)
    assert prediction_after(page, lambda: page.get_by_role("button", name=NAME).click()) == hosted
    click(page, "Make the poster")
    with page.expect_download() as download:
        click(page, "Poster (PDF)")
    assert download.value.path().read_bytes().startswith(b"%PDF")
    expect(page.locator("#poster")).to_be_visible()
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_face_that_is_not_found_is_marked_by_hand_and_painted(page, start_studio, folder):
    studio = start_studio()
    page.goto(studio.address)
    page.set_input_files("#first-file", folder / "wall.png")
    for number, (x, y) in enumerate([(30, 35), (60, 35), (45, 50), (36, 61), (54, 61)], 1):
        expect(page.locator("#hint")).to_contain_text(f"({number} of 5)")
        box = page.locator("#editor image").bounding_box()
        page.mouse.click(box["x"] + box["width"] * (x + 0.5) / 90, box["y"] + box["height"] * (y + 0.5) / 90)
    expect(page.locator("#after")).to_be_visible()
    marks = saved(page, studio).marks
    assert np.allclose([(mark.x, mark.y) for mark in marks[:2]], [(30, 35), (60, 35)], atol=0.5)

    click(page, "Correct")
    click(page, "Paint")
    page.locator("#editor.paint").click()
    assert len(saved(page, studio).protect) == 1
    click(page, "Export")
    with page.expect_download() as download:
        click(page, "Picture (PNG)")
    assert Image.open(BytesIO(download.value.path().read_bytes())).size == (90, 90)


def test_a_photo_on_its_side_is_shown_and_corrected_upright(page, start_studio, folder):
    Image.open(folder / "woman.png").rotate(90).save(folder / "side.png")
    studio = start_studio()
    page.goto(studio.address)
    page.set_input_files("#first-file", folder / "side.png")
    click(page, "Correct")
    chin, nose = (page.locator(f"#point-{number}") for number in (152, 4))
    before, box = float(chin.get_attribute("cx")), chin.bounding_box()
    assert box["y"] - nose.bounding_box()["y"] > 3 * abs(box["x"] - nose.bounding_box()["x"])
    chin.hover()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 25)
    page.mouse.up()
    expect(chin).to_have_class("changed")
    assert saved(page, studio).marks[0].x > before + 3

    click(page, "Look")
    page.get_by_label("Masculine").fill("0.5")
    page.get_by_label("Emotion").select_option("sad")
    expect(page.get_by_label("Strength")).to_be_enabled()
    look = saved(page, studio).look
    assert (look.masculine, look.emotion, look.shape) == (0.5, "sad", 1)


def test_a_case_with_impossible_dates_opens_to_be_put_right(page, start_studio, folder):
    studio, tomorrow = start_studio(), date.today() + timedelta(1)
    with facetide.new_case(folder / "woman.png") as case:
        case.update(born=f"{tomorrow.year - 40}-{tomorrow:%m-%d}", taken=str(tomorrow))
        case.save(studio.cases / "her.facetide")
    page.goto(studio.address)
    page.locator("#cases button").click()
    expect(page.get_by_role("alert")).to_contain_text("in the future")
    page.get_by_label("Photo taken on").fill(str(date.today()))
    expect(page.locator(".then").first).to_have_text("Photo, age 39.9")
    expect(page.locator(".now").first).to_have_text("Prediction, age 39.9")
    expect(page.locator("#today")).to_have_text("Today: 39")
