"""A key frame's silhouette, carried along with the head, to keep the background of later frames still."""

from dataclasses import dataclass, replace

import numpy as np

from facetide.fitting.photo import PhotoFit
from facetide.geometry.frames import similarity
from facetide.rendering.backdrop import Backdrop, Patch, Silhouette, regridded
from facetide.rendering.clips.keyframe import Keyframe, PropagatedKeyframe
from facetide.rendering.clips.warp import Warp
from facetide.rendering.warp import CELL

_FEW = np.s_[::16, :2]
"""Enough of a head's vertices to tell how it moved."""


@dataclass(frozen=True)
class Outline:
    """The person's outline in a key frame, with the patches that fill what the warp uncovers there."""

    key: Keyframe
    silhouette: Silhouette
    patches: list[Patch]

    @staticmethod
    def of(key: Keyframe, warp: Warp) -> "Outline":
        silhouette = Silhouette.of(key.fit, warp.grid.with_cells(CELL * key.fit.scene.scale))
        return Outline(key, silhouette, silhouette.patches(warp.flow)[0] if silhouette.is_needed else [])

    def backdrop(self, fit: PhotoFit, warp: Warp, propagated: PropagatedKeyframe) -> Backdrop | None:
        """What stays still in a frame, or None if nothing would show that it moved."""
        if not self.silhouette.is_needed and propagated.hidden is None:
            return None
        grid, move = (
            warp.grid.with_cells(CELL * fit.scene.scale),
            similarity(self.key.fit.view.points[_FEW], fit.view.points[_FEW]),
        )
        silhouette = self.silhouette.placed(move, grid)
        patches = [replace(patch, centre=move(patch.centre)) for patch in self.patches]
        if (hidden := propagated.hidden) is not None:
            hidden = regridded(hidden, replace(propagated.box, shape=hidden.shape), grid)
        return silhouette.behind(warp.flow, patches, hidden)
