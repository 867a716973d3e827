"""Learning which labelled groups a face is most like, and what skin tone is usual in each.

No everyday photo comes with a measured tone. So the group sets the mean, and how light the cheek is beside its
group's sets the rest.
"""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
from sklearn.neural_network import MLPClassifier

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA
from facetide.model.colour import from_log, to_log
from facetide.portrait.complexion import GROUPS, Complexions, cues, lightness
from facetide.portrait.frontal import FrontalFace

_TONES = {
    "white": ((208, 169, 151), 0.04),
    "asian": ((205, 166, 140), 0.05),
    "other": ((197, 156, 131), 0.06),
    "indian": ((181, 139, 111), 0.1),
    "black": ((122, 87, 67), 0.16),
}
"""sRGB in the portrait's light, after the studio's people of each group, and the deviation of its log brightness."""
_OLD_PRINT = np.array([0.2, -0.35, -0.9])
"""The way in log colour that prints fade, and lamplight tints. Shade tints the other way."""
_COPIES = 8
_SURER = 1.4
"""A gain on the scores. A tone half-way between two complexions is true of neither."""


def _recoloured(samples: Floats, random: np.random.Generator) -> Floats:
    """The samples of the same photos, printed with another exposure, cast, contrast and saturation."""
    count = len(samples)
    brightness = (samples @ LUMA)[..., None]
    saturation = np.where(random.random(count) < 0.25, 0, random.lognormal(0, 0.2, count))[:, None, None]
    logs = (brightness + (samples - brightness) * saturation) * random.lognormal(0, 0.1, (count, 1, 1))
    logs += random.normal(-0.05, 0.17, (count, 1, 1)) + random.normal(0, 0.06, (count, 1, 3))
    faded = random.exponential(0.35, (count, 1, 1)) * (random.random((count, 1, 1)) < 0.25)
    logs += faded * (_OLD_PRINT + random.normal(0, 0.3, (count, 1, 3))) * random.choice([1, 1, -0.6], (count, 1, 1))
    haze = random.exponential(8, (count, 1, 1))
    return to_log((from_log(logs) * (1 - haze / 255) + haze).clip(0, 255))


def learn_complexions(faces: Sequence[FrontalFace], shapes: Floats, groups: Sequence[str]) -> Complexions:
    """Only the faces of a known group count."""
    samples, named = np.array([astuple(face.colours) for face in faces]), np.array(groups)
    members = [np.flatnonzero(named == group) for group in GROUPS]
    rows = np.repeat(np.concatenate(members), _COPIES)
    labels = np.repeat(np.arange(len(GROUPS)), [_COPIES * len(among) for among in members])
    network = MLPClassifier(32, alpha=0.1, learning_rate_init=3e-3, early_stopping=True, random_state=0)
    network.fit(cues(_recoloured(samples[rows], np.random.default_rng(0)), shapes[rows]), labels)
    hidden, output = (np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True))
    colours, steps = zip(*map(_TONES.__getitem__, GROUPS), strict=True)
    light = [(lightness(samples[among]).mean(), lightness(samples[among]).std()) for among in members]
    usual = to_log(np.array(colours)), np.column_stack([light, steps]), [shapes[among].mean(0) for among in members]
    return Complexions(*(np.array(table, np.float32) for table in (hidden, _SURER * output, *usual)))
