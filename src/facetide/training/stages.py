"""Running the stages of training: on many cores, cached on disk, and resumable."""

import hashlib
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from facetide.errors import FacetideError
from facetide.io.files import writing
from facetide.notes import Progress
from facetide.workers.calls import Failure
from facetide.workers.spread import Workers

Result = TypeVar("Result")
_CHUNK = 200


def _store(result: Any, file: Path) -> None:
    with writing(file) as temporary:
        temporary.write_bytes(pickle.dumps(result))


def _called(function: Callable[..., Result], context: tuple, item: Any) -> Result:
    return function(item, *context)


@dataclass(frozen=True)
class Stages:
    """A result is reused for as long as the text of its key, and of its items, stays the same."""

    cache: Path
    """The user's own folder; never a stranger's, since it holds pickles."""
    report: Progress
    workers: Workers = field(default_factory=Workers)
    chunk: int = _CHUNK
    """Items are cached this many at a time. A quarter of them take less time than starting workers."""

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
        """`function(item, *context)` for each item, none of which may fail."""
        results = self.attempt(name, key, function, items, *context)
        for result in results:
            if isinstance(result, str):
                raise FacetideError(f"{result} Leave it out of the table and run again.")
        return results  # type: ignore[return-value]

    def attempt(
        self, name: str, key: Any, function: Callable[..., Result], items: Sequence, *context: Any
    ) -> list[Result | str]:
        """The same, with the reason in place of each item that fails. Those are tried again by the next run."""
        chunks = [items[start : start + self.chunk] for start in range(0, len(items), self.chunk)]
        files = [self._file(name, key, chunk) for chunk in chunks]
        unstored: dict[int, dict[int, Any]] = {n: {} for n, file in enumerate(files) if not file.exists()}
        missing = [((n, place), item) for n in unstored for place, item in enumerate(chunks[n])]
        self.report(name, 1 - len(missing) / max(len(items), 1))
        running = self.workers.map(partial(_called, function, context), missing, few=max(self.chunk // 4, 1))
        with closing(running):
            for done, ((n, place), result) in enumerate(running, len(items) - len(missing) + 1):
                unstored[n][place] = result
                if len(unstored[n]) == len(chunks[n]) and not any(isinstance(r, Failure) for r in unstored[n].values()):
                    _store(_in_order(unstored.pop(n), chunks[n]), files[n])
                self.report(name, done / len(items))
        lists = (
            _in_order(unstored[n], chunks[n]) if n in unstored else pickle.loads(file.read_bytes())
            for n, file in enumerate(files)
        )
        return [result for results in lists for result in results]


def _reason(failure: Failure, item: Any) -> str:
    """It names the item, once."""
    name = getattr(item, "path", item)
    return failure.cause if failure.cause.startswith(f"{name}: ") else f"{name}: {failure.cause}"


def _in_order(results: dict[int, Any], items: Sequence) -> list[Any]:
    return [
        _reason(result, item) if isinstance(result := results[place], Failure) else result
        for place, item in enumerate(items)
    ]
