import hashlib
import json
import lzma
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import closing
from dataclasses import replace
from datetime import date
from http.client import HTTPConnection
from io import BytesIO
from operator import itemgetter
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import facetide
from facetide.io.documents.case import read_case
from facetide.io.meshes.writing import write_scan
from facetide.landmarks.search import find_faces
from facetide.studio.routes import create_app
from facetide.studio.store import CaseStore


def ask(studio, method, path, body=None, **headers):
    connection = HTTPConnection(studio.origin.removeprefix("http://"), timeout=60)
    connection.request(method, path, body, {"Authorization": f"Bearer {studio.key}"} | headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def client_of(store):
    client = create_app(store, "key", 80).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = "Bearer key"
    return client


@pytest.fixture
def client(store):
    return client_of(store)


class Window:
    """A page with a case open, which was started from these files."""

    def __init__(self, client, *files, name=None):
        self.client = client
        self.name = name or client.post("/api/cases", data={"file": [*map(upload, files)]}).json["id"]
        self.path = f"/api/cases/{quote(self.name)}"
        self.settings, self.facts = itemgetter("settings", "facts")(client.get(self.path).json)

    def change(self, **changes):
        wanted = self.settings | {
            name: self.settings[name] | value if name in ("look", "notice") else value
            for name, value in changes.items()
        }
        answer = self.client.patch(self.path, json={"base": self.settings, "wanted": wanted})
        if answer.status_code == 200:
            self.settings, self.facts = itemgetter("settings", "facts")(answer.json)
        return answer

    def add(self, file):
        return self.client.post(f"{self.path}/files", data={"file": upload(file)}).json["file"]

    def post(self, tail, **query):
        return self.client.post(f"{self.path}/{tail}", json=self.settings, query_string=query)

    def picture(self, tail, **query):
        return np.asarray(Image.open(BytesIO(self.post(tail, **query).data)))


def upload(file):
    return BytesIO(file.read_bytes()), file.name


def test_only_its_own_page_is_answered_and_nothing_is_left_behind(start_studio):
    studio = start_studio()
    assert studio.origin.startswith("http://127.0.0.1:")
    assert ask(studio, "GET", "/api/cases", Origin=studio.origin)[0] == 200
    for path in ("/", "/api/cases"):
        assert ask(studio, "GET", path, Host="photos.example")[0] == 403
        for origin in ("http://photos.example", "http://127.0.0.1:1", "null"):
            assert ask(studio, "GET", path, Origin=origin)[0] == 403
    for key in ("", "Bearer guess", "Bearer é"):
        assert ask(studio, "GET", "/api/cases", Authorization=key)[0] == 401
    assert studio.key.encode() not in ask(studio, "GET", "/", Authorization="")[1]
    huge = {"Content-Length": "250000001", "Content-Type": "multipart/form-data; boundary=x"}
    status, body = ask(studio, "POST", "/api/cases", **huge)
    assert (status, "limit of 250 MB" in json.loads(body)["error"]) == (413, True)

    assert ask(studio, "POST", "/api/demo")[0] == 200
    private = [studio.cases, *studio.cases.iterdir(), *studio.temporary.iterdir()]
    assert len(private) == 3
    if os.name == "posix":
        assert not any(path.stat().st_mode & 0o077 for path in private)
        studio.process.terminate()
        studio.process.wait()
        assert not list(studio.temporary.iterdir())


def test_every_route_but_the_page_needs_the_key(store):
    app = create_app(store, "key", 80)
    values = {"name": "a", "kind": "photo", "file": "poster.pdf"}
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in ("index", "static"):
            path = rule.build(values, append_unknown=False)[1]
            assert {app.test_client().open(path, method=method).status_code for method in rule.methods} == {401}


def test_a_bad_file_is_named_plainly_and_leaves_no_case(client, store):
    answer = client.post("/api/cases", data={"file": (BytesIO(b"not a picture"), "notes.jpg")})
    assert answer.status_code == 422
    assert answer.json["error"].startswith("notes.jpg: ")
    assert not list(store.cases.folder.iterdir())


def test_settings_cannot_name_a_file_outside_the_case(client, folder):
    window = Window(client, folder / "woman.png")
    assert window.change(source=str(folder / "woman.png")).status_code == 400
    assert window.post("pictures/extra", file=folder / "woman.png").status_code == 404


def test_an_exported_case_opens_as_a_copy(client, folder):
    first = Window(client, folder / "woman.png")
    first.change(to=44)
    (folder / "sent.facetide").write_bytes(first.post("exports/case.facetide").data)
    second = Window(client, folder / "sent.facetide")
    assert (second.settings, second.name != first.name) == (first.settings, True)


def test_two_windows_merge_or_one_is_told(client, folder):
    first = Window(client, folder / "woman.png")
    second, third = (Window(client, name=first.name) for _ in range(2))
    first.change(notice={"name": "Ann"}, also=[{"file": first.add(folder / "girl.png"), "age": 7}])
    assert second.change(to=60, notice={"contact": "Desk"}).json["merged"]
    assert third.change(notice={"name": "Anne"}).status_code == 409
    kept = Window(client, name=first.name).settings
    assert (kept["notice"]["name"], kept["notice"]["contact"], kept["to"], len(kept["also"])) == ("Ann", "Desk", 60, 1)


def test_a_removed_photo_comes_back_after_other_cases_were_opened(client, folder):
    window = Window(client, folder / "woman.png")
    also = [{"file": window.add(folder / "girl.png")}]
    window.change(also=also)
    window.change(also=[])
    for _ in range(2):
        Window(client, folder / "wall.png")
    assert window.change(also=also).status_code == 200


def test_errors_speak_of_the_screen(client, folder):
    window = Window(client, folder / "woman.png")
    marks = [{"landmark": n, "x": x, "y": y} for n, x, y in ((33, 9, 9), (263, 14, 9), (4, 11, 12), (152, 11, 18))]
    hosts = [{"file": window.add(folder / "girl.png")}] * 13
    for changes in {"marks": marks}, {"hosts": hosts}, {"born": "1880-01-01"}, {"notice": {"contact": "a\n" * 9}}:
        error = window.change(**changes).json["error"]
        assert error[0].isupper()
        assert not any(word in error for word in (".json", "$", "--", "`", os.sep))


def test_a_letter_that_no_font_has_is_named_without_paths_or_options(client, folder):
    window = Window(client, folder / "woman.png")
    window.change(to=50, notice={"contact": "\U0010fffd"})
    error = window.post("exports/poster.pdf").json["error"]
    assert ("no installed font" in error, "--" in error, os.sep in error) == (True, False, False)


def test_a_grey_portrait_says_how_to_give_it_colour(client, folder):
    Image.open(folder / "girl.png").convert("L").save(folder / "grey.png")
    window = Window(client, folder / "grey.png")
    window.change(from_age=7, sex="female", to=20)
    for _ in range(2):
        (note,) = json.loads(window.post("pictures/preview").headers["About"])["notes"]
        assert note.startswith("grey.png: no colour shows")
        assert note.endswith("under Look.")


def test_the_wipe_lays_the_photo_on_a_portrait_eye_to_eye(client, folder):
    window = Window(client, folder / "woman.png")
    window.change(to=50, look={"portrait": True})
    photo, portrait = (find_faces(window.picture(f"pictures/{kind}"))[0] for kind in ("aligned", "preview"))
    assert np.abs(photo.irises - portrait.irises)[:, :2].max() < 0.03 * portrait.size


def test_two_impossible_dates_are_put_right_in_turn(client, store, folder):
    with facetide.new_case(folder / "woman.png") as case:
        case.update(born="2999-01-01", taken="3030-01-01")
        case.save(store.cases.folder / "her.facetide")
    window = Window(client, name="her")
    assert "future" in window.facts["problem"]
    assert [window.change(**day).status_code for day in ({"taken": "2020-01-01"}, {"born": "1990-01-01"})] == [200, 200]
    assert (window.facts["problem"], window.facts["from_age"]) == (None, 30)
    assert Image.open(BytesIO(client.get("/api/cases/her/cover").data)).size == (160, 160)


@pytest.mark.parametrize(
    ("born", "issued", "due"), [("2008-03-28", "2024-02-29", "2026-03-01"), ("1980-03-28", "2020-05-01", "2025-05-01")]
)
def test_a_progression_is_due_after_two_years_for_a_child_and_five_for_an_adult(client, folder, born, issued, due):
    window = Window(client, folder / "woman.png")
    window.change(born=born, issued=issued)
    (row,) = client.get("/api/cases").json["cases"]
    assert (row["due"], row["is_due"]) == (due, due <= str(date.today()))


def test_the_report_holds_the_hashes_of_the_files_that_come_with_it(client, folder):
    window = Window(client, folder / "woman.png")
    window.change(to=45.9, notice={"name": "Ann " * 29})
    answer = window.post("exports/record.zip")
    assert json.loads(answer.headers["About"])["name"].endswith(" age 45 record.zip")
    with zipfile.ZipFile(BytesIO(answer.data)) as archive:
        files = {name.split()[-1]: archive.read(name) for name in archive.namelist()}
    text = "".join("".join(page.extract_text().split()) for page in PdfReader(BytesIO(files.pop("report.pdf"))).pages)
    assert {name for name, data in files.items() if hashlib.sha256(data).hexdigest() in text} == {
        "picture.png",
        "poster.pdf",
    }
    assert Window(client, name=window.name).settings["issued"] == str(date.today())


def test_a_long_name_in_any_script_gives_a_file_that_can_be_saved(client, folder):
    window = Window(client, folder / "woman.png")
    window.change(notice={"name": "\N{DEVANAGARI LETTER KA}" * 95})
    assert len(json.loads(window.post("exports/picture.png").headers["About"])["name"].encode()) < 200


def test_a_scan_keeps_its_texture_and_says_when_it_has_none(client, tmp_path, mean_head):
    mesh, *others = sorted(write_scan(tmp_path / "head.obj", mean_head(30), ""), key=lambda f: f.suffix != ".obj")
    window = Window(client, mesh)
    assert window.facts["notes"][0].startswith("head.obj is read without its texture. head.mtl: ")
    window.change(companions=[*map(window.add, others)])
    assert not any("texture" in note for note in window.facts["notes"])
    red, _, blue = window.picture("pictures/face")[70:90, 70:90].mean((0, 1))
    assert red > 1.2 * blue
    assert Window(client, *others, mesh).settings["companions"] == window.settings["companions"]


def test_a_clip_opens_at_its_face_and_its_export_can_be_cancelled(client, store, tmp_path, film, woman):
    window = Window(client, film(tmp_path / "walk.mkv", [0 * woman(), 0 * woman(), *map(woman, range(4))]))
    assert (window.settings["frame"] >= 2, window.facts["found"]) == (True, True)
    with pytest.MonkeyPatch.context() as pressed:
        pressed.setattr(store.cancelled, "is_set", lambda: store.progress[1] > 0.4)
        assert window.post("exports/clip.mp4").json["error"].startswith("Cancelled")
    assert window.post("exports/clip.mp4").data[4:8] == b"ftyp"


def test_other_verbs_load_nothing_of_the_studio():
    script = "import sys, facetide.cli; facetide.age, facetide.render; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"flask", "werkzeug", "facetide.studio"} & set(modules)


def test_a_users_own_attribute_has_a_control_and_is_saved(tmp_path, folder):
    file = tmp_path / "model.npz"
    file.write_bytes(lzma.decompress((Path(__file__).parents[1] / "stored/model.npz.xz").read_bytes()))
    with closing(CaseStore(tmp_path / "cases", facetide.load_model(file))) as store:
        client = client_of(store)
        assert "look.attribute.weight" in [control["input"]["name"] for control in client.get("/api/controls").json]
        window = Window(client, folder / "woman.png")
        window.change(from_age=40, sex="female", to=40, look={"attribute": {"weight": 20}})
    (folder / "jobs.csv").write_text("input,output,from,sex,attribute\nwoman.png,row.png,40,f,weight=20")
    (row,) = facetide.batch(folder / "jobs.csv", model=file)
    (drawn,) = facetide.render(store.cases.path(window.name), tmp_path / "case.png", model=file)
    assert drawn.read_bytes() == row.outputs[0].read_bytes()
    assert not np.array_equal(Image.open(drawn), Image.open(folder / "woman.png"))


def test_a_case_of_version_1_has_every_setting_in_the_page_and_keeps_its_own(client, store):
    stored = Path(__file__).parents[1] / "stored/case.facetide"
    shutil.copy(stored, store.cases.folder)
    window = Window(client, name="case")
    assert (window.settings["turns"], window.settings["look"]["eye_colour"], window.facts["problem"]) == (0, "", None)
    window.change(seed=1)
    assert read_case(store.cases.path("case")).settings == replace(read_case(stored).settings, seed=1)


def test_a_logo_and_a_retouched_picture_stay_with_the_case_and_its_age(client, store, folder):
    window = Window(client, folder / "woman.png")
    window.change(from_age=35, to=50)
    (folder / "done.png").write_bytes(window.post("exports/picture.png").data)
    retouched = {"file": window.add(folder / "done.png"), "age": 60}
    assert "shows the age 50, not 60" in window.change(to=60, retouched=retouched).json["error"]
    (folder / "logo.png").write_text("no picture")
    assert window.change(logo=window.add(folder / "logo.png")).json["error"].startswith("logo.png: ")

    Image.open(folder / "done.png").convert("L").save(folder / "grey.png")
    Image.new("RGB", (300, 300), (0, 255, 0)).save(folder / "logo.png")
    window.change(retouched={"file": window.add(folder / "grey.png"), "age": 50}, logo=window.add(folder / "logo.png"))
    assert [np.ptp(window.picture("pictures/preview", age=age), axis=2).max() < 3 for age in (50.5, 51)] == [
        True,
        False,
    ]
    assert "Your retouched picture is the prediction at 50" in window.facts["notes"][-1]
    poster, picture = facetide.render(store.cases.path(window.name), folder / "a.png", poster=folder / "b.png")
    assert np.array_equal(Image.open(picture), Image.open(folder / "grey.png"))
    assert (np.asarray(Image.open(poster)) == (0, 255, 0)).all(2).sum() > 1000
