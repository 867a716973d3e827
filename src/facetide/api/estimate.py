"""How old a face looks."""

from facetide.bundle import Model, load_model
from facetide.errors import UsageError
from facetide.estimation.estimator import Estimate
from facetide.io.files import AnyPath
from facetide.io.images.photo import PhotoSource
from facetide.io.meshes.recognition import is_scan
from facetide.io.video.reading import is_clip
from facetide.pipeline.observation import FaceChoice, find, mean_estimate


def _estimates(model: Model, source: PhotoSource, face: FaceChoice, points: AnyPath | None = None) -> list[Estimate]:
    if is_scan(source):
        from facetide.pipeline.scans.scan import estimate_scan  # it needs SciPy, which a photo does not

        return [estimate_scan(model, source, face, points)]  # type: ignore[arg-type]
    if not is_clip(source):
        return [observation.estimate for observation in find(model, source, face, points)]
    if points is not None:
        raise UsageError(f"{source!s}: points mark a photo. Leave them out, or export a frame with `facetide track`.")
    from facetide.pipeline.clips.people import first_seen  # nor does a photo need the tracker

    return [mean_estimate(views) for views in first_seen(model, str(source), face)]


def estimate(
    photo: PhotoSource, *, face: FaceChoice = None, points: AnyPath | None = None, model: Model | AnyPath | None = None
) -> Estimate:
    """How old and how male one face looks.

    Args:
        photo: The path of a photo, a clip or a scan. A photo may also be bytes, a Pillow image or an RGB array.
        face: Which face, from 1: from the left, or in a clip in order of appearance. None takes the largest.
        points: A file of landmarks that pick, find or correct the face.
        model: A `Model` or its file. None is the bundled one.

    Returns:
        An `Estimate`: the `age`, an 80% interval from `low` to `high`, and the probability `male`.
    """
    estimates = _estimates(load_model(model), photo, face, points)
    if len(estimates) > 1:
        raise UsageError("estimate answers for one face. Use estimate_all for every face.")
    return estimates[0]


def estimate_all(photo: PhotoSource, *, model: Model | AnyPath | None = None) -> list[Estimate]:
    """How old and how male each face looks.

    Args:
        photo: The path of a photo, a clip or a scan. A photo may also be bytes, a Pillow image or an RGB array.
        model: A `Model` or its file. None is the bundled one.

    Returns:
        An `Estimate` for each face, from left to right, or in a clip in order of appearance.
    """
    return _estimates(load_model(model), photo, "all")
