"""Autoregressive models of pose: `pose[t] = sum_n A[n] pose[t - 1 - n]`, with A of shape (N, K, K)."""

import numpy as np

from facetide.arrays import Floats

RATE = 25.0
"""Frames a second at which the models run, whatever a clip's own rate."""


def resampled(values: Floats, times: Floats, onto: Floats) -> Floats:
    """(T, K) values, interpolated linearly from their times onto others."""
    return np.column_stack([np.interp(onto, times, column) for column in values.T])


def even_times(times: Floats) -> Floats:
    """Times at RATE that span the given ones."""
    return times[0] + np.arange(int(np.ceil((times[-1] - times[0]) * RATE - 1e-3)) + 1) / RATE


def histories(poses: Floats, order: int) -> Floats:
    """(T, N, K) the frames before each one, latest first. Before the clip began, the face held still."""
    return poses[np.maximum(np.arange(len(poses))[:, None] - 1 - np.arange(order), 0)]


def predicted(lags: Floats, before: Floats) -> Floats:
    """The (..., K) pose that follows (..., N, K) histories."""
    return np.einsum("nkj,...nj->...k", lags, before)


def innovations_of(lags: Floats, poses: Floats) -> Floats:
    """What an autoregression cannot predict of (T, K) poses."""
    return poses - predicted(lags, histories(poses, len(lags)))


def largest_pole(lags: Floats) -> float:
    """The spectral radius of the companion matrix. Below 1, the model is stable."""
    order, size, _ = lags.shape
    companion = np.vstack([np.hstack(list(lags)), np.eye((order - 1) * size, order * size)])
    return float(np.abs(np.linalg.eigvals(companion)).max())


def stabilised(lags: Floats, most: float) -> Floats:
    """The lags with no pole beyond `most`. Scaling lag n by r^n scales every pole by r."""
    return lags * min(1, most / largest_pole(lags)) ** np.arange(1, len(lags) + 1)[:, None, None]


def transferred(poses: Floats, times: Floats, source: Floats, target: Floats, gain: Floats | None = None) -> Floats:
    """(T, K) poses, moved from the source group's dynamics to the target's.

    Each becomes the target's prediction from the output so far, plus the input's innovation under the source. The
    (K, K) `gain` gives those innovations the size of the target's.
    """
    even, order = even_times(times), len(source)
    given = resampled(poses, times, even)
    innovations = innovations_of(source, given) @ (np.eye(poses.shape[1]) if gain is None else gain)
    made = np.vstack([given[[0] * order], np.zeros_like(given)])
    for index, innovation in enumerate(innovations):
        made[index + order] = predicted(target, made[index : index + order][::-1]) + innovation
    return poses + resampled(made[order:] - given, even, times)
