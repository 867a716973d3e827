"""Statistics of scanned adult heads, as ICT FaceKit publishes them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from facetide.arrays import Floats, Indices
from facetide.errors import FacetideError


@dataclass(frozen=True)
class Heads:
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


def read_heads(path: Path) -> Heads:
    try:
        with np.load(path) as arrays:
            mean, identity, expression = (arrays[name].astype(float) for name in ("mean", "identity", "expression"))
            names = arrays["expression_names"].tolist()
            return Heads(mean, arrays["triangles"], identity, expression, names, arrays["landmarks68"])
    except (OSError, KeyError, ValueError) as error:
        raise FacetideError(f"{path}: not head statistics ({error}). See docs/training.md for the layout.") from error
