"""Running the stages of training: on all cores, cached on disk, and resumable."""

import hashlib
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import cv2
import joblib
from threadpoolctl import threadpool_limits

from facetide.io.files import writing

Report = Callable[[str, float], None]
"""Told a stage's name and the share of it that is done."""
Result = TypeVar("Result")
_CHUNK = 200


def _store(result: Any, file: Path) -> None:
    with writing(file) as temporary:
        temporary.write_bytes(pickle.dumps(result))


def _run_chunk(function: Callable[..., Any], items: Sequence[Any], context: tuple, file: Path) -> None:
    cv2.setNumThreads(1)
    with threadpool_limits(1):  # so that a chunk rounds alike in a worker and in this process
        _store([function(item, *context) for item in items], file)


@dataclass(frozen=True)
class Stages:
    """A result is reused for as long as the text of its key, and of its items, stays the same."""

    cache: Path
    """The user's own folder; never a stranger's, since it holds pickles."""
    report: Report
    chunk: int = _CHUNK
    """Items are cached this many at a time."""

    def _file(self, *key: Any) -> Path:
        return self.cache / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.pickle"

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        self.report(name, 0)
        yield
        self.report(name, 1)

    def once(self, name: str, key: Any, function: Callable[[], Result]) -> Result:
        file = self._file(name, key)
        with self.step(name):
            if not file.exists():
                _store(function(), file)
        return pickle.loads(file.read_bytes())

    def map(self, name: str, key: Any, function: Callable[..., Result], items: Sequence, *context: Any) -> list[Result]:
        """`function(item, *context)` for each item."""
        chunks = [items[start : start + self.chunk] for start in range(0, len(items), self.chunk)]
        files = [self._file(name, key, chunk) for chunk in chunks]
        missing = [(chunk, file) for chunk, file in zip(chunks, files, strict=True) if not file.exists()]
        self.report(name, 1 - len(missing) / max(len(chunks), 1))
        pool = joblib.Parallel(-1 if len(missing) > 1 else 1, return_as="generator_unordered")
        running = pool(joblib.delayed(_run_chunk)(function, chunk, context, file) for chunk, file in missing)
        for done, _ in enumerate(running, len(chunks) - len(missing) + 1):
            self.report(name, done / len(chunks))
        return [result for file in files for result in pickle.loads(file.read_bytes())]
