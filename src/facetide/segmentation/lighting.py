"""How something white would look in a photo: its exposure, white balance and sharpness, judged from the face."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Span
from facetide.geometry.fields import ramp
from facetide.segmentation.closeup import Closeup
from facetide.segmentation.colours import luma_of_planes
from facetide.segmentation.filters import floored, local_mean, resized, weighted_mean


@dataclass(frozen=True)
class _WhiteBalance:
    """Tuned values by which a face tells of the light."""

    ivory: tuple[float, float, float] = 0.55, 0, -0.45  # the way in which light gets warmer, in log colour
    least_warmth: float = 0.22  # the log(red / blue) that the palest skin has under white light
    warmth: float = 0.62  # the share of the rest that grey hair has, after 34 grey heads
    pink: float = 0.6  # and of any pink beyond the usual; any yellow is pigment or clipping, and would show as olive
    deep: Span = 0.7, 0.35  # the skin's luma over the highlights', as it comes to count as dark
    pigment: float = 0.45  # the share of dark skin's warmth that is its own
    shadows: float = 0.5  # the share by which that tint is stronger in the shade, where light has passed through hair
    carry_over: float = 0.7  # the power by which the skin's shading shows in the hair
    colourful: Span = 1.8, 3.2  # grey levels by which colours stray from a function of lightness
    untoned: Span = 0.12, 0.35  # the same, over the photo's saturation
    least_untoned: float = 0.6
    exposure: tuple[float, float] = 0.55, 0.28  # grey hair's luma, per unit of the skin's and of the highlights'
    white_hair: Span = 10, 195  # the limits of that luma
    in_grey_print: float = 0.85  # a factor on it, or hair as light as the skin would melt into it
    falloff: float = 0.25  # face sizes over which the light on the cheeks is averaged
    crisp: Span = 0, 0.03  # the cheeks' Laplacian over their luma
    least_sharpness: float = 0.4


_TUNED = _WhiteBalance()
_SKIN_HUE = 0.68, 0, -0.32
"""The log colour of usual skin, for each unit of log(red / blue)."""


@dataclass(frozen=True)
class Lighting:
    """The exposure, white balance and sharpness of a photo round one head."""

    white_hair: float
    """The luma of well-lit grey hair."""
    falloff: Floats
    """Coarse: the light at each place, over that on the face as a whole."""
    toning: Floats
    """(3, 3): each channel of a colourless thing, as a quadratic in its luma from the constant up."""
    colourful: float
    """0 for a grey or toned print, 1 for a colour photo."""
    complexion: Floats
    """The cheeks' RGB."""
    sharpness: float
    """1 where single hairs would be seen."""

    def neutral(self, light: Floats) -> Floats:
        """(3, H, W): a colourless thing of this luma."""
        planes = np.empty((3, *light.shape), light.dtype)
        for plane, (constant, slope, square) in zip(planes, self.toning, strict=True):
            np.add((square * light + slope) * light, constant, out=plane)
        return planes

    def toned(self, planes: Floats) -> Floats:
        """(3, H, W) colours, as far as this photo can show them."""
        if self.colourful == 1:
            return planes
        neutral = self.neutral(luma_of_planes(planes))
        return neutral + self.colourful * (planes - neutral)

    def warmth(self, picture: Floats) -> Floats:
        """Saturation on a scale from neutral, 0, to the cheeks, 1."""

        def saturation(colour: Floats) -> Floats:
            light = luma_of_planes(colour)
            tint = colour - self.neutral(light)
            return (tint[0] - tint[2]) / (light + 10)

        return self.colourful * saturation(picture) / max(saturation(self.complexion[:, None, None]).item(), 0.2)


def measure_lighting(closeup: Closeup, cheeks: Floats) -> Lighting:
    """The lighting of a closeup, given a coarse mask of the cheeks."""
    light = luma_of_planes(closeup.coarse)
    complexion = np.array([weighted_mean(channel, cheeks) for channel in closeup.coarse], np.float32) + 1
    skin = luma_of_planes(complexion).item()
    # In a grey or toned print, colour is a function of lightness alone.
    colours = closeup.coarse[:, ::3, ::3].reshape(3, -1).T
    powers = np.vander(light[::3, ::3].ravel(), 3, increasing=True)
    toning = np.linalg.lstsq(powers.astype(float), colours)[0]
    scatter = (colours - powers @ toning).std()
    colourful = float(ramp(scatter, *_TUNED.colourful))
    # A faded print or a coloured lamp tones everything alike, grey hair included.
    untoned = colourful * floored(ramp(scatter / (colours.std(1).mean() + 1), *_TUNED.untoned), _TUNED.least_untoned)
    highlights, hue = float(np.percentile(light[::2, ::2], 98)), np.log(complexion / skin)
    warmth = float(hue[0] - hue[2])
    pink = float(hue[0] + hue[2] - 2 * hue[1]) - warmth * (_SKIN_HUE[0] + _SKIN_HUE[2])
    hue = _TUNED.pink * max(pink, 0) * np.array([0, -0.5, 0])
    warmth *= 1 - _TUNED.pigment * float(ramp(skin / (highlights + 1), *_TUNED.deep))
    tint = np.exp(hue + _TUNED.warmth * (warmth - np.clip(warmth, 0, _TUNED.least_warmth)) * np.array(_TUNED.ivory))
    tint = tint / luma_of_planes(tint) - 1
    # Skin alone would take a dark complexion for dim light, and highlights alone a lamp for bright light.
    exposure = float(np.clip(_TUNED.exposure[0] * skin + _TUNED.exposure[1] * highlights, *_TUNED.white_hair))
    curve = np.array([0 * tint, 1 + (1 + _TUNED.shadows) * tint, -_TUNED.shadows / exposure * tint])
    toning += untoned * (curve - toning)
    crisp = weighted_mean(resized(abs(cv2.Laplacian(closeup.light, cv2.CV_32F)), light.shape), cheeks)
    sharpness = float(floored(ramp(crisp / skin, *_TUNED.crisp), _TUNED.least_sharpness))
    return Lighting(
        white_hair=exposure * floored(colourful, _TUNED.in_grey_print),
        falloff=((local_mean(light[None], cheeks, _TUNED.falloff * closeup.size)[0] + 1) / skin) ** _TUNED.carry_over,
        toning=toning.T.astype(np.float32),
        colourful=colourful,
        complexion=complexion,
        sharpness=sharpness,
    )
