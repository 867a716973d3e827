"""How much of each pixel is hair, at the picture's own resolution."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.segmentation.closeup import Closeup
from facetide.segmentation.filters import blur, local_mean, resized, signed_distance, weighted_mean

_LEAST_CONTRAST = 35.0
"""RGB distance. Hair that is nearer than this to what lies behind it cannot be told from it by colour."""
_STRAY, _HAIRLINE = 0.17, 0.035
"""Face sizes by which hair may reach past its matte, over a plain background and over skin."""
_EVENNESS = 0.25
"""The share of a doubt about one edge that is spread over all the hair, so that it leaves no dark patch."""


@dataclass(frozen=True)
class Coverage:
    """A picture as a mixture of hair and whatever lies behind it."""

    share: Floats
    colour: Floats
    """(3, H, W): of the hair alone."""
    sure: Floats
    """Coarse. Falls slowly toward edges that cannot be seen, such as that of black hair on a black coat."""


def unmix(closeup: Closeup, hair: Floats, skin: Floats, person: Floats) -> Coverage:
    """Refines a coarse hair matte by solving `pixel = share * hair + (1 - share) * behind` near its edge."""
    coarse, size, shape = closeup.coarse, closeup.size, closeup.fine.shape
    outside = signed_distance(hair) / np.float32(size)
    own = local_mean(coarse, ramp(outside, 0, -0.03) ** 2 + 0.02 * hair, 0.04 * size)
    # Stray hair outside the matte must not be taken for what lies behind it.
    unlike = ((coarse - own) ** 2).sum(0) + 100
    around = (
        ramp(outside, 0, 0.03) * ramp(outside, 0.3, 0.05) * np.minimum(unlike / blur(unlike, 0.04 * size), 1.5) ** 2
    )
    behind = local_mean(coarse, around, 0.018 * size)
    clutter, by_skin, by_clothes = local_mean(
        np.array([((coarse - behind) ** 2).sum(0), skin, np.maximum(person - skin - hair, 0)]), around, 0.03 * size
    )
    axis: Floats = own - behind
    contrast = (axis * axis).sum(0) + 1e-3
    clear = ramp(blur(np.sqrt(contrast / (contrast + 5 * clutter + _LEAST_CONTRAST**2)), 0.02 * size), 0.45, 0.85)

    by_skin, open_air = ramp(by_skin, 0.1, 0.6), clear**2 * ramp(blur(skin, 0.008 * size), 0.9, 0.2)
    reach = ramp(outside / (_HAIRLINE + (_STRAY - _HAIRLINE) * open_air), 1, 0.2)
    solid = ramp(-outside / (0.09 - 0.04 * by_skin), 0.3, 1)
    edge = ramp(abs(outside), 0.03, 0.01)
    hidden = edge * (1 - clear) * (1 - 0.75 * by_skin) * (1 + by_clothes)
    sure = ramp(blur(hidden, 0.08 * size), 0.26, 0.03) * (1 - ramp(blur(hidden * by_clothes, 0.14 * size), 0.01, 0.15))
    # A matte that is faint well inside its edge is a guess, unless colour bears that edge out.
    faint = ramp(local_mean(hair[None], ramp(outside, -0.01, -0.04) + 0.01 * hair, 0.06 * size)[0], 0.97, 0.6)
    sure *= 1 - faint * ramp(local_mean(clear[None], edge * (1 - by_skin), 0.08 * size)[0], 0.95, 0.5)
    sure += _EVENNESS * (weighted_mean(sure, hair) - sure)
    # Where colour cannot find the edge, the share fades inside the matte.
    floor = clear * solid + (1 - clear) * ramp(blur(hair, 0.03 * size), 0.35, 1)

    # The share is linear in colour, so its coarse coefficients carry over to every fine pixel.
    axis, offset = resized(axis, shape), closeup.fine - resized(behind, shape)
    mixed = np.clip((offset * axis).sum(0) * resized(1.15 / contrast, shape) - 0.07, 0, 1)
    share = resized(floor, shape) + resized(clear * reach * (1 - solid), shape) * mixed
    # What the mixture leaves unexplained is the hair's own detail only where hair fills the pixel.
    return Coverage(share, resized(own, shape) + (offset - share * axis) * (share * share), sure)
