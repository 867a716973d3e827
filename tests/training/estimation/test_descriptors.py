from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage.data import astronaut

from facetide.estimation.descriptors import outlines, portrait
from facetide.landmarks.search import find_faces
from facetide.training.estimation.descriptors import learn_describer
from facetide.training.estimation.snapshots import snapshots

PHOTO = astronaut()


@pytest.fixture(scope="module")
def face():
    return find_faces(PHOTO)[0]


@pytest.fixture(scope="module")
def describer(face):
    random = np.random.default_rng(0)
    views = snapshots(portrait(PHOTO, face), face, random)
    return learn_describer([next(views) for _ in range(12)], random)


def test_the_portrait_is_small_and_ignores_place_size_and_tilt(face):
    move = cv2.getRotationMatrix2D((100, 200), -25, 1.5)
    points = np.column_stack([face.points[:, :2] @ move[:, :2].T + move[:, 2], 1.5 * face.points[:, 2]])
    moved = replace(face, points=points)
    before, after = portrait(PHOTO, face), portrait(cv2.warpAffine(PHOTO, move, (700, 700)), moved)
    assert before.nbytes < 30_000
    assert cv2.absdiff(before, after).mean() < 3
    assert outlines(moved) == pytest.approx(outlines(face), abs=0.01)


def test_a_mirrored_photo_swaps_the_halves(describer, face):
    mirrored = PHOTO[:, ::-1].copy()
    twin = find_faces(mirrored)[0]
    # The landmark network is itself a few pixels from symmetric.
    assert np.linalg.norm(outlines(twin)[::-1] - outlines(face), axis=-1).mean() < 3
    halves, swapped = (
        describer.coarse(describer.mean_face.warp(portrait(photo, landmarks), landmarks))
        for photo, landmarks in ((PHOTO, face), (mirrored, twin))
    )
    assert np.linalg.norm(swapped[::-1] - halves) < 0.7 * np.linalg.norm(swapped - halves)
    warped = describer.mean_face.warp(portrait(PHOTO, face), face)
    assert describer.coarse(warped[:, ::-1].copy())[::-1] == pytest.approx(halves, abs=0.01)


def test_fading_hardly_changes_the_description(describer, face):
    picture = portrait(PHOTO, face)
    clear, faded = describer(picture, face), describer(picture // 2 + 100, face)
    assert np.linalg.norm(faded - clear) < 0.1 * np.linalg.norm(clear)


def test_degraded_copies_keep_their_landmarks_on_the_face(face):
    views = snapshots(portrait(PHOTO, face), face, np.random.default_rng(0))
    (original, _), (copy, astray) = next(views), next(views)
    assert not np.array_equal(copy, original)
    assert np.corrcoef(copy.ravel(), original.ravel())[0, 1] > 0.8
    assert 0 < abs(outlines(astray) - outlines(face)).mean() < 2
