"""One frame's warp, passed on to the next few frames for as long as it moves their landmarks rightly."""

from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import pixel_grid
from facetide.geometry.flow import stretched
from facetide.geometry.raster import sample
from facetide.landmarks import topology

_MOST_PASSES = 3
"""The frames that reuse a warp. They are few, so that a slow drift is caught up with in steps too small to see."""
_MOST_ERROR, _MOST_SHIFT = 0.2, 6.0
"""Millimetres: at any landmark, and of the whole head, which must stay well inside the grid."""


@dataclass(frozen=True)
class Warp:
    """A backward flow on a coarse grid, which changes the shape of one head."""

    grid: Box
    flow: Floats
    """For each cell, the offset to its source."""
    centre: Floats
    """The pixel at which the head was."""
    misses: Floats
    """What the grid could not hold of each landmark's move, in the frame that it was made for."""

    @staticmethod
    def of(fit: PhotoFit, points: Floats, grid: Box, flow: Floats) -> "Warp":
        """The warp of one frame. `points` is the image of the fit's vertices after the change."""
        return Warp(grid, flow, fit.scene.centre, _misses(fit, points, grid, flow))

    def passed_on(self, fit: PhotoFit, points: Floats, frames: int) -> "Warp | None":
        """This warp, shifted with the head to a frame so many later, or None if that frame needs its own."""
        shift, millimetre = fit.scene.centre - self.centre, fit.scene.scale
        if frames > _MOST_PASSES or np.abs(shift).max() > _MOST_SHIFT * millimetre:
            return None
        flow = sample(self.flow, stretched(pixel_grid(self.grid.shape), np.ones(2), -shift / self.grid.cell))
        error = np.abs(_misses(fit, points, self.grid, flow) - self.misses).max()
        return replace(self, flow=flow) if error < _MOST_ERROR * millimetre else None


def _misses(fit: PhotoFit, points: Floats, grid: Box, flow: Floats) -> Floats:
    start, end = fit.view.points[: topology.COUNT, :2], points[: topology.COUNT, :2]
    return end + sample(flow, grid.from_photo(end)) - start
