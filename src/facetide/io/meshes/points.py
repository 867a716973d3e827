"""The points that a user has marked on a scan."""

import re

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.errors import FacetideError, UsageError
from facetide.io.files import AnyPath, read_text
from facetide.io.images.points import LANDMARK_COUNT
from facetide.io.tables.reading import read_table
from facetide.io.values import parse_number

_FIVE_POINTS = [133, 362, 4, 61, 291]
"""The inner corners of the right and left eye, the tip of the nose, and the right and left corners of the mouth."""
_HEADING = re.compile(r'(?im)(^|[,;\t])[ "]*y[ "]*([,;\t]|$)')


def _without_header(path: AnyPath, text: str) -> list[list[float]]:
    rows = []
    for number, line in enumerate(text.splitlines(), 1):
        if re.search(r"\d", line) and not line.startswith("#"):
            words = re.findall(r'[^;\s"]+' if ";" in line else r'[^,\s"]+', line)
            try:
                rows.append([parse_number(word.replace(",", ".")) for word in words])
            except UsageError as error:
                raise FacetideError(f"{path}, row {number}: {error}") from error
    return rows


def _with_header(path: AnyPath) -> list[list[float]]:
    rows = [[row.number(name) for name in ("landmark", *"xyz")] for row in read_table(path, [*"xyz"])]
    return [[number for number in row if number is not None] for row in rows]


def read_scan_points(path: AnyPath) -> tuple[Indices, Floats]:
    """Landmark numbers and their (N, 3) places, from five rows of `x,y,z` or from three or more of `landmark,x,y,z`."""
    text = read_text(path, 1)
    rows = _with_header(path) if _HEADING.search(text) else _without_header(path, text)
    if [len(row) for row in rows] == [3] * len(_FIVE_POINTS):
        rows = [[landmark, *row] for landmark, row in zip(_FIVE_POINTS, rows, strict=True)]
    if len(rows) >= 3 and all(len(row) == 4 and row[0] in range(LANDMARK_COUNT) for row in rows):
        table = np.array(rows)
        if len(set(table[:, 0])) == len(rows) and np.linalg.matrix_rank(table[:, 1:] - table[0, 1:]) > 1:
            return table[:, 0].astype(int), table[:, 1:]
    raise FacetideError(
        f"{path}: not points on a scan. Give five rows of x,y,z (the inner corners of the right and left eye, the "
        "tip of the nose, the right and left corners of the mouth), or at least three rows of landmark,x,y,z."
    )
