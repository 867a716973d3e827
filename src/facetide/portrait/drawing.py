"""Drawing a portrait: skin on the canvas, then hair and clothes, one warp, and last the eyes and teeth."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, get_args

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.cores import both
from facetide.geometry.box import Box
from facetide.geometry.fields import per_channel
from facetide.landmarks import marks
from facetide.model.colour import FLARE, with_colourfulness
from facetide.portrait.canvas import SCALE, SHAPE, SKIN_BOX, millimetre_grid, to_pixels
from facetide.portrait.eyes import draw_irises
from facetide.portrait.figure import face_shape, iris_radius, with_neck, with_pupils, with_shoulders, with_usual_ears
from facetide.portrait.likeness import Likeness
from facetide.portrait.model import PortraitModel
from facetide.portrait.skin import grain, smooth_skin
from facetide.portrait.teeth import draw_teeth
from facetide.portrait.wardrobe import Grooming, brow_hairs, dressed

FRAME = Box(64, 50, 896, 1120, (1120, 896))
"""The part of the canvas that a portrait shows."""
Stage = Literal["face", "detail", "eyes", "teeth", "hair"]
_GROUND = 208, 210, 211


@dataclass(frozen=True)
class Alteration:
    """What is added to a person at rest: attributes, wrinkles and their own marks. None adds nothing."""

    shape: Floats | None = None
    """(189, 2) millimetres."""
    colour: Floats | None = None
    detail: Floats | None = None
    """(H, W, 3) and (H, W) logs on the SKIN_BOX."""


def stages_to(last: Stage) -> tuple[Stage, ...]:
    """The stages of drawing, as far as one of them."""
    return get_args(Stage)[: get_args(Stage).index(last) + 1]


@cache
def _ground() -> Pixels:
    """A plain wall, on which the light falls off a little."""
    across, down = millimetre_grid()
    light = 1 - 0.07 * ((across / 170) ** 2 + ((down - 20) / 220) ** 2)
    return cv2.merge([cv2.convertScaleAbs(light, alpha=level) for level in _GROUND])


@cache
def _brows() -> Floats:
    return np.ascontiguousarray(brow_hairs()[SKIN_BOX.slices()])


@dataclass(frozen=True)
class Portrait:
    """One person at one age."""

    model: PortraitModel
    person: Likeness
    age: float
    smile: float = 0.0
    alteration: Alteration = Alteration()
    amounts: tuple[float, float] = 1.0, 1.0
    """Of the aging of the shape and of the colours."""

    @cached_property
    def shape(self) -> Floats:
        """(189, 2) the marks, in millimetres."""
        shape = self._at_rest + self.smile * self.model.studio.smile
        return shape if self.alteration.shape is None else shape + self.alteration.shape

    @cached_property
    def _at_rest(self) -> Floats:
        return self._aged(face_shape, self.amounts[0])

    def _aged(self, at_age: Callable[[PortraitModel, Likeness, float], Floats], amount: float) -> Floats:
        """The shape or the skin at the person's own age, with this amount of its change to the portrait's."""
        later = at_age(self.model, self.person, self.age)
        return (
            later if amount == 1 else later + (1 - amount) * (at_age(self.model, self.person, self.person.age) - later)
        )

    def skin(self, *, detailed: bool = True) -> Floats:
        """(H, W, 3) log colour on the SKIN_BOX."""
        logs, added = self._aged(smooth_skin, self.amounts[1]), self.alteration
        if self.smile:
            logs += self.model.studio.smiling.detail(self.smile)
        if added.colour is not None:
            logs += added.colour
        if detailed:
            logs += grain(self.model, self.person, self.age)
            logs += per_channel(_brows() if added.detail is None else _brows() + added.detail, logs)
        return logs if "skin" in self.person.colours.known else with_colourfulness(logs, 0)

    def draw(self, grooming: Grooming, last: Stage = "hair") -> Pixels:
        """The picture, as far as a stage."""
        stages, colours = stages_to(last), self.person.colours
        shape = with_pupils(self.model, with_neck(self.model, self.shape, self.person, self.age))

        if grooming.covers_ears:  # or they would bulge the hair
            shape = with_usual_ears(self.model, shape)

        def canvas() -> Pixels:
            bald = self._bald(self.skin(detailed="detail" in stages))
            if "hair" not in stages:
                return bald
            # Half of all people part their hair on the other side.
            mirrored = self.person.shape[marks.FEATURES, 0].sum() > 0
            return cv2.flip(dressed(cv2.flip(bald, 1), grooming), 1) if mirrored else dressed(bald, grooming)

        whole, places = both(canvas, lambda: self._places(shape))
        picture = cv2.remap(whole, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        points = FRAME.from_photo(to_pixels(shape))
        if "eyes" in stages:
            draw_irises(picture, points, iris_radius(self._at_rest, self.age) * SCALE, colours.eyes)
        if "teeth" in stages:
            draw_teeth(picture, points, self.age, "skin" in colours.known)
        return picture if colours.known else cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)

    def _bald(self, logs: Floats) -> Pixels:
        """The whole canvas, with the skin on its ground."""
        skin = cv2.addWeighted(light := cv2.exp(logs), 255 + FLARE, light, 0, -FLARE, dtype=cv2.CV_8U)
        margins = SKIN_BOX.top, SHAPE[0] - SKIN_BOX.top - SKIN_BOX.height, SKIN_BOX.left, SKIN_BOX.left
        cover = self.model.studio.silhouette.levels * np.float32(1 / 255)
        return cv2.blendLinear(cv2.copyMakeBorder(skin, *margins, cv2.BORDER_REPLICATE), _ground(), cover, 1 - cover)

    def _places(self, shape: Floats) -> Floats:
        """Where on the canvas each pixel of the picture comes from."""
        canvas, coarse = self.model.canvas, FRAME.with_cells(2)
        mesh = with_shoulders(self.model, canvas.mesh(shape), self.person, self.age)
        places = canvas.drawn(coarse.from_photo(to_pixels(mesh)), to_pixels(canvas.vertices), coarse.shape)
        return cv2.resize(places, FRAME.shape[::-1])
