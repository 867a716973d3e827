"""Giving grey hair, brows and beards their pigment back.

In the tuned values, widths are face sizes, and a Span is the two ends of a ramp: where it is 0, and where it is 1.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.appearance.greying import GREYING
from facetide.appearance.puberty import past_puberty
from facetide.arrays import Floats, Span
from facetide.geometry.fields import ramp
from facetide.rendering.recolouring import HairView
from facetide.segmentation.beard import BEARD_ORIGIN, Beard
from facetide.segmentation.brows import BROW_ORIGIN
from facetide.segmentation.colours import BLACK, log_levels, luma_of_planes, roughness_of
from facetide.segmentation.filters import blur, floored, local_mean, resized, weighted_mean
from facetide.segmentation.hair import HeadOfHair


@dataclass(frozen=True)
class _Pigment:
    """The colour that hair gets back. Warmth is 0 for grey hair and 1 for the cheeks."""

    cold: Span = 0.8, 0.4  # the warmth of all the hair, as it comes to count as grey
    surely_grey: Span = 0.25, 0.55  # the usual share of grey at a man's age, at which his light hair is not fair
    faded: Span = 1.3, 1.7  # the luma of such hair, over that of its pigment
    decided: Span = 0.35, 0.7  # how surely it is grey hair; half dyed, it would look dusty
    trusted: Span = 0.4, 0.55  # and that it is hair at all
    vivid: Span = 0.75, 0.4  # warmth beyond the usual, below which hair beside the head is no neighbour's
    beside: Span = -0.15, 0  # below the brows
    golden: Span = 0.3, 0.9  # the warmth of hair that still shows its own colour
    kept: float = 0.8  # the share of its luma that such hair keeps
    dark_strand: float = 0.6  # of the usual luma; a darker strand still has pigment
    depth: float = 0.6  # the new luma, over that of such strands and of the brows
    limits: Span = 0.17, 0.4  # of that luma, over the skin's, within which half of young men lie
    guessed: float = 0.2  # above which it is no longer black
    brown: Span = 0.45, 0.75  # the powers of the skin's hue that hair has at those limits
    yellower: tuple[float, float, float] = 0.06, 0.03, -0.08  # than that, in log colour


@dataclass(frozen=True)
class _Whiskers:
    """Dark hair on the face."""

    pale: Span = 0.92, 0.35  # the redness of bare skin, and of hair that hides it, over that of the cheeks
    lit: Span = 0.55, 0.85  # a brow's luma over the skin's, since the blue of a shadow is as pale
    edge: float = 0.015  # the width over which a brow or a beard is judged
    white: Span = 0.55, 0.9  # the paleness at which what lies beside a beard is a part of it
    even: float = 0.04  # the width over which a beard's density is averaged
    least: float = 0.1  # that density, in a beard as warm as the skin
    smooth: float = 0.5  # the share of that density which counts where no bristles show
    beard: float = 0.72  # the share of the skin that the densest beard hides
    brows: float = 0.42
    bushy: Span = 0.015, 0.04  # the roughness of a pale brow; a shine has none
    bristles: float = 0.2  # the deviation of that share
    skin_hue: float = 0.8  # the power of it that shows between them
    tuft: float = 0.05  # the width within which a contrast is that of tufts
    tufts: float = 1.3  # the power by which it grows in dark hair
    detail_gain: float = 6  # on the photo's own, in log lightness
    detail: float = 0.28  # the most that this comes to


@dataclass(frozen=True)
class _Strays:
    """White hairs that stand off the head, beyond the matte."""

    widest: float = 0.04
    reach: float = 0.045  # the width over which the matte is blurred
    near: Span = 0.01, 0.1  # of the matte so blurred
    off: Span = 0.9, 0.5  # of the matte itself, with the skin
    paler: Span = 0, 12  # grey levels
    plain: Span = 6, 2.5  # their mean in the background, which must have little detail of its own to lose


_PIGMENT, _WHISKERS, _STRAYS = _Pigment(), _Whiskers(), _Strays()


def _without_strays(head: HeadOfHair, dyed: Floats) -> Floats:
    """Fine planes in which nothing thin and pale is left round the hair, where it would show as a halo."""
    style, light = _STRAYS, luma_of_planes(dyed)
    near, off = ramp(head.blurred(head.hair, style.reach), *style.near), ramp(head.hair + head.skin, *style.off)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(style.widest * head.closeup.fine_size) | 1,) * 2)
    opened = np.array([blur(cv2.morphologyEx(plane, cv2.MORPH_OPEN, disc), 1) for plane in dyed])
    paler = light - luma_of_planes(opened)
    clutter = local_mean(resized(abs(paler), near.shape)[None], off * (1 - near), style.reach * head.closeup.size)[0]
    zone = head.closeup.whole.enlarged(near * off * head.allowed * ramp(clutter, *style.plain))
    return dyed + ramp(paler, *style.paler) * zone * (opened - dyed)


@dataclass(frozen=True)
class Dye:
    """A head with pigment that suits its skin, and what is left in its hair and brows."""

    head: HeadOfHair
    beard: Beard | None
    """None for a woman."""
    is_black: bool
    """Whether the hair was black, whatever is left of it."""

    def add_to(self, change: Floats, from_age: float, to_age: float) -> None:
        """Add the way to a lower age to the closeup's fine planes."""
        share, usual = GREYING.restored(from_age, to_age), float(ramp(GREYING.share(from_age), *_PIGMENT.surely_grey))
        grey = float(ramp(weighted_mean(self.head.warmth, self.head.core), *_PIGMENT.cold))
        change += share * usual * self._brows
        if self.beard:
            change += share * max(grey, usual) * past_puberty(to_age) * self._beard
            lighter = weighted_mean(self.head.light, self.head.core) / (self._depth * self._skin + 1)
            grey = max(grey, usual * float(ramp(lighter, *_PIGMENT.faded)))
        if amount := share * float(ramp(grey, *_PIGMENT.decided) * ramp(self.head.trust, *_PIGMENT.trusted)):
            change += (self.head.closeup.fine + BLACK) * np.expm1(amount * self._scalp)

    @cached_property
    def _skin(self) -> float:
        return float(luma_of_planes(self.head.lighting.complexion))

    @cached_property
    def _depth(self) -> float:
        """The luma of pigmented hair, over the skin's."""
        if self.is_black:
            return _PIGMENT.limits[0]
        head = self.head
        dark = head.light < _PIGMENT.dark_strand * weighted_mean(head.light, head.core)
        left = weighted_mean(head.light, head.brows + head.core * (dark + 1e-3))
        golden = ramp(weighted_mean(head.warmth, head.core), *_PIGMENT.golden) * weighted_mean(head.light, head.core)
        return float(np.clip(max(_PIGMENT.depth * left, _PIGMENT.kept * float(golden)) / self._skin, *_PIGMENT.limits))

    @property
    def is_guessed(self) -> bool:
        """Whether the pigment is brown or fair, which may only mean that the brows have faded too."""
        return self._depth > _PIGMENT.guessed

    def _coloured(self, light: Floats, hue: Floats) -> Floats:
        """Planes of this luma and hue, as far as the photo has colour."""
        return self.head.lighting.toned(hue / luma_of_planes(hue) * light)

    def _pigmented(self, light: Floats) -> Floats:
        power = np.interp(self._depth, _PIGMENT.limits, _PIGMENT.brown)
        hue = self.head.lighting.complexion**power * np.exp(_PIGMENT.yellower)
        return self._coloured(light, hue.astype(np.float32)[:, None, None])

    @property
    def pigment(self) -> Floats:
        """The RGB of hair that suits this person."""
        return self._pigmented(np.full((1, 1), self._depth * self._skin, np.float32))[:, 0, 0]

    @cached_property
    def _lit(self) -> Floats:
        return ramp(self.head.light / (luma_of_planes(self.head.bare) + 1), *_WHISKERS.lit)

    @cached_property
    def _scalp(self) -> Floats:
        """The log colour that the hair of the head gains."""
        head = self.head
        dyed = HairView.of(head).mended(head.wisps).recoloured(self.pigment)
        gain = log_levels(head.lighting.toned(_without_strays(head, dyed))) - log_levels(head.closeup.fine)
        warmth = local_mean(head.warmth[None], head.core, _STRAYS.reach * head.closeup.size)[0]
        own = ramp(warmth - weighted_mean(warmth, head.core * (head.layout.below_brows < 0)), *_PIGMENT.vivid)
        beside = ramp(head.layout.below_brows, *_PIGMENT.beside) * ramp(head.layout.outside, 0.02, 0.08)
        return gain * head.closeup.whole.enlarged(1 - beside * (1 - own))

    def _on_skin(self, density: Floats, hidden: float, origin: int) -> Floats:
        """The change that turns pale hairs of this density, which run away from a landmark, into dark ones on skin."""
        head, closeup, style = self.head, self.head.closeup, _WHISKERS
        change = np.zeros_like(closeup.fine)
        if part := closeup.around(density):
            own, amount = closeup.light[part.fine] + 6, part.enlarged(density)
            broad = blur(own, 0.012 * closeup.fine_size)
            detail = np.tanh(style.detail_gain * cv2.log(own / broad))
            cover = (hidden * (amount + style.bristles * np.sqrt(amount) * head.bristles(part, origin))).clip(0, 1)
            tufts = (broad / blur(broad, style.tuft * closeup.fine_size)) ** style.tufts
            broad = np.minimum(broad, np.sqrt(broad * self._skin))
            colours = self._coloured(broad, head.lighting.complexion[:, None, None] ** style.skin_hue)
            colours += cover * (self._pigmented(self._depth * broad) - colours)
            colours *= 1 + cover * (tufts - 1)
            colours *= cv2.exp(style.detail * cover * (detail - 0.5))
            change[:, *part.fine] = (colours - closeup.fine[:, *part.fine]) * ramp(amount, 0, 0.6)
        return change

    @cached_property
    def _pale(self) -> Floats:
        return self._paler_than(self._red)

    def _paler_than(self, red: Floats | float) -> Floats:
        """How far hair hides this redness of the skin. A grey print cannot tell."""
        return floored(ramp(self.head.tones[1] / red, *_WHISKERS.pale), 1 - self.head.lighting.colourful)

    @cached_property
    def _red(self) -> float:
        """The redness of the cheeks."""
        return max(weighted_mean(self.head.tones[1], self.head.layout.cheeks * self.head.skin), 0.05)

    @cached_property
    def _brows(self) -> Floats:
        head = self.head
        zone = head.lighting.colourful * head.allowed * head.uncovered * head.brow_zone * ramp(head.brows, 0.8, 0.2)
        zone *= ramp(head.blurred(roughness_of(head.tones[0]), _WHISKERS.edge), *_WHISKERS.bushy)
        return self._on_skin(zone * head.blurred(self._pale, _WHISKERS.edge) * self._lit, _WHISKERS.brows, BROW_ORIGIN)

    @cached_property
    def _beard(self) -> Floats:
        """The change that darkens a pale beard. Its stray hairs become no lighter than what lies behind them."""
        assert self.beard is not None
        beard, fine = self.beard, self.head.closeup.fine
        change = self._on_skin(self._density, _WHISKERS.beard, BEARD_ORIGIN)
        if part := self.head.closeup.around(beard.rim):
            lighter = np.maximum(fine[:, *part.fine] + change[:, *part.fine] - part.enlarged(beard.behind), 0)
            change[:, *part.fine] -= lighter * part.enlarged(beard.rim)
        return change

    @cached_property
    def _density(self) -> Floats:
        """Of a pale beard."""
        head, beard, style = self.head, self.beard, _WHISKERS
        assert beard is not None
        pale, width = self._paler_than(np.maximum(beard.bare[1], 0.05)), style.even * head.closeup.size
        local = head.blurred(pale, style.edge)
        white = head.lighting.colourful * beard.surroundings * ramp(local, *style.white)
        zone = np.maximum.reduce([beard.zone, beard.moustache, white])
        even = local_mean(pale[None], zone, width)[0]
        density = floored(np.sqrt(even * local), style.least) * zone
        return density * floored(beard.bristly, style.smooth * head.lighting.colourful)
