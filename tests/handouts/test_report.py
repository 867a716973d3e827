import hashlib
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
