"""The errors that users are meant to read: one line with the file, the cause and what to do."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

_NO_MEMORY = re.compile("Insufficient memory|bad_alloc|can't start new thread|failed to map segment|allocate memory")
"""How OpenCV, C++, Python's threads, the loader and the C library say it."""


class FacetideError(Exception):
    """An input could not be processed."""

    def __str__(self) -> str:
        """A file's name may hold line breaks, or codes that a terminal would obey."""
        return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda control: ascii(control[0])[1:-1], super().__str__())


class UsageError(FacetideError, ValueError):
    """The request itself is wrong, whatever the inputs hold."""


class NoFaceError(FacetideError):
    """A photo holds no face that can be fitted."""


@contextmanager
def explaining_memory(name: object) -> Iterator[None]:
    """Running out of memory while working on `name` becomes one line."""
    try:
        yield
    except FacetideError:
        raise
    except Exception as error:
        if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
            raise FacetideError(f"{name}: not enough memory. Close other programs, or give a smaller input.") from error
        raise


@contextmanager
def explaining_damage(name: object, message: str) -> Iterator[None]:
    """Parsers raise almost anything on a damaged file."""
    try:
        with explaining_memory(name):
            yield
    except FacetideError:
        raise
    except Exception as error:
        raise FacetideError(f"{name}: {message}") from error
