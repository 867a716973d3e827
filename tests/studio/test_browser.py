"""The studio, driven in headless Chromium as an artist would use it. Tests wait for states, never for the clock."""

import os
import shutil
import socket
import threading
from base64 import b64encode
from contextlib import contextmanager
from datetime import date, timedelta
from io import BytesIO
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

import facetide
from facetide.io.documents.case import AddedPhoto, Look, Notice, read_case
from facetide.studio.routes import create_app

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium on PATH (on Debian: apt install chromium)"
)
NAME = "Zoë <img src=x> O'Neil"
BRISK, HALTING = 120, 800
"""Milliseconds between keys. The page saves after a pause of 700."""
PIXELS = """async (image) => {
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), {width: 96, height: 96});
    canvas.getContext("2d").drawImage(image, 0, 0, 96, 96);
    return canvas.toDataURL();
}"""
DROP = """(body, files) => {
    const dataTransfer = new DataTransfer(), bytes = (text) => Uint8Array.from(atob(text), (one) => one.charCodeAt());
    for (const [name, text] of files) dataTransfer.items.add(new File([bytes(text)], name));
    body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "CI must install Chromium"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def address(store):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        server = make_server("127.0.0.1", port, create_app(store, "key", port), threaded=True, fd=listener.fileno())
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{port}/#key=key"
        server.shutdown()
        server.server_close()
    with store.working():
        pass


@pytest.fixture
def page(browser, address):
    requests, faults = [], []
    with browser.new_context(viewport={"width": 1100, "height": 700}, locale="en-US") as context:
        context.set_default_timeout(60_000)
        context.on("request", lambda request: requests.append(request.url))
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda told: "Content Security Policy" in told.text and faults.append(told.text))
        yield context.new_page()
    assert {urlsplit(url.removeprefix("blob:")).hostname for url in requests} == {"127.0.0.1"}
    assert not faults


@pytest.fixture
def visit(page, address, store, folder):
    """Saves a case of a photo with these settings, opens it, and returns a function that reads what is saved."""

    def visit(photo="woman.png", relatives=(), **settings):
        with facetide.new_case(folder / photo) as case:
            case.update(**settings, relatives=tuple(AddedPhoto(case.add(folder / name)) for name in relatives))
            case.save(store.cases.folder / "her.facetide")
        enter(page, address)
        return lambda: saved(page, store.cases.folder)

    return visit


def enter(page, address):
    page.goto(address)
    page.locator("#cases button").first.click()
    expect(page.locator("#work")).to_be_visible()


def saved(page, cases):
    expect(page.locator("#saved")).to_have_text("Saved")
    (file,) = cases.glob("*.facetide")
    return read_case(file).settings


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def field(page, label):
    return page.get_by_label(label, exact=True).filter(visible=True)


def retype(page, label, keys, delay=BRISK):
    field(page, label).focus()
    if field(page, label).get_attribute("type") != "date":
        page.keyboard.press("Control+a")
    page.keyboard.type(keys, delay=delay)


def drag(page, point, across, down):
    point.hover()
    box = point.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + across, box["y"] + box["height"] / 2 + down)
    page.mouse.up()


@contextmanager
def held(page, pattern, action):
    """Does the action, and keeps its request from the server until the block ends."""
    routes = []
    page.route(pattern, lambda route: routes.append(route), times=1)
    action()
    while not routes:
        page.wait_for_timeout(20)
    yield
    routes[0].continue_()


def prediction_after(page, action):
    """The picture that the action brings on screen."""
    earlier = page.locator("#after").get_attribute("src") or ""
    with page.expect_response(lambda answer: "/pictures/preview" in answer.url and "age=67" in answer.url):
        action()
    expect(page.locator("#after")).not_to_have_attribute("src", earlier)
    return page.locator("#after").evaluate(PIXELS)


def test_from_a_snapshot_to_a_poster_across_a_crash(page, start_studio, folder):
    studio = start_studio()
    page.goto(studio.address)
    page.set_input_files("#first-file", folder / "woman.png")
    expect(page.locator("#notes")).to_contain_text("Estimated from the face: age about")
    field(page, "Age in the photo").fill("35")
    expect(page.locator(".then").first).to_have_text("Photo, age 35")
    aged = prediction_after(page, lambda: field(page, "Age to show").fill("67"))

    click(page, "Trajectory")
    expect(page.locator("#plot .mark")).to_have_text(["Photo, 35", "Prediction, 67"])
    click(page, "Wipe")
    expect(page.locator("#over")).to_be_visible()
    assert page.locator("#over").evaluate(PIXELS) != aged

    click(page, "Correct")
    chin = page.locator("#point-152")
    before = float(chin.get_attribute("cy"))
    corrected = prediction_after(page, lambda: drag(page, chin, 0, 20))
    (mark,) = saved(page, studio.cases).marks
    assert (mark.landmark, mark.y > before + 3, corrected != aged) == (152, True, True)
    assert prediction_after(page, lambda: page.keyboard.press("Control+z")) == aged
    assert prediction_after(page, lambda: click(page, "Redo")) == corrected

    click(page, "Person")
    click(page, "Side by side")
    field(page, "Name").fill(NAME)
    expect(page.locator("#title")).to_have_text(NAME)
    assert saved(page, studio.cases).notice.name == NAME
    studio.process.kill()
    studio.process.wait()
    click(page, "Age 30")
    expect(page.locator("#saved")).to_have_text("Not saved")

    page = page.context.new_page()
    enter(page, start_studio().address)
    expect(page.locator("#after")).to_be_visible()
    assert page.locator("#after").evaluate(PIXELS) == corrected
    click(page, "Make the poster")
    with page.expect_download() as download:
        click(page, "Poster (PDF)")
    assert download.value.path().read_bytes().startswith(b"%PDF")
    expect(page.locator("#poster")).to_be_visible()
    expect(field(page, "Last issued on")).to_have_value(str(date.today()))
    expect(page.get_by_role("alert")).to_be_hidden()


def test_dates_typed_at_a_persons_pace_are_kept_or_explained(page, visit):
    settings = visit(born="1970-03-28", taken="2000-06-01")
    retype(page, "Date of birth", "04152005")
    retype(page, "Photo taken on", "0702")
    expect(page.locator("label", has_text="Date of birth")).to_contain_text("before the date of birth, 2005-04-15")
    expect(page.locator("#saved")).to_contain_text("Not saved: Date of birth")
    page.keyboard.type("12", delay=BRISK)
    expect(page.locator("label", has_text="Photo taken on")).to_contain_text("four digits")
    expect(field(page, "Date of birth")).to_have_value("2005-04-15")
    field(page, "Name").focus()
    retype(page, "Photo taken on", "07022012")
    assert (settings().born, settings().taken) == ("2005-04-15", "2012-07-02")


def test_ages_typed_at_a_persons_pace_are_kept_or_explained(page, visit):
    settings = visit(relatives=("girl.png", "woman.png"), look=Look(own_photo=True))
    retype(page, "Age in the photo", "5,5")
    retype(page, "Age in years", "16", HALTING)
    assert (settings().from_age, settings().to) == (5.5, 16)
    for keys, why in ("360", "from 0 to 120"), ("5-6", "one number"):
        field(page, "Age in the photo").fill(keys)
        expect(page.locator("label", has_text="Age in the photo")).to_contain_text(why)
    click(page, "Export")
    click(page, "Picture (PNG)")
    expect(page.get_by_role("alert")).to_contain_text("Age in the photo is not saved")
    click(page, "Photos")
    with held(
        page, lambda url: url.rstrip("?").endswith("/her"), lambda: field(page, "Age to show").fill("17")
    ):  # all that follows has to wait
        click(page, "Undo")
        retype(page, "Age in girl.png", "7")
        retype(page, "Age in woman.png", "3", HALTING)
    page.keyboard.type("4")
    assert (settings().from_age, [one.age for one in settings().relatives]) == (5.5, [7, 34])


def test_two_tabs_merge_or_one_is_told_and_each_undoes_its_own_steps(page, address, visit, store):
    settings, other = visit(from_age=35), page.context.new_page()
    enter(other, address)
    for tab in page, other:
        tab.evaluate("window.onfocus = null")  # as if each were used before it had caught up
    for age in "45", "60":
        click(page, f"Age {age}")
    retype(page, "Age in the photo", "30")
    field(page, "Name").fill("Ann")
    assert settings().notice.name == "Ann"

    field(other, "Name").fill("Anne")
    expect(other.locator("label", has_text="Name").first).to_contain_text("Another window changed this to “Ann”")
    other.keyboard.press("Escape")
    expect(field(other, "Name")).to_have_value("Ann")
    field(other, "Sex").select_option("female")
    assert (saved(other, store.cases.folder).sex, settings().to) == ("female", 60)

    for _ in range(3):
        page.keyboard.press("Control+z")
    expect(field(page, "Age in years")).to_have_value("45")
    expect(field(page, "Name")).to_have_value("")
    assert (settings().from_age, settings().to, settings().sex) == (35, 45, "female")


def test_uploads_and_exports_keep_to_their_own_case_and_settings(page, visit, folder):
    settings = visit(from_age=35, to=50, notice=Notice(name="Ann"))
    click(page, "Export")
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    with page.expect_download(), held(page, "**/picture.png*", page.get_by_text("Picture (PNG)").dblclick):
        field(page, "Age to show").fill("70")
        assert settings().to == 70
    assert b"to 50;" in downloads[0].path().read_bytes()

    click(page, "Photos")
    files = [folder / name for name in ("girl.png", "wall.png", "woman.png")]
    with held(page, "**/files*", lambda: page.set_input_files("[data-files=also] > input", files)):
        field(page, "Age to show").fill("71")
        page.go_back()
        expect(page.locator("#cases")).to_contain_text("Ann")
    expect(page.get_by_role("alert")).to_contain_text("In Ann: wall.png: no face was found.")
    page.go_forward()
    expect(page.locator("#work")).to_be_visible()
    assert ([one.file.split("/")[1] for one in settings().also], settings().to) == (["girl.png", "woman.png"], 71)
    assert [download.suggested_filename for download in downloads] == ["Ann age 50 picture.png"]


def test_nobody_is_older_on_the_eve_of_a_birthday_and_impossible_dates_open(page, visit):
    tomorrow = date.today() + timedelta(1)
    visit(born=f"{tomorrow.year - 40}-{tomorrow:%m-%d}", taken=str(tomorrow))
    expect(page.locator("#notes")).to_contain_text("in the future")
    field(page, "Photo taken on").fill(str(date.today()))
    expect(page.locator(".then").first).to_have_text("Photo, age 39.9")
    expect(page.locator(".now").first).to_have_text("Prediction, age 39.9")
    expect(page.locator("#today")).to_have_text("Today: 39")
    click(page, "All cases")
    expect(page.locator("#cases")).to_contain_text("Age today 39")


def test_several_photos_are_asked_about_and_cases_are_searched_deleted_and_restored(page, address, store, folder):
    shutil.copy(folder / "girl.png", folder / "Zoë.png")
    page.goto(address)
    expect(page.locator("#home")).to_be_visible()
    files = [(name, b64encode((folder / name).read_bytes()).decode()) for name in ("woman.png", "Zoë.png")]
    page.locator("body").evaluate(DROP, files)
    click(page, "Start a case for each")
    rows = page.locator("#cases li").filter(visible=True)
    expect(rows.locator("img[src]")).to_have_count(2)
    field(page, "Search").fill("zoe")
    expect(rows).to_have_count(1)
    rows.get_by_text("Delete").click()
    expect(rows).to_have_count(0)
    page.locator("#deleted button").click()
    rows.get_by_text("Delete").click()
    expect(rows).to_have_count(0)
    page.get_by_text("Deleted cases (1)").click()
    page.get_by_text("Erase", exact=True).click()
    click(page, "Erase for good")
    expect(page.locator("#bin")).to_be_hidden()
    assert [path.name for path in store.cases.folder.rglob("*.facetide")] == [f"{date.today()} woman.facetide"]


def test_a_face_that_is_not_found_is_marked_by_hand_painted_and_turned(page, visit):
    settings = visit("wall.png")

    def mark(number, x, y):
        expect(page.locator("#notes")).to_contain_text(f"({number} of 5)")
        box = page.locator("#editor").bounding_box()
        side = min(box["width"], box["height"])
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.click(*(np.add(middle, side * (np.array([x, y]) - 44.5) / 90).tolist()))

    expect(page.locator("#editor image")).to_be_visible()
    mark(1, 80, 80)
    click(page, "Undo")
    for number, place in enumerate([(30, 35), (60, 35), (45, 50), (36, 61), (54, 61)], 1):
        mark(number, *place)
    expect(page.locator("#after")).to_be_visible()
    assert np.allclose([(mark.x, mark.y) for mark in settings().marks[:2]], [(30, 35), (60, 35)], atol=1)

    click(page, "Correct")
    click(page, "Paint")
    page.locator("#editor.paint").click()
    ((x, y),) = settings().protect[0].points
    with held(page, "**/pictures/photo*", lambda: click(page, "Turn right")):
        expect(page.locator("[inert] #editor")).to_be_visible()
    assert np.allclose(settings().protect[0].points, [(89 - y, x)])
    assert (settings().turns, settings().marks[0].x) == pytest.approx((3, 54), abs=1)
    click(page, "Export")
    with page.expect_download() as download:
        click(page, "Picture (PNG)")
    assert Image.open(BytesIO(download.value.path().read_bytes())).size == (90, 90)


def test_faces_are_chosen_in_groups_and_a_feature_is_dragged(page, address, store, folder, woman):
    Image.fromarray(np.hstack([woman(), woman()[:, ::-1]])).save(folder / "pair.png")
    Image.open(folder / "pair.png").rotate(90, expand=True).save(folder / "side.png")
    page.goto(address)
    page.set_input_files("#first-file", folder / "side.png")
    unchosen = page.locator("#faces [aria-pressed=false]")
    number = int(unchosen.get_attribute("value"))
    unchosen.click()
    assert (saved(page, store.cases.folder).face, saved(page, store.cases.folder).turns) == (number, 3)
    click(page, "Correct")
    drag(page, page.locator("#point-152"), 0, 10)
    expect(page.locator("#point-152")).to_have_class("changed")
    click(page, "Person")
    click(page, f"Face {number}")
    assert len(saved(page, store.cases.folder).marks) == 1

    click(page, "Photos")
    for count in 1, 2:
        page.set_input_files("[data-files=relatives] > input", folder / "pair.png")
        expect(page.locator("[data-files=relatives] li")).to_have_count(count)
    page.locator("[data-files=relatives] [aria-pressed=false]").first.click()
    first, second = saved(page, store.cases.folder).relatives
    assert first.face == second.face is not None

    click(page, "Reshape")
    drag(page, page.locator("#feature-right-brow"), -6, -8)
    expect(page.locator("#feature-left-brow")).to_have_class("changed")
    edit = saved(page, store.cases.folder).look.edit
    assert edit["left-brow-y"] == edit["right-brow-y"] > 3
    assert edit["left-brow-x"] == -edit["right-brow-x"] > 2


def test_a_grown_child_is_a_portrait_whose_look_is_chosen_by_picture(page, visit):
    settings = visit("girl.png", from_age=7, sex="female", to=20)
    click(page, "Look")
    bob = page.get_by_role("button", name="Bob")
    assert bob.locator("img[src]").evaluate(PIXELS) != page.locator("#hairstyles img").nth(1).evaluate(PIXELS)
    bob.click()
    click(page, "Smile")
    click(page, "Green")
    field(page, "Weight").fill("0.5")
    field(page, "Emotion").select_option("sad")
    look = settings().look
    assert (look.hairstyle, look.smile, look.eye_colour, look.weight, look.emotion) == (
        "bob",
        True,
        "green",
        0.5,
        "sad",
    )
    click(page, "Own photo")
    expect(bob).to_be_hidden()


def test_changes_that_cannot_be_saved_wait_until_they_can(page, visit, store):
    settings = visit(from_age=35)
    store.cases.delete("her")
    field(page, "Name").fill("Ann")
    field(page, "Age in years").fill("200")
    click(page, "Age 60")
    expect(field(page, "Age in years")).to_have_value("60")
    expect(page.locator("#retry")).to_be_visible()
    expect(page.locator("#saved")).to_have_text("Not saved")
    store.cases.restore("her")
    click(page, "Save again")
    assert (settings().notice.name, settings().to) == ("Ann", 60)
