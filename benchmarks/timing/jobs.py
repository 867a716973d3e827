"""A job for each verb and medium, as a call and as a command."""

import inspect
import shutil
from dataclasses import dataclass, field
from typing import Any

import facetide

KNOWN = {"from_age": 7, "sex": "female"}
_ADULT = KNOWN | {"from_age": 30}


@dataclass(frozen=True)
class Job:
    verb: str
    inputs: str
    output: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    aim: float | None = None
    """The most that it should take of the first release's time."""
    is_new: bool = False
    """Whether the first release lacks it, or cannot do it on these inputs."""
    size: str | None = None
    """The one size of input that it is timed on, once, because it is long."""

    def call(self) -> None:
        result = getattr(facetide, self.verb)(*self.inputs.split(), **self._arguments)
        if inspect.isgenerator(result):
            list(result)
        shutil.rmtree("cache", ignore_errors=True)

    def words(self) -> list[str]:
        """The arguments of its command."""
        flags = {f"--{name.removesuffix('_age').replace('_', '-')}": value for name, value in self._arguments.items()}
        options = [flag if value is True else f"{flag}={value}" for flag, value in flags.items()]
        return [self.verb, *self.inputs.split(), *options]

    @property
    def _arguments(self) -> dict[str, Any]:
        return self.options | ({"output": self.output} if self.output else {})


_OLD, _OLDER = KNOWN | {"to": 70}, _ADULT | {"to": 70}
_GROOMED = {"portrait": True, "facial_hair": "beard", "glasses": True, "weight": 1, "sex": "male"}
JOBS = {
    "photo": {
        "age": Job("age", "photo.jpg", "out.jpg", _OLD, 1),
        "age --portrait": Job("age", "photo.jpg", "out.jpg", _OLD | {"portrait": True}, is_new=True),
        "age --portrait --glasses ...": Job("age", "photo.jpg", "out.jpg", _OLD | _GROOMED, is_new=True),
        "age --into": Job("age", "photo.jpg", "out.jpg", _OLD | {"into": "other.jpg"}),
        "age --poster": Job("age", "photo.jpg", None, _OLD | {"poster": "out.pdf"}),
        "age --layers": Job("age", "photo.jpg", None, _OLD | {"layers": "out.psd"}, 0.6),
        "transform": Job("transform", "photo.jpg", "out.jpg", _ADULT | {"masculine": 1, "emotion": "happy"}),
        "estimate": Job("estimate", "photo.jpg"),
        "fit": Job("fit", "photo.jpg", "out.glb", KNOWN, 0.6),
        "render": Job("render", "case.facetide", "out.jpg"),
        "morph": Job("morph", "photo.jpg other.jpg", "out/{n}.jpg", aim=0.6),
        "continuum": Job(
            "continuum", "photo.jpg", "out/{n}.jpg", {"away_from": "photos/0.jpg", "toward": "other.jpg", "steps": 3}
        ),
        "symmetrise": Job("symmetrise", "photo.jpg", "out.jpg"),
        "align": Job("align", "photo.jpg", "out.jpg"),
        "mask": Job("mask", "photo.jpg", "out.jpg"),
        "delineate": Job("delineate", "photo.jpg", "out.tem"),
        "demo": Job("demo", "", "demo", size="usual"),
    },
    "photos": {
        "average": Job("average", "photos", "out.jpg", aim=0.6),
        "batch": Job("batch", "jobs.csv", None, {"force": True}, size="usual"),
        "train": Job("train", "labels.csv", "own.npz", {"cache": "cache"}, is_new=True, size="ten times"),
    },
    "clip": {
        "estimate": Job("estimate", "clip.mp4"),
        "track": Job("track", "clip.mp4", "out.npz"),
        "age": Job("age", "clip.mp4", "out.mp4", _OLDER),
        "transform": Job("transform", "clip.mp4", "out.mp4", _ADULT | {"masculine": 1, "level": "dynamics"}),
    },
    "scan": {
        "estimate": Job("estimate", "scan.ply", aim=0.6),
        "fit": Job("fit", "scan.ply", "out.ply", aim=0.6),
        "age": Job("age", "scan.ply", "out.ply", _OLDER, 0.6),
        "transform": Job("transform", "scan.ply", "out.ply", _ADULT | {"masculine": 1}, 0.6),
    },
}
