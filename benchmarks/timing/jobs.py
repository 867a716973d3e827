"""A job for each verb and medium, as a call and as a command. Run as a program, it times one call."""

import inspect
import logging
import shutil
import sys
from dataclasses import dataclass, field
from typing import Any

import facetide
from timing.measures import PROGRAM, warm

KNOWN = {"from_age": 7, "sex": "female"}
_ADULT = KNOWN | {"from_age": 30}


@dataclass(frozen=True)
class Job:
    verb: str
    inputs: str
    output: str | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def call(self) -> None:
        result = getattr(facetide, self.verb)(*self.inputs.split(), **self._arguments)
        if inspect.isgenerator(result):
            list(result)
        shutil.rmtree("cache", ignore_errors=True)

    def command(self) -> list[str]:
        flags = {f"--{name.removesuffix('_age').replace('_', '-')}": value for name, value in self._arguments.items()}
        options = [flag if value is True else f"{flag}={value}" for flag, value in flags.items()]
        return [str(PROGRAM), self.verb, *self.inputs.split(), *options]

    @property
    def _arguments(self) -> dict[str, Any]:
        return self.options | ({"output": self.output} if self.output else {})


JOBS = {
    "photo": {
        "estimate": Job("estimate", "photo.jpg"),
        "age": Job("age", "photo.jpg", "out.jpg", KNOWN | {"to": 70}),
        "age --portrait": Job("age", "photo.jpg", "out.jpg", KNOWN | {"to": 70, "portrait": True}),
        "age --into": Job("age", "photo.jpg", "out.jpg", KNOWN | {"to": 70, "into": "other.jpg"}),
        "age --poster": Job("age", "photo.jpg", None, KNOWN | {"to": 70, "poster": "out.pdf"}),
        "age --layers": Job("age", "photo.jpg", None, KNOWN | {"to": 70, "layers": "out.psd"}),
        "transform": Job("transform", "photo.jpg", "out.jpg", _ADULT | {"masculine": 1, "emotion": "happy"}),
        "fit": Job("fit", "photo.jpg", "out.glb", KNOWN),
        "render": Job("render", "case.facetide", "out.jpg"),
        "morph, 11 steps": Job("morph", "photo.jpg other.jpg", "out/{n}.jpg"),
        "continuum, 11 steps": Job(
            "continuum", "photo.jpg", "out/{n}.jpg", {"away_from": "photos/0.jpg", "toward": "other.jpg"}
        ),
        "symmetrise": Job("symmetrise", "photo.jpg", "out.jpg"),
        "align": Job("align", "photo.jpg", "out.jpg"),
        "mask": Job("mask", "photo.jpg", "out.jpg"),
        "delineate": Job("delineate", "photo.jpg", "out.tem"),
        "demo, which has no input": Job("demo", "", "demo"),
    },
    "photos": {
        "average": Job("average", "photos", "out.jpg"),
        "batch": Job("batch", "jobs.csv", None, {"force": True}),
        "train": Job("train", "labels.csv", "own.npz", {"cache": "cache"}),
    },
    "clip": {
        "estimate": Job("estimate", "clip.mp4"),
        "track": Job("track", "clip.mp4", "out.npz"),
        "age": Job("age", "clip.mp4", "out.mp4", _ADULT | {"to": 70}),
        "transform": Job("transform", "clip.mp4", "out.mp4", _ADULT | {"masculine": 1, "level": "dynamics"}),
    },
    "scan": {
        "estimate": Job("estimate", "scan.ply"),
        "fit": Job("fit", "scan.ply", "out.ply"),
        "age": Job("age", "scan.ply", "out.ply", _ADULT | {"to": 70}),
        "transform": Job("transform", "scan.ply", "out.ply", _ADULT | {"masculine": 1}),
    },
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    medium, name, repeats = sys.argv[1:]
    print(warm(JOBS[medium][name].call, int(repeats)))
