"""What runs in a worker process. It imports little at first, so that it is soon deaf to Ctrl-C."""

import gc
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from facetide.notes import noting

_SECONDS_TO_TIDY = 2
_call: Callable[[Any], Any]


def start(lifeline: Connection, folder: str | None) -> None:
    """Set the process up. `lifeline` is a pipe that ends when the parent does, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # an interrupt lets a half-written file be removed
    for descriptor in 1, 2:  # notes and errors travel with the answers
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    if folder is not None:
        os.chdir(folder)
    threading.Thread(target=_end_with, args=[lifeline], daemon=True).start()


def _end_with(lifeline: Connection) -> None:
    with suppress(OSError):  # as Windows reports the end
        lifeline.poll(None)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_SECONDS_TO_TIDY)
    os._exit(1)


def load(function: bytes) -> str | None:
    """Keep the pickled function for `answer`. Returns why it could not be loaded, if so."""
    from facetide.workers.calls import Failure, guarded

    global _call
    try:
        _call = guarded(pickle.loads(function), one_core=True)
    except Exception as error:
        return Failure.of(error).cause
    gc.freeze()  # loky may collect garbage after each item, and need not search the modules for it
    return None


def answer(item: bytes) -> bytes:
    """The pickled result for a pickled item, with the notes that it gave rise to."""
    with noting() as notes:
        result = _call(pickle.loads(item))
    return pickle.dumps((result, [note.text for note in notes]))
