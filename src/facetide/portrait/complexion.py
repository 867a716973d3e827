"""The kinds of complexion and build that a face is most like: where a poor photo's portrait falls back to.

A dim photo of a fair child and a good one of a dark child can have the same pixels on the cheek. So a small network
weighs the cheek against the eyes, lips, brows, hair and shape, as people do. Its answer is a mixture of the groups
that the training photos are labelled with. The mixture is never shown, and a clear photo outweighs it.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA, per_channel, ramp
from facetide.portrait.frontal import FrontalFace
from facetide.portrait.zones import FaceZones

GROUPS = "white", "asian", "other", "indian", "black"
"""As UTKFace labels them."""
_SHAPE_CUES, _THUMBNAIL = 40, (40, 52)
_SKIN, _BROWS, _SCLERA, _HAIR, WHITE, _BLACK = 0, 3, 4, 6, 7, 8
"""Among the ColourSamples."""
_DIMNESS_BELIEVED, _SCLERA_SHADE = 0.85, 0.3
"""A share, and the log brightness by which the white of an eye is darker than white."""
_MOST_OVEREXPOSED = 0.14
"""Log brightness. Skin is never taken to be darker than this beside how its photo shows it."""
_FAIR_HAIR, _FAIR_ODDS, _UNDYED = (-1.35, -0.9), 4.0, 30
"""The training photos are cropped too tightly to teach that a child with fair hair is nearly always white. These are
the log brightnesses between which warm hair comes to be fair, the log odds that it adds, and the age up to which."""
_BROWN_HAIR, _INK = (-1.75, -1.35), -2.6
"""Likewise for brown hair, which few Black children have; and the log brightness of black in an unfaded print."""
DARKENING = np.array([0.88, 1.03, 1.17], np.float32)
"""Darker skin is also warmer."""


def thumbnail(face: FrontalFace, zones: FaceZones) -> Floats:
    """(cells, 3) a coarse half of the face, beside the skin and at one contrast."""
    weight, own = face.seen * zones.face, face.logs - face.colours.skin
    own = cv2.resize(own * per_channel(weight, own), _THUMBNAIL, interpolation=cv2.INTER_AREA)
    own = (own + own[:, ::-1])[:, : _THUMBNAIL[0] // 2].reshape(-1, 3)
    return own / (np.sqrt(np.mean((own @ LUMA) ** 2)) + 0.1)


def cues(samples: Floats, shape: Floats, patterns: Floats) -> Floats:
    """The network's inputs: the skin, the other samples beside it, and the coefficients of shape and thumbnail."""
    colours = samples[..., : _HAIR + 1, :].copy()
    colours[..., 1:, :] -= colours[..., :1, :]
    colours[..., _SKIN, :] -= exposure(samples)[..., None]
    colours[..., _HAIR, :] = np.where(
        np.isnan(colours[..., _HAIR, :]), colours[..., _BROWS, :] - 0.5, colours[..., _HAIR, :]
    )
    brightness = np.nan_to_num(colours) @ LUMA
    hues = np.tanh(3 * (np.nan_to_num(colours)[..., ::2] - brightness[..., None])).reshape(*brightness.shape[:-1], -1)
    return np.concatenate([2 * brightness, 2 * hues, 0.4 * shape[..., :_SHAPE_CUES], 0.4 * patterns], -1)


def exposure(samples: Floats) -> Floats:
    """The log brightness by which a photo seems underexposed, from the lightest things in it. It is 0 or less."""
    white, sclera = (samples[..., part, :] @ LUMA for part in (WHITE, _SCLERA))
    return _DIMNESS_BELIEVED * np.minimum(np.fmax(white, sclera + _SCLERA_SHADE), 0)


def lightness(samples: Floats) -> Floats:
    """The log brightness of the skin, as a well-exposed photo would have it."""
    return samples[..., _SKIN, :] @ LUMA - exposure(samples)


def mixture(face: FrontalFace, opinions: Sequence[Floats], age: float = _UNDYED) -> Floats:
    """(G,) weights that sum to 1, from the log odds that each of some networks gives, and from a child's hair."""
    samples, scores = np.array(astuple(face.colours)), np.array(opinions)
    if age < _UNDYED and (hair := samples[_HAIR]) @ (1, 0, -1) > 0.1:
        brightness = min(float(hair @ LUMA - exposure(samples)), float((hair - samples[_BLACK]) @ LUMA) + _INK)
        scores[:, GROUPS.index("white")] += _FAIR_ODDS * ramp(brightness, *_FAIR_HAIR)
        scores[:, GROUPS.index("black")] -= _FAIR_ODDS * ramp(brightness, *_BROWN_HAIR)
    odds = np.exp(scores - scores.max(1, keepdims=True))
    votes = (odds / odds.sum(1, keepdims=True)).sum(0) ** len(scores)
    return (votes / votes.sum()).astype(np.float32)


@dataclass(frozen=True)
class Complexions:
    """The network, and what is usual in each group."""

    axes: Floats
    """(cells * 3 + 1, P) the thumbnails' whitened principal axes, with their offsets as the last row."""
    hidden: Floats
    output: Floats
    """Weights, with the biases as the last row."""
    tones: Floats
    """(G, 3) log colour in the portrait's light."""
    lightness: Floats
    """(G, 3) the mean and the deviation of `lightness`, and the log brightness that one such deviation stands for."""
    shapes: Floats
    """(G, K) coefficients."""

    def scores(self, face: FrontalFace, shape: Floats, zones: FaceZones) -> Floats:
        """(G,) log odds."""
        samples = np.array(astuple(face.colours))
        inputs = np.append(cues(samples, shape, np.append(thumbnail(face, zones), np.ones(1)) @ self.axes), np.ones(1))
        return np.append(np.maximum(inputs @ self.hidden, 0), np.ones(1)) @ self.output

    def tone(self, face: FrontalFace, groups: Floats) -> Floats:
        """The skin's log colour, for this mixture of the groups."""
        mean, deviation, step = self.lightness.T
        lighter = ((lightness(np.array(astuple(face.colours))) - mean) / deviation).clip(-1.6, 1.6) * step
        tone = groups @ (self.tones + np.outer(lighter, DARKENING))
        lightest = self.tones[0] @ LUMA - tone @ LUMA
        return tone + DARKENING * np.clip(
            (face.colours.skin - tone) @ LUMA - _MOST_OVEREXPOSED, 0, max(float(lightest), 0)
        )
