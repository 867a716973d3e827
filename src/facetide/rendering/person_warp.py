"""Warping one person in a photo, while the background stays."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.banded import warp_into
from facetide.geometry.fields import per_channel
from facetide.rendering.backdrop import Backdrop, Silhouette


@dataclass(frozen=True)
class PersonWarp:
    """A flow over a box of a photo, and the background that is put back after it."""

    flow: Floats
    backdrop: Backdrop | None = None

    @staticmethod
    def of(silhouette: Silhouette, flow: Floats, most_lacking: float = 1.0) -> "PersonWarp":
        """The warp that confines a flow on a silhouette's grid to the person.

        `most_lacking` is how many uncovered tiles may go without a patch, for each that has one.
        """
        if not silhouette.is_needed:
            return PersonWarp(flow)
        patches, lacking = silhouette.patches(flow)
        # Clutter cannot be continued, and in a still picture a stretch shows less than a seam.
        if lacking > most_lacking * len(patches):
            return PersonWarp(silhouette.near(flow))
        backdrop = silhouette.behind(flow, patches)
        shown = cv2.dilate(np.ceil(backdrop.cover), np.ones((3, 3)))  # what is put back need not be warped first
        return PersonWarp(flow * per_channel(shown, flow), backdrop)

    def apply(self, moved: np.ndarray, still: np.ndarray, interpolation: int) -> None:
        """Move the person in the box's pixels, in place, given a copy of them."""
        warp_into(moved, still, self.flow, interpolation)
        if self.backdrop:
            self.backdrop.restore(moved, still)
