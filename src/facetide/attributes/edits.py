"""The Change that moves single features as an artist directs, and leaves the others where they are."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.aging import Aging
from facetide.landmarks import topology
from facetide.landmarks.refinement import matern
from facetide.model.change import Change
from facetide.settings.kinds import one_of
from facetide.settings.record import Settings

FEATURES = {
    "forehead": [10, 109, 338],
    "right-brow": [105, *topology.RIGHT_BROW],
    "left-brow": [334, *topology.LEFT_BROW],
    "right-eye": [145, *topology.RIGHT_EYE],
    "left-eye": [374, *topology.LEFT_EYE],
    "nose": [topology.NOSE_TIP, 5, 2, 64, 98, 294, 327],
    "right-nostril": [64, 98],
    "left-nostril": [294, 327],
    "mouth": [14, *topology.OUTER_LIPS, *topology.INNER_LIPS],
    "right-mouth": [61, 78, 185, 191, 146, 95],
    "left-mouth": [291, 308, 409, 415, 375, 324],
    "upper-lip": [0, 37, 267],
    "lower-lip": [17, 84, 314],
    "right-cheek": [234, 93],
    "left-cheek": [454, 323],
    "right-jaw": [172, 58, 136],
    "left-jaw": [397, 288, 365],
    "chin": [topology.CHIN, 148, 377],
}
"""The landmarks that move as one. The first is the handle that the studio shows. Right is the person's own."""
_AXES = "x", "y"
_MOVES = {f"{feature}-{axis}": (feature, number) for feature in FEATURES for number, axis in enumerate(_AXES)}
_HELD = sorted({landmark for landmarks in FEATURES.values() for landmark in landmarks})
_REACH = 20.0
"""Millimetres over which the skin follows a feature."""
_SLACK = 1e-3
"""The variance of a landmark's miss, over that of a move. It keeps closed lips and lids from flinging the skin."""


def landmark_moves(amounts: Iterable[tuple[str, float]]) -> Floats:
    """(468, 3) millimetres by which edits like `("chin-y", 3)` move the landmarks of their features."""
    moves = np.zeros((topology.COUNT, 3))
    for name, millimetres in amounts:
        feature, axis = _MOVES[one_of(name, _MOVES, "an edit")]
        moves[np.unique(FEATURES[feature]), axis] += millimetres
    return moves


def edits(person: Aging, age: float, settings: Settings) -> Change:
    """The Change for `--edit`: the smoothest that meets the moves, by Gaussian process regression."""
    vertices, moves = person.morphable.geometry.mean, landmark_moves(settings.edit)
    kernel = matern(vertices, vertices[_HELD], _REACH)
    weights = np.linalg.solve(kernel[_HELD] + _SLACK * np.eye(len(_HELD)), moves[_HELD])
    return replace(Change.none(len(vertices)), displacement=(kernel @ weights).astype(np.float32))
