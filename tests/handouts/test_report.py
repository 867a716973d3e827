import hashlib
from dataclasses import replace
from datetime import date

import numpy as np
from PIL import Image

import facetide


def test_the_record_ties_the_case_to_each_input_setting_and_output(folder, words):
    Image.open(folder / "woman.png").transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(folder / "mother.png")
    case = dict(name="Zoë #Ngô", case_number="A-17", output=folder / "o.png", report=folder / "r.pdf")
    photos = dict(relative=(folder / "mother.png", 41), into=folder / "woman.png")
    facetide.age(folder / "girl.png", 25, from_age=7, sex="f", emotion="happy=0.5", masculine=0.2, **photos, **case)

    text, today = words(folder / "r.pdf"), date.today()
    roles = {"girl": "Photo of the person", "mother": "Photo of a relative, age 41", "woman": "Host photo", "o": "File"}
    for stem, role in roles.items():
        assert f"{role} {stem}.png {hashlib.sha256((folder / f'{stem}.png').read_bytes()).hexdigest()}" in text
    assert hashlib.sha256(np.array(Image.open(folder / "o.png")).tobytes()).hexdigest() in text
    for expected in ("Name Zoë #Ngô", "Case number A-17", f"{today.day} {today:%B %Y}", "Sex Female, as given"):
        assert expected in text
    for expected in ("Emotion happy by 0.5", "Masculine 0.2.", "Relative amount 0.3", "Hair Turns grey with age"):
        assert expected in text
    assert "male 0" not in text


def test_an_estimated_sex_is_called_one(folder, words):
    facetide.age(folder / "woman.png", 50, from_age=38, report=folder / "r.pdf")
    assert "Sex Female, estimated" in words(folder / "r.pdf")


def test_a_saved_case_and_a_result_in_python_keep_their_settings_and_roles(folder, words):
    with facetide.new_case(folder / "woman.png") as case:
        case.update(from_age=38, sex="female", to=60, look=replace(case.settings.look, shape=0.5))
        facetide.render(case, report=folder / "case.pdf")
    assert all(each in words(folder / "case.pdf") for each in ("Photo of the person woman.png", "Shape 0.5."))

    (folder / "hosts").mkdir()
    (folder / "woman.png").rename(folder / "hosts/aunt.png")
    aged = facetide.age(
        folder / "girl.png", 25, from_age=7, sex="f", into=folder / "hosts", also=f"{folder}/girl.png#1@7"
    )
    text = words(facetide.report(aged, folder / "r.pdf", name="Ann")[0])
    assert all(each in text for each in ("Name Ann", "Host photo aunt.png", "the person, age 7 girl.png, face 1"))
