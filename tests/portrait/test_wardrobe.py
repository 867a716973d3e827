from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from facetide.errors import FacetideError
from facetide.geometry.frames import Window
from facetide.portrait.canvas import SHAPE, millimetre_grid
from facetide.portrait.choices import FACIAL_HAIR, HAIRSTYLES
from facetide.portrait.hairstyle import suited
from facetide.portrait.layers import Layer, Wardrobe, hair_name, load_layer
from facetide.portrait.wardrobe import Grooming, brow_hairs, dressed
from facetide.segmentation.mattes import Mattes

X, Y = millimetre_grid()
SKIN = np.full((*SHAPE, 3), (200, 160, 140), np.uint8)
MAN = Grooming("short", True, (60, 45, 35))
STYLES = [(name, sex == "male") for sex, names in HAIRSTYLES.items() for name in names]


def covered(grooming):
    """How much of each pixel's skin is hidden."""
    black, white = (dressed(np.full_like(SKIN, level), grooming).mean(2) for level in (0, 255))
    return 1 - (white - black) / 255


def solid(name, male):
    layer, mask = load_layer(hair_name(name, male)), np.zeros(SHAPE, bool)
    mask[layer.box] = layer.planes[0] > 240
    return mask


@pytest.mark.parametrize(("name", "male"), STYLES)
def test_hair_covers_the_scalp_and_leaves_the_face(name, male):
    hidden = covered(Grooming(name, male, (60, 45, 35)))
    assert hidden[(abs(X) < 30) & (abs(Y + 92) < 6)].mean() > (0.5 if name == "shaved" else 0.7)
    assert hidden[(abs(X) < 42) & (Y > -22) & (Y < 85)].mean() < 0.04


@pytest.mark.parametrize("colour", [(30, 28, 27), (90, 68, 52), (125, 75, 48), (160, 135, 100)])
@pytest.mark.parametrize(("name", "male"), [("short", True), ("coiled", True), ("long", False)])
def test_hair_has_the_colour_that_was_asked(name, male, colour):
    hair = dressed(SKIN, Grooming(name, male, colour))[solid(name, male)]
    assert np.median(hair, 0) == pytest.approx(colour, abs=12)


def test_the_shirt_covers_chest_and_shoulders():
    hidden = covered(MAN)
    assert hidden[(Y > 180) & (abs(X) < 160)].min() > 0.97
    assert hidden[(Y > 160) & (abs(X) > 80) & (abs(X) < 105)].min() > 0.97


def test_grey_lightens_hair_in_proportion():
    black = replace(MAN, colour=(30, 30, 30))
    none, third, white = (dressed(SKIN, replace(black, grey=g))[solid("short", True)].mean() for g in (0, 1 / 3, 1))
    assert (third - none) / (white - none) == pytest.approx(1 / 3, abs=0.08)


@pytest.mark.parametrize("name", HAIRSTYLES["male"])
def test_loss_takes_the_temples_first_and_leaves_a_horseshoe(name):
    full, half, bald = (covered(replace(MAN, hairstyle=name, hair_loss=loss)) for loss in (0, 0.5, 1))
    temples, top = np.hypot(abs(X) - 43, Y + 77) < 5, np.hypot(X, Y + 98) < 8
    assert half[temples].mean() < 0.6 * full[temples].mean()
    assert half[top].mean() > half[temples].mean()
    assert bald[top].mean() < 0.15
    assert bald[np.hypot(abs(X) - 75, Y + 20) < 2].mean() > 0.5


@pytest.mark.parametrize("amount", ["grey", "hair_loss"])
@pytest.mark.parametrize("level", [0, 0.25, 0.6, 1])
def test_amounts_have_no_jump(amount, level):
    before, after = (dressed(SKIN, replace(MAN, **{amount: level + step})) for step in (-1e-3, 1e-3))
    assert np.quantile(cv2.absdiff(before, after)[Y < 0], 0.999) <= 8


@pytest.mark.parametrize("beard", FACIAL_HAIR[1:])
def test_facial_hair_darkens_the_lip_and_not_the_eyes(beard):
    change = dressed(SKIN, replace(MAN, facial_hair=beard)).mean(2) - dressed(SKIN, MAN).mean(2)
    assert change[(abs(X) < 15) & (abs(Y - 54) < 3)].mean() < -8
    assert abs(change[(abs(X) < 44) & (abs(Y) < 8)]).max() <= 3


def test_glasses_ring_the_eyes():
    hidden = covered(replace(MAN, glasses=True))
    column = abs(X + 32) < 1
    assert hidden[column & (abs(Y + 12) < 3)].max() > 0.9
    assert hidden[column & (abs(Y - 22) < 3)].max() > 0.9
    assert hidden[column & (abs(Y) < 4)].max() < 0.2


def test_brow_hairs_add_detail_but_no_tone():
    detail = brow_hairs()
    assert detail[(abs(abs(X) - 32) < 8) & (abs(Y + 18) < 3)].std() > 0.03
    assert abs(cv2.GaussianBlur(detail, (0, 0), 8)).max() < 0.02
    assert abs(detail[Y > 0]).max() < 0.01


def test_an_unknown_hairstyle_is_refused_with_the_choices():
    with pytest.raises(FacetideError, match="Choose from long, bob"):
        Grooming("shaved", False, (0, 0, 0))


def test_layers_come_back_from_their_files():
    planes = np.broadcast_to(np.arange(5, dtype=np.uint8)[:, None, None] * 60, (5, 32, 48))
    layers = {"first": Layer(3, 4, planes), "second": Layer(5, 6, 255 - planes[:, :16])}
    wardrobe = Wardrobe.of(layers, 95)
    for name, layer in layers.items():
        assert wardrobe.layer(name).box == layer.box
        assert wardrobe.layer(name).planes.astype(float) == pytest.approx(layer.planes, abs=3)


def snapshot(straight, skin, hairline=-0.8, hem=0.0):
    """A drawn child, measured from between the eyes in distances to the chin, with its landmarks and mattes."""
    y, x = (np.indices((288, 288)) - 130) / 65
    face = (np.hypot(x / 0.75, y + 0.1) < 1.1) & (y > hairline)
    hair = (np.hypot(x, np.minimum(y + 0.4, 0)) < 1.05) & (y < hem) & ~face
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=x.shape), (0, 0), 1, sigmaY=12 if straight else 1)
    picture = np.select([hair, face], [35 + 8 * noise / noise.std(), skin], 230).clip(0, 255).astype(np.uint8)
    points = np.zeros((468, 3))
    points[[33, 263, 152], :2] = (100, 130), (160, 130), (130, 195)
    mattes = (matte.astype(np.float32) for matte in (hair | face, hair, face, 0 * x, 0 * x))
    window = Window(np.full(2, 143.5), 288, 0, 288)
    return cv2.merge([picture] * 3), SimpleNamespace(points=points), Mattes(window, *mattes)


@pytest.mark.parametrize(
    ("child", "male", "hairstyle"),
    [
        ({"straight": False, "skin": 90}, True, "coiled"),
        ({"straight": False, "skin": 90}, False, "coiled"),
        ({"straight": True, "skin": 90}, True, "short"),
        ({"straight": True, "skin": 190, "hairline": -0.25}, True, "fringe"),
        ({"straight": True, "skin": 190}, False, "tied"),
        ({"straight": True, "skin": 190, "hem": 1.0}, False, "bob"),
        ({"straight": True, "skin": 90, "hem": 1.8}, False, "long"),
    ],
)
def test_the_hairstyle_follows_the_childs_hair(child, male, hairstyle):
    assert suited(*snapshot(**child), male) == hairstyle
