"""The transfer curve of sRGB (IEC 61966-2-1). Signal and light both run from 0 to 1."""

import numpy as np

from facetide.arrays import Floats


def light_of(signal: Floats) -> Floats:
    """The linear light that an sRGB signal stands for."""
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def signal_of(light: Floats) -> Floats:
    """The sRGB signal of linear light, which is clipped."""
    light = np.clip(light, 0, 1)
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
