"""Learning which labelled groups a face is most like, and what skin tone is usual in each.

No everyday photo comes with a measured tone. So the group sets the mean, and how light the cheek is beside its
group's sets the rest.
"""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPClassifier

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA
from facetide.model.colour import from_log, to_log
from facetide.portrait.complexion import GROUPS, WHITE, Complexions, cues, lightness, thumbnail
from facetide.portrait.zones import FaceZones
from facetide.training.portrait.expectation import PackedFace

_TONES = {
    "white": ((208, 169, 151), 0.04),
    "asian": ((205, 166, 140), 0.05),
    "other": ((197, 156, 131), 0.06),
    "indian": ((186, 144, 117), 0.11),
    "black": ((126, 90, 69), 0.18),
}
"""sRGB in the portrait's light, after the studio's people of each group, and the deviation of its log brightness."""
OLD_PRINT = np.array([0.2, -0.35, -0.9])
"""The way in log colour that prints fade, and lamplight tints. Shade tints the other way."""
_PATTERNS, _COPIES = 90, 8
_NOISE, _DECAY = 0.35, 0.15
"""Added to the coefficients, and of the weights: there are few people for so many cues."""
_BACKLIT = 0.3
"""The share of copies whose face is in shade before something bright, which tight crops never show."""
_SURER = 1.25
"""A gain on the scores. A tone half-way between two complexions is true of neither."""


def _recoloured(samples: Floats, saturation: Floats, random: np.random.Generator) -> Floats:
    """The samples of the same photos, printed with another exposure, cast, contrast and saturation."""
    count = len(samples)
    logs = samples * random.lognormal(0, 0.1, (count, 1, 1))
    logs += random.normal(-0.03, 0.15, (count, 1, 1)) + random.normal(0, 0.06, (count, 1, 3))
    faded = random.exponential(0.35, (count, 1, 1)) * (random.random((count, 1, 1)) < 0.25)
    logs += faded * (OLD_PRINT + random.normal(0, 0.3, (count, 1, 3))) * random.choice([1, 1, -0.6], (count, 1, 1))
    backlit = random.random(count) < _BACKLIT
    logs[backlit] -= random.uniform(0, 0.6, (backlit.sum(), 1, 1))
    logs[backlit, WHITE] = 0
    haze = random.exponential(8, (count, 1, 1))
    return _saturated(to_log((from_log(logs) * (1 - haze / 255) + haze).clip(0, 255)), saturation)


def _saturated(logs: Floats, saturation: Floats) -> Floats:
    brightness = (logs @ LUMA)[..., None]
    return brightness + (logs - brightness) * saturation[:, None, None]


def learn_complexions(
    faces: Sequence[PackedFace], shapes: Floats, groups: Sequence[str], zones: FaceZones
) -> Complexions:
    """Only the faces of a known group count."""
    known, random = [n for n, group in enumerate(groups) if group in GROUPS], np.random.default_rng(0)
    labels, shapes = np.array([GROUPS.index(groups[n]) for n in known]), shapes[known]
    samples = np.array([astuple(faces[n].face.colours) for n in known])
    thumbnails = np.array([thumbnail(faces[n].unpacked(), zones) for n in known])
    pca = PCA(_PATTERNS, random_state=0).fit(thumbnails.reshape(len(known), -1))
    axes = pca.components_.T / np.sqrt(pca.explained_variance_)
    inputs = []
    for _ in range(_COPIES):
        saturation = np.where(random.random(len(known)) < 0.25, 0, random.lognormal(0, 0.25, len(known)))
        patterns = (_saturated(thumbnails, saturation.astype(np.float32)).reshape(len(known), -1) - pca.mean_) @ axes
        noisy = (values + random.normal(0, _NOISE, values.shape) for values in (shapes, patterns))
        inputs.append(cues(_recoloured(samples, saturation, random), *noisy))
    network = MLPClassifier(48, alpha=_DECAY, learning_rate_init=2e-3, tol=3e-3, n_iter_no_change=4, random_state=0)
    network.fit(np.concatenate(inputs), np.tile(labels, _COPIES))
    hidden, output = (np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True))
    members = [labels == number for number in range(len(GROUPS))]
    colours, steps = zip(*map(_TONES.__getitem__, GROUPS), strict=True)
    light = [(lightness(samples[among]).mean(), lightness(samples[among]).std()) for among in members]
    usual = to_log(np.array(colours)), np.column_stack([light, steps]), [shapes[among].mean(0) for among in members]
    tables = np.vstack([axes, -pca.mean_ @ axes]), hidden, _SURER * output, *usual
    return Complexions(*(np.array(table, np.float32) for table in tables))
