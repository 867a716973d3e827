from dataclasses import replace

import cv2
import numpy as np
import pytest

import facetide
from facetide.appearance.complexion import Complexion
from facetide.appearance.lips import shows_inside, with_lip_gap_kept
from facetide.appearance.puberty import MALE_BONES
from facetide.appearance.pulls import pulled
from facetide.attributes.emotion import EMOTIONS, emotional
from facetide.attributes.sex import masculinised
from facetide.errors import UsageError
from facetide.landmarks import topology
from facetide.model.colour import luma
from facetide.model.scene import Scene, rotation
from facetide.model.zones import zones_of
from facetide.pipeline.changes import whole_change
from facetide.pipeline.observation import find
from facetide.pipeline.request import Request
from facetide.settings.record import Settings

KNOWN = {"from_age": 40, "sex": "female"}


@pytest.fixture(scope="module")
def person(model, woman):
    return find(model, woman())[0].aging(40, 0.0)


def test_masculine_one_is_the_whole_difference_between_the_means(model, person):
    trend = model.aging.trend
    difference = trend.at(trend.offsets, 40, 1) - trend.at(trend.offsets, 40, 0)
    difference += pulled(model.morphable.template, MALE_BONES)
    for amount in (1, -0.5):
        assert np.allclose(masculinised(person, 40, amount).displacement, amount * difference, atol=1e-4)
    mapped = masculinised(person, 40, 1, "covariance").displacement
    assert 0 < np.linalg.norm(mapped - difference) < np.linalg.norm(difference)


def test_the_result_looks_more_male(woman):
    changed = facetide.transform(woman(), masculine=1.5, **KNOWN)[0].to_array()
    assert facetide.estimate(changed).male > facetide.estimate(woman()).male + 0.1


@pytest.mark.parametrize(
    ("emotion", "landmark", "direction"),
    [
        ("happy", 61, 1),
        ("sad", 61, -1),
        ("angry", 55, -1),
        ("surprised", 105, 1),
        ("fearful", 107, 1),
        ("disgusted", 98, 1),
    ],
)
def test_each_emotion_raises_or_lowers_its_feature(person, emotion, landmark, direction):
    assert direction * emotional(person, 40, emotion, 1).displacement[landmark, 1] > 1


@pytest.mark.parametrize("emotion", EMOTIONS)
def test_no_emotion_parts_or_crosses_the_lips_in_speech(person, emotion):
    moves = emotional(person, 40, emotion, 2).displacement
    assert np.abs(moves[topology.INNER_LIPS[1:10], 1] - moves[topology.INNER_LIPS[:10:-1], 1]).max() < 0.6


def lips_region(model, pixels, landmarks):
    points = find(model, pixels)[0].refined.points[landmarks, :2]
    return pixels[cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), [np.rint(points).astype(np.int32)], 1) > 0]


@pytest.fixture(scope="module")
def closed(model, photograph):
    """A head whose lips touch."""
    head = model.morphable.geometry.mean
    shut = np.zeros_like(head)
    shut[topology.INNER_LIPS[1:10]] = head[topology.INNER_LIPS[:10:-1]] - head[topology.INNER_LIPS[1:10]]
    return photograph(head + shut - with_lip_gap_kept(model.morphable, shut), Scene(rotation(), np.full(2, 192.0), 1.4))


def test_a_smile_shows_teeth_and_surprise_a_dark_mouth(model, closed):
    happy, surprised = (
        lips_region(model, facetide.transform(closed, emotion=name, **KNOWN)[0].to_array(), topology.INNER_LIPS)
        for name in ("happy", "surprised")
    )
    assert np.quantile(happy[:, 2], 0.9) > 140  # blue, which lips lack
    assert np.median(surprised[:, 0]) < 90


def test_new_teeth_are_brighter_than_the_skin(model, woman):
    grown = facetide.age(woman(), 25, from_age=4, sex="female")[0].to_array()
    teeth, cheek = (lips_region(model, grown, part)[:, 1] for part in (topology.INNER_LIPS, [117, 118, 101, 36, 205]))
    assert np.quantile(teeth, 0.85) > np.median(cheek)


def test_teeth_in_a_grey_photo_are_grey(closed):
    grey = np.repeat(closed[..., 1:2], 3, 2)
    assert np.ptp(facetide.transform(grey, emotion="happy", **KNOWN)[0].to_array(), axis=2).max() == 0


def test_a_grown_child_gets_new_teeth_unless_they_are_protected(woman):
    mask, child = np.zeros((256, 256), np.uint8), {"from_age": 5, "sex": "female"}
    mask[140:150, 115:140] = 255
    new, kept = (facetide.age(woman(), 14, protect=protect, **child)[0].to_array() for protect in (0 * mask, mask))
    assert cv2.absdiff(new, kept).max() > 40


def test_a_mouth_that_is_open_opens_no_further(person):
    assert not emotional(person, 40, "happy", 0.4).parting.any()


def test_a_gap_that_holds_only_lip_is_shut(model, person):
    template, texture = model.morphable.template, person.face.texture
    mouth = template.region((topology.OUTER_LIPS,), len(texture.logs))[..., None]
    pink = replace(
        person.face, texture=replace(texture, logs=np.where(mouth, np.float32([-0.3, -0.8, -0.8]), texture.logs))
    )
    assert shows_inside(template, person.face)
    assert not shows_inside(template, pink)
    assert emotional(replace(person, face=pink), 40, "happy", 0.4).parting.any()


def test_a_beards_shadow_and_lipstick_come_only_with_grooming(model, person):
    zones = zones_of(model.morphable.template, 256)
    plain, groomed = (masculinised(person, 40, 1, grooming=grooming) for grooming in (False, True))
    beard = zones_of(model.morphable.template, len(plain.whiskers)).beard > 0
    assert not plain.whiskers[beard].any()
    assert groomed.whiskers[beard].any()
    skin = (zones.moustache > 0.9) & (zones.lips == 0)
    assert np.abs(plain.colour[skin]).max() < 0.1 * np.abs(groomed.colour[skin]).max()
    pale = replace(person.face.texture, logs=0 * person.face.texture.logs + person.face.tone)
    feminine = masculinised(replace(person, face=replace(person.face, texture=pale)), 40, -1)
    assert np.abs(feminine.colour[(zones.lips > 0.9) | (zones.eyes == 1) & (zones.brows == 0)]).max() < 0.01


@pytest.mark.parametrize("amount", [1, -1])
def test_brows_and_sockets_change_whole_without_grooming(model, person, amount):
    zones = zones_of(model.morphable.template, 256)
    plain, groomed = (amount * luma(masculinised(person, 40, amount, grooming=flag).colour) for flag in (False, True))
    for zone in (zones.brows * (1 - zones.eyes), zones.around_eyes * (1 - zones.brows) * (1 - zones.eyes)):
        kept, whole = (np.average(np.minimum(change, 0), weights=zone) for change in (plain, groomed))
        assert kept < 0.85 * whole < 0


@pytest.mark.parametrize("amount", [1, -1])
def test_a_man_has_a_wider_jaw_and_neck_and_paler_lips(model, person, amount):
    zones, change = zones_of(model.morphable.template, 256), masculinised(person, 40, amount)
    x, y, _ = model.morphable.geometry.mean.T
    assert amount * (change.displacement[397, 0] - change.displacement[172, 0]) > 6
    assert amount * change.displacement[(x > 45) & (abs(y + 85) < 10), 0].mean() > 4
    assert amount * np.average(change.colour[..., 1], weights=zones.lips * (1 - zones.openings)) > 0.01


def test_a_smile_that_is_there_already_is_not_doubled(person):
    neutral = replace(person, face=replace(person.face, expression=0 * person.face.expression))
    more, whole = (emotional(one, 40, "happy", 1).displacement[61] for one in (person, neutral))
    assert 0 < np.linalg.norm(more) < 0.5 * np.linalg.norm(whole)


def test_masculine_one_darkens_the_brows_by_no_less_than_the_means_differ(model, person):
    zones = zones_of(model.morphable.template, 256)
    women, men = (Complexion.of(model.aging.trend.colour(40, male), zones).features for male in (0, 1))
    drawn = masculinised(person, 40, 1).colour
    drawn, between = (np.average(luma(change), weights=zones.brows) for change in (drawn, men - women))
    assert 1 < drawn / between < 2.5


def changed(person, **options):
    return whole_change(person, person.age, Request("her.png", Settings.checked(**options)))


def test_weight_widens_the_jaw_and_leaves_the_eyes(person):
    heavy, lean = (changed(person, weight=amount).displacement for amount in (1, -1))
    assert heavy[397, 0] - heavy[172, 0] > 4 > -3 > lean[397, 0] - lean[172, 0]
    assert np.abs(heavy[topology.LEFT_EYE]).max() < 0.5


def test_a_mans_hairline_recedes_with_age_unless_told(person):
    man = replace(person, age=22, male=1.0)
    usual, none, most = (
        whole_change(man, 70, Request("him.png", Settings.checked(hair_loss=loss))) for loss in (None, 0, 1)
    )
    assert none.hairline[:, 1].max() + 5 < usual.hairline[:, 1].max()
    assert not usual.hairline[topology.LEFT_EYE].any()
    assert (none.hair_loss, most.hair_loss) == pytest.approx((0, 1))


@pytest.mark.parametrize(("style", "darkened"), [("moustache", [1, 0, 0]), ("goatee", [1, 1, 0]), ("beard", [1, 1, 1])])
def test_facial_hair_grows_where_its_name_says(model, closed, style, darkened):
    points = np.rint(find(model, closed)[0].refined.points[[167, 199, 135], :2]).astype(int)
    change = cv2.blur(
        facetide.transform(closed, facial_hair=style, **KNOWN)[0].to_array() - closed.astype(float), (5, 5)
    )
    assert [change[y, x, 0] < -20 for x, y in points] == darkened


def test_shaving_takes_off_most_of_a_beard(closed):
    bearded = facetide.transform(closed, facial_hair="beard", **KNOWN)[0].to_array()
    shaven = facetide.transform(bearded, facial_hair="none", **KNOWN)[0].to_array()
    assert np.square(shaven - closed.astype(float)).sum() < 0.6 * np.square(bearded - closed.astype(float)).sum()


def test_attributes_add_and_each_part_has_its_own_amount(person):
    parts = person.to(60) + masculinised(person, 60, 1) + emotional(person, 60, "happy", 0.5)
    settings = Settings.checked(masculine=1, emotion="happy=0.5", shape=2, colour=0, texture=0.5)
    whole = whole_change(person, 60, Request("her.png", settings))
    assert np.allclose(whole.displacement, 2 * parts.displacement, atol=1e-4)
    assert np.allclose(whole.detail, 0.5 * parts.detail, atol=1e-5)
    assert not whole.colour.any()


def test_no_amount_returns_the_input(woman):
    assert np.array_equal(facetide.transform(woman(), masculine=0, emotion="sad=0", **KNOWN)[0].to_array(), woman())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no change"),
        ({"masculine": 4}, "from -3 to 3"),
        ({"emotion": "bored"}, "happy, sad"),
        ({"emotion": ["sad", "sad=2"]}, "twice"),
        ({"masculine": 1, "level": "dynamics"}, "for clips"),
    ],
)
def test_wrong_requests_are_explained(woman, options, message):
    with pytest.raises(UsageError, match=message):
        facetide.transform(woman(), **options)


def test_the_command_marks_how_the_picture_was_made(command, folder):
    done = command("transform", "woman.png", "--masculine", "-0.5", "--emotion", "happy=0.5", "-o", "b.png", cwd=folder)
    assert done.stdout == "b.png\n"
    assert b"masculine -0.5, happy 0.5" in (folder / "b.png").read_bytes()
