"""Only the person changes: the wall behind them stays still, and so does whatever is in front."""

import cv2
import numpy as np
import pytest

import facetide

GIRL = {"from_age": 2, "sex": "female"}


@pytest.fixture(scope="module")
def before_tiles(model):
    """The demo's portrait before a tiled wall, with the wall alone, and the distance from her in pixels."""
    girl = cv2.resize(model.portrait, (288, 288), interpolation=cv2.INTER_AREA)
    girl = np.pad(girl, ((96, 0), (48, 48), (0, 0)), "edge")
    ground = np.zeros((386, 386), np.uint8)
    cv2.floodFill(
        girl.copy(), ground, (0, 0), 0, (40,) * 3, (40,) * 3, cv2.FLOODFILL_MASK_ONLY | cv2.FLOODFILL_FIXED_RANGE
    )
    ground, (rows, columns) = ground[1:-1, 1:-1], np.indices((384, 384))
    wall = np.where((np.minimum(rows % 20, columns % 20) < 2)[..., None], (30, 60, 130), (120, 170, 230))
    picture = np.where(ground[..., None], wall, girl).astype(np.uint8)
    return picture, wall, cv2.distanceTransform(ground, cv2.DIST_L2, 5)


@pytest.mark.parametrize("medium", ["photo", "clip"])
def test_a_wall_stays_still_behind_a_child_who_grows_and_its_pattern_goes_on(before_tiles, medium, film, tmp_path):
    picture, wall, distance = before_tiles
    if medium == "photo":
        grown = facetide.age(picture, 30, **GIRL)[0].to_array()
    else:
        *_, (_, grown) = facetide.age(film(tmp_path / "a.mkv", [picture] * 3), 30, **GIRL)
    assert (grown != picture).any(2)[distance > 16].mean() < 0.002
    is_wall = cv2.erode((grown[..., 2] > grown[..., 0] + np.int16(70)).view(np.uint8), np.ones((3, 3))) > 0
    uncovered = is_wall & (distance == 0)
    assert uncovered.sum() > 200
    assert np.abs(grown - wall)[uncovered].mean() < 0.6 * np.abs(np.roll(wall, 7, (0, 1)) - wall).mean()


def test_sixteen_bits_and_alpha_stay_still_too(before_tiles):
    picture, wall, distance = before_tiles
    deep = (
        np.dstack([picture, np.where(distance > 0, wall[..., 2], 255)]).astype(np.uint16) * 257
        - 3 * (distance > 0)[..., None]
    )
    grown = facetide.age(deep.astype(np.uint16), 30, **GIRL)[0].draw().raster
    assert (np.dstack([grown.colour, grown.alpha]) != deep).any(2)[distance > 16].mean() < 0.002


def test_an_arm_that_passes_is_untouched_and_the_face_keeps_its_age(tmp_path, film, woman):
    arms = [
        cv2.ellipse(np.zeros((256, 256), np.uint8), (x, 200), (15, 110), 0, 0, 360, 1, -1) for x in range(40, 220, 10)
    ]
    frames = [np.where(arm[..., None], np.uint8([196, 150, 125]), woman()) for arm in arms]
    aged = facetide.age(film(tmp_path / "a.mkv", frames), 80, from_age=30, sex="female")
    changes = [cv2.absdiff(pixels, frame).mean(2) for (_, pixels), frame in zip(aged, frames, strict=True)]
    for arm, change in zip(arms, changes, strict=True):
        assert change[cv2.erode(arm, np.ones((5, 5))) > 0].mean() < 0.5
        assert change[40:80, 100:156].mean() > 0.8 * changes[0][40:80, 100:156].mean() > 3


def test_what_comes_behind_a_person_before_a_plain_wall_stays_still(before_tiles, film, tmp_path):
    picture, _, distance = before_tiles
    rows, plain = np.indices(distance.shape)[0], np.where(distance[..., None] > 0, np.uint8([60, 90, 200]), picture)
    striped = np.where(((distance > 0) & (rows % 12 < 10))[..., None], np.uint8([60, 200, 90]), plain)
    *_, (_, grown) = facetide.age(
        film(tmp_path / "a.mkv", [plain] * 10 + [striped] * 2, 20 * np.arange(12) ** 2), 30, **GIRL
    )
    assert (cv2.absdiff(grown, striped).max(2) > 8)[distance > 16].mean() < 0.002


def test_somebody_who_passes_behind_a_person_is_not_taken_for_a_part_of_them(before_tiles, film, tmp_path, woman):
    picture, _, distance = before_tiles
    girl = np.dstack([picture, distance == 0])
    oval = cv2.ellipse(np.zeros((256, 256), np.uint8), (128, 120), (72, 110), 0, 0, 360, 1, -1)
    head = np.dstack([woman() // 2, oval])  # as dark as the girl's hair
    frames, fronts, behind = [], [], []
    for number in range(21):  # the girl comes closer, so that a key frame falls due while the woman is half hidden
        closer = cv2.getRotationMatrix2D((192, 384), 0, 0.85 * 1.009**number) + np.array([[0, 0, 96], [0, 0, 0]])
        front = cv2.warpAffine(girl, closer, (576, 384))
        back = cv2.warpAffine(head, np.array([[1.1, 0, 15 * number - 10], [0, 1.1, 120]]), (576, 384))
        wall = np.where(back[..., 3:], back[..., :3], np.uint8([120, 170, 230]))
        frames.append(np.where(front[..., 3:], front[..., :3], wall))
        fronts.append(front[..., 3] > 0)
        behind.append((back[..., 3] > 0) & (cv2.distanceTransform(1 - front[..., 3], cv2.DIST_L2, 5) > 10))
    aged = facetide.age(film(tmp_path / "a.mkv", frames, 80 * np.arange(21)), 75, from_age=30, sex="female")
    changes = [cv2.absdiff(pixels, frame).max(2) > 8 for (_, pixels), frame in zip(aged, frames, strict=True)]
    for change, own, other in zip(changes, fronts, behind, strict=True):
        assert change[own].mean() > 0.8 * changes[0][fronts[0]].mean() > 0.2
        assert change[other].sum() < 100
