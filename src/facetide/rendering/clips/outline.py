"""A key frame's silhouette, carried along with the head, to keep the background of later frames still."""

from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.frames import similarity
from facetide.rendering.backdrop import Backdrop, Patch, Silhouette, regridded
from facetide.rendering.clips.keyframe import Keyframe, PropagatedKeyframe

_FEW = np.s_[::16, :2]
"""Enough of a head's vertices to tell how it moved."""


@dataclass(frozen=True)
class Outline:
    """The person's outline in a key frame, with the patches that fill what the warp uncovers there."""

    key: Keyframe
    silhouette: Silhouette
    patches: list[Patch]

    @staticmethod
    def of(key: Keyframe, grid: Box, flow: Floats) -> "Outline":
        silhouette = Silhouette.of(key.fit, grid)
        return Outline(key, silhouette, silhouette.patches(flow)[0] if silhouette.is_needed else [])

    def backdrop(self, fit: PhotoFit, grid: Box, flow: Floats, propagated: PropagatedKeyframe) -> Backdrop:
        """What stays still in a frame that is warped by this flow."""
        move = similarity(self.key.fit.view.points[_FEW], fit.view.points[_FEW])
        silhouette = self.silhouette.placed(move, grid)
        patches = [replace(patch, centre=move(patch.centre)) for patch in self.patches]
        if (hidden := propagated.hidden) is not None:
            hidden = regridded(hidden, replace(propagated.box, shape=hidden.shape), grid)
        return silhouette.behind(flow, patches, hidden)
