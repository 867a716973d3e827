"""What the user is told of the work: notes, and progress."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

Progress = Callable[[str, float], None]
"""Told a stage's name and the share of it that is done."""


def silently(stage: str, share: float) -> None:
    """The progress that shows nothing."""


class Note(NamedTuple):
    text: str
    assumed: tuple[str, float, float] | None
    """A face's name, and the age and maleness that it was taken to have."""


_listeners: dict[object, list[Note]] = {}


def tell(message: str, *values: object, assumed: tuple[str, float, float] | None = None) -> None:
    """Log a warning. `noting` gets it however logging is set up."""
    for notes in list(_listeners.values()):
        notes.append(Note(message % values if values else message, assumed))
    logging.getLogger("facetide").warning(message, *values, stacklevel=2)


@contextmanager
def noting() -> Iterator[list[Note]]:
    """Collects the notes of all threads."""
    key = object()
    try:
        yield _listeners.setdefault(key, [])
    finally:
        del _listeners[key]
