"""A program that reads which call to make, a line at a time, and prints its seconds.

It keeps to the public names, so that it also runs in an install of an earlier release.
"""

import json
import logging
import os
import sys
from dataclasses import replace

from PIL import Image

import facetide
from timing.jobs import JOBS, KNOWN
from timing.measures import seconds


def _further_age() -> float:
    first, second = facetide.age("photo.jpg", (60, 70), **KNOWN)
    first.to_array()
    return seconds(second.to_array)


_OTHERS = {
    "further age": _further_age,
    "large age": lambda: seconds(replace(JOBS["photo"]["age"], inputs="large.jpg").call),
    "large copy": lambda: seconds(lambda: Image.open("large.jpg").save("out.jpg", quality=95, subsampling=0)),
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for medium, name, folder in map(json.loads, sys.stdin):
        os.chdir(folder)
        print(seconds(JOBS[medium][name].call) if medium else _OTHERS[name](), flush=True)
