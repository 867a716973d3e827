"""Drawing grey hair, brows and beards.

In the tuned values, widths are face sizes, and a Span is the two ends of a ramp: where it is 0, and where it is 1.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.appearance.greying import GREYING
from facetide.arrays import Floats, Pixels, Span
from facetide.geometry.fields import ramp
from facetide.rendering.recolouring import Exposure, HairView
from facetide.segmentation.beard import BEARD_ORIGIN, Beard
from facetide.segmentation.brows import BROW_ORIGIN
from facetide.segmentation.closeup import Part
from facetide.segmentation.colours import levels_of, luma_of_planes
from facetide.segmentation.filters import blur, floored, local_mean, weighted_mean
from facetide.segmentation.hair import HeadOfHair

_LEADS = np.linspace(-32, 32, 256, dtype=np.float32)
"""Years by which a strand can be ahead of the head as a whole; a pixel stores an index into these."""
_WHITE = 242
"""The grey level that highlights roll off to."""


@dataclass(frozen=True)
class _Scalp:
    """Grey hair on the head."""

    shade: float = 0.82  # as `Exposure` measures it, which is that of real grey heads
    own_width: float = 0.04  # over which the hair's shade is averaged
    black: Span = 0, 0.12  # that shade, as it comes to show locks
    in_black: float = 0.5  # the share of its lightening that hair takes where it shows none
    around_width: float = 0.13  # and likewise for the shade of everything near it
    gloom: Span = 0.03, 0.3
    in_gloom: float = 0.3
    rim: float = 0.012  # the width over which the matte is softened
    bleached: float = 0.85  # the share of the remaining hue that hair loses
    temple_height: Span = 0.35, 0.05  # from the level of the brows
    temple_depth: Span = 0.25, 0.05  # outside the face
    ends: Span = -0.3, 0.7  # below the chin
    own_lead: float = 8  # years, per unit of the log lightness of its own strands
    made_up_lead: float = 4  # and of made-up ones
    red: Span = 1.0, 1.8  # the warmth of red hair, where the cheeks' is 1
    orange: Span = 0.55, 0.95  # its log of red over blue
    lit: Span = 0.2, 0.45  # and its luma, over that of grey hair
    sandy: float = 0.45  # the share of hue that it keeps, since it fades and does not turn grey


@dataclass(frozen=True)
class _Whiskers:
    """Grey hair on the face. Contrasts are in log lightness."""

    redness_weight: float = 2  # a beard is less red than the skin, or ginger, and a shadow is neither
    dark: Span = 0.08, 0.55  # its contrast with the cheeks
    smooth: float = 0.6  # the share of that which counts where no bristles show
    under_jaw: Span = -0.04, 0.08  # outside the face
    shade: float = 0.4  # the share of the light that is lost there
    darkness: float = 0.33  # the share of its broad darkness that stays
    detail: float = 0.65  # and of its detail
    bristles: float = 0.16  # their contrast
    level: float = 0.0  # their lightness beside the skin
    lead: float = 4  # years, per unit of them
    skin_hue: float = 0.3  # the share that shows between them
    brows: float = 0.6  # their share of the greying, since the skin's network fades them too


_SCALP, _WHISKERS = _Scalp(), _Whiskers()


@dataclass(frozen=True)
class Greyed:
    """What turning wholly grey adds to a part of a closeup. The changes are (3, H, W)."""

    part: Part
    lead: Pixels
    lighten: Floats
    bleach: Floats | None = None
    """Takes out the colour, which the eye loses sooner than the darkness."""

    def add_to(self, change: Floats, from_age: float, to_age: float) -> None:
        """Add what happens between two ages to the closeup's fine planes."""
        for planes, shares in zip((self.lighten, self.bleach), GREYING.turned(from_age, to_age, _LEADS), strict=True):
            if planes is not None:
                share = cv2.LUT(self.lead, shares)
                for total, plane in zip(change[:, *self.part.fine], planes, strict=True):
                    cv2.accumulateProduct(plane, share, total)


def _indices(lead: Floats) -> Pixels:
    step = float(_LEADS[1] - _LEADS[0])
    return cv2.addWeighted(lead, 1 / step, lead, 0, -float(_LEADS[0]) / step, dtype=cv2.CV_8U)


def _lead(head: HeadOfHair, view: HairView) -> Floats:
    """The years by which each strand is ahead."""
    layout = head.layout
    temples = ramp(abs(layout.below_brows), *_SCALP.temple_height) * ramp(layout.outside, *_SCALP.temple_depth)
    lead = GREYING.temple_lead * temples + GREYING.ends_lead * ramp(layout.below_chin, *_SCALP.ends)
    own = cv2.addWeighted(view.detail, _SCALP.own_lead, head.strands.hairs, _SCALP.made_up_lead, 0)
    return head.closeup.whole.enlarged(lead) + own


def _redness(head: HeadOfHair) -> float:
    """From 0 to 1: whether the hair is red."""
    parts = head.warmth, head.tones[1] + head.tones[2], head.light / head.lighting.white_hair
    warmth, orange, level = (weighted_mean(part, head.core) for part in parts)
    return float(ramp(warmth, *_SCALP.red) * ramp(orange, *_SCALP.orange) * ramp(level, *_SCALP.lit))


def _visible(head: HeadOfHair, exposure: Exposure) -> Floats:
    """The share of its lightening that hair takes. Where a photo is black, it shows no locks, and no outline."""
    black, white = luma_of_planes(exposure.black), luma_of_planes(exposure.white)
    light = (head.light - black) / (white - black)
    own = local_mean(light[None], head.core, _SCALP.own_width * head.closeup.size)[0]
    around = head.blurred(light, _SCALP.around_width)
    return floored(ramp(own, *_SCALP.black), _SCALP.in_black) * floored(ramp(around, *_SCALP.gloom), _SCALP.in_gloom)


def grey_scalp(head: HeadOfHair) -> Greyed:
    """The hair of the head, all grey. Fair hair gets no darker."""
    view, closeup, lighting = HairView.of(head).mended(head.wisps), head.closeup, head.lighting
    shade = max(_SCALP.shade, float(luma_of_planes(view.exposure.shade)))
    grey = view.recoloured(view.exposure.colour_of(np.full(3, shade)))
    own, new = lighting.neutral(closeup.light), lighting.neutral(luma_of_planes(grey))
    lighten = (new - own) * closeup.whole.enlarged(head.trust * _visible(head, view.exposure))
    # The network leaves the old colour at the hair's edge, where it would show as a rusty line.
    kept = closeup.whole.enlarged(1 - _SCALP.bleached * head.blurred(view.mattes[0], _SCALP.rim) * head.allowed)
    bleach = (grey - new) * kept - (closeup.fine - own)
    bleach *= head.trust * lighting.colourful * (1 - _SCALP.sandy * _redness(head))
    return Greyed(closeup.whole, _indices(_lead(head, view)), lighten, bleach)


def _grey_whiskers(head: HeadOfHair, density: Floats, skin: Floats, origin: int, lead: float) -> Greyed | None:
    """Short hair that runs away from a landmark, on skin of this coarse luma, all grey.

    Its darkness is lessened and not replaced, so that a shadow which was taken for it stays a shadow.
    """
    closeup, lighting, style = head.closeup, head.lighting, _WHISKERS
    if (part := closeup.around(density)) is None:
        return None
    own, skin, bristles = closeup.light[part.fine] + 6, part.enlarged(skin), head.bristles(part, origin)
    broad = blur(own, 0.012 * closeup.fine_size)
    logs = style.darkness * cv2.log(broad / skin) + style.detail * cv2.log(own / broad) + style.bristles * bristles
    grey = np.maximum(np.minimum(skin * cv2.exp(logs + style.level), _WHITE), closeup.light[part.fine])
    colours, hue = lighting.neutral(grey), lighting.complexion / luma_of_planes(lighting.complexion)
    colours += style.skin_hue * (hue[:, None, None] * grey - colours)
    weight = part.enlarged(density) * ramp(own / skin, 1.1, 0.7)
    return Greyed(part, _indices(lead + style.lead * bristles), (colours - closeup.fine[:, *part.fine]) * weight)


def grey_beard(head: HeadOfHair, beard: Beard) -> Greyed | None:
    """A beard, all grey, if anything shows of it."""
    style, lighting, (light, red, _) = _WHISKERS, head.lighting, beard.bare - head.tones
    dark = ramp(blur(light + style.redness_weight * np.maximum(red, -0.5 * red), 0.7), *style.dark)
    density = beard.zone * floored(beard.bristly, style.smooth * lighting.colourful) * head.uncovered**2 * dark
    skin = np.maximum(levels_of(beard.bare[0]), 0.9 * lighting.white_hair * lighting.falloff) + 1
    skin *= 1 - style.shade * ramp(head.layout.outside, *style.under_jaw)
    return _grey_whiskers(head, density, skin, BEARD_ORIGIN, GREYING.beard_lead)


def grey_brows(head: HeadOfHair) -> Greyed | None:
    """The brows, all grey, if anything shows of them."""
    density, skin = _WHISKERS.brows * head.brows * head.allowed, luma_of_planes(head.bare) + 1
    return _grey_whiskers(head, density, skin, BROW_ORIGIN, GREYING.brow_lead)
