"""Array aliases. Inside the package: (x, y), 0-based with pixel centres on integers, RGB, years, millimetres."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
"""An sRGB picture, (H, W, 3)."""
Span = tuple[float, float]
"""The ends of a smooth step: the values at which it is 0, and 1."""
