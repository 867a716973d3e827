"""A person's skin, eye and hair colour, from samples of photos whose light and exposure are unknown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA
from facetide.model.colour import from_log, to_log, with_colourfulness
from facetide.portrait.frontal import FrontalFace
from facetide.portrait.palette import EYE_COLOURS, HAIR_COLOURS, Colour

_SKIN_BESIDE_SCLERA = 0.17
"""How much redder than blue skin is, beside the white of the eye, in log colour."""
_IRISES = "dark-brown", "brown", "hazel", "grey", "blue"
"""Green is never guessed: in a snapshot it is far more often the light."""
_NATURAL_HAIR = "black", "dark-brown", "brown", "light-brown", "blond"
_DARKENING = 0.018
"""The share of its lightness, beside dark brown, that a child's hair loses in a year."""
_FADING = 0.75
"""The share of a photo's black level that is haze."""


@dataclass(frozen=True)
class Colours:
    """Log colours in the portrait's light."""

    skin: Floats
    eyes: Floats
    hair: Floats
    known: frozenset[str]
    """Those of the three whose hue is known. The others are drawn grey."""

    def given(self, **colours: Colour | None) -> "Colours":
        """With those that the user knows, as sRGB, in place of those that were read."""
        stated = {part: to_log(np.array(colour)) for part, colour in colours.items() if colour is not None}
        return replace(self, **stated, known=self.known | set(stated))  # type: ignore[arg-type]


def grown_hair(hair: Floats, from_age: float, to_age: float) -> Floats:
    """The log colour that a child's hair comes to have. Fair hair darkens until the late teens."""
    darkening = _DARKENING * (np.clip(to_age, 2, 18) - np.clip(from_age, 2, 18))
    return hair - np.float32(darkening) * np.maximum(
        hair @ LUMA - to_log(np.array(HAIR_COLOURS["dark-brown"])) @ LUMA, 0
    )


def _corrected(face: FrontalFace, sample: Floats, tone: Floats) -> Floats:
    """A sample as the studio would show it, given that it would show the skin in this tone."""
    seen = face.colours
    haze = _FADING * np.minimum(from_log(seen.black).clip(0), 0.5 * from_log(seen.skin))
    own, skin, sclera = (to_log((from_log(c) - haze).clip(0)) for c in (sample, seen.skin, seen.sclera))
    warmth = float(np.nan_to_num((skin - sclera) @ (1, 0, -1), nan=_SKIN_BESIDE_SCLERA))
    saturation = np.clip(_SKIN_BESIDE_SCLERA / max(warmth, 0.01), 0.6, 1.5) ** 0.5
    brightness = (own - skin) @ LUMA
    return tone + brightness + (own - skin - brightness) * saturation


def _nearest(colour: Floats, stops: Floats, hue_weight: float) -> Floats:
    """The log colour on a path through sRGB stops that is most like a measured one."""
    path = to_log(np.concatenate([np.linspace(*pair, 12) for pair in pairwise(stops)]))
    brightness = (path - colour) @ LUMA
    hue = path - colour - brightness[:, None]
    return path[(brightness**2 + hue_weight**2 * (hue**2).sum(1)).argmin()]


def _pooled(faces: Sequence[FrontalFace], part: str, tone: Floats) -> Floats | None:
    found = [(_corrected(face, getattr(face.colours, part), tone), face.colourfulness + 0.01) for face in faces]
    found = [(colour, weight) for colour, weight in found if np.isfinite(colour).all()]
    return np.average([c for c, _ in found], 0, [w for _, w in found]) if found else None


def read_colours(faces: Sequence[FrontalFace], tone: Floats, *, grey: bool) -> Colours:
    """The natural colours that best explain the photos of someone with this skin. Grey photos give greys."""
    colourful = float(not grey)
    iris, hair, brows = (_pooled(faces, part, tone) for part in ("iris", "hair", "brows"))
    irises = np.array([EYE_COLOURS[name] for name in _IRISES])
    eyes = to_log(irises[1]) if iris is None else _nearest(iris, irises, 2.5 * colourful)
    hair = hair if hair is not None else (tone if brows is None else brows) - 0.55
    natural = np.array([HAIR_COLOURS[name] for name in _NATURAL_HAIR])
    red = np.array([HAIR_COLOURS[name] for name in ("dark-brown", "red")])
    usual, reddish = _nearest(hair, natural, 0.5 * colourful), _nearest(hair, red, 0.5)
    redness = np.clip(((hair - usual) @ (1, -1, 0) - 0.12) / 0.12, 0, 1) * colourful * (hair @ LUMA > -1.5)
    found = with_colourfulness(np.array([tone, eyes, usual + redness * (reddish - usual)], np.float32), colourful)
    return Colours(*found, known=frozenset() if grey else frozenset(("skin", "eyes", "hair")))  # type: ignore[misc]
