"""A worker process. It reads a function and then items from stdin, and answers each on stdout. All are pickles."""

import os
import pickle
import signal
import time
from contextlib import suppress
from queue import SimpleQueue

from facetide.notes import noting
from facetide.workers.background import in_background
from facetide.workers.calls import Failure, guarded

_SECONDS_TO_TIDY = 3


def _listen(requests: SimpleQueue[bytes]) -> None:
    """The pipe ends when the parent does, however it ends. An interrupt lets a half-written file be removed."""
    with suppress(EOFError, OSError, pickle.UnpicklingError), open(0, "rb", closefd=False) as pipe:
        while True:
            requests.put(pickle.load(pipe))
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_SECONDS_TO_TIDY)
    os._exit(1)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a library's print is not taken for an answer
    requests: SimpleQueue[bytes] = SimpleQueue()
    in_background(_listen, requests)

    def answer(message: object) -> None:
        pickle.dump(message, answers)
        answers.flush()

    try:
        call = guarded(pickle.loads(requests.get()), one_core=True)
    except Exception as error:
        return answer(Failure.of(error).cause)
    answer(None)
    while True:
        item = pickle.loads(requests.get())
        with noting() as notes:
            result = call(item)
        answer(pickle.dumps((result, [note.text for note in notes])))


if __name__ == "__main__":
    serve()
