"""Learning a motion model from tracked clips, with no frame labelled."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from facetide.arrays import Floats
from facetide.errors import FacetideError
from facetide.motion.dynamics import RATE, histories, innovations_of, stabilised
from facetide.motion.model import MotionModel
from facetide.motion.multilinear import Multilinear
from facetide.motion.vectors import SHAPE_SIZE

CODE_SIZE, POSES, ORDER = 64, 12, 3
"""The axes of the global PCA, the matched poses, and the frames that an autoregression looks back."""
_IDENTITIES = 4
"""The core's rank in identity. Fewer axes than people keeps any one of them from being rebuilt."""
_FAINT = 0.02
"""A share of a person's strongest movement. Fainter ones are noise, which the match must not draw on."""
_PULL = 5.0
"""Frames' worth of evidence that a group moves as everybody does; one frame's worth, that a face holds still."""
_LARGEST_POLE = 0.98
"""Below 1, so that every movement dies away."""
FEWEST_IN_GROUP = 2


@dataclass(frozen=True)
class Take:
    """One clip of one person, at RATE frames a second."""

    person: str
    group: str
    vectors: Floats


def by_person(takes: Sequence[Take]) -> dict[tuple[str, str], list[Take]]:
    """The rows of the tensor. A person who is in several groups, such as emotions, has a row in each."""
    rows: dict[tuple[str, str], list[Take]] = {}
    for take in takes:
        rows.setdefault((take.group, take.person), []).append(take)
    return dict(sorted(rows.items()))


def _principal(rows: Floats, count: int) -> Floats:
    """The first right singular vectors."""
    return randomized_svd(rows, min(count, *rows.shape), random_state=0)[2]


def matched_poses(people: Sequence[Sequence[Floats]]) -> Floats:
    """The (people, 1 + K, G) tensor from each person's clips of codes: their mean, then their K matched poses.

    A person's scores on the principal axes of everybody's movements are whitened, with the least rotation. A pose is
    all that moves with one standard deviation of such a score. So it holds their habits, such as brows that rise with
    the jaw. Each clip loses its own mean, since light differs between clips.
    """
    residuals = [np.vstack([clip - clip.mean(0) for clip in clips]) for clips in people]
    axes, tensor = _principal(np.vstack(residuals), POSES), []
    for clips, own in zip(people, residuals, strict=True):
        left, strengths, right = np.linalg.svd(own @ axes.T, full_matrices=False)
        scores = left * (strengths > _FAINT * strengths[0]) @ right
        tensor.append(np.vstack([np.vstack(clips).mean(0), scores.T @ own / np.sqrt(len(own))]))
    return np.array(tensor)


def _identity_axes(rows: Floats, groups: Sequence[str]) -> Floats:
    """(people, I) orthonormal axes: those that tell the groups apart, then the principal ones of what is left.

    Faces differ far more than ways of moving do, so principal axes alone would miss how the groups move.
    """
    members = np.equal.outer(groups, sorted(set(groups))[1:]).astype(rows.dtype)
    contrasts = np.linalg.qr(members - members.mean(0))[0]
    count = min(_IDENTITIES, len(rows) - 1) - contrasts.shape[1]
    rest = rows - contrasts @ (contrasts.T @ rows)
    return np.hstack([contrasts, _principal(rest.T, count).T]) if count > 0 else contrasts


def decomposed(tensor: Floats, groups: Sequence[str]) -> tuple[Floats, Floats, Floats, Floats]:
    """Multilinear PCA, less the fibre means: those means, the pose axes, the core, and each person's identity."""
    fibre_means, count = tensor.mean(0), len(tensor)
    rest = tensor - fibre_means
    identities = _identity_axes(rest.reshape(count, -1), groups)
    pose_axes = _principal(rest.transpose(0, 2, 1).reshape(-1, tensor.shape[1]), tensor.shape[1]).T
    core = np.einsum("jkg,ji,kp->ipg", rest, identities, pose_axes, optimize=True)
    return fibre_means, pose_axes, core / np.sqrt(count), identities * np.sqrt(count)


def autoregression(clips: Sequence[Floats], prior: Floats, pull: float) -> Floats:
    """Ridge regression of each pose on those before it, toward the `prior` lags, with the poles bounded."""
    order, size, _ = prior.shape
    before = np.vstack([histories(poses, order)[order:].reshape(-1, order * size) for poses in clips])
    after, usual = np.vstack([poses[order:] for poses in clips]), np.hstack(list(prior)).T
    lags = np.linalg.solve(before.T @ before + pull * np.eye(order * size), before.T @ after + pull * usual)
    return stabilised(lags.reshape(order, size, size).transpose(0, 2, 1), _LARGEST_POLE)


def speed(vectors: Floats) -> float:
    """Millimetres a second of the average landmark."""
    steps = np.diff(vectors[:, :SHAPE_SIZE], axis=0).reshape(len(vectors) - 1, -1, 2)
    return float(np.linalg.norm(steps, axis=2).mean() * RATE)


def learn_motion(takes: Sequence[Take]) -> tuple[MotionModel, Floats]:
    """The model, and the tensor that it was decomposed from, whose rows are those of `by_person`."""
    rows = by_person(takes)
    sizes = Counter(group for group, _ in rows)
    if len(sizes) < 2 or min(sizes.values()) < FEWEST_IN_GROUP:
        found = ", ".join(f"{size} in {group!r}" for group, size in sizes.items()) or "nobody"
        raise FacetideError(
            f"the clips show {found}. Give two or more groups, of {FEWEST_IN_GROUP} or more people each."
        )
    vectors = np.vstack([take.vectors for take in takes])
    mean = vectors.mean(0)
    basis = _principal(vectors - mean, CODE_SIZE)
    tensor = matched_poses([[(take.vectors - mean) @ basis.T for take in own] for own in rows.values()])
    *parts, identities = decomposed(tensor, [group for group, _ in rows])
    multilinear = Multilinear(mean, basis, *parts)

    members = {group: identities[[row[0] == group for row in rows]] for group in sizes}
    poses = [multilinear.poses_of(multilinear.encode(take.vectors), members[take.group].mean(0)) for take in takes]
    still = np.eye(ORDER, 1)[..., None] * np.eye(poses[0].shape[1])
    everybody = autoregression(poses, still, 1)
    statistics = []
    for group, own_identities in members.items():
        clips = [clip for clip, take in zip(poses, takes, strict=True) if take.group == group]
        speeds = [np.mean([speed(take.vectors) for take in own]) for row, own in rows.items() if row[0] == group]
        own_lags = autoregression(clips, everybody, _PULL)
        surprise = np.cov(np.vstack([innovations_of(own_lags, clip) for clip in clips]).T)
        statistics.append((own_identities.mean(0), np.cov(own_identities.T), own_lags, np.mean(speeds), surprise))
    means, covariances, lags, paces, innovations = map(np.array, zip(*statistics, strict=True))
    card = {"people": dict(sizes), "clips": len(takes), "frames": len(vectors)}
    card["millimetres a second"] = {group: round(float(pace), 1) for group, pace in zip(sizes, paces, strict=True)}
    return MotionModel(multilinear, tuple(sizes), means, covariances, lags, paces, card, innovations), tensor
