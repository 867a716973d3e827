from types import SimpleNamespace

import numpy as np
import pytest

from facetide.geometry.fields import resize
from facetide.training.aging.design import Design
from facetide.training.aging.trend import _mean_colours


def test_the_mean_colour_follows_the_photos_weights_without_steps():
    share = np.tile(np.linspace(0, 1, 64, dtype=np.float32)[:, None], (1, 64))
    fits = [
        SimpleNamespace(weight=255 * weight, colourfulness=1, logs=lambda level=level: np.full((256, 256, 3), level))
        for weight, level in ((share, 1.0), (1 - share, 0.0))
    ]
    (mean,) = _mean_colours(fits, Design(np.ones((2, 1), np.float32), np.zeros((1, 1)), slice(0)))
    assert mean[..., 0] == pytest.approx(resize(share, (256, 256))[:, :128], abs=1e-4)
