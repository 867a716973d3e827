"""A person's skin, eye and hair colour, from samples of photos whose light and exposure are unknown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA, ramp
from facetide.model.colour import from_log, to_log, with_colourfulness
from facetide.portrait.frontal import FrontalFace
from facetide.portrait.palette import EYE_COLOURS, HAIR_COLOURS, Colour

_SKIN_BESIDE_SCLERA = 0.17
"""How much redder than blue skin is, beside the white of the eye, in log colour."""
_BROWN_IRISES, _LIGHT_IRISES = ("dark-brown", "brown", "hazel"), ("grey", "blue")
"""Green is never guessed, nor what lies between these: in a snapshot it is far more often the light."""
_LIGHT_IRIS = np.array([LUMA + 1.3 * np.array([-1, 0, 1]), LUMA]), np.array([-1.5, -1.7])
"""Weights on an iris's log colour, and the sums that a light one exceeds: it is bright or blue, and never dark."""
_UNSEEN_WARMTH = 0.4
"""The share of dark brown's hue in an iris that was not seen. A true grey would look blue beside skin."""
_NATURAL_HAIR = "black", "dark-brown", "brown", "light-brown", "blond"
_RED_HAIR, _REDNESS = ("dark-brown", "red"), (0.1, 0.24)
"""With the log red over green, beyond brown hair's, between which hair comes to be red."""
_THIN_HAIR = 1, 3
"""The ages over which redness comes to be the hair's, and not that of a baby's scalp."""
_OPEN = 6.0
"""Millimetres between the lids of an eye whose colour shows."""
_SELDOM = 0.1
_BROWS_LIGHTER, _GREYING = 0.55, (40, 65)
"""Log brightness, since skin shows through them; and the ages over which light hair comes to mean grey."""
_GOLDEN, _FIRST_GREY = 0.2, (25, 40)
"""The log red over blue that fair hair exceeds, and the same ages for hair that does not."""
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


def name_of(colour: Floats, palette: dict[str, Colour]) -> str:
    """The name in a palette that is nearest to a log colour."""
    return min(palette, key=lambda name: float(np.linalg.norm(to_log(np.array(palette[name])) - colour)))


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
    found = [_corrected(face, getattr(face.colours, part), tone) for face in faces]
    found = [colour for colour in found if np.isfinite(colour).all()]
    return np.mean(found, 0) if found else None


def _eyes(faces: Sequence[FrontalFace], tone: Floats, fair: float, hue: float) -> Floats | None:
    """None if no photo shows the eyes open."""
    iris = _pooled([face for face in faces if face.eye_height > _OPEN], "iris", tone)
    if iris is None:
        return None
    light = (_LIGHT_IRIS[0] @ with_colourfulness(iris, hue) > _LIGHT_IRIS[1]).all()
    names = _BROWN_IRISES[:2] if fair <= _SELDOM else _LIGHT_IRISES if light else _BROWN_IRISES
    return _nearest(iris, np.array([EYE_COLOURS[name] for name in names]), 2.5 * hue)


def _hair(faces: Sequence[FrontalFace], tone: Floats, fair: float, hue: float, age: float) -> Floats:
    """Before any of it was grey. Where no hair shows, it follows the brows."""
    hair, brows = (_pooled(faces, part, tone) for part in ("hair", "brows"))
    hair = hair if hair is not None else (tone if brows is None else brows) - _BROWS_LIGHTER
    natural, red = (np.array([HAIR_COLOURS[name] for name in names]) for names in (_NATURAL_HAIR, _RED_HAIR))
    usual, reddish = _nearest(hair, natural, 0.5 * hue), _nearest(hair, red, 0.5)
    redness = ramp((hair - usual) @ (1, -1, 0), *_REDNESS) * ramp(age, *_THIN_HAIR) * hue * (hair @ LUMA > -1.5)
    found = usual + (reddish - usual) * redness
    # Sheen, a scalp that shows and grey strands all pass for fairness.
    grey = ramp(age, *_GREYING) if hair @ (1, 0, -1) > _GOLDEN else ramp(age, *_FIRST_GREY)
    doubted = max(float(ramp(fair, 0.5, _SELDOM)), float(grey))
    dark = to_log(natural[1])
    return found + (dark - found) * doubted * (found @ LUMA > dark @ LUMA)


def read_colours(faces: Sequence[FrontalFace], tone: Floats, fair: float, age: float, *, grey: bool) -> Colours:
    """The natural colours that best explain the photos of someone with this skin. Grey photos give greys.

    `fair` is the chance that they are of a people among whom light hair and eyes are common.
    """
    hue = float(not grey)
    eyes, hair = _eyes(faces, tone, fair, hue), _hair(faces, tone, fair, hue, age)
    known = frozenset(() if grey else ("skin", "hair") if eyes is None else ("skin", "hair", "eyes"))
    eyes = with_colourfulness(to_log(np.array(EYE_COLOURS["dark-brown"])), _UNSEEN_WARMTH) if eyes is None else eyes
    skin, eyes, hair = with_colourfulness(np.array([tone, eyes, hair], np.float32), hue)
    return Colours(skin, eyes, hair, known)
