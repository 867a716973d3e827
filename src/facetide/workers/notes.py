"""Collecting the notes that the user is given."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

_log = logging.getLogger("facetide")


@contextmanager
def noting() -> Iterator[list[logging.LogRecord]]:
    """They are still shown: with a handler in place of this filter, Python would stop printing them by default."""
    records: list[logging.LogRecord] = []

    def keep(record: logging.LogRecord) -> bool:
        records.append(record)
        return True

    _log.addFilter(keep)
    try:
        yield records
    finally:
        _log.removeFilter(keep)
