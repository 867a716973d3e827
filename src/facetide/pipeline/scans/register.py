"""`fit` for scans: the template on the measured surface, and how well it lies there."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import numpy as np

from facetide import __version__
from facetide.arrays import Pixels
from facetide.bundle import Model, load_model
from facetide.cores import both
from facetide.fitting.texture import completed, merge
from facetide.geometry.fields import resize
from facetide.io.files import AnyPath, check_output, check_unnamed_output, writing
from facetide.io.images.photo import PhotoSource, read_photo, write_photo
from facetide.io.meshes.companions import header_contains
from facetide.io.meshes.scan import Scan, UVTexture
from facetide.io.meshes.writing import WRITTEN_SUFFIXES, write_scan
from facetide.io.provenance import MAKER
from facetide.model.colour import to_pixels
from facetide.pipeline.observation import FaceChoice, find
from facetide.pipeline.request import files_among
from facetide.pipeline.scans.scan import ScanSource, find_on_scans
from facetide.registration.views import scan_texture
from facetide.rendering.registration_report import draw_registration

_TEXTURE_SIZE = 1024
_FIRST_FIGURE = "share of the face measured"


@dataclass(frozen=True)
class RegisteredHead:
    """The model's template lying on a scan, and a report of how well it lies there. `fit` returns one for scans."""

    mesh: Scan = field(repr=False)
    """The head, on the first scan and in its unit. The first 468 vertices are the landmarks."""
    report: dict[str, float | None]
    """The figures of STEM_report.json: how much was measured, the distances to the scan, and its unit."""
    picture: Pixels = field(repr=False)
    """STEM_report.png as an RGB array: the scan, the head, their distance and what was measured."""
    description: str
    """How it was made, for the files' metadata."""
    inputs: list[AnyPath | None]
    """The files that `save` will not write over."""
    saved: list[Path] = field(default_factory=list)
    """The files written so far."""

    def save(self, path: AnyPath) -> list[Path]:
        """Write the mesh, and beside it STEM_report.json and STEM_report.png. Returns the files."""
        mesh, figures, picture = _paths(path, self.inputs)
        files = [*write_scan(mesh, self.mesh, self.description, inputs=self.inputs), figures, picture]
        write_photo(read_photo(self.picture), picture, f"{_report_mark(mesh)} {self.description}")
        with writing(figures) as temporary:
            temporary.write_text(json.dumps(self.report, indent=2) + "\n", encoding="utf-8")
        self.saved.extend(files)
        return files


def _report_mark(mesh: Path) -> str:
    """What a report's picture says in its metadata, to tell it from the report of a mesh with another suffix."""
    return f"Report on the {mesh.suffix} file."


def _paths(path: AnyPath, inputs: list[AnyPath | None]) -> list[Path]:
    """The mesh and the two files of its report, checked. These are numbered if the plain names are another result's."""
    mesh, numbers = check_output(path, WRITTEN_SUFFIXES, inputs), count(2)
    picture = mesh.with_name(f"{mesh.stem}_report.png")
    while header_contains(picture, MAKER.encode()) and not (
        mesh.exists() and header_contains(picture, _report_mark(mesh).encode())
    ):
        picture = mesh.with_name(f"{mesh.stem}_report_{next(numbers)}.png")
    figures = check_unnamed_output(picture, inputs).with_suffix(".json")
    is_ours = picture.exists() and header_contains(figures, _FIRST_FIGURE.encode())  # they hold no mark of their own
    return [mesh, (check_output if is_ours else check_unnamed_output)(figures, inputs=inputs), picture]


def fit_scans(
    scans: Sequence[ScanSource],
    photos: Sequence[PhotoSource],
    face: FaceChoice,
    points: AnyPath | None,
    intrinsics: AnyPath | None,
    model: Model | AnyPath | None,
    output: AnyPath | None,
) -> RegisteredHead:
    """Register scans. `points` are on the first scan, and `face` is in the first photo. Photos supply the texture."""
    inputs = files_among([*scans, *photos, points, model])
    if output is not None:
        _paths(output, inputs)
    trained = load_model(model)
    morphable, template = trained.morphable, trained.morphable.template
    observation = find_on_scans(trained, scans, None if photos else face, points, intrinsics)
    fits = [find(trained, photo, None if number else face)[0].fit for number, photo in enumerate(photos)]
    registration, person = observation.registration, (fits[0] if fits else observation.fit).face
    lifted = [fit.with_texture(morphable, _TEXTURE_SIZE).texture for fit in fits]
    texture = merge(template, lifted) if lifted else scan_texture(morphable, registration, _TEXTURE_SIZE)

    def texels() -> Pixels:
        if texture is None:
            return np.zeros((0, 0, 3), np.uint8)
        return resize(to_pixels(completed(morphable, replace(person, texture=texture))), (_TEXTURE_SIZE,) * 2)

    placement, distances, on_face = registration.scans[0].placement, registration.distances(), template.face > 0.5
    picture, image = both(lambda: draw_registration(template, registration, distances), texels)
    uv_texture = UVTexture(image, template.uv, template.triangles)
    report = {
        _FIRST_FIGURE: np.mean(registration.measured[on_face] > 0.5),
        "share of the head measured": np.mean(registration.measured > 0.5),
        "median distance in mm": np.median(distances),
        "mean distance of the face in mm": distances[on_face].mean(),
        "mm per unit": registration.size and registration.millimetres_per_unit,
    }
    mesh = Scan(placement.inverse(registration.vertices), template.triangles, uv_texture=uv_texture)
    head = RegisteredHead(
        replace(mesh, metres_per_unit=observation.scan.metres_per_unit),
        {name: None if value is None else round(float(value), 3) for name, value in report.items()},
        picture,
        f"A 3D head registered to {len(scans)} scan(s) by facetide {__version__}, model {trained.card['id']}.",
        [*inputs, *observation.scan.files],
    )
    if output is not None:
        head.save(output)
    return head
