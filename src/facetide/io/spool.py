"""Records kept in a temporary file, so that memory does not grow with their number."""

import threading
import weakref
from tempfile import TemporaryFile

import numpy as np


class Spool:
    def __init__(self, kind: np.dtype) -> None:
        self.kind, self._count, self._lock = kind, 0, threading.Lock()
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> np.void:
        with self._lock:
            self._file.seek(int(index) * self.kind.itemsize)
            return np.frombuffer(self._file.read(self.kind.itemsize), self.kind)[0]

    def __setitem__(self, index: int, record: tuple) -> None:
        with self._lock:
            self._file.seek(int(index) * self.kind.itemsize)
            self._file.write(np.array(record, self.kind).tobytes())

    def append(self, record: tuple) -> int:
        """Returns the record's index."""
        self[self._count] = record
        self._count += 1
        return self._count - 1
