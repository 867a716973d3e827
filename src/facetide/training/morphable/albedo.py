"""The albedo basis: principal components of the corpus's unlit textures."""

from collections.abc import Sequence

import cv2
import numpy as np
from sklearn.utils.extmath import randomized_svd

from facetide.geometry.raster import sample
from facetide.model.morphable import Basis
from facetide.model.template import Template
from facetide.training.corpus import WEIGHT_SIZE, Fitted
from facetide.training.morphable.prior import importance

ALBEDO_MODES = 80
_ROUNDS = 3
"""Of filling what a photo hid with the components so far."""
_SYMMETRY = 0.45
"""The share of its mirror image that a face gains as the components are ranked. What differs is mostly light."""


def learn_albedo(template: Template, fits: Sequence[Fitted]) -> Basis:
    """The albedo basis, by PCA with missing data on the photos in colour and their mirror images."""
    fits = [fit for fit in fits if fit.colourfulness > 0.5] or fits
    logs = np.stack([sample(cv2.GaussianBlur(fit.logs(), (0, 0), 0.7), template.texels(256)) for fit in fits])
    seen = np.stack([sample(fit.weight, template.texels(WEIGHT_SIZE)) for fit in fits])[..., None] / np.float32(255)
    logs, seen = (np.concatenate([array, array[:, template.mirror]]) for array in (logs, seen))
    mean = (logs * seen).sum(0) / (seen.sum(0) + 1)
    known, explained = (logs - mean) * seen, np.zeros_like(mean)
    roots = np.sqrt(importance(template))[:, None]
    count = min(ALBEDO_MODES, len(logs) - 1)
    for _ in range(_ROUNDS):
        filled = known + (1 - seen) * explained
        even = filled + _SYMMETRY * np.roll(filled, len(fits), 0)
        scores = randomized_svd((even * roots).reshape(len(logs), -1), count, n_iter=2, random_state=0)[0]
        modes = np.tensordot(scores.T, filled, 1)
        explained = np.tensordot(scores, modes, 1)
    return Basis(mean, np.ascontiguousarray(np.moveaxis(modes, 0, 2) / np.float32(np.sqrt(len(logs)))))
