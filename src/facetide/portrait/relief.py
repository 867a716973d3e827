"""The light and dark of a face on the canvas, and how much of a photo's is the person's own.

Once the marks are lined up, most of a likeness lies here: the weight of the brows, the fold of the lids, the
modelling of nose and cheeks. What an average person would show in the photo's circumstances is subtracted, and a
network clears the rest of its accidents. It joins the face's two sides into one half, the picture's left.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import blur, per_channel, ramp, weighted_blur
from facetide.geometry.unet import Network
from facetide.model.colour import luma
from facetide.portrait.canvas import FACE_BOX, SCALE, millimetre_grid
from facetide.portrait.frontal import FrontalFace
from facetide.portrait.zones import LIGHTING_SPOTS, FaceZones

HALF = FACE_BOX.shape[0], FACE_BOX.shape[1] // 2
LEFT = slice(None), slice(HALF[1])
"""The half of a picture that stands for both."""
PER_MILLIMETRE = SCALE / float(FACE_BOX.cell[0])
UNIT = 0.15
"""The log brightness that is 1 to the network."""
BROADEST, _FINE = 18.0, 1.5
"""Millimetres. What is broader than the first is light; what is finer than the second is lost in a soft photo."""
_CONTRAST_SHARE = 0.7
"""Of a photo's contrast beside the usual, the share that is put down to the photo and not to the person."""
_BESIDE_COVER = 2.5
"""Millimetres over which hair or glasses cast doubt on the skin beside them."""
_DEEPEST = 0.6
"""Log brightness. A larger departure from the average is a shadow, a glint or something in the way."""


def unfolded(half: Floats) -> Floats:
    """A symmetric picture from its left half."""
    return np.hstack([half, half[:, ::-1]])


def folded(image: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The weighted mean of an image's two halves, and how well either shows each place."""
    total, weighted = ((layer + layer[:, ::-1])[LEFT] for layer in (weight, image * per_channel(weight, image)))
    return weighted / per_channel(np.maximum(total, 0.3), weighted), np.minimum(total, 1)


def departure(logs: Floats, seen: Floats, mean: Floats, zones: FaceZones) -> tuple[Floats, Floats]:
    """How a face differs from the mean face, without its broadest light, and how well each place is seen."""
    weight, own = seen * zones.face * (1 - zones.openings), logs - mean
    return own - weighted_blur(own, weight * (1.02 - zones.brows), BROADEST * PER_MILLIMETRE), weight


def lighting(own: Floats, seen: Floats, zones: FaceZones) -> Floats:
    """How much lighter than usual a departure is where the direction of the light shows most."""
    spots = zones.lighting * seen
    return np.tensordot(spots, own, 2) / (spots.sum((1, 2)) + 0.1)


@dataclass(frozen=True)
class Residual:
    """What is left of a photo's brightness on the FACE_BOX, at the usual contrast."""

    values: Floats
    seen: Floats
    smile: float
    contrast: float
    sharpness: float
    """The photo's own, where 1 is usual."""


def strength(relief: Floats) -> Floats:
    """The local root mean square."""
    return np.sqrt(blur(relief**2, 5 * PER_MILLIMETRE))


def plainly(residual: Residual, zones: FaceZones) -> Floats:
    """(H, W / 2) the mean of a residual's sides, well clear of whatever covers the face. The network corrects this."""
    covered = blur(np.maximum(zones.face * (1 - zones.openings) - residual.seen, 0), _BESIDE_COVER * PER_MILLIMETRE)
    return folded(residual.values * zones.telling, residual.seen * ramp(covered, 0.4, 0.05))[0]


@dataclass(frozen=True)
class Expectation:
    """The colours that an average person would have in a photo's circumstances."""

    mean: Floats
    """(H, W, 3) log colour of the mean of all faces."""
    patterns: Floats
    weights: Floats
    """(R, H, W / 2, 3) and (2, A, R): how each sex and age departs from the mean."""
    effects: Floats
    """(M, H, W / 2) of the moment, the darkness of the skin and the light."""

    def trend(self, peers: Floats) -> Floats:
        """(H, W / 2, 3) for these weights of the sexes and ages."""
        return np.tensordot(np.tensordot(peers, self.weights, 2).astype(np.float32), self.patterns, 1)

    @property
    def darkening(self) -> Floats:
        """(H, W / 2) how a dark face's brightness departs from a fair one's."""
        return self.effects[-1 - len(LIGHTING_SPOTS)]

    def effect(self, causes: Floats) -> Floats:
        """(H, W / 2) what a photo's moment adds to its brightness, and the skin's darkness if that follows."""
        return np.tensordot(causes.astype(np.float32), self.effects[: len(causes)], 1)

    def light(self, own: Floats, seen: Floats, zones: FaceZones) -> Floats:
        """(H, W / 2) the part of a departure that the direction of the light explains."""
        return np.tensordot(lighting(own, seen, zones).astype(np.float32), self.effects[-len(LIGHTING_SPOTS) :], 1)

    @cached_property
    def features(self) -> Floats:
        """The brightness of the mean face, without its shading."""
        return luma(self.mean) - blur(luma(self.mean), 8 * PER_MILLIMETRE)

    def residual(self, face: FrontalFace, peers: Floats, circumstances: Floats, zones: FaceZones) -> Residual:
        """What a photo shows beyond what is expected.

        `circumstances` are the photo's moment, and then the darkness of the person's skin.
        """
        own, seen = departure(luma(face.logs), face.seen, luma(self.mean), zones)
        trend = luma(self.trend(peers))
        expected = unfolded(trend + self.effect(circumstances) + self.light(own - unfolded(trend), seen, zones))
        known = np.minimum(3 * seen, 1)
        layers = cv2.merge([(own - expected) * known, (expected + self.features) * known])
        coarse = blur(layers, _FINE * PER_MILLIMETRE)
        bands, telling = [cv2.split(band) for band in (coarse, layers - coarse)], seen * (1 - zones.brows)
        # The share of the usual features that each band shows tells the photo's contrast, and its sharpness.
        broad, fine = (1 + np.vdot(e * telling, usual) / (np.vdot(usual * telling, usual) + 1e-3) for e, usual in bands)
        contrast = float(np.clip(broad, 0.4, 2.5))
        kept = (1 - _CONTRAST_SHARE) * (contrast - 1)
        left = layers[..., 0] - (contrast - 1 - kept) * bands[0][1] - (float(fine) - 1) * bands[1][1]
        values = _DEEPEST * np.tanh(left / (_DEEPEST * contrast**_CONTRAST_SHARE))
        return Residual(values, seen, float(circumstances[0]), contrast, float(np.clip(fine / contrast, 0, 2)))

    def inputs(self, residual: Residual) -> Floats:
        """(H, W / 2, 8) for the network: each side and how well it is seen, the smile, and where each pixel lies."""
        layers = residual.values / np.float32(UNIT), residual.seen
        sides = [np.ascontiguousarray(side[LEFT]) for layer in layers for side in (layer, layer[:, ::-1])]
        return cv2.merge([*sides, np.full(HALF, residual.smile, np.float32), *self.places])

    @cached_property
    def places(self) -> list[Floats]:
        """Three layers of a half that tell a network where each pixel lies."""
        across, down = millimetre_grid(FACE_BOX)
        return [np.ascontiguousarray(layer[LEFT]) for layer in (5 * self.features, across / 30 + 1, down / 60)]


@dataclass(frozen=True)
class ReliefModel:
    """From a photo to the relief that is the person's own."""

    expectation: Expectation
    network: Network
    usual: Floats
    """(G, H, W / 2) the mean relief of each group of the Complexions."""
    limit: Floats
    """(H, W / 2) the strength that few people's own relief exceeds."""

    def own(self, cleared: Floats, trust: Floats, mixture: Floats) -> Floats:
        """A cleared relief, drawn toward that of the person's like as far as it is not trusted, or not credible."""
        usual = np.tensordot(mixture, self.usual, 1)
        own = trust * (cleared - usual)
        return usual + own * (1 + (strength(own) / self.limit) ** 4) ** np.float32(-1 / 3)


def cleared(residual: Residual, expectation: Expectation, network: Network, zones: FaceZones) -> Floats:
    """(H, W / 2) the residual as a sharp, evenly lit photo of the same person at rest would have it."""
    return (plainly(residual, zones) + UNIT * network(expectation.inputs(residual))[0]) * zones.below_forehead[LEFT]
