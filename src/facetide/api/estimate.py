"""How old a face looks."""

from facetide.api.sightings import FaceChoice, find
from facetide.attributes.estimator import Estimate
from facetide.bundle import Model, load_model
from facetide.errors import UsageError
from facetide.io.files import AnyPath
from facetide.io.photo import PhotoSource


def estimate(
    photo: PhotoSource, *, face: FaceChoice = None, points: AnyPath | None = None, model: Model | AnyPath | None = None
) -> Estimate:
    """The age of one face, with an 80% interval, and the probability that it looks male."""
    sightings = find(load_model(model), photo, face, points)
    if len(sightings) > 1:
        raise UsageError("estimate answers for one face. Use estimate_all for every face.")
    return sightings[0].estimate


def estimate_all(photo: PhotoSource, *, model: Model | AnyPath | None = None) -> list[Estimate]:
    """The estimate of every face, from left to right."""
    return [sighting.estimate for sighting in find(load_model(model), photo, "all")]
