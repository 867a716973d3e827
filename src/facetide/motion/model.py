"""A motion model: everything that `facetide train` learns from clips, in one file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facetide.arrays import Floats
from facetide.io.archive import read_archive, write_archive
from facetide.io.files import AnyPath
from facetide.motion.multilinear import Multilinear

BUNDLED = Path(__file__).parents[1] / "motion.npz"
_LABEL, _VERSION = "facetide motion model", 1


@dataclass(frozen=True)
class MotionModel:
    """How groups of people look and move. The arrays have an entry for each group, and none for any person."""

    multilinear: Multilinear
    groups: tuple[str, ...]
    identity_means: Floats
    identity_covariances: Floats
    lags: Floats
    """(groups, N, K, K) the matrices of each autoregression."""
    speeds: Floats
    """Millimetres a second of the average landmark."""
    card: dict[str, Any]
    """What it was learned from."""
    innovations: Floats | None = None
    """(groups, K, K) the covariance of what each autoregression cannot predict. The first release did not keep it."""

    def save(self, path: AnyPath) -> None:
        """Write the model as an .npz file."""
        write_archive(self, path, _LABEL, _VERSION)


def load_motion(source: MotionModel | AnyPath | None = None) -> MotionModel:
    """The motion model in a file, or the bundled one."""
    if isinstance(source, MotionModel):
        return source
    return read_archive(MotionModel, BUNDLED if source is None else source, _LABEL, _VERSION)
