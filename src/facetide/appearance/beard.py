"""The beard that a face already has, and how to take it off."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Span
from facetide.geometry.fields import fill, per_channel, ramp, weighted_blur
from facetide.model.colour import luma
from facetide.model.zones import Zones


@dataclass(frozen=True)
class _Beard:
    """Tuned values. Widths are millimetres, and contrasts are in log colour."""

    width: float = 3  # finer than this is the beard's grain
    pooling: float = 5  # over which its signs are averaged
    rougher: Span = 1.15, 2.0  # its grain, over that of the cheeks
    greyer: Span = 0.02, 0.1  # the red that it lacks beside them
    shaving: float = 0.78  # the share of a beard's darkness that is removed; the rest may be the shade of the jaw
    present: Span = 0.15, 0.5  # its mean density round the mouth, at which there is a beard at all


_BEARD = _Beard()


@dataclass(frozen=True)
class OwnBeard:
    """What lies in the place of a beard, in the atlas."""

    density: Floats
    """From 0 on bare skin to 1."""
    lacking: Floats
    """The log colour that would make it bare skin."""

    @staticmethod
    def of(logs: Floats, usual: Floats, matte: Floats, zones: Zones) -> "OwnBeard":
        """The beard in a person's log albedo: all that its `matte` covers, and any shadow that is too faint for that.

        `usual` is the log albedo of an average face without one, which lends its form.
        """
        cheeks = zones.cheeks * (1 - zones.beard) * (1 - matte) + np.float32(1e-6)
        skin = weighted_blur(logs, zones.plain_skin + 0.01, 1)
        smooth = zones.blurred(skin, _BEARD.width)
        lacking = usual + fill(smooth - usual, cheeks) - smooth
        # A median ignores single lines, such as a fold or the edge of the jaw.
        grain = cv2.medianBlur(np.abs(luma(logs) - zones.blurred(luma(logs), 1)), 5)
        rougher = zones.blurred(grain, _BEARD.pooling) / (np.average(grain, weights=cheeks) + 1e-3)
        greyer = zones.blurred(lacking[..., 0] - lacking[..., 1], _BEARD.width)
        signs = ramp(rougher, *_BEARD.rougher), ramp(greyer, *_BEARD.greyer)
        place = np.minimum(2 * zones.beard * zones.face, 1) * (1 - zones.lips) * (1 - zones.nose * zones.nostrils)
        density = np.maximum(signs[1], signs[0] * ramp(greyer, -0.06, 0)) * place
        density *= float(ramp(np.average(density, weights=zones.moustache), *_BEARD.present))
        return OwnBeard(np.maximum(density, matte * (1 - zones.lips)), lacking)

    def shaved(self) -> Floats:
        """The change of log albedo that takes it off."""
        shade = (1 - _BEARD.shaving) * np.maximum(luma(self.lacking), 0)
        return (self.lacking - per_channel(shade, self.lacking)).clip(-0.6, 1) * per_channel(self.density, self.lacking)
