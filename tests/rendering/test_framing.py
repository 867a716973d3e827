"""A child who grows up in their own photo takes an adult's figure, however tightly the photo is cut."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import facetide
from facetide.landmarks import marks
from facetide.pipeline.observation import find
from facetide.rendering.edges import Cuts
from facetide.rendering.figure import GrowingFigure


def hair(pixels):
    return pixels[..., 2] < 130


def grown(pixels):
    return facetide.age(np.ascontiguousarray(pixels), 25, from_age=3, sex="male", hair="keep")[0].to_array()


def flow_of(model, pixels, bare=None):
    """A face, its figure, and the flow in cells from 2 to 25. The `bare` marks outline more skin."""
    face = find(model, np.ascontiguousarray(pixels))[0]
    change, head = face.aging(2, 1).to(25), face.fit.face.vertices(model.morphable)
    mattes = face.fit.mattes
    if bare:
        outline = mattes.window.from_photo(face.refined.marks.points[bare]).round().astype(np.int32)
        mattes = replace(mattes, skin=cv2.fillPoly(mattes.skin.copy(), [outline], 1))
    figure = GrowingFigure(model.morphable, replace(face.fit, mattes=mattes), face.renderer.silhouette, change.growth)
    flow = figure.flow_to(face.fit.scene.project(figure.framed(head, head + change.displacement)))
    return face, figure, flow / figure.silhouette.grid.cell


def slopes(flow):
    """(h, w, 2, 2) how the source moves with the place."""
    return np.stack([np.gradient(flow, axis=1), np.gradient(flow, axis=0)], -1) + np.eye(2)


@pytest.mark.parametrize("cut", [-2, 4, 30])
def test_a_crown_at_the_top_of_the_photo_stays_round(model, cut):
    def roundness(pixels):
        rows = hair(pixels)[hair(pixels).any(1).argmax() :]
        return rows[:40].sum() / rows[80].sum()

    tight = model.portrait[hair(model.portrait).any(1).argmax() + cut :]
    assert roundness(grown(tight)) >= roundness(tight)  # beside the width of the head, which narrows


def test_an_ear_at_the_edge_of_the_photo_keeps_its_shape(model):
    rim = find(model, model.portrait)[0].refined.marks.points[marks.LEFT_EAR, 0].max()
    face, figure, flow = flow_of(model, model.portrait[:, : round(rim) + 6], marks.LEFT_EAR)
    ear = figure.silhouette.grid.from_photo(face.refined.marks.points[marks.LEFT_EAR[2:5]])
    sources = flow + np.indices(flow.shape[:2])[::-1].transpose(1, 2, 0)
    on_ear = (np.linalg.norm(sources[..., None, :] - ear, axis=3) < 1).any(2)
    most, least = np.linalg.svd(slopes(flow)[on_ear], compute_uv=False).T
    assert len(most) >= 3
    assert (most / least).max() < 1.15


def test_the_head_shrinks_beside_the_shoulders_and_nothing_folds(model):
    face, figure, flow = flow_of(model, model.portrait)
    x, y = figure.silhouette.grid.from_photo(face.fit.view.points[[10, 152], :2]).round().astype(int).T
    assert slopes(flow)[y[0], x[0], 0, 0] > 1.25 * slopes(flow)[-3, x[1], 0, 0]
    assert np.linalg.det(slopes(flow)).min() > 0


def test_hair_that_an_edge_cuts_comes_in_and_leaves_plain_ground(model):
    upper = slice(len(model.portrait) // 2)
    tight = model.portrait[:, hair(model.portrait)[upper].any(0).argmax() + 3 :].copy()
    tight[upper.stop :, :24] = tight[0, 0]
    assert hair(tight)[upper, 0].any()
    assert np.abs(grown(tight)[upper, :6] - tight[0, 0].astype(int)).max() < 25


def test_long_hair_that_an_edge_cuts_stays_at_the_edge(model):
    rim = find(model, model.portrait)[0].refined.marks.points[marks.LEFT_EAR, 0].max()
    tight, beside_eyes = model.portrait[:, : round(rim) + 6], len(model.portrait) * 9 // 20
    assert hair(tight)[beside_eyes, -1]
    assert hair(grown(tight))[beside_eyes, -1]


def test_only_short_cuts_before_a_plain_ground_are_free(model):
    silhouette = find(model, model.portrait)[0].renderer.silhouette
    edge = cv2.circle(np.full_like(silhouette.edge, 50), (0, 60), 15, -1, -1)
    edge[-20:] = -1
    silhouette = replace(silhouette, edge=edge, grey=0 * edge)
    plain, cluttered = (Cuts.of(silhouette, is_plain=is_plain) for is_plain in (True, False))
    assert (plain.free[0].sum(), plain.held[0].sum()) == (31, 20)
    assert (cluttered.free[0].sum(), cluttered.held[0].sum()) == (0, 51)


@pytest.mark.parametrize("across", [0, 10])
def test_a_cut_that_does_not_come_in_is_not_rounded_off(model, across):
    silhouette = find(model, model.portrait)[0].renderer.silhouette
    edge = cv2.circle(np.full_like(silhouette.edge, 50), (0, 60), 15, -1, -1)
    cuts = Cuts.of(replace(silhouette, edge=edge, grey=100 * (edge < 0).astype(np.float32)), is_plain=True)
    assert not cuts.uncovered(np.full((*edge.shape, 2), (across, 0), np.float32)).any()
    assert cuts.uncovered(np.full((*edge.shape, 2), (-40, 0), np.float32))[60, 0] == 1
