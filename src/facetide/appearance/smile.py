"""The average smile and the average row of teeth, which `training/smile.py` learns."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from facetide.arrays import Floats
from facetide.geometry.raster import sample
from facetide.io.archive import read_archive
from facetide.model.template import Template

FILE, FORMAT = Path(__file__).with_name("smile.npz"), ("facetide smile", 1)
TEETH_SHAPE, TEETH_PER_MILLIMETRE = (160, 320), 4
"""Of the picture of the teeth, in whose middle the edges of the two front teeth meet."""


@dataclass(frozen=True)
class Smile:
    """What a broad smile does to a neutral face, in the atlas, and what it shows."""

    moves: Floats
    """(S, S, 3) millimetres."""
    shading: Floats
    """(256, 256) log brightness."""
    teeth: Floats
    """TEETH_SHAPE by 3: the upper teeth with their gum, over the dark of the mouth, as shares of the teeth's white."""

    def displacement(self, template: Template) -> Floats:
        """(V, 3) millimetres."""
        return sample(self.moves, template.texels(len(self.moves)))


@lru_cache(1)
def load_smile() -> Smile:
    """The bundled smile."""
    return read_archive(Smile, FILE, *FORMAT)
