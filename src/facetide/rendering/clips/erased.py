"""Where a key frame takes hair off. A difference cannot erase strands that move, so there it brings its own pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.appearance.balding import thins, usual_hair_loss
from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, resize
from facetide.io.video.planes import Plane
from facetide.model.change import Change
from facetide.rendering.backdrop import regridded
from facetide.rendering.clips.overlay import Overlay
from facetide.rendering.photo import PhotoRenderer
from facetide.rendering.warp import reach_of

_GREY = 125
"""The level from which an Overlay reaches both black and white."""
_GONE, _ROOM = 12, 2
"""The grey levels by which a cell changes if its hair goes, and the cells round those into which hair may move."""


@dataclass(frozen=True)
class Erased:
    """The part of a key frame that replaces later frames, before its overlay is added."""

    mask: Floats
    """On the key frame's grid."""
    picture: Overlay
    """The key frame, less a plain grey."""

    @staticmethod
    def of(renderer: PhotoRenderer, change: Change, grid: Box, box: Box) -> "Erased | None":
        """What a change erases of the renderer's frame, whose overlay has this grid and box, or None if nothing."""
        loss, painter, pixels = usual_hair_loss(renderer.age, renderer.male), renderer.painter, renderer.fit.pixels
        if not thins(loss, loss + change.hair_loss):
            return None
        bald, hairy = (painter.aged_hair(change.hair_years, more) for more in (change.hair_loss, 0))
        reach = reach_of(renderer.fit).with_cells(float(grid.cell[0]))
        gone = regridded(resize(cv2.absdiff(bald, hairy), reach.shape).max(2), reach, grid) > _GONE
        mask = blur(cv2.dilate(gone.astype(np.float32), None, iterations=_ROOM + 1), 1)
        return Erased(mask, Overlay.of(np.full_like(pixels[box.slices()], _GREY), pixels[box.slices()], box))

    def lay(self, part: Pixels, plane: Plane, places: list[Floats], cover: Floats, exposure: float) -> None:
        """Replace a part of a plane, whose pixels lie at these places in the key frame, by a `cover` on a grid."""
        own = np.full_like(part, round(plane.black + _GREY * exposure * sum(plane.weights)))
        self.picture.in_plane(plane).at(places[0], places[1], self.picture.box).add_to(own, exposure)
        cover = resize(cover, part.shape)
        cv2.blendLinear(own, part, cover, 1 - cover, dst=part)
