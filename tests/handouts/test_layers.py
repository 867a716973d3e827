from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image
from psd_tools import PSDImage
from skimage.data import astronaut

import facetide
from facetide.geometry.box import Box
from facetide.handouts.separation import mattes_of, separated
from facetide.io.documents.psd import write_layers
from facetide.io.images.photo import read_photo
from facetide.io.provenance import SOURCE_TYPE
from facetide.landmarks import topology
from facetide.landmarks.search import find_faces
from facetide.pipeline.progression import Steps
from facetide.rendering.warped_head import Head
from facetide.segmentation.mattes import segment

WOMAN = astronaut()[:256, 96:352]
PARTS = {"base", "face", "eyes", "teeth", "hair", "references"}


def flattened(document):
    return np.array(document.composite(force=True).convert("RGB"), int)


def assert_flattens_to(document, pixels):
    """This compositor works in floats, and may round a level away."""
    np.testing.assert_allclose(flattened(document), pixels, atol=1)


def on_canvas(layer, image, size):
    canvas = Image.new(image.mode, size)
    canvas.paste(image, layer.offset)
    return np.array(canvas)


def opacity(document, name):
    layer = document.find(name)
    return on_canvas(layer, layer.mask.topil(), document.size) / 255


def test_layers_flatten_to_the_result_and_come_off_one_by_one(aged, tmp_path):
    (path,) = facetide.layers(aged, tmp_path / "l.psd")
    document, result = PSDImage.open(path), aged[0].to_array()
    names = ["base", "surroundings", "face", "eyes", "teeth", "detail", "hair", "references"]
    assert [layer.name for layer in document] == names
    assert_flattens_to(document, result)
    np.testing.assert_array_equal(Image.open(path), result)
    assert SOURCE_TYPE.encode() in path.read_bytes()
    document.find("hair").visible = False
    assert_flattens_to(document, facetide.age(WOMAN, 70, from_age=40, sex="female", hair="keep")[0].to_array())
    for name in names[1:]:
        document.find(name).visible = False
    assert_flattens_to(document, WOMAN)


@pytest.mark.parametrize("view", [{}, {"portrait": True}, {"into": WOMAN}, {"turn": 15}], ids=lambda view: str([*view]))
def test_in_each_view_the_parts_lie_where_the_picture_shows_them(model, view, tmp_path):
    family = dict(relative=(np.rot90(WOMAN), 40), also=(model.portrait[::2, ::-2], 7))
    aged = facetide.age(model.portrait, 30, from_age=7, sex="female", layers=tmp_path / "l.psd", **family, **view)
    document, result = PSDImage.open(tmp_path / "l.psd"), aged[0].to_array()
    assert {layer.name for layer in document} >= PARTS
    assert_flattens_to(document, result)
    (face,) = find_faces(result)
    eye, nose = (tuple(np.rint(point[1::-1]).astype(int)) for point in (face.irises[0], face.points[topology.NOSE_TIP]))
    skin, eyes, hair = (opacity(document, name) for name in ("face", "eyes", "hair"))
    assert (skin[nose], eyes[nose], hair[nose], eyes[eye], skin[0, 0]) == (1, 0, 0, 1, 0)
    assert ((skin > 0.1) & (skin < 0.9)).sum() > 100  # its edge is soft

    assert [layer.name for layer in document.find("references")] == ["relative 1", "photo 2", "snapshot"]
    for reference in document.find("references"):
        assert not reference.visible
        (found,) = find_faces(on_canvas(reference, reference.topil().convert("RGB"), document.size))
        np.testing.assert_allclose(found.irises[:, :2], face.irises[:, :2], atol=0.02 * face.size)


def test_a_portrait_stands_on_a_base_that_shows_nothing_of_the_figure(model, tmp_path):
    facetide.age(model.portrait, 30, from_age=7, sex="female", portrait=True, layers=tmp_path / "l.psd")
    base = np.array(PSDImage.open(tmp_path / "l.psd").find("base").topil().convert("RGB"), int)
    assert np.ptp(base) < 30 and np.abs(np.diff(base, axis=1)).max() < 10


def test_a_photo_on_its_side_and_a_picture_with_no_face_still_give_layers(aged, tmp_path):
    sideways = facetide.age(np.rot90(WOMAN), 70, from_age=40, sex="female")
    steps = Steps({"base": lambda: read_photo(WOMAN[:1, :131])})
    blank = replace(aged, pictures=[replace(aged[0], steps=lambda: steps)])
    for progression, result in ((sideways, sideways[0].to_array()), (blank, WOMAN[:1, :131])):
        assert_flattens_to(PSDImage.open(facetide.layers(progression, tmp_path / "l.psd")[0]), result)


def test_each_picture_gets_its_own_layers(tmp_path):
    aged = facetide.age(WOMAN, [50, 60], from_age=40, sex="female")
    with pytest.raises(facetide.UsageError, match="in the name"):
        facetide.layers(aged, tmp_path / "l.psd")
    paths = facetide.layers(aged, tmp_path / "{age}.psd")
    assert [path.name for path in paths] == ["50.psd", "60.psd"]
    assert_flattens_to(PSDImage.open(paths[1]), aged[1].to_array())


def test_a_soft_edge_carries_little_of_the_ground_to_another(tmp_path):
    alpha = cv2.GaussianBlur(cv2.circle(np.zeros((64, 64), np.float32), (32, 32), 20, 1, -1), (0, 0), 1)[..., None]
    light, dark = ((ground + alpha * (40 - ground)).round().astype(np.uint8).repeat(3, 2) for ground in (220, 0))
    write_layers(separated({"base": np.full_like(light, 220), "hair": light}, {}), light, tmp_path / "l.psd", "")
    document = PSDImage.open(tmp_path / "l.psd")
    assert_flattens_to(document, light)
    hair = on_canvas(document[1], document[1].topil().convert("RGB"), document.size)
    assert (hair * opacity(document, "hair")[..., None] - dark).max() < 0.5 * (220 - 40)


@pytest.mark.parametrize("seed", range(6))
def test_any_stages_flatten_to_the_last(seed, tmp_path):
    random = np.random.default_rng(seed)
    shape, stages = (int(random.integers(5, 30)), int(random.choice([5, 128, 129, 130])), 3), {}
    pixels = random.integers(0, 256, shape)
    for name in ("base", "colour", "detail", "eyes", "hair"):
        pixels = (pixels + random.integers(-60, 60, shape) * (random.random(shape) < seed / 6)).clip(0, 255)
        stages[name] = pixels.astype(np.uint8)
    mattes = {name: random.choice([0, 90, 255], shape[:2]).astype(np.uint8) for name in ("face", "teeth", "hair")}
    write_layers(separated(stages, mattes), stages["hair"], tmp_path / "l.psd", "a" * seed)
    assert_flattens_to(PSDImage.open(tmp_path / "l.psd"), stages["hair"])


@pytest.mark.parametrize("to", [8, 80])
def test_the_steps_know_where_they_leave_the_head(to):
    steps = facetide.age(WOMAN, to, from_age=40, sex="female")[0].steps()
    head, result = steps.head(), steps.draws["hair"]().pixels
    (face,) = find_faces(result)
    np.testing.assert_allclose(head.face.irises[:, :2], face.irises[:, :2], atol=0.01 * face.size)
    carried, found = (mattes_of(one, Box.whole(result)) for one in (head, Head(face, segment(result, face))))
    for part in ("face", "hair"):
        ours, theirs = carried[part] > 127, found[part] > 127
        assert (ours & theirs).sum() > 0.92 * (ours | theirs).sum()
