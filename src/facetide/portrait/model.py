"""The portrait model: all that is learned for drawing portraits, in one file."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.trend import age_weights
from facetide.geometry.unet import Network
from facetide.io.archive import read_archive
from facetide.portrait.canvas import Canvas
from facetide.portrait.complexion import Complexions
from facetide.portrait.relief import ReliefModel
from facetide.portrait.shape import ShapeModel
from facetide.portrait.studio import Studio

BUNDLED = Path(__file__).with_name("portrait.npz")
FORMAT = "facetide portrait model", 1
STUDIO_AGE = 27.0


@dataclass(frozen=True)
class PortraitModel:
    """The canvas, the studio's faces on it, and the models that read a photo."""

    canvas: Canvas
    studio: Studio
    ages: Floats
    """At which the trends are tabulated."""
    shape: ShapeModel
    relief: ReliefModel
    complexions: Complexions
    ancestry: Network
    sharpener: Network
    studio_shape: Floats
    """How the studio's women and men depart from the trend, which their averages show already."""

    def peers(self, age: float, male: float) -> Floats:
        """(2, A) weights that give the trends at an age and sex."""
        return np.outer([1 - male, male], age_weights(self.ages, np.array([age]))[0]).astype(np.float32)


@cache
def bundled() -> PortraitModel:
    """The model that comes with the package, read when it is first needed."""
    return read_archive(PortraitModel, BUNDLED, *FORMAT)
