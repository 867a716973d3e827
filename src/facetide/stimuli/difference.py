"""Moving a face along the difference of two faces, or of two groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from facetide.attributes.prototype import Prototype, difference
from facetide.bundle import Model
from facetide.cores import one_blas_thread
from facetide.errors import UsageError
from facetide.io.files import AnyPath
from facetide.io.images.photo import Photo, PhotoSource
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.change import Change
from facetide.pipeline.changes import scaled
from facetide.pipeline.observation import FaceChoice, FaceObservation, find
from facetide.pipeline.request import Difference
from facetide.rendering.photo import PhotoRenderer
from facetide.settings.kinds import Amount, number_between, several
from facetide.settings.options import taking
from facetide.settings.record import MOST_AMOUNT, Settings
from facetide.settings.stimuli import FINISHING
from facetide.stimuli.marked_photos import MarkedPhoto, Photos, files_of, inputs_of, marked_photos, points_beside
from facetide.stimuli.stimuli import Setup, Stimuli, Stimulus, steps_between


def prototype(model: Model, group: Sequence[MarkedPhoto]) -> Prototype:
    """The average shape and colour of a group."""
    return Prototype.of(model.morphable, (member.face(model).fit for member in group))


@one_blas_thread()
def difference_of(model: Model, away_from: Photos, toward: Photos, detect: bool) -> Difference:
    """The Change from the prototype of one group to that of another."""
    if not several(away_from) or not several(toward):
        raise UsageError("a difference has two ends. Give both --away-from and --toward.")
    start, end = marked_photos(away_from, detect), marked_photos(toward, detect)
    change = difference(model.morphable, prototype(model, start), prototype(model, end))
    return Difference(change, f"difference of {len(start)} and {len(end)} faces", files_of(start + end))


@dataclass(frozen=True)
class Canvas:
    """A face that takes any number of changes, in its own photo."""

    observation: FaceObservation

    @one_blas_thread()
    def changed(self, change: Change) -> tuple[Photo, Landmarks]:
        """The photo with a change drawn in, and the landmarks where it moves them."""
        fit, face = self.observation.fit, self.observation.landmarks
        vertices = fit.face.vertices(self.observation.model.morphable)[: topology.COUNT]
        moves = fit.scene.project(vertices + change.displacement[: topology.COUNT]) - fit.scene.project(vertices)
        irises = face.irises + [moves[eye].mean(0) * (1, 1, 0) for eye in (topology.RIGHT_EYE, topology.LEFT_EYE)]
        photo = self._renderer.render(self.observation.photo, change.for_colourfulness(fit.face.colourfulness))
        return photo, replace(face, points=face.points + moves, irises=irises)

    @cached_property
    def _renderer(self) -> PhotoRenderer:
        """Age and sex only steer the greying of hair, which a difference leaves alone."""
        return PhotoRenderer(self.observation.model.morphable, self.observation.fit, age=0, male=0)


def _span(amounts: str | tuple[float, float]) -> tuple[float, float]:
    ends = amounts.split("..") if isinstance(amounts, str) else amounts
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise UsageError(f"{amounts!r} is not a range of amounts. Write it like -0.5..0.5.")
    first, last = (number_between(end, -MOST_AMOUNT, MOST_AMOUNT, "the amount") for end in ends)
    return first, last


@taking(FINISHING)
def continuum(
    photo: PhotoSource,
    *,
    away_from: Photos,
    toward: Photos,
    amounts: str | tuple[float, float] = "-1..1",
    steps: int | str = 11,
    shape: Amount = 1,
    colour: Amount = 1,
    texture: Amount = 1,
    face: FaceChoice = None,
    points: AnyPath | None = None,
    output: AnyPath | None = None,
    **options: Any,
) -> Stimuli:
    """Even steps of `photo + amount * (toward - away_from)`, in the photo's own pose and hair.

    Args:
        photo: The photo to change.
        away_from: The photo, photos or folder where the difference starts.
        toward: Where it ends.
        amounts: The first and last amount, as "-1..1" or a pair.
        steps: How many pictures, with both ends.
        shape: A factor on the change in shape.
        colour: A factor on the change in colour.
        texture: A factor on the change in wrinkles and grain.
        face: Which face, counted from the left, from 1. None takes the largest.
        points: A file of landmarks that pick, find or correct the face.
        output: Saves the result too.

    Returns:
        `Stimuli`, each named by its amount in percent.
    """
    parts = Settings.checked(shape=shape, colour=colour, texture=texture)
    setup = Setup.checked(**options)
    finish, trained, detect = setup.finish, setup.model, setup.detect
    named = steps_between(*_span(amounts), steps)
    points = points or (None if detect or face is not None else points_beside(photo))
    observation, *others = find(trained, photo, face, points)
    if others:
        raise UsageError(f"{observation.photo.name}: a continuum is of one face. Choose it by its number.")
    along, canvas = difference_of(trained, away_from, toward, detect), Canvas(observation)

    def draw(amount: float) -> tuple[Photo, Landmarks]:
        return canvas.changed(scaled(along.change * amount, parts))

    pictures = [Stimulus(name, partial(draw, amount), finish) for name, amount in named.items()]
    how = f"Transform in percent along the {along.name}, shape {parts.shape:g}, colour {parts.colour:g}"
    inputs = [*inputs_of([MarkedPhoto(photo, None, "")]), points, *along.inputs]
    return Stimuli(pictures, f"{how}, texture {parts.texture:g}", trained, inputs).saved_as(output)
