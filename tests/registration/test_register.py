import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from facetide.errors import NoFaceError
from facetide.geometry.closest import Closest, mixed
from facetide.geometry.frames import Similarity
from facetide.io.meshes.scan import Scan
from facetide.registration.conform import folded, without_nostrils
from facetide.registration.register import register


@pytest.fixture(scope="module")
def head(model):
    """A face of the model's, with a swollen left cheek that the model cannot make."""
    morphable = model.morphable
    vertices = without_nostrils(morphable, morphable.geometry(np.random.default_rng(0).normal(0, 0.8, 40)))
    swelling = 3 * np.exp(-((vertices - vertices[425]) ** 2).sum(1, keepdims=True) / 10**2)
    return trimesh.Trimesh(vertices + swelling * (0.6, 0, 0.8), morphable.template.triangles, process=False)


def on_scan(registration):
    return registration.scans[0].placement.inverse(registration.vertices)


def distances(points, head):
    return np.linalg.norm(mixed(head.vertices, *Closest.of(head.vertices, head.faces)(points, 8)) - points, axis=1)


def test_the_closest_point_is_that_of_a_full_search():
    ball, points = trimesh.creation.icosphere(2), np.random.default_rng(0).normal(size=(50, 3))
    assert distances(points, ball) == pytest.approx(trimesh.proximity.closest_point_naive(ball, points)[1], abs=2e-3)


def test_a_turned_and_scaled_mesh_with_a_hole_is_registered(model, head):
    finer, template = head.subdivide(), model.morphable.template
    kept = np.linalg.norm(finer.triangles_center - head.vertices[205], axis=1) > 16
    move = Similarity(0.001, Rotation.random(rng=1).as_matrix(), np.array([3.0, 1, 2]))
    found = register(model.morphable, [Scan(move(finer.vertices), finer.faces[kept, ::-1])])

    vertices, face = move.inverse(on_scan(found)), template.face > 0.5
    assert np.linalg.norm(vertices - head.vertices, axis=1)[face].mean() < 1
    assert np.median(distances(vertices, head)) < 0.05
    assert distances(vertices, head)[425] < 0.2, "the swelling is measured"
    assert distances(vertices, head)[205] < 1, "the hole is filled"
    assert (found.measured[205], found.measured[425]) == (0, 1)
    assert np.mean(found.measured[face] > 0.5) > 0.9
    assert found.size == pytest.approx(1, abs=0.06)
    assert not folded(template, head.vertices, vertices)[face[template.triangles].all(1)].any()


def test_two_noisy_halves_in_different_units_merge_into_a_better_whole(model, head):
    points = trimesh.sample.sample_surface(head, 40_000, seed=0)[0] + np.random.default_rng(0).normal(
        0, 0.4, (40_000, 3)
    )
    left, right = points[::2][points[::2, 0] > -25], points[1::2][points[1::2, 0] < 25]
    scans, face = (
        [Scan(right), Scan(left @ Rotation.random(rng=2).as_matrix() / 10)],
        model.morphable.template.face > 0.5,
    )
    one, both = (register(model.morphable, given) for given in (scans[:1], scans))
    alone, merged = (distances(on_scan(found), head)[face].mean() for found in (one, both))
    assert merged < min(0.2, alone)
    assert one.measured[face].mean() < 0.85 < both.measured[face].mean()


def test_points_replace_the_search(model, head):
    marked = np.array([33, 263, 152])
    found = register(model.morphable, [Scan(head.vertices, head.faces)], (marked, head.vertices[marked] + 3))
    assert np.linalg.norm(on_scan(found) - head.vertices, axis=1)[:468].mean() < 1.5


def test_an_egg_is_no_face(model):
    ball = trimesh.creation.icosphere(3)
    with pytest.raises(NoFaceError, match=r"egg\.obj: no face.*--points"):
        register(model.morphable, [Scan(ball.vertices * (75, 110, 95), ball.faces, name="egg.obj")])
