"""Fisher's linear discriminant, between people and the views of each."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh
from scipy.spatial import KDTree

from facetide.arrays import Floats, Indices
from facetide.tracking.descriptor import Describer, features, frontal

_AXES = 96
_RIDGE = 0.1
"""Of the mean variance within a person. It stands for whatever the made-up views leave out."""
_PAIR_WEIGHT = 1.0
"""Of the differences between two real photos of a person, beside those between made-up views."""


def _mirror(points: Floats) -> Indices:
    """The landmarks of the right half and the midline, and their mirror images, on the mean of these faces."""
    mean = frontal(points).mean(0)
    opposite = KDTree(mean).query(mean * (-1, 1, 1))[1]
    right = np.flatnonzero(mean[:, 0] <= mean[opposite, 0])
    return np.array([right, opposite[right]])


def _scatter(rows: Floats) -> Floats:
    return rows.T @ rows / max(len(rows), 1)


def learn_describer(photos: Sequence[np.ndarray], pairs: Sequence[tuple[int, int]]) -> Describer:
    """The describer, from the records of each photo's views. Each pair indexes two photos of one person."""
    mirror = _mirror(np.concatenate([views["points"][:1] for views in photos]))
    values = np.array([features(views, mirror) for views in photos])
    means = values.mean(1)
    first, second = np.array(pairs, int).reshape(-1, 2).T
    within = _scatter((values - means[:, None]).reshape(-1, means.shape[1]))
    within += _PAIR_WEIGHT * _scatter(means[first] - means[second]) / 2
    within += _RIDGE * within.diagonal().mean() * np.eye(len(within), dtype=np.float32)
    largest = len(within) - _AXES, len(within) - 1
    variances, axes = eigh(_scatter(means - means.mean(0)), within, subset_by_index=largest)
    axes /= np.sqrt(variances)  # or age and sex, the first few, would outweigh the rest
    return Describer(mirror, means.mean(0), axes.astype(np.float16).astype(np.float32))
