"""Records kept in a temporary file, so that memory does not grow with their number."""

import threading
import weakref
from contextlib import suppress
from tempfile import TemporaryFile, gettempdir
from typing import IO

import numpy as np

from facetide.errors import FacetideError


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing tries again to write what a full disk refused
        file.close()


class Spool:
    """A list of NumPy records of one type, which threads may share."""

    def __init__(self, kind: np.dtype) -> None:
        self.kind, self._count, self._lock = kind, 0, threading.Lock()
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> np.void:
        with self._lock:
            self._file.seek(int(index) * self.kind.itemsize)
            return np.frombuffer(self._file.read(self.kind.itemsize), self.kind)[0]

    def __setitem__(self, index: int, record: tuple) -> None:
        with self._lock:
            try:
                self._file.seek(int(index) * self.kind.itemsize)
                self._file.write(np.array(record, self.kind).tobytes())
                self._file.flush()
            except OSError as error:
                advice = "Free some space there, or set TMPDIR to another folder."
                raise FacetideError(f"{gettempdir()}: cannot be written ({error.strerror}). {advice}") from error

    def append(self, record: tuple) -> int:
        """Add a record, and return its index."""
        self[self._count] = record
        self._count += 1
        return self._count - 1
