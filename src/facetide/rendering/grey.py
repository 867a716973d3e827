"""Drawing grey hair, brows and beards.

In the tuned values, widths are face sizes, and a Span is the two ends of a ramp: where it is 0, and where it is 1.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.appearance.greying import GREYING
from facetide.arrays import Floats, Pixels, Span
from facetide.geometry.fields import ramp
from facetide.geometry.polygons import polygon
from facetide.landmarks import topology
from facetide.segmentation.beard import BEARD_ORIGIN, Beard
from facetide.segmentation.brows import BROW_ORIGIN
from facetide.segmentation.closeup import Part
from facetide.segmentation.colours import levels_of, luma_of_planes
from facetide.segmentation.filters import blur, floored, touching, weighted_mean
from facetide.segmentation.hair import HeadOfHair

_LEADS = np.linspace(-32, 32, 256, dtype=np.float32)
"""Years by which a strand can be ahead of the head as a whole; a pixel stores an index into these."""
_WHITE = 242
"""The grey level that highlights roll off to."""


@dataclass(frozen=True)
class _Light:
    """The light on grey hair. Dark hair hides the shadows that light hair shows."""

    jaw_height: Span = -0.15, 0.5  # below the ears
    jaw_depth: Span = 0.4, 0.0  # outside the face
    behind_jaw: float = 0.5  # the share of the light that is lost there
    by_skin: float = 0.3  # and against the skin
    near: float = 0.05  # the width of that shadow
    rounding: float = 0.08  # the width over which the hair turns away at its edge
    edge: float = 0.8  # the light there
    middle: float = 0.24  # and what its middle adds
    around: float = 0.13  # the width of the head's own roundness, and of its surroundings
    from_above: float = 0.5  # the light that it gains by facing up
    gloom: Span = 0, 0.25  # the light of those surroundings, over that of grey hair
    least: float = 0.3  # the share that is left in the deepest gloom
    shading: float = 1.0  # the share of the photo's own log shading that is kept
    most_shading: float = 0.95
    level: float = 0.97  # its luma beside a head that is truly grey; the paler it is, the more a wrong matte shows


@dataclass(frozen=True)
class _Scalp:
    """Grey hair on the head."""

    temple_height: Span = 0.35, 0.05  # from the level of the brows
    temple_depth: Span = 0.25, 0.05  # outside the face
    ends: Span = -0.3, 0.7  # below the chin
    own: float = 0.8  # the share of the photo's strands that is kept
    made_up: float = 0.13  # the log lightness of made-up ones
    own_lead: float = 8  # years, per unit of each
    made_up_lead: float = 5
    fair: Span = 0.45, 0.85  # the hair's luma, over that of grey hair
    golden: float = 0.2  # the share of hue that fair hair keeps, which hides where it was taken for skin
    red: Span = 1.0, 1.8  # the warmth of red hair, where the cheeks' is 1
    orange: Span = 0.55, 0.95  # its log of red over blue
    lit: Span = 0.2, 0.45  # and its luma, over that of grey hair
    sandy: float = 0.45  # the share of hue that it keeps, since it fades and does not turn grey
    beside: float = 0.06  # the width over which locks stray onto the skin
    near: Span = 0.01, 0.12  # of the matte so blurred
    vivid: Span = 1.0, 1.4  # their warmth, over that of the skin
    rim: float = 0.035  # the width over which the matte is in doubt
    inside: Span = 0.4, 0.95  # of the matte so blurred
    pale_wall: Span = 0.7, 1.15  # its luma, over that of grey hair
    at_rim: float = 0.45  # the share of its lightening that hair takes there
    blank: float = 0.62  # and where the photo shows no locks, which would turn to a pale blot
    fraying: float = 1.2  # how far strands differ in those shares
    hairline: float = 0.045  # the width over which skin shows through the hair
    thin: Span = -0.02, 0.9  # of the skin so blurred


@dataclass(frozen=True)
class _Wisps:
    """The dark strands that the matte leaves on the skin. Shares are of the skin's luma."""

    showing: float = 0.85  # below which one shows
    widest: float = 0.1  # what is wider is the shade of a temple
    sideburns: Span = 0.02, -0.14  # below the ears, above which they are not the beard's
    darkest: float = 0.95  # that a grey one has
    lifted: float = 0.85  # the share of what is darker that goes
    bleached: float = 6  # the share of its hue that it loses, per unit of that darkness over the luma of grey hair


@dataclass(frozen=True)
class _Whiskers:
    """Grey hair on the face. Contrasts are in log lightness."""

    redness_weight: float = 2  # a beard is less red than the skin, or ginger, and a shadow is neither
    dark: Span = 0.08, 0.55  # its contrast with the cheeks
    smooth: float = 0.45  # the share of that which counts where no bristles show
    under_jaw: Span = -0.04, 0.08  # outside the face
    shade: float = 0.4  # the share of the light that is lost there
    darkness: float = 0.33  # the share of its broad darkness that stays
    detail: float = 0.65  # and of its detail
    bristles: float = 0.16  # their contrast
    level: float = 0.0  # their lightness beside the skin
    lead: float = 4  # years, per unit of them
    skin_hue: float = 0.4  # the share that shows between them
    brows: float = 0.6  # their share of the greying, since the skin's network fades them too


_LIGHT, _SCALP, _WISPS, _WHISKERS = _Light(), _Scalp(), _Wisps(), _Whiskers()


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


def _lead(head: HeadOfHair) -> Floats:
    """The years by which each strand is ahead."""
    layout, strands = head.layout, head.strands
    temples = ramp(abs(layout.below_brows), *_SCALP.temple_height) * ramp(layout.outside, *_SCALP.temple_depth)
    lead = GREYING.temple_lead * temples + GREYING.ends_lead * ramp(layout.below_chin, *_SCALP.ends)
    own = cv2.addWeighted(strands.detail, _SCALP.own_lead, strands.noise, _SCALP.made_up_lead, 0)
    return head.closeup.whole.enlarged(lead) + own


def _grey_light(head: HeadOfHair) -> Floats:
    """The coarse luma that grey hair would have, before its strands are drawn."""
    style, layout, skin, white = _LIGHT, head.layout, head.skin, head.lighting.white_hair
    shade = 1 - style.behind_jaw * ramp(layout.below_ears, *style.jaw_height) * ramp(layout.outside, *style.jaw_depth)
    shade *= 1 - style.by_skin * np.minimum(head.blurred(skin, style.near), 0.5) * (1 - skin)
    shade *= np.maximum(style.edge + style.middle * head.blurred(head.hair, style.rounding), skin)
    upward = cv2.Sobel(head.blurred(np.maximum(head.hair, skin), style.around), -1, 0, 1, ksize=1, scale=0.5)
    shade *= 1 + style.from_above * style.around * head.closeup.size * upward
    shade *= floored(ramp(head.blurred(head.light, style.around) / white, *style.gloom), style.least)
    shade *= np.exp(style.most_shading * np.tanh(style.shading / style.most_shading * head.strands.shading))
    return style.level * white * head.lighting.falloff * shade


def _wisps(head: HeadOfHair, light: Floats, gain: Floats) -> Floats:
    """The luma that dark wisps still lack, once hair has taken this fine `gain` on its way to that coarse `light`."""
    style, fine, skin = _WISPS, head.closeup.whole.enlarged, luma_of_planes(head.bare)
    closing = np.ones((round(style.widest * head.closeup.size) | 1,) * 2)
    around = cv2.morphologyEx(head.light + head.hair * (light - head.light), cv2.MORPH_CLOSE, closing)
    darkest = style.darkest * np.minimum(skin, blur(around, 1.3))
    dark, roots = head.light < style.showing * skin, head.hair > 0.5  # a mole does not reach the hair
    zone = cv2.dilate(touching(dark | roots, roots).astype(np.float32), None) * head.wisps
    zone *= head.trust * head.allowed * ramp(head.layout.below_ears, *style.sideburns)
    return fine(zone) * np.maximum(fine(darkest) - head.closeup.light - gain, 0)


def _leftovers(head: HeadOfHair) -> Floats:
    """The change that gives the skin's hue to vivid locks which lie on it, and which the matte misses."""
    closeup, style = head.closeup, _SCALP
    near = ramp(head.blurred(head.hair, style.beside), *style.near) * head.skin * head.allowed * head.trust
    excess = ramp(head.warmth / np.maximum(head.lighting.warmth(head.bare), 1), *style.vivid)
    skin = head.bare * (head.light / (luma_of_planes(head.bare) + 1))
    lips = head.blurred(polygon(near.shape, head.points[topology.OUTER_LIPS]), 0.02)
    near *= ramp(lips, 0.2, 0.02) * ramp(head.layout.below_chin, 0.05, -0.05)
    return closeup.whole.enlarged((skin - closeup.coarse) * (near * excess))


def _bleach(head: HeadOfHair, colourless: Floats, hue: Floats, wisps: Floats) -> Floats:
    """The change that leaves hair with only this hue, and what lies behind it with its own. It reuses `colourless`."""
    closeup, lighting, cover, fine = head.closeup, head.lighting, head.cover, head.closeup.whole.enlarged
    parts = head.warmth, head.tones[1] + head.tones[2], head.light / lighting.white_hair
    warmth, orange, level = (weighted_mean(part, head.core) for part in parts)
    red = ramp(warmth, *_SCALP.red) * ramp(orange, *_SCALP.orange) * ramp(level, *_SCALP.lit)
    golden = _SCALP.golden * float(ramp(level, *_SCALP.fair))
    golden = max(golden, _SCALP.sandy * float(red))
    # A doubtful lock that keeps its colour shows more than a dark collar that loses it.
    weight = np.minimum(2.5 * cover.share, 1) * fine((1 - golden) * head.trust * head.allowed * np.sqrt(cover.sure))
    wisps = np.minimum(wisps * (_WISPS.bleached / lighting.white_hair), 1)
    weight, share = np.maximum(weight, wisps), np.maximum(cover.share, wisps)
    rest, light = 1 - share, share * np.minimum(cover.light + wisps * _WHITE, closeup.light)
    bleach = np.subtract(colourless, closeup.fine, out=colourless)
    behind = cover.behind - lighting.neutral(luma_of_planes(cover.behind))
    for plane, of_hair, of_behind in zip(bleach, hue, behind, strict=True):
        cv2.accumulateProduct(of_hair, light, plane)
        cv2.accumulateProduct(fine(of_behind), rest, plane)
        plane *= weight
    return bleach + (1 - weight) * _leftovers(head)


def _off_rim(head: HeadOfHair) -> Floats:
    """The share of its lightening that hair takes: less at its outline, which may be an ear or the wall.

    A pale wall cannot be lightened by mistake, and would show a dark outline.
    """
    pale = ramp(luma_of_planes(head.cover.behind) / head.lighting.white_hair, *_SCALP.pale_wall) * (1 - head.skin)
    hair = np.maximum(head.hair, head.skin * ramp(head.layout.below_brows, 0.1, 0))
    return floored(np.maximum(ramp(head.blurred(hair, _SCALP.rim), *_SCALP.inside), pale), _SCALP.at_rim)


def grey_scalp(head: HeadOfHair) -> Greyed:
    """The hair of the head, all grey."""
    closeup, lighting, cover, strands = head.closeup, head.lighting, head.cover, head.strands
    fine, light, skin = closeup.whole.enlarged, _grey_light(head), luma_of_planes(head.bare) + 1
    # Skin shows through the hair at its edge, so there the hair takes on the skin's hue and half of its light.
    thin = ramp(head.blurred(head.skin, _SCALP.hairline), *_SCALP.thin)
    hue = fine(thin * (head.bare - lighting.neutral(skin)) / skin)
    grey = cv2.exp(cv2.addWeighted(strands.detail, _SCALP.own, strands.noise, _SCALP.made_up, 0))
    grey *= fine((light + 0.5 * thin * head.above_lobes * (skin - light)) / _WHITE)
    gain = np.maximum(_WHITE * np.sqrt(np.tanh(grey * grey)) - cover.light, 0)
    # Where hair is only partly lightened, some strands turn and others stay. An even veil would look like smoke.
    share = fine(cover.sure * floored(strands.seen, _SCALP.blank))
    share += _SCALP.fraying * share * (1 - share) * strands.noise
    gain *= cover.share * fine(head.trust * head.allowed * _off_rim(head)) * share.clip(0, 1)
    wisps = _wisps(head, light, gain)
    gain += _WISPS.lifted * wisps
    colourless, lighten = lighting.neutral(closeup.light), lighting.neutral(closeup.light + gain)
    lighten -= colourless
    for plane, of_hair in zip(lighten, hue, strict=True):
        cv2.accumulateProduct(of_hair, gain, plane)
    return Greyed(closeup.whole, _indices(_lead(head)), lighten, _bleach(head, colourless, hue, wisps))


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
