"""A textured 3D head from one or more photos of a person."""

from typing import Any

from facetide.bundle import Model, load_model
from facetide.cores import one_blas_thread
from facetide.errors import UsageError
from facetide.io.files import AnyPath, check_output
from facetide.io.meshes.reading import is_scan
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
    """The head with the first photo's expression, and the light divided out of its texture.

    A photo has no scale, so the head gets the usual size for its age and sex.
    `face` and `points` are the first photo's. If any input is a scan, it is registered: see docs/scans.md.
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
