"""Run as a program in a folder of inputs, it times the commonest calls and prints their seconds as JSON.

It keeps to the public names, so that it also runs in an install of an earlier release.
"""

import inspect
import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count

from PIL import Image

import facetide
from timing.jobs import JOBS, KNOWN
from timing.measures import warm


def calls() -> Iterator[tuple[str, Callable[[], object]]]:
    """Each call that this install can make."""
    photo, ages = JOBS["photo"], count(50, 0.25)
    has_portraits = "portrait" in inspect.signature(facetide.age).parameters
    yield "age", photo["age"].call
    pictures = iter(facetide.age("photo.jpg", "50..85", **KNOWN))
    yield "age, each further age", lambda: next(pictures).to_array()
    if has_portraits:
        yield "age --portrait", photo["age --portrait"].call
    for name in "age --into", "fit", "age --layers":
        yield name, photo[name].call
    yield "age, a scan", JOBS["scan"]["age"].call
    yield "age, 48 megapixels", replace(photo["age"], inputs="large.jpg").call
    yield "Pillow's copy, 48 megapixels", lambda: Image.open("large.jpg").save("out.jpg", quality=95, subsampling=0)
    sitting = facetide.sitting("photo.jpg", **KNOWN)
    yield "preview", lambda: sitting.preview(next(ages))
    if has_portraits:
        portraits = sitting.styled(portrait=True)
        yield "preview, portrait", lambda: portraits.preview(next(ages))
    yield "preview, in a host", lambda: sitting.preview(next(ages), "other.jpg")
    yield "preview, 3D head", lambda: sitting.turned(next(ages), 30)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print(json.dumps({name: warm(call, 9) for name, call in calls()}))
