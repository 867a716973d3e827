"""One person in the morphable model."""

from dataclasses import dataclass, field

import numpy as np

from facetide.arrays import Floats
from facetide.model.colour import with_colourfulness
from facetide.model.morphable import MorphableModel


@dataclass(frozen=True)
class FaceTexture:
    """A person's own skin in the atlas, with the light divided out."""

    logs: Floats
    """(S, S, 3) log albedo."""
    seen: Floats
    """(S, S) how well the camera saw the person there."""
    skin: Floats
    """(S, S) how far what it saw was bare skin."""
    beard: Floats = field(default_factory=lambda: np.zeros((1, 1), np.float32))
    """How far facial hair grew on that skin, at any resolution."""


@dataclass(frozen=True)
class Face:
    """One person's coefficients, in standard deviations, and what the model cannot explain of them."""

    shape: Floats
    expression: Floats
    albedo: Floats
    tone: Floats
    """The log colour of the skin, to which the albedo basis adds."""
    fine: Floats
    """(V, 3) millimetres of shape that the bases cannot explain."""
    texture: FaceTexture
    colourfulness: float = 1.0
    """0 where the source was grey or sepia, so that nothing is known of hue."""

    def vertices(self, model: MorphableModel) -> Floats:
        """(V, 3) millimetres, with the expression and the fine shape."""
        return model.geometry(np.concatenate([self.shape, self.expression])) + self.fine

    def modelled_albedo(self, model: MorphableModel) -> Floats:
        """(V, 3) log albedo, as far as the model explains it."""
        return self.tone + with_colourfulness(model.albedo(self.albedo), self.colourfulness)
