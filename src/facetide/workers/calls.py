"""One call of the function, the same in any process."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from facetide.cores import one_blas_thread, one_opencv_thread
from facetide.errors import FacetideError
from facetide.io.tables.reading import Row


@dataclass(frozen=True)
class Failure:
    """What an item gives in place of a result."""

    cause: str

    @staticmethod
    def of(error: Exception) -> "Failure":
        """The failure that words an error for the user."""
        if isinstance(error, FacetideError):
            return Failure(str(error))
        if isinstance(error, MemoryError):
            return Failure("there is not enough memory for it. Use a smaller file, or fewer --jobs.")
        return Failure(f"failed unexpectedly ({type(error).__name__}: {' '.join(str(error).split())}).")

    def error_of(self, row: Row) -> str:
        """The cause, with the table's row named once."""
        return self.cause if self.cause.startswith(f"{row.table}, row") else str(row.error(self.cause))


def guarded(function: Callable[[Any], Any], *, one_core: bool) -> Callable[[Any], Any]:
    """The function, returning its errors. BLAS always keeps to one thread, since their number changes the rounding."""

    def call(item: Any) -> Any:
        try:
            with one_blas_thread(), one_opencv_thread() if one_core else nullcontext():
                return function(item)
        except Exception as error:
            return Failure.of(error)

    return call
