"""Age progression of faces with a 3D morphable model. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from facetide.errors import FacetideError, NoFaceError, UsageError

if TYPE_CHECKING:
    from facetide.api.age import age
    from facetide.api.batch import batch
    from facetide.api.case import new_case, open_case
    from facetide.api.composites import average, morph, symmetrise
    from facetide.api.demo import demo
    from facetide.api.difference import continuum
    from facetide.api.estimate import estimate, estimate_all
    from facetide.api.fit import fit
    from facetide.api.layers import layers
    from facetide.api.poster import poster
    from facetide.api.preparation import align, delineate, mask
    from facetide.api.render import render
    from facetide.api.report import report
    from facetide.api.sitting import sitting
    from facetide.api.track import track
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
_HOMES = {"estimate_all": "api.estimate", "load_model": "bundle", "new_case": "api.case", "open_case": "api.case"}
_HOMES |= dict.fromkeys(("average", "morph", "symmetrise"), "api.composites") | {"continuum": "api.difference"}
_HOMES |= dict.fromkeys(("align", "delineate", "mask"), "api.preparation")


def __getattr__(name: str) -> Any:
    """Import a verb when it is first used, so that `facetide --help` loads no numerical library."""
    if name not in __all__:
        raise AttributeError(f"module 'facetide' has no attribute {name!r}")
    return getattr(import_module(f"facetide.{_HOMES.get(name, f'api.{name}')}"), name)


def __dir__() -> list[str]:
    return __all__
