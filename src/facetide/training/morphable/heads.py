"""Statistics of scanned adult heads, as ICT FaceKit publishes them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from facetide.arrays import Floats, Indices
from facetide.errors import FacetideError, explaining_damage
from facetide.geometry.cloud import pieces
from facetide.io.files import check_input


@dataclass(frozen=True)
class Heads:
    """The mean of the scanned heads, with its modes of identity and expression."""

    mean: Floats
    """(V, 3) millimetres."""
    triangles: Indices
    identity: Floats
    """(K, V, 3) offsets of one standard deviation."""
    expression: Floats
    """(E, V, 3) offsets at full strength."""
    expression_names: list[str]
    landmarks68: Indices

    def posed(self, name: str, amount: float) -> Floats:
        return self.mean + amount * self.expression[self.expression_names.index(name)]

    def nearest(self, vertices: Floats, points: Floats) -> sparse.csr_array:
        """The (N, V) interpolation matrix of the surface points closest to `points`."""
        from trimesh.triangles import closest_point, points_to_barycentric

        near = self.triangles[KDTree(vertices[self.triangles].mean(1)).query(points, 16)[1]]
        closest = closest_point(vertices[near.reshape(-1, 3)], np.repeat(points, 16, 0)).reshape(-1, 16, 3)
        best = np.arange(len(points)), np.linalg.norm(closest - points[:, None], axis=2).argmin(1)
        return interpolation(near[best], points_to_barycentric(vertices[near[best]], closest[best]), len(vertices))


def interpolation(corners: Indices, weights: Floats, count: int) -> sparse.csr_array:
    """The matrix that mixes, for each row, the values at `corners` by `weights`."""
    starts = np.arange(0, corners.size + 1, corners.shape[1])
    return sparse.csr_array((weights.ravel(), corners.ravel(), starts), shape=(len(corners), count))


def _skin(triangles: Indices, count: int) -> Indices:
    """The vertices of the largest connected piece. Stray vertices, eyeballs and teeth cannot be unwrapped."""
    piece = pieces(count, triangles)
    return np.flatnonzero(piece == np.bincount(piece).argmax())


def read_heads(path: Path) -> Heads:
    """The statistics in ICT FaceKit's file, on the skin alone."""
    refusal = "not head statistics, or damaged. See docs/training.md for the layout."
    with explaining_damage(path, refusal), np.load(check_input(path)) as arrays:
        mean, identity, expression = (arrays[name].astype(float) for name in ("mean", "identity", "expression"))
        triangles, names, landmarks = arrays["triangles"], arrays["expression_names"].tolist(), arrays["landmarks68"]
        shapes = mean.shape[1:], identity.shape[1:], expression.shape, triangles.shape[1:], landmarks.shape
        if shapes != ((3,), mean.shape, (len(names), *mean.shape), (3,), (68,)) or "jawOpen" not in names:
            raise ValueError("the arrays do not belong together")
        if not 100 < np.ptp(mean[landmarks, 0]) < 200:
            raise FacetideError(f"{path}: the face is not 100 to 200 wide along x. Give it in millimetres.")
        skin = _skin(np.arange(len(mean))[triangles], len(mean))
        if not np.isin(landmarks, skin).all():
            raise FacetideError(f"{path}: some of landmarks68 are not on the head's skin. Correct them.")
        triangles, landmarks = (
            np.searchsorted(skin, v) for v in (triangles[np.isin(triangles[:, 0], skin)], landmarks)
        )
        return Heads(mean[skin], triangles, identity[:, skin], expression[:, skin], names, landmarks)
