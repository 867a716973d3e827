"""The command line: a thin caller of the public verbs."""

import logging
import signal
import sys

from facetide.cli.verbs import app
from facetide.errors import FacetideError, UsageError


def main() -> None:
    """Exit status: 0 done, 1 an input failed, 2 wrong usage."""
    logging.basicConfig(format="%(message)s", handlers=[_ToStderr()])
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a half-written file is removed
    try:
        app()
    except FacetideError as error:
        print(f"facetide: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)


class _ToStderr(logging.Handler):
    """Looks up stderr for each line, since a progress bar replaces it while it runs."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.name == "facetide":
            print(self.format(record), file=sys.stderr)
