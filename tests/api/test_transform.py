import numpy as np
import pytest

import facetide
from facetide.attributes.emotion import EMOTIONS, emotional
from facetide.attributes.sex import masculinised
from facetide.errors import UsageError
from facetide.landmarks import topology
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
def test_no_emotion_parts_or_crosses_the_lips(person, emotion):
    moves = emotional(person, 40, emotion, 2).displacement
    assert np.abs(moves[topology.INNER_LIPS[1:10], 1] - moves[topology.INNER_LIPS[:10:-1], 1]).max() < 0.6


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
