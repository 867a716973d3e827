"""Giving a drawn face the brightness, contrast and colour cast of the photo that it goes into."""

from collections.abc import Callable

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import blur, fill, per_channel, ramp, weighted_blur
from facetide.model.colour import luma
from facetide.rendering.quality import measure_quality

_LIGHT_WIDTH, _SEAM_WIDTH, _SEAM_REACH = 16.0, 3.0, 9.0
"""Millimetres over which the face takes on the host's colour: everywhere, and where it meets the host's skin."""
_CONTRAST_FACTORS = 0.75, 1.5
"""Limits, since some of the difference in contrast between two photos is the difference between two people."""


def _split(logs: Floats) -> tuple[Floats, Floats]:
    brightness = luma(logs)
    return brightness, logs - per_channel(brightness, logs)


def _cast(brightness: Floats, tint: Floats, face: Floats) -> Callable[[Floats], Floats]:
    """The tint that goes with each brightness on a face: its skin tone, and the colour of a faded print."""
    roots, seen = np.sqrt(face[::3, ::3].ravel()), brightness[::3, ::3].ravel()
    curve = np.linalg.lstsq(np.vander(seen, 3) * roots[:, None], tint[::3, ::3].reshape(-1, 3) * roots[:, None])[0]
    low, high = np.quantile(seen, (0.01, 0.99), weights=roots + 1e-9, method="inverted_cdf")

    def tint_of(values: Floats) -> Floats:
        values = values.clip(np.float32(low), np.float32(high))
        return cv2.transform(cv2.merge([values * values, values, np.ones_like(values)]), curve.T)

    return tint_of


def matched(drawn: Floats, host: Floats, face: Floats, plain: Floats, millimetre: float, colourful: float) -> Floats:
    """Log colours as the host's photo would show them. `face` is where both show the face, `plain` its plain skin."""
    (own, own_tint), (theirs, their_tint) = _split(drawn), _split(host)
    own_light, their_light = (weighted_blur(image, plain, _LIGHT_WIDTH * millimetre) for image in (own, theirs))
    own_spread, their_spread = (
        np.vdot(face, np.abs(relief)) + 1e-6 for relief in (own - own_light, theirs - their_light)
    )
    brightness = their_light + (own - own_light) * float(
        np.clip((their_spread / own_spread) ** 0.7, *_CONTRAST_FACTORS)
    )
    tint = _cast(theirs, their_tint, face)(brightness) + colourful * (own_tint - _cast(own, own_tint, face)(own))
    tint += weighted_blur(their_tint - tint, plain, _LIGHT_WIDTH * millimetre)
    # A paler host must not turn the eyes and lips blue: they get no colder than they were, or than the host's are.
    own_warmth, their_warmth, warmth = (image[..., 0] - image[..., 2] for image in (own_tint, their_tint, tint))
    coldest = np.minimum(
        own_warmth, np.quantile(their_warmth[::3, ::3], 0.1, weights=face[::3, ::3] + 1e-9, method="inverted_cdf")
    )
    tint[..., 2] -= colourful * np.maximum(coldest - warmth, 0)
    return per_channel(brightness, tint) + tint


def softened(drawn: Floats, host: Floats, skin: Floats, eyes: Floats, millimetre: float) -> Floats:
    """No sharper than the host."""
    own, theirs = (measure_quality(luma(logs), skin, eyes, millimetre).softness for logs in (drawn, host))
    return blur(drawn, np.sqrt(theirs**2 - own**2) * millimetre) if theirs > own + 0.1 else drawn


def seamless(drawn: Floats, host: Floats, inside: Floats, skin: Floats, millimetre: float) -> Floats:
    """With the step to the host's `skin`, along the edge of `inside`, spread smoothly inward."""
    seam = skin * ramp(inside, 0.95, 0.6) * ramp(inside, 0, 0.2)
    step = fill(weighted_blur(host - drawn, seam, _SEAM_WIDTH * millimetre), 0.5 * seam)
    return drawn + step * per_channel(ramp(blur(inside, _SEAM_REACH * millimetre), 1, 0.6), step)
