"""Each option is declared once, and every caller takes it from there."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from PIL import Image

import facetide
from facetide.attributes.emotion import EMOTIONS
from facetide.io.documents.case import Look, Notice
from facetide.model.zones import FacePart
from facetide.settings.record import EMOTION_NAMES, OPTIONS, Method, Settings, options_kept_in

THE_FILE = """
from dataclasses import replace

from facetide.model.change import Change


def widened(person, age, settings):
    across = person.face.vertices(person.morphable) * (0.1 * settings.width, 0, 0)
    return replace(Change.none(len(across)), displacement=across.astype("float32"))
"""
THE_LINE = '    width: float = ATTRIBUTE(0, Number(-1, 1), "How much wider the face is.", change="width.widened")\n'
EVERY_CALLER = """
import json, pathlib
from click.testing import CliRunner
import facetide
from facetide.cli.verbs import app
from facetide.studio.routes import create_app
from facetide.studio.store import CaseStore

known = dict(from_age=38, sex="female")
facetide.age("woman.png", 50, **known, output="plain.png")
facetide.age("woman.png", 50, **known, width=0.7, output="api.png")
line = "transform woman.png --from 38 --sex f --to 50 --width 0.7 -o command.png"
assert CliRunner().invoke(app, line.split(), catch_exceptions=False).exit_code == 0
pathlib.Path("jobs.csv").write_text("input,output,from,sex,to,width\\nwoman.png,batch.png,38,f,50,0.7")
assert [row.error for row in facetide.batch("jobs.csv")] == [None]

store = CaseStore(pathlib.Path("cases"), facetide.load_model())
page = create_app(store, "key", 80).test_client()
page.environ_base["HTTP_AUTHORIZATION"] = "Bearer key"
name = page.post("/api/cases", data={"file": open("woman.png", "rb")}).json["id"]
base = page.get(f"/api/cases/{name}").json["settings"]
settings = base | known | {"to": 50, "look": base["look"] | {"width": 0.7}}
page.patch(f"/api/cases/{name}", json={"base": base, "wanted": settings})
pathlib.Path("studio.png").write_bytes(page.post(f"/api/cases/{name}/exports/picture.png", json=settings).data)
facetide.render(store.cases.path(name), "case.png")
store.close()
helps = [CliRunner().invoke(app, ["age", "--help"]).output, facetide.transform.__doc__]
print(json.dumps([helps, page.get("/api/controls").json]))
"""


def test_an_attribute_of_one_file_and_one_line_reaches_every_caller(folder):
    package = shutil.copytree(Path(facetide.__file__).parent, folder / "copy/facetide")
    (package / "attributes/width.py").write_text(THE_FILE)
    record = package / "settings/record.py"
    record.write_text(record.read_text("utf-8").replace("    emotion: ", THE_LINE + "    emotion: ", 1), "utf-8")
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    printed = subprocess.check_output([sys.executable, "-c", EVERY_CALLER], cwd=folder, env=environment)

    helps, controls = json.loads(printed)
    assert all("How much wider the face is." in text for text in helps)
    (slider,) = (control["input"] for control in controls if control["label"] == "Width")
    assert slider == {"name": "look.width", "type": "range", "min": -1, "max": 1, "step": 0.05}
    wide = (folder / "api.png").read_bytes()
    assert b"width 0.7" in wide
    assert not np.array_equal(Image.open(folder / "api.png"), Image.open(folder / "plain.png"))
    assert all((folder / f"{name}.png").read_bytes() == wide for name in ("command", "batch", "case", "studio"))


def test_a_case_has_a_place_for_each_option_that_it_keeps():
    for part, kind in (("look", Look), ("notice", Notice)):
        assert {option.name for option in options_kept_in(part)} <= {each.name for each in fields(kind)}


def test_the_choices_are_those_that_the_models_know():
    assert tuple(EMOTIONS) == EMOTION_NAMES
    assert set(OPTIONS["relative_region"].kind.labels) == set(get_args(FacePart))
    assert set(OPTIONS["method"].kind.labels) == set(get_args(Method))


def test_none_is_the_default_and_a_flag_can_be_typed():
    assert not Settings.checked(**dict.fromkeys(OPTIONS)).given()
    assert [Settings.checked(detect=word).detect for word in ("Yes", "FALSE", True)] == [True, False, True]


def test_an_unknown_option_is_a_type_error():
    for call in (lambda: facetide.age("a.png", 30, form_age=7), lambda: facetide.transform("a.png", poster="p.pdf")):
        with pytest.raises(TypeError, match="unexpected keyword"):
            call()
