"""Smooth movements of the skin, from which changes of form are built."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from facetide.appearance.anatomy import Place
from facetide.arrays import Floats
from facetide.model.template import ATLAS_MILLIMETRES, Template


@dataclass(frozen=True)
class Pull:
    """A smooth movement of the skin round a place in the atlas, alike on both sides of the face."""

    centre: Place
    radii: tuple[float, float]
    move: tuple[float, float, float]
    """Millimetres outward, up and forward."""

    def on(self, template: Template) -> Floats:
        """The (V, 3) displacement."""
        x, y = np.ascontiguousarray(template.uv.T, np.float32) * ATLAS_MILLIMETRES
        (across, down), (width, height) = self.centre, self.radii
        left, right = (
            np.exp(
                -np.minimum(((x - ATLAS_MILLIMETRES / 2 - side * across) / width) ** 2 + ((y - down) / height) ** 2, 30)
            )
            for side in (1, -1)
        )
        return np.column_stack([left - right, left + right, left + right]) * np.array(self.move, np.float32)


@lru_cache(16)
def pulled(template: Template, pulls: tuple[Pull, ...]) -> Floats:
    """The (V, 3) displacement of several pulls. It is shared, so do not write to it."""
    return np.sum([pull.on(template) for pull in pulls], 0)
