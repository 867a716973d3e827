"""The command line: a thin caller of the public verbs."""

import gc
import logging
import os
import signal
import sys
import warnings
from contextlib import suppress
from typing import Any

from facetide.errors import FacetideError, UsageError

STOPPED = 130


def main() -> None:
    """Run the command line. Exit status: 0 done, 1 an input failed, 2 wrong usage, 130 stopped by a signal."""
    gc.set_threshold(100_000)  # the imports make that many objects, and no garbage
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # or its idle threads spin for the first 2^28 cycles
    os.environ["PYTHONSAFEPATH"] = "1"  # or the processes that loky starts would import scripts from this folder
    signals = _interrupt_on_signals()
    _prepare_streams()
    logging.basicConfig(format="%(message)s", handlers=[_ToStderr()])
    try:
        status, message = _run()
    except BaseException:
        if not signals:  # a library may have turned the interrupt into any other error
            raise
        status = STOPPED
    if signals and status:
        status, message = STOPPED, "stopped. Finished files are kept, and no file is half written."
    if message:
        _say(f"facetide: {message}")
        with suppress(OSError):  # or Python would fail again on what it could not print
            sys.stdout.close()
    gc.freeze()  # or Python would search every object for garbage on its way out
    sys.exit(status)


def _run() -> tuple[int, str]:
    from click import ClickException

    from facetide.cli.verbs import app

    try:
        return app(standalone_mode=False) or 0, ""
    except FacetideError as error:
        return 2 if isinstance(error, UsageError) else 1, str(error)
    except ClickException as error:
        message = error.format_message()
        return error.exit_code, message + "." * (not message.endswith((".", "?", ")"))) + " See --help."
    except OSError as error:  # inputs and outputs have their own messages
        from tempfile import gettempdir

        where = error.filename or f"stdout, or the temporary folder {gettempdir()}"
        return 1, f"{where}: {error.strerror or error}. Check its space and permissions."


def _interrupt_on_signals() -> list[int]:
    """Make SIGTERM and SIGHUP stop the work as tidily as Ctrl-C does. Returns the list that gathers the signals."""
    received = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    for number in (getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, interrupt)
    return received


def _prepare_streams() -> None:
    """Set stdout to print files' names as the file system holds them, a line at a time, and quieten the libraries."""
    stdout: Any
    stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))  # noqa: PTH123, SIM115
    stdout.reconfigure(
        encoding=sys.getfilesystemencoding(), errors=sys.getfilesystemencodeerrors(), line_buffering=True
    )
    sys.stdout = stdout
    # LiteRT and the codecs print remarks of their own. The command owns its process, so it can drop them.
    warnings.filterwarnings("ignore", module="PIL")
    if sys.__stderr__:
        sys.stderr = os.fdopen(os.dup(2), "w", 1, sys.__stderr__.encoding, "backslashreplace")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _say(line: str) -> None:
    """Print a line to the current stderr, which a progress bar replaces while it runs."""
    with suppress(OSError):
        print(line, file=sys.stderr)


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.name == "facetide":
            _say(self.format(record))
