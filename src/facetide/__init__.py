"""Age progression of faces with a 3D morphable model. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from facetide.errors import FacetideError, NoFaceError, UsageError

if TYPE_CHECKING:
    from facetide.api.age import age
    from facetide.api.demo import demo
    from facetide.api.estimate import estimate, estimate_all
    from facetide.api.fit import fit
    from facetide.api.train import train
    from facetide.api.train_motion import train_motion
    from facetide.api.transform import transform
    from facetide.batches.run import batch
    from facetide.bundle import load_model
    from facetide.cases.case import new_case, open_case
    from facetide.cases.render import render
    from facetide.cases.sitting import sitting
    from facetide.handouts.layers import layers
    from facetide.handouts.poster import poster
    from facetide.handouts.report import report
    from facetide.pipeline.clips.track import track
    from facetide.stimuli.composites import average, morph, symmetrise
    from facetide.stimuli.difference import continuum
    from facetide.stimuli.preparation import align, delineate, mask

__version__ = "0.1.0"
__all__ = [
    "FacetideError",
    "NoFaceError",
    "UsageError",
    "age",
    "align",
    "average",
    "batch",
    "continuum",
    "delineate",
    "demo",
    "estimate",
    "estimate_all",
    "fit",
    "layers",
    "load_model",
    "mask",
    "morph",
    "new_case",
    "open_case",
    "poster",
    "render",
    "report",
    "sitting",
    "symmetrise",
    "track",
    "train",
    "train_motion",
    "transform",
]
_HOMES = {
    "age": "api.age",
    "align": "stimuli.preparation",
    "average": "stimuli.composites",
    "batch": "batches.run",
    "continuum": "stimuli.difference",
    "delineate": "stimuli.preparation",
    "demo": "api.demo",
    "estimate": "api.estimate",
    "estimate_all": "api.estimate",
    "fit": "api.fit",
    "layers": "handouts.layers",
    "load_model": "bundle",
    "mask": "stimuli.preparation",
    "morph": "stimuli.composites",
    "new_case": "cases.case",
    "open_case": "cases.case",
    "poster": "handouts.poster",
    "render": "cases.render",
    "report": "handouts.report",
    "sitting": "cases.sitting",
    "symmetrise": "stimuli.composites",
    "track": "pipeline.clips.track",
    "train": "api.train",
    "train_motion": "api.train_motion",
    "transform": "api.transform",
}


def __getattr__(name: str) -> Any:
    """Import a verb when it is first used, so that `facetide --help` loads no numerical library."""
    if name not in _HOMES:
        raise AttributeError(f"module 'facetide' has no attribute {name!r}")
    return getattr(import_module(f"facetide.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
