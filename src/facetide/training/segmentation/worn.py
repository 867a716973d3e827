"""Finding beards and glasses in DINOv2's patches, from labels that only say whether a head has them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from facetide.arrays import Floats
from facetide.geometry.fields import blur, ramp, resize
from facetide.geometry.polygons import polygon
from facetide.io.tables.reading import read_table
from facetide.landmarks import topology
from facetide.segmentation.beard import MOUSTACHE
from facetide.segmentation.glasses import EYE_BAND
from facetide.segmentation.view import SIZE
from facetide.training.segmentation.features import GRID, PatchTokens

LABELS = Path(__file__).with_name("glasses-and-beards.csv")
"""Photos of APPA-REAL, model-labelled by eye. A beard is `yes`, `no` or `moustache`; a doubt is left empty."""
_CHIN = [18, 406, 424, 430, 379, 400, 152, 176, 150, 210, 204, 182]
_BEARD_LINE, _JAW = [127, 116, 50, 203, 2, 423, 280, 345, 356], topology.OVAL[9:28]
_HANGING = 0.9 * ramp(abs(np.linspace(-1, 1, len(_JAW))), 1.25, 0.45)[:, None]
"""The most that a beard hangs from the jaw, over the jaw's distance from the nose. It must spare the ears' lobes."""
_GAIN = 0.05
"""On the tokens. It sets the regressions' penalty, whose parameter has another name from scikit-learn 1.10 on."""


def _on_patches(head: PatchTokens, *outlines: Floats) -> Floats:
    """The share of each useful patch that lies within the outlines."""
    return resize(polygon((SIZE, SIZE), *outlines), (GRID, GRID))[head.patches]


def _beard_line(head: PatchTokens) -> Floats:
    """The outline of all that a beard can cover."""
    jaw = head.points[_JAW]
    return np.vstack([head.points[_BEARD_LINE], jaw + _HANGING * (jaw - head.points[topology.NOSE_TIP])])


def _round_eyes(head: PatchTokens) -> Floats:
    return np.average(head.tokens, 0, _on_patches(head, head.points[EYE_BAND]) + 1e-6)


def _beard_samples(head: PatchTokens, answer: str) -> tuple[Floats, Floats]:
    """The tokens of the patches that surely show facial hair or surely do not, and which of the two."""
    if answer == "no":
        near = resize(head.view.outside, (GRID, GRID))[head.patches] < 0.3
        return head.tokens[near][::3], np.zeros(near.sum())[::3]
    places = (MOUSTACHE, _CHIN) if answer == "yes" else (MOUSTACHE,)
    hairy = _on_patches(head, *(head.points[place] for place in places)) > 0.5
    bare = (_on_patches(head, _beard_line(head)) == 0) | (_on_patches(head, head.points[topology.OUTER_LIPS]) > 0.8)
    return np.vstack([head.tokens[hairy], head.tokens[bare][::3]]), np.append(hairy[hairy], ~bare[bare][::3])


@dataclass(frozen=True)
class Worn:
    """The probes for a patch of beard, and for a head with glasses."""

    beard: LogisticRegression
    glasses: LogisticRegression

    @staticmethod
    def of(heads: Mapping[str, PatchTokens]) -> "Worn":
        """The probes, fitted to those of the heads whose file names are labelled."""
        beards, glasses = [], []
        for row in read_table(LABELS, ("file",)):
            if head := heads.get(str(row.text("file"))):
                beards += [_beard_samples(head, answer)] if (answer := row.text("beard")) else []
                glasses += [([_round_eyes(head)], [answer == "yes"])] if (answer := row.text("glasses")) else []
        return Worn(_fitted(beards, 1), _fitted(glasses, 8))

    def __call__(self, head: PatchTokens) -> Floats:
        """(H, W, 2): the chance of a beard at each pixel, and that of glasses all over the band of the eyes."""
        beard: Floats = np.zeros((GRID, GRID), np.float32)
        beard[head.patches] = self.beard.predict_proba(_GAIN * head.tokens.astype(np.float32))[:, 1]
        beard = ramp(blur(resize(beard, (SIZE, SIZE)), 1), 0.05, 0.6) * blur(
            polygon((SIZE, SIZE), _beard_line(head)), 1
        )
        beard *= 1 - polygon((SIZE, SIZE), head.points[topology.INNER_LIPS])
        worn = float(self.glasses.predict_proba([8 * _GAIN * _round_eyes(head)])[0, 1])
        return cv2.merge([beard, worn * polygon((SIZE, SIZE), head.points[EYE_BAND])])


def _fitted(samples: list, gain: float) -> LogisticRegression:
    tokens, answers = map(np.concatenate, zip(*samples, strict=True))
    return LogisticRegression(max_iter=300).fit(gain * _GAIN * tokens.astype(np.float32), answers)
