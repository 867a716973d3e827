"""Running the stages of training: on many cores, cached on disk, and resumable."""

import hashlib
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path

from facetide.errors import FacetideError
from facetide.io.files import writing
from facetide.notes import Progress
from facetide.workers.calls import Failure
from facetide.workers.spread import Workers

Result = TypeVar("Result")
_CHUNK = 200
_PENDING = Failure("it has not run.")


def default_cache() -> Path:
    """The platform's cache folder for facetide. If it is there already, it is closed to other users."""
    folder = user_cache_path("facetide", appauthor=False)
    with suppress(OSError):
        folder.chmod(0o700)
    return folder


def _store(result: Any, file: Path) -> None:
    """Write a file that only its owner can read, since it holds faces."""
    with suppress(OSError):  # `writing` explains what is wrong
        file.parent.mkdir(0o700, parents=True)
    with writing(file) as temporary:
        temporary.touch(0o600)
        temporary.write_bytes(pickle.dumps(result))


def _stored(file: Path) -> Any:
    """The cached result, or None if there is none or if it names classes that this version lacks."""
    with suppress(FileNotFoundError, NotADirectoryError, ImportError, AttributeError):
        return pickle.loads(file.read_bytes())
    return None


def _called(function: Callable[..., Result], context: tuple, item: Any) -> Result:
    return function(item, *context)


@dataclass(frozen=True)
class Stages:
    """Runs and caches the stages of training.

    A result is reused for as long as the text of its key, and of its items, stays the same.
    """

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
        """Report the start and end of a stage that is not cached."""
        self.report(name, 0)
        yield
        self.report(name, 1)

    def once(self, name: str, key: Any, function: Callable[[], Result]) -> Result:
        """The cached result of `function()`."""
        file = self._file(name, key)
        with self.step(name):
            if (result := _stored(file)) is None:
                _store(result := function(), file)
        return result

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
        """Like `map`, with the reason in place of each item that fails. The next run tries those again."""
        chunks = [items[start : start + self.chunk] for start in range(0, len(items), self.chunk)]
        files = [self._file(name, key, chunk) for chunk in chunks]
        results = [_stored(file) or [_PENDING] * len(chunk) for file, chunk in zip(files, chunks, strict=True)]
        missing = [(divmod(index, self.chunk), item) for index, item in enumerate(items)]
        missing = [((n, place), item) for (n, place), item in missing if results[n][place] is _PENDING]
        self.report(name, 1 - len(missing) / max(len(items), 1))
        running = self.workers.map(partial(_called, function, context), missing, few=max(self.chunk // 4, 1))
        with closing(running):
            for done, ((n, place), result) in enumerate(running, len(items) - len(missing) + 1):
                results[n][place] = result
                if not any(isinstance(each, Failure) for each in results[n]):
                    _store(results[n], files[n])
                self.report(name, done / len(items))
        pairs = zip(chain.from_iterable(results), items, strict=True)
        return [_reason(result, item) if isinstance(result, Failure) else result for result, item in pairs]


def _reason(failure: Failure, item: Any) -> str:
    """Why the item failed, with its name given once."""
    name = getattr(item, "path", item)
    return failure.cause if failure.cause.startswith(f"{name}: ") else f"{name}: {failure.cause}"
