"""What the user is told of the work: notes, which results carry as data, and progress."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

Progress = Callable[[str, float], None]
"""A function that is told a stage's name, and the share of it that is done."""
Role = Literal["subject", "also", "relative"]
"""Whose face it is: the one to change, the same person's in another photo, or a relative's."""


def silently(stage: str, share: float) -> None:
    """The progress that shows nothing."""


@dataclass(frozen=True)
class Note:
    """Something that the user should know about a result. Its subclasses hold their facts as fields too.

    Attributes:
        text: One line in English, as it is logged.
    """

    text: str


@dataclass(frozen=True)
class Estimated(Note):
    """The age or the sex of a face was not given, and so was estimated.

    Attributes:
        role: "subject" for a face that is changed, or else "also" or "relative".
        age: The age that was used, or None if it was given.
        male: The probability of being male that was used, or None if the sex was given.
    """

    role: Role
    age: float | None
    male: float | None


@dataclass(frozen=True)
class LargestFace(Note):
    """None of several faces was chosen, so the largest was taken.

    Attributes:
        number: Its number, as the option `face` takes it.
        count: How many faces there are.
    """

    number: int
    count: int


_collecting: ContextVar["Notes | None"] = ContextVar("notes", default=None)


class Notes(list[Note]):
    """The notes of one job. They also reach the job within which this list was made."""

    def __init__(self) -> None:
        self._outer = _collecting.get()

    def add(self, note: Note) -> None:
        self.append(note)
        if self._outer is not None:
            self._outer.add(note)


def tell(note: Note | str, *values: object) -> None:
    """Add a note to the job in hand, and log it as a warning. Text is formatted with `%` and the values."""
    if isinstance(note, str):
        note = Note(note % values if values else note)
    if (notes := _collecting.get()) is not None:
        notes.add(note)
    logging.getLogger("facetide").warning("%s", note.text, stacklevel=2)


@contextmanager
def noting(notes: Notes | None = None) -> Iterator[Notes]:
    """Collect what this thread tells, however logging is set up, in the given list or a new one."""
    notes = Notes() if notes is None else notes
    token = _collecting.set(notes)
    try:
        yield notes
    finally:
        _collecting.reset(token)
