"""What the years do to the colour of the hair in a photo. `appearance.greying` says when."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from facetide.appearance.greying import GREYING
from facetide.arrays import Floats, Pixels
from facetide.cores import shared_property
from facetide.landmarks.mesh import Landmarks
from facetide.rendering.dye import Dye
from facetide.rendering.grey import Greyed, grey_beard, grey_brows, grey_scalp
from facetide.segmentation.beard import Beard
from facetide.segmentation.hair import HeadOfHair
from facetide.segmentation.mattes import Mattes


@dataclass(frozen=True)
class UsualHair:
    """What the hair of people who look like this is like in youth, for where the photo does not show it."""

    black: bool = False
    coily: bool = False


@dataclass(frozen=True)
class HairLayers:
    """What greying and its undoing do to one photo, whatever the ages. Each is drawn when it is first needed."""

    head: HeadOfHair
    male: bool

    @shared_property
    def beard(self) -> Beard | None:
        """A shadowed chin can pass for a beard, so a woman has none."""
        return Beard(self.head) if self.male else None

    @shared_property
    def _grey(self) -> list[Greyed]:
        return [*filter(None, (grey_scalp(self.head), grey_brows(self.head)))]

    @shared_property
    def _grey_beard(self) -> list[Greyed]:
        layer = None if self.beard is None else grey_beard(self.head, self.beard)
        return [layer] if layer else []

    @shared_property
    def _dyes(self) -> tuple[Dye, Dye]:
        return Dye(self.head, self.beard, is_black=False), Dye(self.head, self.beard, is_black=True)

    def dye(self, usual: Callable[[], UsualHair]) -> Dye:
        """The way back to youth. What is usual is costly to find, so it is asked only if nothing dark is left."""
        own, black = self._dyes
        return black if own.is_guessed and usual().black else own

    def greyed(self, from_age: float) -> list[Greyed]:
        """The layers that turn grey. On a child's chin, a beard is a shadow, or food."""
        return self._grey + (self._grey_beard if from_age >= GREYING.first_beard else [])

    def prepared(self, from_age: float, to_age: float) -> "HairLayers":
        """These layers, with the costly work done that the way between two ages needs."""
        _ = self.greyed(from_age) if to_age > from_age else self.head.strands
        return self


def prepare_hair(
    pixels: Pixels, mattes: Mattes, landmarks: Landmarks, seed: int, softness: float = 0.0, *, beardless: bool = False
) -> HairLayers | None:
    """The hair's layers, or None if the photo misses the head.

    `softness` is the pixels of blur that the photo has beyond a sharp one. Say `beardless` of a woman.
    """
    head = HeadOfHair.of(pixels, mattes, landmarks, seed, softness)
    return HairLayers(head, not beardless) if head else None


def hair_difference(
    hair: HairLayers | None,
    from_age: float,
    to_age: float,
    shape: tuple[int, ...],
    usual: Callable[[], UsualHair] = UsualHair,
) -> Floats:
    """The sRGB levels by which the hair's colour changes between two ages, in its photo."""
    difference = np.zeros(shape, np.float32)
    greying = GREYING.share(to_age) - GREYING.share(from_age)
    if hair is None or not greying:
        return difference
    change = np.zeros_like(hair.head.closeup.fine)
    if greying > 0:
        for layer in hair.greyed(from_age):
            layer.add_to(change, from_age, to_age)
    else:
        hair.dye(usual).add_to(change, from_age, to_age)
    part = difference[hair.head.closeup.box]
    if part.shape[:2] == change.shape[1:]:
        cv2.merge(list(change), part)
    else:
        filter_ = cv2.INTER_CUBIC if len(part) > change.shape[1] else cv2.INTER_AREA
        cv2.resize(cv2.merge(list(change)), part.shape[1::-1], part, interpolation=filter_)
    return difference
