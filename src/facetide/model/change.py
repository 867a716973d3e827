"""A difference between two faces, on the template alone."""

from dataclasses import dataclass, field, fields, replace
from typing import Literal, get_args

import numpy as np

from facetide.arrays import Floats
from facetide.model.colour import with_colourfulness

COLOUR_SIZE, DETAIL_SIZE, RELIEF_SIZE = 256, 512, 768
Step = Literal["shape", "colour", "detail", "hair"]
_PARTS = (
    ("displacement", "growth", "parting", "teeth", "hairline"),
    ("colour",),
    ("detail", "smoothing", "relief", "whiskers", "shaving", "shaven"),
    ("hair_years", "hair_loss"),
)
"""Of a Change, for each step."""


def _nothing() -> Floats:
    """A zero that adds to an array of any shape, for the parts that most changes lack."""
    return np.zeros(1, np.float32)


@dataclass(frozen=True)
class Change:
    """A change of shape, colour and detail.

    It knows nothing of photos, clips or scans. Changes add, and scale by a number.
    """

    displacement: Floats
    """(V, 3) millimetres, with the head's overall size held."""
    colour: Floats
    """(256, 256, 3) difference of log albedo."""
    detail: Floats
    """(512, 512) log brightness: pigment."""
    smoothing: Floats
    """(256, 256, 2) the share of the skin's own grain, and of its own creases, to remove. Negative deepens them."""
    growth: float = 0.0
    """The log of the factor by which the head grows."""
    hair_years: float = 0.0
    """By how much the hair ages."""
    relief: Floats = field(default_factory=_nothing)
    """(768, 768) millimetres of height: folds and wrinkles, for each renderer to light."""
    parting: Floats = field(default_factory=_nothing)
    """(V, 3) a further displacement that opens the mouth. Only photos take it, so that speech keeps its time."""
    teeth: float = 0.0
    """How far an adult's teeth replace those that show."""
    whiskers: Floats = field(default_factory=_nothing)
    """(768, 768, 2) the shares of the skin that new pigmented and grey hairs cover."""
    hairline: Floats = field(default_factory=_nothing)
    """(V, 3) a further displacement that slides the hair over the skull, for photos and clips but not for scans."""
    hair_loss: float = 0.0
    """By how much the top of the head thins, for photos and clips but not for scans."""
    shaving: float = 0.0
    """The share of a beard's hairs that are taken out of a photo or a clip."""
    shaven: Floats = field(default_factory=_nothing)
    """(256, 256, 3) the log albedo of the face that is drawn in their place, times that share."""

    @staticmethod
    def none(vertex_count: int) -> "Change":
        """The change that does nothing."""
        shapes = (vertex_count, 3), (COLOUR_SIZE, COLOUR_SIZE, 3), (DETAIL_SIZE,) * 2, (COLOUR_SIZE, COLOUR_SIZE, 2)
        displacement, colour, detail, smoothing = (np.zeros(shape, np.float32) for shape in shapes)
        return Change(displacement, colour, detail, smoothing)

    def up_to(self, step: Step) -> "Change":
        """This change without the parts of the later steps."""
        later = _PARTS[get_args(Step).index(step) + 1 :]
        return replace(self, **{part: 0 * getattr(self, part) for parts in later for part in parts})

    def for_colourfulness(self, amount: float) -> "Change":
        """This change with its hue scaled, since a grey or sepia face takes none."""
        return replace(self, colour=with_colourfulness(self.colour, amount))

    def __add__(self, other: "Change") -> "Change":
        return Change(*(getattr(self, part.name) + getattr(other, part.name) for part in fields(self)))

    def __mul__(self, amount: float) -> "Change":
        return Change(*(getattr(self, part.name) * float(amount) for part in fields(self)))

    def __bool__(self) -> bool:
        return any(np.any(getattr(self, part.name)) for part in fields(self))
