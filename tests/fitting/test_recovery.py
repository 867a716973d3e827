"""A face is rendered from known coefficients, pose and light, and the fit has to find them again."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage.data import astronaut

from facetide.fitting.landmarks import fit_landmarks
from facetide.fitting.photo import fit_photo
from facetide.fitting.shading import with_shading
from facetide.geometry.frames import similarity
from facetide.geometry.raster import sample
from facetide.geometry.surface import vertex_normals
from facetide.landmarks import marks, topology
from facetide.landmarks.marks import Marks
from facetide.model.colour import to_log
from facetide.model.scene import Scene, rotation
from facetide.pipeline.observation import find, pooled

LIGHT = np.array([0.25, 0.15, 0.2, 0, 0, 0, 0, 0])
SURE = Marks(np.zeros((marks.COUNT, 2)), np.where(np.isin(range(marks.COUNT), marks.EARS + marks.NECK), 9, 0.4))
"""Marks that call the landmarks as sure as a sharp photo's, and the ears and neck unseen."""


@pytest.fixture(scope="module")
def heads(model):
    """The model, without its allowance for the network's errors, for landmarks that have none."""
    errors = model.morphable.landmark_errors
    return replace(model.morphable, landmark_errors=replace(errors, bias=0 * errors.bias, modes=0 * errors.modes))


def any_head(morphable, seed):
    coefficients = np.random.default_rng(seed).normal(size=len(morphable.geometry))
    coefficients[morphable.shape_size :] *= 0.3
    return morphable.geometry(coefficients)


def scene_at(yaw, pitch=0, roll=0):
    return Scene(rotation(yaw, pitch, roll), np.array([190.0, 200]), 1.2, light=LIGHT)


def millimetres(morphable, vertices, truth):
    """The mean distance between corresponding vertices of the face, after similarity alignment."""
    weights = morphable.template.face
    return np.average(np.linalg.norm(similarity(vertices, truth, weights)(vertices) - truth, axis=1), weights=weights)


def fitted(model, pixels):
    return find(model, pixels)[0].fit


@pytest.mark.parametrize("pose", [(0, 0, 0), (30, -10, 20), (-45, 10, -100)])
def test_true_landmarks_give_the_head_closely(heads, pose):
    truth, scene = any_head(heads, 0), scene_at(*pose)
    found = fit_landmarks(heads, scene.project(truth[: topology.COUNT]), SURE)
    error = millimetres(heads, heads.geometry(found.coefficients), truth)
    assert error < min(1.0, 0.45 * millimetres(heads, heads.geometry.mean, truth))
    assert found.scene.yaw_and_pitch == pytest.approx(pose[:2], abs=2)
    size = similarity(truth, heads.geometry(found.coefficients), heads.template.face).scale  # a photo cannot tell it
    assert found.scene.scale * size == pytest.approx(scene.scale, rel=0.01)


def test_a_few_wild_landmarks_are_ignored(heads):
    truth = any_head(heads, 1)
    points = scene_at(15).project(truth[: topology.COUNT])
    points[::25, :2] += 60
    assert millimetres(heads, heads.geometry(fit_landmarks(heads, points).coefficients), truth) < 1.2


@pytest.mark.parametrize("yaw", [0, 45, -45])
def test_a_photo_gives_the_head_its_pose_and_its_light_roughly(model, photograph, yaw):
    morphable, scene, errors = model.morphable, scene_at(yaw, -5, 8), []
    for seed in range(8):
        truth = any_head(morphable, seed)
        fit = fitted(model, photograph(truth, scene))
        errors.append(
            [millimetres(morphable, v, truth) for v in (fit.face.vertices(morphable), morphable.geometry.mean)]
        )
        assert fit.scene.yaw_and_pitch == pytest.approx([yaw, -5], abs=7)
        normals = vertex_normals(truth, morphable.template.triangles)[morphable.samples]
        normals = normals[normals @ scene.rotation[2] > 0.4]
        assert np.corrcoef(fit.scene.shading(normals), scene.shading(normals))[0, 1] > 0.85
        assert fit.face.tone == pytest.approx(to_log(np.array([205, 160, 135])), abs=0.15)
    error, of_the_average_head = np.mean(errors, 0)
    assert error < 0.9 * of_the_average_head


def test_an_occluder_hardly_moves_the_fit_and_is_not_taken_for_skin(model, photograph):
    morphable, scene, cheek = model.morphable, scene_at(10), 425
    truth = any_head(morphable, 0)
    pixels = photograph(truth, scene)
    place = scene.project(truth)[cheek, :2].round().astype(int)
    clear, hidden = fitted(model, pixels), fitted(model, cv2.circle(pixels.copy(), place, 22, (40, 150, 60), -1))
    assert millimetres(morphable, hidden.face.vertices(morphable), clear.face.vertices(morphable)) < 1.5
    assert hidden.face.tone == pytest.approx(clear.face.tone, abs=0.05)
    texel = morphable.template.texels(len(clear.face.texture.skin))[[cheek]]
    assert sample(hidden.face.texture.skin, texel) < 0.5 < sample(clear.face.texture.skin, texel)


def test_the_vertices_lie_on_the_refined_landmarks(model):
    (face,) = find(model, astronaut())
    features = topology.RIGHT_EYE + topology.LEFT_BROW + topology.OUTER_LIPS
    gaps = np.linalg.norm((face.fit.view.points[: topology.COUNT] - face.refined.points)[:, :2], axis=1)
    assert gaps[features].max() < 0.1 * face.fit.scene.scale
    assert np.median(gaps) < 0.3 * face.fit.scene.scale
    assert np.abs(face.refined.points - face.landmarks.points).max() > face.fit.scene.scale


def test_a_persons_own_marks_are_exact_and_guessed_ones_do_nothing(model):
    morphable, (face,) = model.morphable, find(model, model.portrait)

    def width(ears_out, deviation):
        points = face.refined.marks.points.copy()
        points[marks.EARS, 0] += np.repeat([-ears_out, ears_out], 5) * face.fit.scene.scale
        marked = replace(face.refined, marks=Marks(points, np.full(marks.COUNT, deviation)))
        fit = fit_photo(morphable, model.portrait, marked, face.mattes)
        if deviation == 0:
            assert fit.view.points[: topology.COUNT, :2] == pytest.approx(marked.points[:, :2], abs=0.1)
        return (
            np.array([np.ptp(fit.view.points[morphable.on_ears, 0]), np.ptp(points[marks.EARS, 0])]) / fit.scene.scale
        )

    assert np.subtract(*width(6, 0.0)) == pytest.approx(0, abs=2)
    assert width(6, 6.0)[0] == pytest.approx(width(0, 6.0)[0], abs=0.1)


@pytest.mark.parametrize(("blink", "lasting"), [(0.15, (0.6, 1.1)), (1.0, (0, 0.35))])
def test_narrow_lids_are_the_persons_shape_and_closed_ones_an_expression(heads, blink, lasting):
    movement = heads.named_expressions[[name.startswith("eyeBlink") for name in heads.expression_names]].sum(0)
    truth = heads.geometry(np.append(np.zeros(heads.shape_size), blink * movement))
    found = fit_landmarks(heads, scene_at(0).project(truth[: topology.COUNT]), SURE)
    own, seen = heads.geometry.offset(found.coefficients[: heads.shape_size]), truth - heads.geometry.mean
    assert lasting[0] < (own[159] - own[145])[1] / (seen[159] - seen[145])[1] < lasting[1]


def test_several_photos_give_a_better_head_than_one(model, photograph):
    morphable, errors = model.morphable, []
    for seed in range(4):
        truth = any_head(morphable, seed)
        faces = [find(model, photograph(truth, scene_at(yaw, -5)))[0] for yaw in (0, 30, -30)]
        people = [face.aging(20, 0.5) for face in faces]
        heads = [person.face.vertices(morphable) for person in (*people, pooled(faces, people))]
        errors.append([millimetres(morphable, head, truth) for head in heads])
    *alone, together = np.mean(errors, 0)
    assert together < min(alone)


@pytest.mark.parametrize("yaw", [0, 30])
def test_shading_shows_cheeks_that_the_landmarks_miss(model, photograph, yaw):
    morphable, heights, cheeks = model.morphable, [], [205, 425]
    mean, modes = morphable.geometry.mean, morphable.geometry.modes[..., : morphable.shape_size]
    full = np.exp(-(np.linalg.norm(mean[:, None] - mean[cheeks], axis=2).min(1) ** 2) / 20**2)[:, None] * (0, 0, 4)
    full = modes @ np.linalg.lstsq(modes.reshape(-1, modes.shape[2]), full.ravel())[0]
    for truth in (mean + full, mean - full):
        (face,) = find(model, photograph(truth.astype(np.float32), scene_at(yaw, -5)))
        plain = face.aging(25, 0.5).face
        added = with_shading(morphable, plain, [face.fit], [plain]).fine - plain.fine
        heights.append(added[cheeks, 2].mean() - added[: topology.COUNT, 2].mean())
    assert heights[0] - heights[1] > 0.5
