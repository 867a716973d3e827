"""Carrying the difference between two average textures over to one person's skin.

Added as it is, the difference draws the average's brows and lips beside the person's own, and wipes off make-up
that they never wore. So features change by a factor on their own contrast, and skin only lightens where it is dark.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from facetide.arrays import Floats, Span
from facetide.geometry.fields import fill, per_channel, resize, weighted_blur
from facetide.model.colour import luma, with_colourfulness
from facetide.model.face import Face
from facetide.model.template import ATLAS_MILLIMETRES
from facetide.model.zones import Zones


@dataclass(frozen=True)
class TransferTuning:
    """Tuned values of the transfer. Widths are millimetres, and contrasts are in log brightness."""

    feature_width: float = 4  # over which the factor on brows and lips is found
    feature_factors: Span = 0.35, 1.6  # the most that their contrast may fade and grow
    feature_hue: float = 1  # the share of its hue that a brow's change keeps; a pale brow, deepened, would be orange
    darkest_feature: float = -0.8
    fold_width: float = 7.0  # averaging flattens finer folds, since they lie differently in each face
    fold_gain: float = 1.2  # makes up for that
    fringe: float = 0.8  # on the forehead, the share of the change that is only the shadow of a fringe
    make_up: float = 0.5  # round the eyes and lips, the share of any lightening that is make-up going out of use
    palest: float = 0.04  # the most lightening; more looks like powder
    darkest: float = 10.0  # the most darkening
    hue: float = 0.5  # the share of the change's hue that is kept, since much of it is the light of the photos
    broad: float = 18.0  # broader differences between a person and the average are mostly light


_TUNED = TransferTuning()
_BLOCKS = 32
"""Across the atlas. A part of it is cut along their edges, so that it is halved as the whole would be."""


@lru_cache(4)
def _round_features(zones: Zones) -> tuple[tuple[slice, slice], Floats, Floats]:
    """The part of the atlas that holds the brows, lashes and lips, their mask there, and that of the skin between."""
    features = np.maximum.reduce([zones.brows, zones.lips, zones.eyes])
    places, step = np.argwhere(features), zones.size // _BLOCKS
    starts, stops = (places.min(0) // step - 1).clip(0) * step, (places.max(0) // step + 2) * step
    near = slice(starts[0], stops[0]), slice(starts[1], stops[1])
    return near, features[near], ((1 - features) ** 3 * (1 - zones.eyes))[near]


@dataclass(frozen=True)
class Complexion:
    """A texture split into its skin, continued under the brows, lashes and lips, and their contrast against it."""

    skin: Floats
    features: Floats

    @staticmethod
    def of(logs: Floats, zones: Zones, known: Floats | float = 1.0) -> "Complexion":
        """The split of an atlas of log albedo, in which `known` weighs the texels that show skin."""
        near, features, skin = _round_features(zones)
        around = fill(logs[near], skin * np.broadcast_to(np.float32(known), logs.shape[:2])[near] + np.float32(1e-6))
        contrast = np.zeros_like(logs)
        contrast[near] = (logs[near] - around) * per_channel(features, logs)
        return Complexion(logs - contrast, contrast)

    @staticmethod
    def of_face(face: Face, zones: Zones) -> "Complexion":
        """The split of a person's own texture, relative to their skin tone."""
        texture, shape = face.texture, zones.face.shape
        known = resize(texture.skin * np.minimum(4 * texture.seen, 1), shape)
        return Complexion.of(resize(texture.logs, shape) - face.tone, zones, known)


def _feature_change(
    own: Complexion, start: Complexion, end: Complexion, zones: Zones, tuning: TransferTuning
) -> Floats:
    """The factor that best takes one average's features to the other's, channel by channel, on the person's own."""
    near, change = _round_features(zones)[0], np.zeros_like(own.features)
    before, after, brows = start.features[near], end.features[near], per_channel(zones.brows[near], change)
    overlap = zones.blurred(before * after, tuning.feature_width)
    factor = (overlap + 3e-4) / (zones.blurred(before**2, tuning.feature_width) + 3e-4)
    factor = np.clip(factor, *tuning.feature_factors)
    # A child's brows can be too faint for any factor, so what it leaves of their darkening is drawn in.
    rest = np.minimum(zones.blurred(after - factor * before, 1), 0) * brows
    part = (factor - 1) * np.clip(own.features[near], tuning.darkest_feature, 0) + rest
    if tuning.feature_hue < 1:
        part += (with_colourfulness(part, tuning.feature_hue) - part) * brows
    change[near] = part
    return change


def _skin_change(own: Complexion, start: Complexion, end: Complexion, zones: Zones, tuning: TransferTuning) -> Floats:
    """The change of log albedo between the averages' skin, less what is only light, hair or make-up."""
    change = end.skin - start.skin
    change -= np.tensordot(zones.cheeks / zones.cheeks.sum(), change, 2)  # the skin tone stays
    # But for the beard's shadow, broad differences come from fringes and hats that were taken for skin.
    width = tuning.broad * zones.size / ATLAS_MILLIMETRES
    change -= weighted_blur(change, zones.inner_face * (1 - zones.beard), width)
    folds = change - zones.blurred(change, tuning.fold_width)
    change += (tuning.fold_gain - 1) * folds * per_channel(1 - zones.eyes, change)
    change -= tuning.fringe * zones.blurred(change, 3) * per_channel(zones.bands[0] * (1 - zones.around_eyes), change)
    excess = luma(own.skin - start.skin)
    excess = zones.blurred(excess, 1) - zones.blurred(excess, tuning.broad)
    lightening = np.maximum(luma(change), 0)
    unwanted = np.maximum(np.minimum(lightening, excess), tuning.make_up * lightening * zones.features)
    paler = lightening - unwanted
    unwanted += paler - tuning.palest * np.tanh(paler / tuning.palest)
    darkening = np.minimum(luma(change), 0)
    unwanted += darkening - tuning.darkest * np.tanh(darkening / tuning.darkest)
    return with_colourfulness(change - per_channel(unwanted, change), tuning.hue)


def transfer(
    own: Complexion,
    start: Complexion,
    end: Complexion,
    zones: Zones,
    depth: float = 1.0,
    tuning: TransferTuning = _TUNED,
) -> Floats:
    """The change of log albedo that does to this person what takes the `start` average to the `end` one.

    `depth` scales the change of the skin, and leaves that of the features.
    """
    skin = _skin_change(own, start, end, zones, tuning) * per_channel(depth * zones.face, own.skin)
    return (skin + _feature_change(own, start, end, zones, tuning)) * per_channel(1 - zones.openings, skin)
