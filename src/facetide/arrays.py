"""Array aliases. Inside the package: (x, y), 0-based with pixel centres on integers, RGB, years, millimetres."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
"""An sRGB picture, (H, W, 3)."""

# glibc keeps twice the largest block under 32 MB that was ever freed, and returns the rest to the system (mallopt(3)).
# Freeing one such block spares each photo the page faults of taking its memory back, up to a fifth of its time.
np.empty(31 * 2**20, np.uint8)
