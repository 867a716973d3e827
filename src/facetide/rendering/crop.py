"""The part of a photo that a change to one head may touch. It needs no fit, so the two are prepared side by side."""

from dataclasses import dataclass

import numpy as np

from facetide.appearance.greying import GREYING
from facetide.arrays import Pixels
from facetide.cores import shared_property
from facetide.geometry.box import Box
from facetide.landmarks.mesh import Landmarks
from facetide.model.morphable import MorphableModel
from facetide.model.placement import mean_head_on
from facetide.rendering.hair import HairLayers, prepare_hair
from facetide.rendering.quality import FINEST, measure_softness
from facetide.rendering.reduced import reduced, reduced_face
from facetide.rendering.warp import REACH
from facetide.segmentation.mattes import Mattes

_COARSEST = 0.7
"""Millimetres. A soft photo is painted on cells as wide as its blur, up to this, which is as fine as hair is drawn."""


@dataclass(frozen=True, eq=False)
class HeadCrop:
    """A head and its surroundings, no finer than the photo can show them."""

    box: Box
    softness: float
    """Millimetres of blur that the photo has beyond a sharp one."""
    scale: float
    """Cells to the millimetre."""
    pixels: Pixels
    landmarks: Landmarks
    mattes: Mattes
    """The last three are on the box's cells."""
    male: float
    seed: int

    @staticmethod
    def of(
        model: MorphableModel, pixels: Pixels, landmarks: Landmarks, mattes: Mattes, male: float, seed: int
    ) -> "HeadCrop":
        """The crop round the face with these landmarks."""
        (head, scale), whole = mean_head_on(model, landmarks.points), Box.whole(pixels)
        box, softness = Box.around(head, REACH * scale, whole), measure_softness(pixels, landmarks.points, scale)
        if (blurred := min(softness, _COARSEST) * scale) >= 2:
            box = box.even(whole)  # since halving is the quickest way to shrink
        box = box.with_cells(max(FINEST * scale, 2 ** int(np.log2(max(blurred, 1)))))
        return HeadCrop(
            box,
            softness,
            scale / float(box.cell[0]),
            reduced(pixels, box),
            *reduced_face(landmarks, mattes, box),
            male,
            seed,
        )

    @shared_property
    def hair(self) -> HairLayers | None:
        """The hair's layers, or None if the photo misses the head."""
        return prepare_hair(
            self.pixels, self.mattes, self.landmarks, self.seed, self.softness * self.scale, beardless=self.male < 0.5
        )

    def hair_between(self, age: float, later: float) -> HairLayers | None:
        """Those layers with their costly work done, or None if the hair keeps its colour between these ages."""
        hair = self.hair if later != age and max(age, later) > GREYING.first_grey else None
        return hair and hair.prepared(age, later)
