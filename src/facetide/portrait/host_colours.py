"""Giving a host's skin the subject's colours, in the host's own light."""

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import LUMA, blur, per_channel, ramp, weighted_blur
from facetide.geometry.raster import sample
from facetide.landmarks import marks
from facetide.model.colour import from_log, luma, to_log, with_colourfulness
from facetide.portrait import outlines
from facetide.portrait.blemishes import without_moles
from facetide.portrait.canvas import SCALE
from facetide.portrait.drawing import Portrait, Stage, stages_to
from facetide.portrait.host import Host
from facetide.portrait.relief import BROADEST
from facetide.portrait.zones import skin_zones_of

_EDGE = 3.0
"""Millimetres by which the matte of the skin may miss."""
_ALIKE = 1200.0
"""The square of the distance in sRGB within which colour cannot tell skin from what is beside it."""
_LAMP_HUE = 0.45
"""The share of a host's cast that is put down to the light. The rest is how their skin differs from the usual."""
_HOSTS_OWN, _HUE_LOST = (0.12, 0.45), 1.6
"""The share that goes of what the host's own portrait leaves unexplained, and the further share for a host who is
as dark as the subject is fair. Of its hue, this many times as much goes."""
_EDGES = 5.0, 0.6
"""Millimetres, and the share that goes of the hue and of all finer detail in the host's features, such as make-up."""
_FAINT = 0.8
"""The contrast, beside the usual, below which a photo is faded, and not just evenly lit."""


def _in_colour(host: Host, subject: Portrait) -> bool:
    return "skin" in subject.person.colours.known & host.own.person.colours.known


def _difference(host: Host, subject: Portrait, detailed: bool) -> Floats:
    """On the SKIN_BOX: the subject's log colour less the host's, as soft and as faint as the photo is."""
    tone = (*(subject.person.colours.skin - host.own.person.colours.skin).tolist(), 0)
    skin, contrast = subject.skin(detailed=False), host.own.person.residuals[0].contrast
    if detailed and subject.alteration.detail is not None:
        skin += per_channel(subject.alteration.detail, skin)
    if contrast < _FAINT:
        skin += (blur(skin, BROADEST * SCALE) - skin) * np.float32(1 - (contrast / _FAINT) ** 0.7)
    own = cv2.subtract(skin - host.own_skin, tone)
    own = blur(own * per_channel(host.shown, own), 0.1 + host.softness * SCALE)
    return with_colourfulness(cv2.add(own, tone), _in_colour(host, subject))


def _skin_cover(pixels: Pixels, skin: Floats, millimetre: float) -> tuple[Floats, Floats]:
    """How much of each pixel is skin, settled by colour near the matte's edge, and the colour of that skin."""
    picture, reach = pixels.astype(np.float32), np.ones((2 * round(_EDGE * millimetre / 1.5) + 1,) * 2)
    inside, outside = (ramp(cv2.erode(side, reach), 0.75, 1) for side in (skin, 1 - skin))
    front, back = (weighted_blur(picture, side + 1e-4, _EDGE * millimetre) for side in (inside, outside))
    apart = cv2.transform((front - back) ** 2, np.ones((1, 3)))
    share = (cv2.transform((picture - back) * (front - back), np.ones((1, 3))) + _ALIKE * skin) / (apart + _ALIKE)
    cover = np.maximum(inside, blur(ramp(share, 0, 0.9) * (1 - outside), 0.1 + 0.25 * millimetre))
    darker = np.minimum((picture @ LUMA + 1) / (front @ LUMA + 1) / np.maximum(cover, 0.3), 1)
    return cover, picture + (front * per_channel(darker, front) - picture) * per_channel(1 - cover**4, front)


def painted(
    host: Host,
    pixels: Pixels,
    subject: Portrait,
    places: Floats,
    skin: Floats,
    points: Floats,
    millimetre: float,
    last: Stage,
) -> Pixels:
    """The warped host's skin in the subject's colours.

    `places` are its pixels' on the SKIN_BOX, `skin` is its matte, `points` its marks, and `millimetre` is in pixels.
    """
    coarser = 0.1 + 0.35 * SCALE / millimetre * (millimetre < SCALE)
    layers = (
        _difference(host, subject, "detail" in stages_to(last)),
        host.own_skin,
        skin_zones_of(host.own.model.canvas).plain_skin,
    )
    difference, expected, plain = (sample(blur(layer, coarser), places) for layer in layers)
    cover, shade = _skin_cover(pixels, skin, millimetre)
    teeth = cv2.fillPoly(np.zeros_like(cover), [np.rint(outlines.mouth(points)[0]).astype(np.int32)], 1)
    cover *= 1 - blur(teeth, 0.1 + 0.3 * millimetre) * (
        np.linalg.norm(points[marks.LOWER_LIP] - points[marks.UPPER_LIP]) > 1.5 * millimetre
    )
    clear = without_moles(pixels, plain * ramp(skin, 0.9, 1), millimetre)
    logs = to_log((shade + clear - pixels).clip(0))
    # Dark skin shows the lamp and the room far more than fair skin, so less of that suits another complexion.
    studio, lamp = host.own.model.studio, host.frontal.colours.skin - host.own.person.colours.skin
    unlike = max(studio.darkness(host.own.person.colours.skin) - studio.darkness(subject.person.colours.skin), 0)
    own = cv2.subtract(logs - expected, (*lamp.tolist(), 0)).clip(-0.6, 0.8)
    lost = (0.4 + 0.6 * plain) * (_HOSTS_OWN[0] + _HOSTS_OWN[1] * unlike)
    difference -= per_channel(lost, own) * with_colourfulness(own, _HUE_LOST)
    edges = own - per_channel(weighted_blur(luma(own), cover + 1e-3, _EDGES[0] * millimetre), own)
    difference -= per_channel(_EDGES[1] * (1 - plain) * (1 - lost), own) * edges
    difference -= (
        lamp
        - with_colourfulness(lamp, _LAMP_HUE if _in_colour(host, subject) else 1)
        + unlike * max(float(lamp @ LUMA), 0)
    )
    added = (from_log(logs + difference) - from_log(logs)) * per_channel(cover, logs)
    return (clear + added).round().clip(0, 255).astype(np.uint8)
