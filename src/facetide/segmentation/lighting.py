"""How something white would look in a photo: its exposure, white balance and sharpness, judged from the face."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.segmentation.closeup import Closeup
from facetide.segmentation.colours import luma_of_planes
from facetide.segmentation.filters import local_mean, resized, weighted_mean

_PALEST, _DEEPEST = np.array([[1.1, 0.95, 0.88], [1.36, 0.9, 0.66]])
"""Complexions in white light, as RGB over luma. Anything beyond them is the colour of the light."""
_IVORY = np.array([1.09, 1.0, 0.88])
"""The tint of grey hair, per unit of log(red / blue) in the skin: warm light shows in both."""


@dataclass(frozen=True)
class Lighting:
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
        return np.array([(square * light + slope) * light + constant for constant, slope, square in self.toning])

    def warmth(self, picture: Floats) -> Floats:
        """Saturation on a scale from neutral, 0, to the cheeks, 1."""

        def saturation(colour: Floats) -> Floats:
            light = luma_of_planes(colour)
            tint = colour - self.neutral(light)
            return (tint[0] - tint[2]) / (light + 10)

        return self.colourful * saturation(picture) / max(saturation(self.complexion[:, None, None]).item(), 0.2)


def measure_lighting(closeup: Closeup, cheeks: Floats) -> Lighting:
    light = luma_of_planes(closeup.coarse)
    complexion = np.array([weighted_mean(channel, cheeks) for channel in closeup.coarse], np.float32) + 1
    skin = luma_of_planes(complexion).item()
    # In a grey or toned print, colour is a function of lightness alone.
    colours, powers = (
        closeup.coarse[:, ::3, ::3].reshape(3, -1).T,
        np.vander(light[::3, ::3].ravel(), 3, increasing=True),
    )
    toning = np.linalg.lstsq(powers.astype(float), colours)[0]
    scatter = (colours - powers @ toning).std()
    colourful = float(ramp(scatter, 1.8, 3.2))
    # A faded print or a coloured lamp tones everything alike, grey hair included.
    untoned = colourful * (0.35 + 0.65 * ramp(scatter / (colours.std(1).mean() + 1), 0.12, 0.35))
    hue = complexion / skin
    natural = np.clip(hue, np.minimum(_PALEST, _DEEPEST), np.maximum(_PALEST, _DEEPEST))
    tint = _IVORY ** np.log(natural[0] / natural[2]) * (hue / natural) ** 0.7
    toning += untoned * (np.outer([0, 1, 0], tint / luma_of_planes(tint)) - toning)
    crisp = (
        weighted_mean(resized(abs(cv2.Laplacian(luma_of_planes(closeup.fine), cv2.CV_32F)), light.shape), cheeks) / skin
    )
    # Skin alone would take a dark complexion for dim light, and highlights alone a lamp for bright light.
    exposure = 0.42 * skin + 0.36 * np.percentile(light[::2, ::2], 98)
    return Lighting(
        # In a grey print, hair as light as the skin would melt into it.
        white_hair=float(np.clip(exposure, 10, 185)) * (0.85 + 0.15 * colourful),
        falloff=((local_mean(light[None], cheeks, 0.25 * closeup.size)[0] + 1) / skin) ** 0.7,
        toning=toning.T.astype(np.float32),
        colourful=colourful,
        complexion=complexion,
        sharpness=float(0.4 + 0.6 * ramp(crisp, 0, 0.03)) * min(1, closeup.fine_size / 300 + 0.3),
    )
