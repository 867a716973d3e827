"""A textured 3D head from one or more photos of a person."""

from typing import Any

from facetide.bundle import Model, load_model
from facetide.cores import one_blas_thread
from facetide.errors import UsageError
from facetide.io.files import AnyPath, check_output
from facetide.io.meshes.recognition import is_scan
from facetide.io.meshes.writing import MESH_SUFFIXES
from facetide.pipeline.head import Head, fit_head
from facetide.pipeline.observation import FaceChoice
from facetide.pipeline.request import files_among
from facetide.pipeline.scans.register import RegisteredHead, fit_scans
from facetide.settings.ages import AgedPhoto, with_age
from facetide.settings.kinds import several
from facetide.settings.record import Settings


@one_blas_thread()
def fit(
    photos: AgedPhoto | list[AgedPhoto],
    *,
    from_age: float | str | None = None,
    sex: str | None = None,
    face: FaceChoice = None,
    points: AnyPath | None = None,
    intrinsics: AnyPath | None = None,
    model: Model | AnyPath | None = None,
    output: AnyPath | None = None,
) -> Head | RegisteredHead:
    """A textured 3D head from photos of one person, or registered to their scans.

    The head has the first photo's expression. A photo has no scale, so it gets the usual size for its age and sex.
    `face` and `points` are those of the first input.

    Args:
        photos: One or more photos or scans. `(photo, age)` gives a photo its own age.
        from_age: The age in the first photo. None estimates it.
        sex: "female" or "male". None estimates it.
        face: Which face, counted from the left, from 1. None takes the largest.
        points: A file of landmarks that pick, find or correct the face.
        intrinsics: The camera of depth images: "fx,fy,cx,cy", or a file.
        model: A `Model` or its file. None is the bundled one.
        output: A .glb, .obj or .ply to save it as.

    Returns:
        A `Head`, or a `RegisteredHead` if any input is a scan.
    """
    views, known = [with_age(photo) for photo in several(photos)], Settings.checked(from_age=from_age, sex=sex)
    if not views:
        raise UsageError("no photo was given. Name at least one.")
    scans: list[Any] = [source for source, _ in views if is_scan(source, intrinsics)]
    if scans:
        textures = [source for source, _ in views if not is_scan(source, intrinsics)]
        return fit_scans(scans, textures, face, points, intrinsics, model, output)
    if intrinsics is not None:
        raise UsageError("intrinsics are for depth images, which have one channel of 16 bits. Leave them out.")
    inputs = files_among([points, model, *(source for source, _ in views)])
    if output is not None:
        check_output(output, MESH_SUFFIXES, inputs)
    head = fit_head(load_model(model), views, known, face, points, inputs)
    if output is not None:
        head.save(output)
    return head
