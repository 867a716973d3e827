import numpy as np
import pytest
import trimesh

from facetide.model.skull import whole_head


def test_the_whole_head_is_closed_and_keeps_the_face(model):
    morphable, trend = model.morphable, model.aging.trend
    vertices = morphable.geometry.mean + trend.at(trend.offsets, 30, 1)
    head = whole_head(morphable, vertices)
    face = morphable.template.face > 0.5
    assert head.vertices[: len(face)][face] == pytest.approx(vertices[face], abs=0.2)
    assert len(head.uv) == len(head.vertices)
    mesh = trimesh.Trimesh(head.vertices, head.triangles)
    edges = {(start, end) for start, end in mesh.edges.tolist()}
    assert {(end, start) for start, end in edges} == edges
    assert 3.5e6 < mesh.volume < 6e6
    assert 1.1 < np.ptp(head.vertices[:, 2]) / np.ptp(head.vertices[:, 0]) < 1.35
