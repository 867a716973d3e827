"""The errors that users are meant to read: one line with the file, the cause and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager

_NO_MEMORY = "Insufficient memory", "bad_alloc", "can't start new thread", "failed to map segment", "allocate memory"
"""How OpenCV, C++, Python's threads, the loader and the C library say it."""
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0))}
"""A file's name may hold line breaks, or codes that a terminal would obey."""


class FacetideError(Exception):
    """An input could not be processed. Its text is one line for the user.

    Attributes:
        by_option: Another way out that takes an option, such as "mark it with --points", or "". It ends the text.
    """

    def __init__(self, message: str = "", *, by_option: str = "") -> None:
        super().__init__(message)
        self.by_option = by_option

    @property
    def plain(self) -> str:
        """The text without `by_option`, for users who have no options to give."""
        return super().__str__().translate(_ESCAPES)

    def __str__(self) -> str:
        return f"{self.plain.removesuffix('.')}, or {self.by_option}." if self.by_option else self.plain


class UsageError(FacetideError, ValueError):
    """The request itself is wrong, whatever the inputs hold."""


class NoFaceError(FacetideError):
    """A photo holds no face that can be fitted."""


@contextmanager
def explaining_memory(name: object) -> Iterator[None]:
    """Turn running out of memory while working on `name` into one line."""
    try:
        yield
    except FacetideError:
        raise
    except Exception as error:
        if isinstance(error, MemoryError) or any(phrase in str(error) for phrase in _NO_MEMORY):
            raise FacetideError(f"{name}: not enough memory. Close other programs, or give a smaller input.") from error
        raise


@contextmanager
def explaining_damage(name: object, message: str) -> Iterator[None]:
    """Turn any error into `message`, since parsers raise almost anything on a damaged file."""
    try:
        with explaining_memory(name):
            yield
    except FacetideError:
        raise
    except Exception as error:
        raise FacetideError(f"{name}: {message}") from error
