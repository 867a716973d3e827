"""A textured 3D head from one or more photos of a person."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from facetide import __version__
from facetide.arrays import Floats, Indices, Pixels
from facetide.bundle import Model
from facetide.cores import both, each
from facetide.errors import UsageError
from facetide.fitting.shading import with_shading
from facetide.fitting.texture import completed, merge
from facetide.io.files import AnyPath
from facetide.io.images.photo import PhotoSource
from facetide.io.meshes.writing import write_mesh
from facetide.model.colour import to_pixels
from facetide.model.skull import whole_head
from facetide.pipeline.observation import FaceChoice, find, pooled
from facetide.registration.conform import without_nostrils
from facetide.settings.record import Settings

_TEXTURE_SIZE = 1024


@dataclass(frozen=True)
class Head:
    """What `fit` returns for photos: a closed, textured mesh. The back of the head is a guess.

    Attributes:
        vertices: (V, 3) millimetres: x to the person's left, y up, z forward. The first 468 are the landmarks.
        triangles: (T, 3), anticlockwise from outside, and the same for every head of one model.
        uv: (V, 2) from 0 to 1, with v down.
        texture: An 8-bit RGB image, with the light divided out.
        saved: The files written so far.
    """

    vertices: Floats = field(repr=False)
    triangles: Indices = field(repr=False)
    uv: Floats = field(repr=False)
    texture: Pixels = field(repr=False)
    description: str
    inputs: list[AnyPath | None]
    saved: list[Path] = field(default_factory=list)

    def save(self, path: AnyPath) -> list[Path]:
        """Write a .glb, .obj or .ply, and return the files."""
        mesh = self.vertices, self.triangles, self.uv, self.texture
        files = write_mesh(path, *mesh, self.description, inputs=self.inputs)
        self.saved.extend(files)
        return files


def fit_head(
    model: Model,
    photos: list[tuple[PhotoSource, float | None]],
    known: Settings,
    face: FaceChoice,
    points: AnyPath | None,
    inputs: list[AnyPath | None],
) -> Head:
    """The head that all the photos agree on, each at its own age or else the first's."""
    (source, age), *more = photos
    faces = find(model, source, face, points)
    if len(faces) > 1:
        raise UsageError(f"{faces[0].photo.name}: a head is fitted to one face. Choose one by its number.")
    agings = [first := faces[0].aging(known.from_age if age is None else age, known.male)]
    for source, age in more:
        faces.append(find(model, source)[0])
        agings.append(faces[-1].aging(first.age if age is None else age, first.male))
    morphable, template, trend = model.morphable, model.morphable.template, model.aging.trend
    fits = [one.fit for one in faces]
    textures, shaped = both(
        lambda: each(lambda fit: fit.with_texture(morphable, _TEXTURE_SIZE).texture, fits),
        lambda: with_shading(morphable, pooled(faces, agings).face, fits, [one.face for one in agings]),
    )
    person = replace(shaped, texture=merge(template, textures))
    size = np.exp(trend.at(trend.log_size, first.age, first.male))
    skin, head = both(
        lambda: to_pixels(completed(morphable, person)),
        lambda: whole_head(morphable, without_nostrils(morphable, person.vertices(morphable))),
    )
    description = f"A 3D head fitted to {len(photos)} photo(s) by facetide {__version__}, model {model.card['id']}."
    return Head(head.vertices * size, head.triangles, head.uv, skin, description, inputs)
