"""Autoregressive models of pose: `pose[t] = sum_n A[n] pose[t - 1 - n]`, with A of shape (N, K, K)."""

import numpy as np

from facetide.arrays import Floats

RATE = 25.0
"""Frames a second at which the models run, whatever a clip's own rate."""


def resampled(values: Floats, times: Floats, onto: Floats) -> Floats:
    return np.column_stack([np.interp(onto, times, column) for column in values.T])


def even_times(times: Floats) -> Floats:
    return times[0] + np.arange(int(np.ceil((times[-1] - times[0]) * RATE - 1e-3)) + 1) / RATE


def histories(poses: Floats, order: int) -> Floats:
    """(T, N, K) the frames before each one, latest first. Before the clip began, the face held still."""
    return poses[np.maximum(np.arange(len(poses))[:, None] - 1 - np.arange(order), 0)]


def predicted(lags: Floats, before: Floats) -> Floats:
    return np.einsum("nkj,...nj->...k", lags, before)


def largest_pole(lags: Floats) -> float:
    order, size, _ = lags.shape
    return float(
        np.abs(np.linalg.eigvals(np.vstack([np.hstack(list(lags)), np.eye((order - 1) * size, order * size)]))).max()
    )


def stabilised(lags: Floats, most: float) -> Floats:
    """Scaling lag n by r^n scales every pole by r."""
    return lags * min(1, most / largest_pole(lags)) ** np.arange(1, len(lags) + 1)[:, None, None]


def transferred(poses: Floats, times: Floats, source: Floats, target: Floats) -> Floats:
    """Each pose becomes the target group's prediction from the output so far, plus the input's own surprise."""
    even, order = even_times(times), len(source)
    given = resampled(poses, times, even)
    surprises = given - predicted(source, histories(given, order))
    made = np.vstack([given[[0] * order], np.zeros_like(given)])
    for index, surprise in enumerate(surprises):
        made[index + order] = predicted(target, made[index : index + order][::-1]) + surprise
    return poses + resampled(made[order:] - given, even, times)
