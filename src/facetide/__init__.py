"""Age progression of faces with a 3D morphable model. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from facetide.errors import FacetideError, NoFaceError, UsageError

if TYPE_CHECKING:
    from facetide.api.age import age
    from facetide.api.batches.batch import batch
    from facetide.api.cases.case import new_case, open_case
    from facetide.api.cases.render import render
    from facetide.api.cases.sitting import sitting
    from facetide.api.clips.track import track
    from facetide.api.demo import demo
    from facetide.api.estimate import estimate, estimate_all
    from facetide.api.fit import fit
    from facetide.api.handouts.layers import layers
    from facetide.api.handouts.poster import poster
    from facetide.api.handouts.report import report
    from facetide.api.research.composites import average, morph, symmetrise
    from facetide.api.research.difference import continuum
    from facetide.api.research.preparation import align, delineate, mask
    from facetide.api.train import train
    from facetide.api.train_motion import train_motion
    from facetide.api.transform import transform
    from facetide.bundle import load_model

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
    "align": "api.research.preparation",
    "average": "api.research.composites",
    "batch": "api.batches.batch",
    "continuum": "api.research.difference",
    "delineate": "api.research.preparation",
    "demo": "api.demo",
    "estimate": "api.estimate",
    "estimate_all": "api.estimate",
    "fit": "api.fit",
    "layers": "api.handouts.layers",
    "load_model": "bundle",
    "mask": "api.research.preparation",
    "morph": "api.research.composites",
    "new_case": "api.cases.case",
    "open_case": "api.cases.case",
    "poster": "api.handouts.poster",
    "render": "api.cases.render",
    "report": "api.handouts.report",
    "sitting": "api.cases.sitting",
    "symmetrise": "api.research.composites",
    "track": "api.clips.track",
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
