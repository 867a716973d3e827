"""The 3D morphable model: linear bases for shape, expression and albedo on one template."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facetide.arrays import Floats, Indices, Mask
from facetide.geometry.surface import vertex_normals
from facetide.landmarks import topology
from facetide.model.colour import LUMA
from facetide.model.scene import Scene
from facetide.model.template import Template, on_ears


@dataclass(frozen=True, eq=False)
class Basis:
    """A linear model of three values at each vertex. Calling it with coefficients gives them."""

    mean: Floats
    """(V, 3)."""
    modes: Floats
    """(V, 3, K), each one standard deviation."""

    def __call__(self, coefficients: Floats) -> Floats:
        return self.mean + self.offset(coefficients)

    def __len__(self) -> int:
        return self.modes.shape[2]

    def offset(self, coefficients: Floats) -> Floats:
        """The (V, 3) difference that the leading coefficients make."""
        modes = self.modes.reshape(self.mean.size, len(self))[:, : len(coefficients)]
        return (modes @ coefficients.astype(np.float32)).reshape(-1, 3)

    def at(self, vertices: Indices | slice) -> "Basis":
        """The basis of some vertices only."""
        return Basis(self.mean[vertices], np.ascontiguousarray(self.modes[vertices]))


@dataclass(frozen=True)
class LandmarkErrors:
    """How the landmark network errs, in millimetres along the upright picture's axes and in depth."""

    bias: Floats
    """(468, 3, 7) the error to expect, by `pose_terms`."""
    modes: Floats
    """(468, 3, M) the ways in which landmarks err together, each one standard deviation."""

    @staticmethod
    def pose_terms(scene: Scene) -> Floats:
        """The seven polynomial terms of yaw and pitch on which the bias depends."""
        yaw, pitch = np.clip(scene.yaw_and_pitch / 30, (-1.7, -1), (1.7, 1))
        return np.array([1, yaw, pitch, yaw**2, pitch**2, yaw * pitch, yaw**3], np.float32)


@dataclass(frozen=True)
class MorphableModel:
    """Bases of shape, expression and albedo on one template, and what a fit needs beside them."""

    template: Template
    geometry: Basis
    """Millimetres for a head of adult size. The modes of shape come first, then those of expression."""
    shape_size: int
    albedo: Basis
    """Log albedo, relative to the person's own skin tone."""
    landmark_errors: LandmarkErrors
    samples: Indices
    """The vertices at which a fit compares pixels."""
    sample_normals: Basis
    """Their normals, to first order in the geometry's coefficients."""
    expression_names: tuple[str, ...]
    named_expressions: Floats
    """The expression coefficients of each named movement, at full strength."""

    @property
    def expression_size(self) -> int:
        return len(self.geometry) - self.shape_size

    @cached_property
    def landmark_geometry(self) -> Basis:
        return self.geometry.at(slice(topology.COUNT))

    @cached_property
    def on_ears(self) -> Mask:
        return on_ears(self.geometry.mean)

    @cached_property
    def outline(self) -> Indices:
        """The vertices that may form the silhouette of an ear or of the neck."""
        x, y, z = self.geometry.mean.T
        return np.flatnonzero(self.on_ears | ((np.abs(x) > 35) & (y < -55) & (z < 35)))

    @cached_property
    def outline_geometry(self) -> Basis:
        return self.geometry.at(self.outline)

    @cached_property
    def sample_geometry(self) -> Basis:
        return self.geometry.at(self.samples)

    @cached_property
    def sample_albedo(self) -> Basis:
        return self.albedo.at(self.samples)

    @cached_property
    def sample_luma(self) -> Floats:
        """(N, K) the brightness of each albedo mode."""
        return LUMA @ self.sample_albedo.modes

    @cached_property
    def landmark_normals(self) -> Floats:
        return vertex_normals(self.geometry.mean, self.template.triangles)[: topology.COUNT]
