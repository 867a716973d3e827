"""Growth at its true size and depth, which photos do not show."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.maturity import maturity
from facetide.attributes.trend import age_weights
from facetide.errors import FacetideError
from facetide.io.tables.reading import read_table
from facetide.training.morphable.children import Growth

Norms = dict[tuple[str, int], Floats]
"""For a pair of landmark names and a sex (0 female, 1 male): rows of age and millimetres."""


def read_norms(path: Path) -> Norms:
    """The distances that a table gives for both sexes."""
    rows = defaultdict(list)
    for row in read_table(path, ("landmarks", "sex", "age", "mean-mm")):
        rows[str(row.text("landmarks")), int(row.sex("sex") == "male")].append(
            (row.number("age"), row.number("mean-mm"))
        )
    norms = {key: np.array(sorted(values)) for key, values in rows.items() if (key[0], 1 - key[1]) in rows}
    if not norms:
        raise FacetideError(f"{path}: no distance is given for both sexes. See docs/training.md for the layout.")
    return norms


def log_sizes(norms: Norms, ages: Floats) -> Floats:
    """(2, A) the log of the sum of the distances. Below the table's ages it falls on as it does at their start."""
    start = max(rows[0, 0] for rows in norms.values())

    def size(sex: int, at: Floats | float) -> Floats:
        return np.log(sum(np.interp(at, *rows.T) for key, rows in norms.items() if key[1] == sex))

    below = np.maximum(maturity(start) - maturity(ages), 0) / (maturity(start + 1) - maturity(start))
    return np.array(
        [size(sex, np.maximum(ages, start)) - below * (size(sex, start + 1) - size(sex, start)) for sex in (0, 1)]
    )


def _at(table: Floats, knots: Floats, ages: Floats) -> Floats:
    """A (2, K, ...) table at other ages."""
    return np.einsum("ak,sk...->sa...", age_weights(knots, ages), table)


def grown_back(table: Floats, ages: Floats, scanned: Floats, growth: Growth) -> Floats:
    """A (2, A, ...) table that goes back through childhood as the `scanned` one does, from the oldest children on.

    The sexes differ then as the scanned ones do, and later by as much more as the table says.
    """
    oldest = growth.ages[-1:]
    gap = _at(scanned, growth.ages, oldest) - _at(table, ages, oldest)
    later = _at(table, ages, np.maximum(ages, oldest)) + gap - gap.mean(0)
    return later + _at(scanned, growth.ages, ages) - scanned[:, -1:]
