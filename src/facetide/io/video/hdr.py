"""Turning high dynamic range (ITU-R BT.2100) into the ordinary colours that the face models know."""

from functools import cache

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels

PQ, HLG = 16, 18
"""The transfer functions, as ITU-T H.273 numbers them."""
BT2020 = 9
"""The wide primaries, likewise."""
_WHITE, _HLG_PEAK = 203.0, 1000.0
"""Candelas a square metre: of white paper (BT.2408), and of the display that HLG is graded on."""
_HLG_GAMMA, _DISPLAY_GAMMA = 1.2, 2.4
_KNEE = 0.7
"""The share of white above which highlights are compressed. Skin lies below it."""
_LUMINANCE = np.array([[0.2627, 0.6780, 0.0593]])
_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])


@cache
def _linear(transfer: int) -> Floats:
    """For each 16-bit code, PQ's displayed light in units of white, or HLG's light of the scene from 0 to 1."""
    signal = np.linspace(0, 1, 1 << 16)
    if transfer == HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, bright).astype(np.float32)
    root = signal ** (32 / 2523)
    share = (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)
    return (10_000 / _WHITE * share).astype(np.float32)


def tone_mapped(codes: np.ndarray, transfer: int, primaries: int) -> Pixels:
    """8-bit BT.709 from 16-bit RGB. Light below the knee is kept, and the rest rolls off toward white."""
    light = _linear(transfer)[codes]
    if transfer == HLG:
        light *= (_HLG_PEAK / _WHITE * cv2.pow(cv2.transform(light, _LUMINANCE), _HLG_GAMMA - 1))[..., None]
    light = np.maximum(cv2.transform(light, _TO_BT709) if primaries == BT2020 else light, 0)
    excess = np.maximum(light - _KNEE, 0)
    light -= excess**2 / (excess + 1 - _KNEE)
    return cv2.convertScaleAbs(cv2.pow(light, 1 / _DISPLAY_GAMMA), alpha=255)
