import json
import lzma
import os
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image

import facetide
from facetide.studio.routes import create_app
from facetide.studio.store import CaseStore


def ask(studio, method, path, body=None, **headers):
    connection = HTTPConnection(studio.origin.removeprefix("http://"), timeout=60)
    connection.request(method, path, body, {"Authorization": f"Bearer {studio.key}"} | headers)
    with connection.getresponse() as response:
        return response.status, response.read()


@pytest.fixture
def store(tmp_path, model):
    store = CaseStore(tmp_path / "cases", model)
    yield store
    store.close()


@pytest.fixture
def client(store):
    client = create_app(store, "key", 80).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = "Bearer key"
    return client


def test_only_its_own_page_is_answered_and_nothing_is_left_behind(start_studio, folder):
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
    status, body = ask(studio, "POST", "/api/cases?name=huge.jpg", **{"Content-Length": "250000001"})
    assert (status, "limit of 250 MB" in json.loads(body)["error"]) == (413, True)

    assert ask(studio, "POST", "/api/cases?name=woman.png", (folder / "woman.png").read_bytes())[0] == 200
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
    answer = client.post("/api/cases?name=notes.jpg", data=b"not a picture")
    assert answer.status_code == 422
    assert answer.json["error"].startswith("notes.jpg: ")
    assert not list(store.folder.iterdir())


def test_settings_cannot_name_a_file_outside_the_case(client, folder):
    case = "/api/cases/" + quote(client.post("/api/demo").json["id"])
    settings = client.get(case).json
    assert (
        client.post(f"{case}/pictures/photo", json=settings | {"source": str(folder / "woman.png")}).status_code == 400
    )
    assert (
        client.post(f"{case}/pictures/extra", query_string={"file": folder / "woman.png"}, json=settings).status_code
        == 422
    )


def test_an_exported_case_opens_as_a_copy(client):
    first = client.post("/api/demo").json["id"]
    settings = client.get(f"/api/cases/{first}").json | {"to": 44}
    file = client.post(f"/api/cases/{first}/exports/case.facetide", json=settings).data
    second = client.post("/api/cases?name=sent.facetide", data=file).json["id"]
    assert client.get(f"/api/cases/{second}").json == settings
    assert client.get(f"/api/cases/{first}").json["to"] is None


def test_the_export_of_a_clip_can_be_cancelled(client, store, tmp_path, film, woman, monkeypatch):
    clip = film(tmp_path / "walk.mkv", [woman(n) for n in range(6)])
    case = "/api/cases/" + client.post("/api/cases?name=walk.mkv", data=clip.read_bytes()).json["id"]
    settings = client.get(case).json
    with monkeypatch.context() as pressed:
        pressed.setattr(store.cancelled, "is_set", lambda: store.progress[1] > 0.4)
        assert client.post(f"{case}/exports/clip.mp4", json=settings).json["error"].startswith("Cancelled")
    assert client.post(f"{case}/exports/clip.mp4", json=settings).data[4:8] == b"ftyp"


def test_other_verbs_load_nothing_of_the_studio():
    script = "import sys, facetide.cli; facetide.age, facetide.render; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"flask", "werkzeug", "facetide.studio"} & set(modules)


def test_a_users_own_attribute_has_a_control_and_is_saved(tmp_path, folder):
    file = tmp_path / "model.npz"
    file.write_bytes(lzma.decompress((Path(__file__).parents[1] / "stored/model.npz.xz").read_bytes()))
    with closing(CaseStore(tmp_path / "cases", facetide.load_model(file))) as store:
        client = create_app(store, "key", 80).test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = "Bearer key"
        assert "look.attribute.weight" in [control["input"]["name"] for control in client.get("/api/controls").json]
        name = client.post("/api/cases?name=woman.png", data=(folder / "woman.png").read_bytes()).json["id"]
        settings = client.get(f"/api/cases/{name}").json | {"from_age": 40, "sex": "female", "to": 40}
        settings["look"]["attribute"] = {"weight": 20}
        client.put(f"/api/cases/{name}", json=settings)
    (folder / "jobs.csv").write_text("input,output,from,sex,attribute\nwoman.png,row.png,40,f,weight=20")
    (row,) = facetide.batch(folder / "jobs.csv", model=file)
    (drawn,) = facetide.render(store.path(name), tmp_path / "case.png", model=file)
    assert drawn.read_bytes() == row.outputs[0].read_bytes()
    assert not np.array_equal(Image.open(drawn), Image.open(folder / "woman.png"))
