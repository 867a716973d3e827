from dataclasses import replace

import numpy as np
import pytest

from facetide.geometry.frames import Similarity
from facetide.landmarks import marks
from facetide.model.scene import rotation
from facetide.pipeline.observation import find
from facetide.portrait.canvas import spline
from facetide.portrait.model import bundled
from facetide.portrait.shape import MEASURED, most_probable
from facetide.training.portrait.meshing import build_canvas


@pytest.fixture(scope="module")
def canvas():
    return build_canvas(bundled().canvas.shape, bundled().canvas.shape + bundled().studio.smile)


@pytest.mark.parametrize("seed", range(5))
def test_a_spline_passes_through_its_points(seed):
    points = np.random.default_rng(seed).normal(size=(3 + seed, 2))
    np.testing.assert_allclose(spline(points, 5)[::5], points, atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_the_mesh_follows_its_marks_and_moves_with_the_whole_face(seed, canvas):
    random = np.random.default_rng(seed)
    shape = canvas.shape + bundled().shape.lasting @ random.normal(size=bundled().shape.lasting.shape[2])
    place = Similarity(
        random.uniform(0.5, 4), rotation(roll=random.uniform(-180, 180))[:2, :2], random.normal(0, 99, 2)
    )
    mesh = canvas.mesh(shape)
    assert np.linalg.norm(shape[marks.JAW + marks.LIDS][:, None] - mesh, axis=2).min(1).max() < 0.01
    np.testing.assert_allclose(canvas.mesh(place(shape)), place(mesh), atol=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_known_shape_is_recovered_and_a_monster_is_not(seed, model):
    shapes, peers = bundled().shape, bundled().peers(7, 0)
    face = replace(find(model, model.portrait)[0].frontal, deviations=np.zeros(marks.COUNT))
    true = shapes.lasting @ np.random.default_rng(seed).normal(0, 0.8, shapes.lasting.shape[2])

    def found(own):
        seen = replace(face, shape=shapes.expected(face, peers) + own)
        return most_probable(shapes.evidence(seen, peers))

    assert np.std((shapes.lasting @ found(true) - true)[MEASURED]) < 0.45 * np.std(true[MEASURED])
    assert np.sqrt(np.mean(found(8 * true) ** 2)) < 1.6
