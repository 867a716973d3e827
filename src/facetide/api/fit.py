"""A textured 3D head from one or more photos of a person."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from facetide import __version__
from facetide.arrays import Floats, Indices, Pixels
from facetide.bundle import Model, load_model
from facetide.cores import one_blas_thread
from facetide.errors import UsageError
from facetide.fitting.texture import completed, merge
from facetide.io.files import AnyPath, check_output
from facetide.io.meshes.reading import is_scan
from facetide.io.meshes.writing import MESH_SUFFIXES, write_mesh
from facetide.model.colour import to_pixels
from facetide.pipeline.observation import FaceChoice, find, pooled
from facetide.pipeline.options import AgedPhoto, maleness, photo_age, several, with_age
from facetide.pipeline.request import files_among
from facetide.pipeline.scans.register import RegisteredHead, fit_scans
from facetide.registration.conform import without_nostrils

_TEXTURE_SIZE = 1024


@dataclass(frozen=True)
class Head:
    vertices: Floats
    """(V, 3) millimetres: x to the person's left, y up, z forward. The first 468 are the landmarks."""
    triangles: Indices
    uv: Floats
    """(V, 2) in 0..1, v down."""
    texture: Pixels
    description: str
    inputs: list[AnyPath | None]
    saved: list[Path] = field(default_factory=list)
    """The files written so far."""

    def save(self, path: AnyPath) -> list[Path]:
        mesh = self.vertices, self.triangles, self.uv, self.texture
        files = write_mesh(path, *mesh, self.description, inputs=self.inputs)
        self.saved.extend(files)
        return files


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
    views, start, male = [with_age(photo) for photo in several(photos)], photo_age(from_age), maleness(sex)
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
    trained = load_model(model)
    sightings = find(trained, views[0][0], face, points)
    if len(sightings) > 1:
        raise UsageError(f"{sightings[0].photo.name}: a head is fitted to one face. Choose one by its number.")
    first = sightings[0].aging(start if views[0][1] is None else views[0][1], male)
    sightings += [find(trained, source)[0] for source, _ in views[1:]]
    others = [
        seen.aging(first.age if years is None else years, first.male)
        for seen, (_, years) in zip(sightings, views, strict=True)
    ]
    morphable, trend = trained.morphable, trained.aging.trend
    texture = merge(morphable.template, [seen.fit.with_texture(morphable, _TEXTURE_SIZE).texture for seen in sightings])
    person = replace(pooled(sightings, [first, *others[1:]]).face, texture=texture)
    head = Head(
        without_nostrils(morphable, person.vertices(morphable))
        * np.exp(trend.at(trend.log_size, first.age, first.male)),
        morphable.template.triangles,
        morphable.template.uv,
        to_pixels(completed(morphable, person)),
        f"A 3D head fitted to {len(views)} photo(s) by facetide {__version__}, model {trained.card['id']}.",
        inputs,
    )
    if output is not None:
        head.save(output)
    return head
