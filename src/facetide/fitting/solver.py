"""Gauss-Newton steps on pose and geometry, shared by all the terms of a fit."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.model.scene import POSE_SIZE, USUAL_DISTANCE, Scene

_NEARNESS_DEVIATION = 0.5
"""In usual nearnesses: selfies are three times as near, and telephoto portraits hardly near at all."""


@dataclass(frozen=True)
class Solution:
    scene: Scene
    coefficients: Floats
    """Shape, then expression, in standard deviations."""
    precision: Floats
    """The inverse covariance of pose and coefficients, as the last step saw it."""


@dataclass(frozen=True)
class Quadratic:
    """The normal equations of `|J step - r|^2`."""

    curvature: Floats
    slope: Floats

    @staticmethod
    def of(jacobian: Floats, residuals: Floats) -> "Quadratic":
        return Quadratic(
            (jacobian.T @ jacobian).astype(float), (residuals.astype(jacobian.dtype) @ jacobian).astype(float)
        )

    def __add__(self, other: "Quadratic") -> "Quadratic":
        return Quadratic(self.curvature + other.curvature, self.slope + other.slope)

    def eliminating(self, deviations: Floats) -> "Quadratic":
        """The same problem without its last unknowns, which have these priors and take their best values (Schur)."""
        keep = len(self.slope) - len(deviations)
        coupling = self.curvature[keep:, :keep]
        following = np.linalg.solve(self.curvature[keep:, keep:] + np.diag(deviations**-2.0), coupling).T
        curvature = self.curvature[:keep, :keep] - following @ coupling
        return Quadratic(curvature, self.slope[:keep] - following @ self.slope[keep:])

    def best(self, deviations: Floats) -> Floats:
        """The most probable unknowns under independent priors about 0."""
        return np.linalg.solve(self.curvature + np.diag(deviations**-2.0), self.slope)


def step(solution: Solution, evidence: Quadratic, variances: Floats | float = 1.0) -> Solution:
    """One step on `evidence + sum coefficients^2 / variances + ((nearness - usual) / deviation)^2`."""
    pull = np.concatenate(
        [np.full(POSE_SIZE - 1, 1e-6), [_NEARNESS_DEVIATION**-2], np.ones(len(solution.coefficients)) / variances]
    )
    excess = np.concatenate(
        [np.zeros(POSE_SIZE - 1), [solution.scene.nearness * USUAL_DISTANCE - 1], solution.coefficients]
    )
    precision = evidence.curvature + np.diag(pull)
    move = np.linalg.solve(precision, evidence.slope - pull * excess)
    return Solution(solution.scene.moved(move[:POSE_SIZE]), solution.coefficients + move[POSE_SIZE:], precision)


def cauchy(residuals: Floats, scale: float) -> Floats:
    """The weights that make least squares ignore outliers."""
    return 1 / (1 + (residuals / scale) ** 2)
