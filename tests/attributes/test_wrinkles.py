from dataclasses import replace

import numpy as np

import facetide


def test_a_growing_child_gains_more_folds_where_grain_would_hide_them(model):
    smooth = facetide.sitting(model.portrait, from_age=7, sex="female").person
    texture = smooth.face.texture
    grain = np.random.default_rng(0).normal(0, 0.03, (*texture.seen.shape, 1)).astype(np.float32)
    grainy = replace(smooth, face=replace(smooth.face, texture=replace(texture, logs=texture.logs + grain)))
    assert np.abs(grainy.to(25).detail).mean() > 1.3 * np.abs(smooth.to(25).detail).mean()
    assert not grainy.to(12).detail.any()
