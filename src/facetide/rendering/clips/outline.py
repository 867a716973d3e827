"""A key frame's silhouette, carried along with the head, to keep the background of later frames still."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, per_channel, ramp, weighted_blur
from facetide.geometry.frames import Similarity, similarity
from facetide.rendering.backdrop import Backdrop, Patch, Silhouette, regridded
from facetide.rendering.clips.keyframe import Keyframe, PropagatedKeyframe, on_grid
from facetide.rendering.clips.parameters import OUTLINE
from facetide.segmentation.filters import signed_distance

_FEW = np.s_[::16, :2]
"""Enough of a head's vertices to tell how it moved."""
_SUM = np.ones((1, 3))


def _discriminant(fit: PhotoFit, silhouette: Silhouette) -> tuple[Floats, Floats]:
    """On a coarse grid: the linear function of RGB that is 1 on the person nearby and -1 behind them, and its worth."""
    grid = silhouette.grid.with_cells(2 * float(silhouette.grid.cell[0]))
    colours, edge = on_grid(fit.pixels, grid).astype(np.float32), regridded(silhouette.edge, silhouette.grid, grid)
    inside, outside = (ramp(side * edge, 0, OUTLINE.reach) for side in (-1, 1))
    own, behind = (weighted_blur(colours, weight, OUTLINE.nearby) for weight in (inside, outside))
    contrast = cv2.transform((own - behind) ** 2, _SUM) + 1
    weights = 2 * (own - behind) / per_channel(contrast, own)
    offset = -cv2.transform(weights * (own + behind), _SUM) / 2
    scores = cv2.transform(weights * colours, _SUM) + offset
    scatter = weighted_blur((scores + 1) ** 2, outside, OUTLINE.nearby) + OUTLINE.noise**2 / contrast
    return np.dstack([weights, offset]), ramp(scatter, *OUTLINE.scatter)


@dataclass(frozen=True)
class Outline:
    """The person's outline in a key frame, with the patches that fill what the warp uncovers there."""

    key: Keyframe
    silhouette: Silhouette
    picture: Pixels
    """The key frame, on the silhouette's grid."""
    patches: list[Patch]
    discriminant: tuple[Floats, Floats] | None
    """What tells the person from the background by colour, if anything would show the background moving."""

    @staticmethod
    def of(key: Keyframe, grid: Box, flow: Floats) -> "Outline":
        """The outline on the grid of a flow."""
        silhouette = replace(Silhouette.of(key.fit, grid), spare=OUTLINE.spare)
        picture = on_grid(key.fit.pixels, grid)
        if not silhouette.is_needed:
            return Outline(key, silhouette, picture, [], None)
        return Outline(key, silhouette, picture, silhouette.patches(flow)[0], _discriminant(key.fit, silhouette))

    def backdrop(self, fit: PhotoFit, grid: Box, flow: Floats, propagated: PropagatedKeyframe) -> Backdrop:
        """What stays still in a frame that is warped by this flow."""
        move = similarity(self.key.fit.view.points[_FEW], fit.view.points[_FEW])
        patches = [replace(patch, centre=move(patch.centre)) for patch in self.patches]
        if (hidden := propagated.hidden) is not None:
            hidden = regridded(hidden, replace(propagated.box, shape=hidden.shape), grid)
        return self._placed(fit, grid, move, propagated.exposure).behind(flow, patches, hidden)

    def _placed(self, fit: PhotoFit, grid: Box, move: Similarity, exposure: float) -> Silhouette:
        """The silhouette in a later frame. Hair and shoulders do not quite move with the head, so colour mends it.

        Where somebody has come behind the person since the key frame, colour would mislead, and the margin goes.
        """
        own = self.silhouette

        def moved(values: np.ndarray) -> np.ndarray:
            return regridded(values, replace(own.grid, shape=values.shape[:2]), grid, move)

        edge, picture = moved(own.edge), on_grid(fit.pixels, grid)
        misses = cv2.absdiff(picture, cv2.convertScaleAbs(moved(self.picture), alpha=exposure))
        differs = 1 - cv2.inRange(misses, (0,) * 3, (OUTLINE.arrival,) * 3) / np.float32(255)
        arrived = ramp(weighted_blur(differs, ramp(edge, 0, OUTLINE.reach), OUTLINE.reach), *OUTLINE.arrived)
        if self.discriminant is not None:
            weights, worth = map(moved, self.discriminant)
            colours = cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)
            scores = cv2.transform(weights * colours, np.array([[1, 1, 1, 1 / 255]])).clip(-1, 1)
            person = (blur(scores, OUTLINE.blur) * worth * (1 - arrived) > edge / OUTLINE.reach).view(np.uint8)
            edge = blur(signed_distance(cv2.morphologyEx(person, cv2.MORPH_OPEN, np.ones((3, 3)))), 1)
        margin = moved(own.margin) * (1 - arrived)
        return replace(own, grid=grid, edge=edge, margin=margin, is_needed=own.is_needed or bool(arrived.max() == 1))
