"""How much of each pixel is hair, at the picture's own resolution."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Span
from facetide.geometry.fields import ramp
from facetide.segmentation.closeup import Closeup
from facetide.segmentation.colours import luma_of_planes
from facetide.segmentation.filters import blur, local_mean, resized, signed_distance, weighted_mean


@dataclass(frozen=True)
class _Unmixing:
    """Tuned values of the matting. Widths and distances are face sizes."""

    edge: float = 0.03  # how far to either side of the matte's edge colours are mixed
    backdrop: Span = 0.3, 0.05  # the distance outside the matte at which what lies behind is sampled
    colour_widths: tuple[float, float] = 0.04, 0.018  # over which the hair's colour is averaged, and that behind it
    least_contrast: float = 35.0  # the RGB distance within which hair cannot be told from what lies behind it
    clutter_weight: float = 5  # of the variance of what lies behind
    clear: Span = 0.45, 0.85  # the contrast's share of all differences, as colour comes to show the edge
    stray: float = 0.11  # how far hair may reach past its matte, over a plain background
    hairline: float = 0.035  # likewise over skin
    solid: tuple[float, float] = 0.09, 0.04  # the depth at which hair is opaque, and its fall beside skin
    doubt_widths: tuple[float, float] = 0.08, 0.14  # over which a hidden edge casts doubt, and one on clothes
    sure: Span = 0.26, 0.03  # the density of hidden edges
    on_clothes: Span = 0.01, 0.15  # the density of those on clothes, which may be taken for hair
    faint: Span = 0.97, 0.6  # the matte's level inside its edge, as it comes to be a guess
    unconfirmed: Span = 0.95, 0.5  # the clearness of the edges nearby
    evenness: float = 0.25  # the share of a doubt that is spread over all the hair, so that it leaves no dark patch
    gain_and_bias: tuple[float, float] = 1.15, 0.07  # on the share of hair, so that noise does not keep it from 0 and 1


_TUNED = _Unmixing()


@dataclass(frozen=True)
class Coverage:
    """A picture as a mixture of hair and whatever lies behind it."""

    share: Floats
    light: Floats
    """The luma of the hair alone."""
    behind: Floats
    """(3, h, w), coarse: the colour of what lies behind."""
    clear: Floats
    """Coarse: how well colour shows the edge."""
    sure: Floats
    """Coarse. Falls slowly toward edges that cannot be seen, such as that of black hair on a black coat."""


def unmix(closeup: Closeup, hair: Floats, skin: Floats, person: Floats) -> Coverage:
    """Refines a coarse hair matte by solving `pixel = share * hair + (1 - share) * behind` near its edge."""
    coarse, size, shape = closeup.coarse, closeup.size, closeup.fine.shape
    outside = signed_distance(hair) / np.float32(size)
    rim, (of_hair, of_behind), (near, far) = _TUNED.edge, _TUNED.colour_widths, _TUNED.doubt_widths
    own = local_mean(coarse, ramp(outside, 0, -rim) ** 2 + 0.02 * hair, of_hair * size)
    # Stray hair outside the matte must not be taken for what lies behind it.
    unlike = ((coarse - own) ** 2).sum(0) + 100
    around = ramp(outside, 0, rim) * ramp(outside, *_TUNED.backdrop)
    around *= np.minimum(unlike / blur(unlike, of_hair * size), 1.5) ** 2
    behind = local_mean(coarse, around, of_behind * size)
    clutter, by_skin, by_clothes = local_mean(
        np.array([((coarse - behind) ** 2).sum(0), skin, np.maximum(person - skin - hair, 0)]), around, rim * size
    )
    axis: Floats = own - behind
    contrast = (axis * axis).sum(0) + 1e-3
    clear = np.sqrt(contrast / (contrast + _TUNED.clutter_weight * clutter + _TUNED.least_contrast**2))
    clear = ramp(blur(clear, 0.02 * size), *_TUNED.clear)

    by_skin, open_air = ramp(by_skin, 0.1, 0.6), clear**2 * ramp(blur(skin, 0.008 * size), 0.9, 0.2)
    reach = ramp(outside / (_TUNED.hairline + (_TUNED.stray - _TUNED.hairline) * open_air), 1, 0.2)
    solid = ramp(-outside / (_TUNED.solid[0] - _TUNED.solid[1] * by_skin), 0.3, 1)
    edge = ramp(abs(outside), rim, 0.01)
    hidden = edge * (1 - clear) * (1 - 0.75 * by_skin) * (1 + by_clothes)
    sure = ramp(blur(hidden, near * size), *_TUNED.sure)
    sure *= 1 - ramp(blur(hidden * by_clothes, far * size), *_TUNED.on_clothes)
    # A matte that is faint well inside its edge is a guess, unless colour bears that edge out.
    faint = ramp(local_mean(hair[None], ramp(outside, -0.01, -0.04) + 0.01 * hair, 0.06 * size)[0], *_TUNED.faint)
    sure *= 1 - faint * ramp(local_mean(clear[None], edge * (1 - by_skin), near * size)[0], *_TUNED.unconfirmed)
    sure += _TUNED.evenness * (weighted_mean(sure, hair) - sure)
    # Where colour cannot find the edge, the share fades inside the matte.
    floor = clear * solid + (1 - clear) * ramp(blur(hair, rim * size), 0.35, 1)

    # The share is linear in colour, so its coarse coefficients carry over to every fine pixel.
    gain, bias = _TUNED.gain_and_bias
    axis *= gain / contrast
    mixed = resized(-(axis * behind).sum(0) - bias, shape)
    for plane, weight in zip(closeup.fine, axis, strict=True):
        cv2.accumulateProduct(plane, resized(weight, shape), mixed)
    share = resized(floor, shape) + resized(clear * reach * (1 - solid), shape) * mixed.clip(0, 1)
    # What the mixture leaves unexplained is the hair's own detail only where hair fills the pixel.
    usual, beyond = (resized(luma_of_planes(planes), shape) for planes in (own, behind))
    detail = closeup.light - beyond - share * (usual - beyond)
    return Coverage(share, np.maximum(usual + detail * (share * share), 0), behind, clear, sure)
