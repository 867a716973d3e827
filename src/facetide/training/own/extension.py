"""Extending a basis with what it could not explain of new faces, and redoing its principal components."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from facetide.arrays import Floats
from facetide.training.morphable.prior import principal_axes

_MOST_NEW_MODES, _FACES_PER_MODE = 30, 3
_OLD_WEIGHT = 40
"""The old model counts as this many faces, so that a small table does not make it forget everybody else."""


@dataclass(frozen=True)
class Extension:
    """A basis with new modes, and the old and new faces in it."""

    modes: Floats
    """(V, 3, K + new), each one standard deviation."""
    from_old: Floats
    """(K, K + new): old coefficients times this are the same face in the new modes."""
    faces: Floats
    """(N, K + new) the new faces' coefficients."""

    def covariance(self, old: Floats) -> Floats:
        """Of the new coefficients, for faces whose old ones had these (..., K, K) covariances."""
        return self.from_old.T @ old @ self.from_old


def unextended(modes: Floats) -> Extension:
    """The extension that adds nothing."""
    return Extension(modes, np.eye(modes.shape[2]), np.zeros((0, modes.shape[2])))


def extend(modes: Floats, coefficients: Floats, missed: Floats, weights: Floats) -> Extension:
    """The basis, extended by new faces.

    For N faces that are `modes @ coefficients + missed`. The mean stays, and every old face can still be made.
    """
    count, (size, old) = len(missed), (modes.size // modes.shape[2], modes.shape[2])
    roots = np.sqrt(np.repeat(weights, 3)).astype(np.float32)
    flat, missed = modes.reshape(size, old), missed.reshape(count, size)
    # A fit under a prior leaves a little of what the old modes can explain.
    weighted = flat * roots[:, None]
    leftover = np.linalg.solve(weighted.T @ weighted + np.eye(old), weighted.T @ (missed * roots).T).T
    missed = missed - leftover @ flat.T
    new = min(_MOST_NEW_MODES, int((np.abs(leftover).sum(1) > 0).sum()) // _FACES_PER_MODE)
    scores = principal_axes(missed.reshape(count, -1, 3), weights, new).T if new else np.zeros((count, 0))
    flat = np.hstack([flat, missed.T @ scores / np.sqrt(count)])
    faces = np.hstack([coefficients + leftover, scores * np.sqrt(count)])

    prior = block_diag(np.eye(old), 0.1 * np.eye(new))
    root = np.linalg.cholesky((faces.T @ faces + _OLD_WEIGHT * prior) / (count + _OLD_WEIGHT))
    mix = root @ principal_axes((flat @ root).T.reshape(old + new, -1, 3), weights, old + new).T
    inverse = np.linalg.inv(mix).T
    return Extension((flat @ mix).reshape(-1, 3, old + new).astype(np.float32), inverse[:old], faces @ inverse)
