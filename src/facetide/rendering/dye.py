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
from facetide.model.colour import FLARE
from facetide.segmentation.colours import luma_of_planes, roughness_of
from facetide.segmentation.facial_hair import BEARD_ORIGIN, BROW_ORIGIN, Beard
from facetide.segmentation.filters import blur, floored, local_mean, resized, weighted_mean
from facetide.segmentation.hair import HeadOfHair


@dataclass(frozen=True)
class _Pigment:
    """The colour that hair gets back. Warmth is 0 for grey hair and 1 for the cheeks."""

    cold: Span = 0.8, 0.4  # the warmth of all the hair, as it comes to count as grey
    surely_grey: Span = 0.25, 0.55  # the usual share of grey at a man's age, at which his light hair is not fair
    decided: Span = 0.35, 0.7  # how surely it is grey hair; half dyed, it would look dusty
    dark_strand: float = 0.6  # of the usual luma; a darker strand still has pigment
    depth: float = 0.6  # the new luma, over that of such strands and of the brows
    limits: Span = 0.26, 0.46  # of that luma, over the skin's
    brown: Span = 0.45, 0.75  # the powers of the skin's hue that hair has at those limits
    yellower: tuple[float, float, float] = 0.06, 0.03, -0.08  # than that, in log colour


@dataclass(frozen=True)
class _Scalp:
    """Dark hair on the head. It has more contrast than white hair."""

    shading: float = 1.8  # the gain on its log shading
    most_shading: float = 0.85
    contrast: float = 0.32  # log lightness that the photo's own strands come to
    most_gain: float = 3  # on those
    made_up: float = 0.3  # log lightness of made-up strands
    edge: float = 0.015  # the width of the matte's edge, where colour does not show it
    outline: Span = 0.15, 0.85  # of the matte so blurred
    hairline: float = 0.032  # likewise beside the skin
    roots: Span = 0.12, 0.92
    fraying: float = 1.1  # how far strands move those edges
    veiling: float = 1.4  # the power of its cover by which it darkens, in log colour
    pale: Span = 0.95, 0.1  # the warmth of bare skin, and of a wisp that hides it
    lit: Span = 0.55, 0.85  # a wisp's luma over the skin's, since the blue of a shadow is as cold
    joining: float = 0.45  # the share of the wisps that join the hair
    flushing: float = 0.7  # the share of the rest, which may be a shine, that turns to skin


@dataclass(frozen=True)
class _Whiskers:
    """Dark hair on the face."""

    pale: Span = 0.92, 0.35  # the redness of bare skin, and of hair that hides it, over that of the cheeks
    even: float = 0.035  # the width over which a beard's density is averaged
    smooth: float = 0.3  # the share of that density which counts where no bristles show
    full: Span = 0.15, 0.35  # its mean, as the beard comes to hang beyond the face
    light: Span = -0.35, -0.1  # its log lightness beside the cheeks, as it comes to count as white
    likely: Span = 0.22, 0.28  # the share of the chin that is so, in a beard that the classifier sees
    plainly: Span = 0.33, 0.42  # and in one that it misses
    flushed: Span = 0.1, 0.18  # the redness that the cheeks need for that
    beard: float = 0.85  # the share of the skin that the densest beard hides
    brows: float = 0.42
    bushy: Span = 0.015, 0.04  # the roughness of a pale brow; a shine has none
    shaved: Span = -0.04, 0  # outside the face, from where the atlas cannot shave a beard
    under_jaw: float = 0.72  # the luma of the skin there, over that of the cheeks
    bristles: float = 0.15  # the deviation of that share
    skin_hue: float = 0.8  # the power of it that shows between them
    detail_gain: float = 6  # on the photo's own, in log lightness
    detail: float = 0.28  # the most that this comes to


_PIGMENT, _SCALP, _WHISKERS = _Pigment(), _Scalp(), _Whiskers()


@dataclass(frozen=True)
class Dye:
    """A head with pigment that suits its skin, and what is left in its hair and brows."""

    head: HeadOfHair
    beard: Beard | None
    """None for a woman."""

    def add_to(self, change: Floats, from_age: float, to_age: float) -> None:
        """Add the way to a lower age to the closeup's fine planes."""
        share, usual = GREYING.restored(from_age, to_age), float(ramp(GREYING.share(from_age), *_PIGMENT.surely_grey))
        grey = float(ramp(weighted_mean(self._warmth, self.head.core), *_PIGMENT.cold))
        change += share * usual * self._brows
        if self.beard:
            grey = max(grey, usual)
            change += share * grey * past_puberty(to_age) * self._beard
            if shaved := past_puberty(from_age) - past_puberty(to_age):
                change += shaved * self._shaved
        if amount := share * float(ramp(grey * self.head.trust, *_PIGMENT.decided)):
            change += (self.head.closeup.fine + FLARE) * np.expm1(amount * self._scalp)

    @cached_property
    def _warmth(self) -> Floats:
        return self.head.lighting.warmth(self.head.closeup.coarse)

    @cached_property
    def _skin(self) -> float:
        return float(luma_of_planes(self.head.lighting.complexion))

    @cached_property
    def _depth(self) -> float:
        """The luma of pigmented hair, over the skin's."""
        head = self.head
        dark = head.light < _PIGMENT.dark_strand * weighted_mean(head.light, head.core)
        left = weighted_mean(head.light, head.brows + head.core * (dark + 1e-3))
        return float(np.clip(_PIGMENT.depth * left / self._skin, *_PIGMENT.limits))

    def _coloured(self, light: Floats, hue: Floats) -> Floats:
        """Planes of this luma and hue, as far as the photo has colour."""
        toned = self.head.lighting.neutral(light)
        return toned + self.head.lighting.colourful * (hue / luma_of_planes(hue) * light - toned)

    def _pigmented(self, light: Floats) -> Floats:
        power = np.interp(self._depth, _PIGMENT.limits, _PIGMENT.brown)
        hue = self.head.lighting.complexion**power * np.exp(_PIGMENT.yellower)
        return self._coloured(light, hue.astype(np.float32)[:, None, None])

    @cached_property
    def _lit(self) -> Floats:
        return ramp(self.head.light / (luma_of_planes(self.head.bare) + 1), *_SCALP.lit)

    def _cover(self, wisps: Floats) -> Floats:
        """Where the hair lies. Pale hair is much like a pale wall or skin, so strands fray its matte there."""
        head, style, shape = self.head, _SCALP, self.head.closeup.light.shape
        by_skin = ramp(head.blurred(head.skin, style.hairline), 0.02, 0.25)
        roots = ramp(head.blurred(np.maximum(head.hair, style.joining * wisps), style.hairline), *style.roots)
        matte = resized(
            roots * by_skin + ramp(head.blurred(head.hair, style.edge), *style.outline) * (1 - by_skin), shape
        )
        share = matte + (head.cover.share - matte) * resized(head.cover.clear * (1 - by_skin), shape)
        share += style.fraying * share * (1 - share) * head.strands.noise
        return share.clip(0, 1) * resized(head.allowed * (1 - head.bald if self.beard else 1), shape)

    @cached_property
    def _scalp(self) -> Floats:
        """The log colour that the hair of the head gains."""
        head, style = self.head, _SCALP
        closeup, strands, shape = head.closeup, head.strands, head.closeup.light.shape
        wisps = head.lighting.colourful * ramp(head.blurred(self._warmth, 0.01), *style.pale) * self._lit * head.wisps
        wisps *= ramp(head.blurred(head.hair, 2 * style.hairline), 0.02, 0.2)
        shading = style.most_shading * np.tanh(style.shading / style.most_shading * strands.shading)
        detail = strands.detail * resized(
            np.minimum(style.contrast / (strands.contrast + 1e-3), style.most_gain), shape
        )
        light = resized(self._depth * self._skin * np.exp(shading), shape) * cv2.exp(
            detail + style.made_up * strands.noise
        )
        dyed, flushed, own = (
            np.log(np.maximum(planes, 0) + FLARE)
            for planes in (
                self._pigmented(np.minimum(light, closeup.light)),
                self._coloured(closeup.light, resized(head.bare + 1, shape)),
                closeup.fine,
            )
        )
        share = self._cover(wisps) ** style.veiling
        return (dyed - own) * share + (flushed - own) * (resized(style.flushing * wisps, shape) * (1 - share))

    def _on_skin(self, density: Floats, hidden: float, origin: int) -> Floats:
        """The change that turns pale hairs of this density, which run away from a landmark, into dark ones on skin."""
        head, closeup, style = self.head, self.head.closeup, _WHISKERS
        change = np.zeros_like(closeup.fine)
        if part := closeup.around(density):
            own, amount = closeup.light[part.fine] + 6, part.enlarged(density)
            broad = blur(own, 0.012 * closeup.fine_size)
            detail = np.tanh(style.detail_gain * cv2.log(own / broad))
            cover = (hidden * (amount + style.bristles * np.sqrt(amount) * head.bristles(part, origin))).clip(0, 1)
            broad = np.minimum(broad, np.sqrt(broad * self._skin))
            colours = self._coloured(broad, head.lighting.complexion[:, None, None] ** style.skin_hue)
            colours += cover * (self._pigmented(self._depth * broad) - colours)
            colours *= cv2.exp(style.detail * cover * (detail - 0.5))
            change[:, *part.fine] = (colours - closeup.fine[:, *part.fine]) * ramp(amount, 0.03, 0.55)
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
        zone *= ramp(head.blurred(roughness_of(head.tones[0]), _SCALP.edge), *_WHISKERS.bushy)
        return self._on_skin(zone * head.blurred(self._pale, _SCALP.edge) * self._lit, _WHISKERS.brows, BROW_ORIGIN)

    @cached_property
    def _beard(self) -> Floats:
        return self._on_skin(self._density, _WHISKERS.beard, BEARD_ORIGIN)

    @cached_property
    def _shaved(self) -> Floats:
        """The change that turns the rim of a pale beard, which hangs beyond the face, into skin."""
        head, shape = self.head, self.head.closeup.light.shape
        rim = ramp(self._density, 0.03, 0.3) * ramp(head.layout.outside, *_WHISKERS.shaved)
        skin = _WHISKERS.under_jaw * head.lighting.complexion[:, None, None] * head.lighting.falloff
        return (np.minimum(resized(skin, shape), 1.3 * head.closeup.fine) - head.closeup.fine) * resized(rim, shape)

    @cached_property
    def _density(self) -> Floats:
        """Of a pale beard."""
        head, beard, style = self.head, self.beard, _WHISKERS
        assert beard is not None
        pale = self._paler_than(np.maximum(beard.bare[1], 0.05))
        density = local_mean(pale[None], beard.zone * head.skin, style.even * head.closeup.size)[0] * beard.zone
        density *= ramp(head.blurred(head.uncovered, _SCALP.edge), 0.15, 0.6)
        density *= floored(beard.bristly, style.smooth * head.lighting.colourful)
        on_face = ramp(head.layout.outside, 0, -0.04)  # beyond it, a collar would pass for a beard that the face lacks
        density *= floored(on_face, float(ramp(weighted_mean(density, beard.zone * on_face), *style.full)))
        # The classifier knows dark beards best, so a white one is judged by how much of the chin it hides.
        white = weighted_mean(
            self._pale * ramp(head.tones[0] - beard.bare[0], *style.light), beard.goatee * head.uncovered
        )
        plain = head.lighting.colourful * ramp(self._red, *style.flushed) * ramp(white, *style.plainly)
        return density * float(max(plain, beard.sure * ramp(white, *style.likely)))
