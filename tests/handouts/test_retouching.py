import hashlib

import numpy as np
import pytest
from PIL import Image
from psd_tools import PSDImage
from psd_tools.api.layers import PixelLayer
from psd_tools.constants import Resource
from pypdf import PdfReader

import facetide

GREEN = 0, 255, 0


def green_in(pdf):
    """The share of green in each picture of a PDF's first page."""
    pictures = (np.array(each.image.convert("RGB"), int) for each in PdfReader(pdf).pages[0].images)
    return [float((np.abs(pixels - GREEN).max(2) < 40).mean()) for pixels in pictures]


def test_layers_go_out_and_come_back_retouched(command, folder, words):
    known = "age", "woman.png", "--from", 40, "--sex", "f", "--to", 60
    command(*known, "--layers", "out.psd", cwd=folder)
    document = PSDImage.open(folder / "out.psd")
    PixelLayer.frompil(Image.new("RGB", (30, 10), GREEN), document, "paint", 70, 145)
    document.save(folder / "back.psd")
    command(*known, *["--retouched", "back.psd", "-o", "o.png", "--poster", "p.pdf", "--report", "r.pdf"], cwd=folder)

    assert Image.open(folder / "o.png").getpixel((160, 75)) == GREEN
    assert b"retouched by hand" in (folder / "o.png").read_bytes()
    for name in ("p.pdf", "r.pdf"):
        photo, prediction = green_in(folder / name)
        assert photo == 0 < prediction and "retouched by hand" in words(folder / name)
    digest = hashlib.sha256((folder / "back.psd").read_bytes()).hexdigest()
    assert f"Retouched prediction back.psd {digest}" in words(folder / "r.pdf")


def test_a_picture_of_another_size_is_cut_to_its_face(aged, tmp_path):
    wide = np.full((512, 1600, 3), GREEN, np.uint8)
    wide[:, 900:1412] = aged[0].to_pillow().resize((512, 512))
    facetide.poster(aged, tmp_path / "p.pdf", retouched=wide)
    assert green_in(tmp_path / "p.pdf")[1] < 0.1
    assert "retouched" not in aged.made_with


def test_what_cannot_stand_for_the_prediction_is_refused(aged, tmp_path):
    younger = facetide.age(aged.original.to_array(), [50, 60], from_age=40, sex="f", output=tmp_path / "{age}.png")
    (whole,) = facetide.layers(aged, tmp_path / "l.psd")
    (tmp_path / "cut.psd").write_bytes(whole.read_bytes()[:-5000])
    document = PSDImage.new("RGB", (256, 256))
    document.image_resources.get_data(Resource.VERSION_INFO).has_composite = False
    with (tmp_path / "bare.psd").open("wb") as file:
        document.low_level.write(file)
    for progression, retouched, cause in (
        (aged, tmp_path / "60.png", "shows the age 60, not 70"),
        (younger, tmp_path / "60.png", "one prediction"),
        (aged, np.hstack([aged[0].to_array()] * 2), "shows 2 faces"),
        (aged, tmp_path / "cut.psd", "damaged"),
        (aged, tmp_path / "bare.psd", "Maximize Compatibility"),
        (aged, tmp_path / "none.psd", "no such file"),
    ):
        with pytest.raises(facetide.FacetideError, match=cause):
            facetide.poster(progression, tmp_path / "p.pdf", retouched=retouched)
    assert not (tmp_path / "p.pdf").exists()
