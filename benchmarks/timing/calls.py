"""The commonest calls. Run as a program in a folder of inputs, it prints the seconds of one.

It keeps to the public names, so that it also runs in an install of an earlier release.
"""

import logging
import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from PIL import Image

import facetide
from timing.jobs import JOBS, KNOWN
from timing.measures import warm

Call = Callable[[], object]


def _further_age() -> Call:
    pictures = iter(facetide.age("photo.jpg", "50..85", **KNOWN))
    return lambda: next(pictures).to_array()


def _preview(method: str, *more: object, **look: object) -> Call:
    draw, ages = getattr(facetide.sitting("photo.jpg", **KNOWN).styled(**look), method), count(50)
    return lambda: draw(next(ages), *more)


def _copy() -> None:
    Image.open("large.jpg").save("out.jpg", quality=95, subsampling=0)


CALLS: dict[str, Callable[[], Call]] = {
    "age": lambda: JOBS["photo"]["age"].call,
    "age --portrait": lambda: JOBS["photo"]["age --portrait"].call,
    "age, each further age": _further_age,
    "age --into": lambda: JOBS["photo"]["age --into"].call,
    "age --layers": lambda: JOBS["photo"]["age --layers"].call,
    "fit": lambda: JOBS["photo"]["fit"].call,
    "age, a scan": lambda: JOBS["scan"]["age"].call,
    "age, 48 megapixels": lambda: replace(JOBS["photo"]["age"], inputs="large.jpg").call,
    "Pillow's copy, 48 megapixels": lambda: _copy,
    "preview": lambda: _preview("preview"),
    "preview, portrait": lambda: _preview("preview", portrait=True),
    "preview, in a host": lambda: _preview("preview", "other.jpg"),
    "preview, 3D head": lambda: _preview("turned", 30),
}
"""What prepares each."""

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    name, repeats = sys.argv[1:]
    print(warm(CALLS[name](), int(repeats)))
