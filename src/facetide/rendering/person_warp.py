"""Warping one person in a photo, while the background stays."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.box import Box
from facetide.geometry.fields import per_channel
from facetide.io.images.photo import Photo
from facetide.rendering.backdrop import Backdrop, Silhouette


@dataclass(frozen=True)
class PersonWarp:
    """A flow over a box of a photo, and the background that is put back after it."""

    box: Box
    flow: Floats
    backdrop: Backdrop | None = None

    @staticmethod
    def of(silhouette: Silhouette, flow: Floats) -> "PersonWarp":
        """The warp that confines a flow on a silhouette's grid to the person."""
        if not silhouette.is_needed:
            return PersonWarp(silhouette.grid, flow)
        patches, lacking = silhouette.patches(flow)
        # Clutter cannot be continued, and in a still picture a stretch shows less than a seam.
        if lacking > len(patches):
            return PersonWarp(silhouette.grid, silhouette.near(flow))
        backdrop = silhouette.behind(flow, patches)
        shown = cv2.dilate(np.ceil(backdrop.cover), np.ones((3, 3)))  # what is put back need not be warped first
        return PersonWarp(silhouette.grid, flow * per_channel(shown, flow), backdrop)

    def applied(self, photo: Photo, interpolation: int) -> Photo:
        """The photo with the person moved."""
        moved, part = photo.warped(self.box, self.flow, interpolation), self.box.slices()
        for new, old in (moved.raster.colour, photo.raster.colour), (moved.raster.alpha, photo.raster.alpha):
            if self.backdrop and new is not None and old is not None:
                self.backdrop.restore(new[part], old[part])
        return moved
