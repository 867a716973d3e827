"""Setting growth to its true size, by anthropometric norms.

A photo has no scale and little depth, and the landmark network leans toward an average face. The norms supply all
three. Their landmarks are not quite ours, so each distance is compared as a ratio to its adult value.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.io.tables.reading import read_table
from facetide.landmarks import topology
from facetide.model.morphable import Basis

Norms = dict[tuple[str, int], Floats]
"""For a pair of landmark names and a sex (0 female, 1 male): rows of age and millimetres."""

GROWN = 19.0
"""The age from which the photos alone give the trend."""
ANTHROPOMETRIC = {
    "Lex": 263, "Rex": 33, "Len": 362, "Ren": 133, "n": 168, "prn": 4, "sn": 2, "gn": 152,
    "Lzy": 454, "Rzy": 234, "Lgo": 397, "Rgo": 172, "Lft": 251, "Rft": 21, "Lch": 291, "Rch": 61,
    "Lal": 278, "Ral": 48, "Lac": 358, "Lsbal": 460, "Rsbal": 240, "Lcph": 267, "Rcph": 37,
    "ls": 0, "sts": 13, "sti": 14, "li": 17, "sl": 200, "pg": 199, "fh": 10,
}  # fmt: skip
"""Our landmark nearest to each of Farkas's, and `fh` high on the forehead."""
_SKULL_AND_NECK = {
    "Leu": (78, 70, 5), "Reu": (-78, 70, 5), "v": (0, 145, 5), "Lt": (72, 10, 25),
    "Lnk": (57, -85, -5), "Rnk": (-57, -85, -5),
}  # fmt: skip
"""Places on the adult template that no photo's landmarks reach: the skull's sides and top, the ear, the neck."""
_GIRTH_AGES = (1, 3, 6, 10, 14, 19)
_HEAD_GIRTH = (450, 485, 505, 523, 540, 548), (461, 495, 515, 531, 547, 565)
_NECK_GIRTH = (225, 240, 253, 277, 305, 318), (230, 246, 262, 287, 332, 372)
"""Rounded typical circumferences in millimetres, of girls and of boys. Only their ratios are used."""
_DEPTHS = {
    "Lt n": ((93, 101, 107, 113, 117, 118), (96, 104, 110, 116, 122, 126)),
    "Lt sn": ((93, 102, 108, 115, 120, 122), (96, 105, 112, 119, 127, 131)),
    "Lt gn": ((98, 110, 119, 129, 135, 137), (100, 113, 122, 133, 144, 151)),
}
"""Likewise from the ear to the root of the nose, its base and the chin. The table of norms has no depth beyond the
nose, and a photo shows none, so without these the chin would not come forward."""
_TOLERANCE_SHARE, _TOLERANCE_MILLIMETRES = 0.01, 0.06
_FRONT_TOLERANCE = 1.6
"""Millimetres, for each landmark as seen from the front. The photos measured that view, and real later photos
agree with them better than with the smoothed norms, so the norms should act mostly on depth."""
_EAR_HOLD = 60
"""The ear is held as firmly as this many landmarks."""


def read_norms(path: Path) -> Norms:
    rows = defaultdict(list)
    for row in read_table(path, ("landmarks", "sex", "age", "mean-mm")):
        rows[str(row.text("landmarks")), int(row.sex("sex") == "male")].append(
            (row.number("age"), row.number("mean-mm"))
        )
    return {key: np.array(sorted(values)) for key, values in rows.items() if set(key[0].split()) <= set(ANTHROPOMETRIC)}


def _with_girths(norms: Norms) -> Norms:
    girths = {"Leu Reu": _HEAD_GIRTH, "v Lt": _HEAD_GIRTH, "Lt fh": _HEAD_GIRTH, "Lnk Rnk": _NECK_GIRTH}
    girths |= _DEPTHS | {"Lt pg": _DEPTHS["Lt gn"]}
    return norms | {(pair, sex): np.c_[_GIRTH_AGES, girth[sex]] for pair, girth in girths.items() for sex in (0, 1)}


def spans(vertices: Floats, pairs: Indices) -> Floats:
    return vertices[pairs[:, 0]] - vertices[pairs[:, 1]]


def _nudge(head: Floats, basis: Basis, pairs: Indices, lengths: Floats) -> tuple[Floats, float]:
    """The most probable offsets, and the log size, that give a head these lengths."""
    weights = 1 / (_TOLERANCE_SHARE + _TOLERANCE_MILLIMETRES / lengths)
    unknowns, pull = np.zeros(len(basis) + 1), np.diag(np.append(np.ones(len(basis)), 0))
    ear = np.linalg.norm(basis.mean - _SKULL_AND_NECK["Lt"], axis=1).argmin()  # the depths are measured from it
    front = basis.modes[[*range(topology.COUNT), *[ear] * _EAR_HOLD], :2].reshape(-1, len(basis)) / _FRONT_TOLERANCE
    pull[:-1, :-1] += front.T @ front
    for _ in range(3):
        vectors = spans(head + basis.offset(unknowns[:-1]), pairs)
        squares = (vectors**2).sum(1)
        by_modes = np.einsum("nc,nck->nk", vectors / squares[:, None], spans(basis.modes, pairs))
        jacobian = np.column_stack([by_modes, np.ones(len(pairs))]) * weights[:, None]
        misses = (np.log(lengths / np.sqrt(squares)) - unknowns[-1]) * weights
        unknowns += np.linalg.solve(jacobian.T @ jacobian + pull, jacobian.T @ misses - pull @ unknowns)
    return basis.offset(unknowns[:-1]), unknowns[-1]


def follow_norms(heads: Floats, ages: Floats, basis: Basis, norms: Norms) -> tuple[Floats, Floats]:
    """(2, A, V, 3) mean heads moved to grow as the norms do, and their (2, A) log sizes."""
    vertex = ANTHROPOMETRIC | {
        name: int(np.linalg.norm(basis.mean - place, axis=1).argmin()) for name, place in _SKULL_AND_NECK.items()
    }
    norms = _with_girths(norms)
    names = sorted({name for name, _ in norms})
    pairs = np.array([[vertex[end] for end in name.split()] for name in names])
    youngest, grown = max(rows[0, 0] for rows in norms.values()), int(np.searchsorted(ages, GROWN))

    def norm(sex: int, age: float) -> Floats:
        return np.array([np.interp(age, *norms[name, sex].T) for name in names])

    moved, log_sizes = heads.copy(), np.zeros(heads.shape[:2])
    ours = [np.linalg.norm(spans(heads[sex, grown], pairs), axis=1) for sex in (0, 1)]
    larger = np.median(np.log(norm(1, GROWN) / norm(0, GROWN) * ours[0] / ours[1]))
    for sex in (0, 1):
        offsets, log_size = np.zeros_like(basis.mean), 0.0
        for knot in reversed(range(grown)):
            if ages[knot] >= youngest:
                lengths = ours[sex] * norm(sex, ages[knot]) / norm(sex, GROWN)
                offsets, log_size = _nudge(heads[sex, knot], basis, pairs, lengths)
            else:
                log_size += np.diff(np.log(np.interp(ages[[knot + 1, knot]], _GIRTH_AGES, _HEAD_GIRTH[sex])))[0]
            moved[sex, knot] += offsets
            log_sizes[sex, knot] = log_size
        log_sizes[sex] += (sex - 0.5) * larger
    return moved, log_sizes
