"""The multilinear model, which splits a frame into identity and pose."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats

_NOISE = 4.0
"""The standard deviation of what the model cannot explain, along one axis of the global PCA."""
_POSE_NOISE = 1.0
"""The same once the person's mean is taken out, which leaves the tracker's jitter."""
_ROUNDS, _SAMPLES = 6, 32
"""The rounds of alternating least squares, and the most frames whose identities are averaged."""


def _most_probable(axes: Floats, values: Floats, noise: float = _NOISE) -> Floats:
    """The weights of (N, G) axes that explain (..., G) values, under a standard normal prior."""
    return values @ np.linalg.solve(axes @ axes.T + noise**2 * np.eye(len(axes)), axes).T


@dataclass(frozen=True)
class Multilinear:
    """A frame's code as a bilinear function of I identity and K pose weights, both in standard deviations.

    `code = [1, pose] (fibre_means + pose_axes (identity x core))`
    """

    mean: Floats
    basis: Floats
    """(G, D) the global PCA, in which a frame's vector becomes its code."""
    fibre_means: Floats
    """(1 + K, G) everybody's mean face, and their mean of each matched pose."""
    pose_axes: Floats
    """(1 + K, P) the principal axes of those rows."""
    core: Floats
    """(I, P, G) the core tensor."""

    def encode(self, vectors: Floats) -> Floats:
        """The (..., G) codes of frames' (..., D) vectors."""
        return (vectors - self.mean) @ self.basis.T

    def slices(self, identity: Floats) -> Floats:
        """(1 + K, G) this person's mean, and what each pose adds to it."""
        return self.fibre_means + self.pose_axes @ np.tensordot(identity, self.core, 1)

    def split(self, code: Floats) -> tuple[Floats, Floats]:
        """The identity and pose of one frame by itself, by alternating least squares."""
        pose: Floats = np.zeros(len(self.fibre_means) - 1)
        for _ in range(_ROUNDS):
            weights = np.append(np.ones(1), pose)
            identity = _most_probable(weights @ self.pose_axes @ self.core, code - weights @ self.fibre_means)
            slices = self.slices(identity)
            pose = _most_probable(slices[1:], code - slices[0])
        return identity, pose

    def identity_of(self, codes: Floats) -> Floats:
        """One identity for (T, G) frames."""
        return np.mean([self.split(code)[0] for code in codes[:: -(-len(codes) // _SAMPLES)]], 0)

    def poses_of(self, codes: Floats, peers: Floats) -> Floats:
        """The (T, K) poses of one person's frames, as they look on the identity of their `peers`.

        A stranger's own identity is known from their looks, which say little of how they move. Poses are measured from
        their own mean, or whatever the model misses of them would pass for one.
        """
        return _most_probable(self.slices(peers)[1:], codes - codes.mean(0), _POSE_NOISE)
