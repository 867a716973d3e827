"""The kinds of complexion and build that a face is most like: where a poor photo's portrait falls back to.

A dim photo of a fair child and a good one of a dark child can have the same pixels on the cheek. So a small network
weighs the cheek against the eyes, lips, brows, hair and shape, as people do. Its answer is a mixture of the groups
that the training photos are labelled with. The mixture is never shown, and a clear photo outweighs it.
"""

from dataclasses import astuple, dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA
from facetide.portrait.frontal import FrontalFace

GROUPS = "white", "asian", "other", "indian", "black"
"""As UTKFace labels them."""
_SHAPE_CUES = 30
_SKIN, _BROWS, _SCLERA, _HAIR = 0, 3, 4, 6
"""Among the ColourSamples."""
DARKENING = np.array([0.88, 1.03, 1.17], np.float32)
"""Darker skin is also warmer."""


def cues(samples: Floats, shape: Floats) -> Floats:
    """The network's inputs, from colour samples and shape coefficients: the skin, and the rest beside it."""
    colours = samples[..., : _HAIR + 1, :].copy()
    colours[..., 1:, :] -= colours[..., :1, :]
    colours[..., _HAIR, :] = np.where(
        np.isnan(colours[..., _HAIR, :]), colours[..., _BROWS, :] - 0.5, colours[..., _HAIR, :]
    )
    brightness = np.nan_to_num(colours) @ LUMA
    hues = np.tanh(3 * (np.nan_to_num(colours)[..., ::2] - brightness[..., None])).reshape(*brightness.shape[:-1], -1)
    return np.concatenate([2 * brightness, 2 * hues, 0.4 * shape[..., :_SHAPE_CUES]], -1)


def lightness(samples: Floats) -> Floats:
    """How light the skin is, allowing in part for the exposure that the whites of the eyes show."""
    skin = samples[..., _SKIN, :] @ LUMA
    return 0.5 * skin - 0.5 * np.nan_to_num(samples[..., _SCLERA, :] @ LUMA - skin)


@dataclass(frozen=True)
class Complexions:
    """The network, and what is usual in each group."""

    hidden: Floats
    output: Floats
    """Weights, with the biases as the last row."""
    tones: Floats
    """(G, 3) log colour in the portrait's light."""
    lightness: Floats
    """(G, 3) the mean and the deviation of `lightness`, and the log brightness that one such deviation stands for."""
    shapes: Floats
    """(G, K) coefficients."""

    def mixture(self, face: FrontalFace, shape: Floats) -> Floats:
        """(G,) weights that sum to 1."""
        inputs = np.append(cues(np.array(astuple(face.colours)), shape), 1)
        scores = np.append(np.maximum(inputs @ self.hidden, 0), 1) @ self.output
        odds = np.exp(scores - scores.max())
        return (odds / odds.sum()).astype(np.float32)

    def tone(self, face: FrontalFace, mixture: Floats) -> Floats:
        """The skin's log colour."""
        mean, deviation, step = self.lightness.T
        lighter = ((lightness(np.array(astuple(face.colours))) - mean) / deviation).clip(-2, 2) * step
        return mixture @ (self.tones + np.outer(lighter, DARKENING))
