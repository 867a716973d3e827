"""Moving a face along the difference of two faces, or of two groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from facetide.attributes.prototype import Prototype, difference
from facetide.bundle import Model, load_model
from facetide.cores import one_blas_thread
from facetide.errors import UsageError
from facetide.io.files import AnyPath
from facetide.io.images.photo import Photo, PhotoSource
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.change import Change
from facetide.pipeline.edit import MOST_AMOUNT, Amount, Difference, Edit
from facetide.pipeline.observation import FaceChoice, FaceObservation, find
from facetide.pipeline.options import number_between, steps_between
from facetide.rendering.photo import PhotoRenderer
from facetide.stimuli.marked_photos import MarkedPhoto, Photos, files_of, inputs_of, points_beside, sitters
from facetide.stimuli.stimuli import Finish, Stimuli, Stimulus


def prototype(model: Model, group: Sequence[MarkedPhoto]) -> Prototype:
    return Prototype.of(model.morphable, (sitter.seen(model).fit for sitter in group))


@one_blas_thread()
def difference_of(
    model: Model, away_from: Photos | None, toward: Photos | None, detect: bool, amount: Amount = 1
) -> Difference:
    share = number_between(amount, -MOST_AMOUNT, MOST_AMOUNT, "the amount")
    if away_from is None or toward is None:
        raise UsageError("a difference has two ends. Give both --away-from and --toward.")
    start, end = sitters(away_from, detect), sitters(toward, detect)
    change = difference(model.morphable, prototype(model, start), prototype(model, end))
    return Difference(change, f"difference of {len(start)} and {len(end)} faces", files_of(start + end), share)


@dataclass(frozen=True)
class Canvas:
    """A face that takes any number of changes, in its own photo."""

    seen: FaceObservation

    @one_blas_thread()
    def changed(self, change: Change) -> tuple[Photo, Landmarks]:
        fit, face = self.seen.fit, self.seen.landmarks
        vertices = fit.face.vertices(self.seen.model.morphable)[: topology.COUNT]
        moves = fit.scene.project(vertices + change.displacement[: topology.COUNT]) - fit.scene.project(vertices)
        irises = face.irises + [moves[eye].mean(0) * (1, 1, 0) for eye in (topology.RIGHT_EYE, topology.LEFT_EYE)]
        photo = self._renderer.render(self.seen.photo, change.for_colourfulness(fit.face.colourfulness))
        return photo, replace(face, points=face.points + moves, irises=irises)

    @cached_property
    def _renderer(self) -> PhotoRenderer:
        """Age and sex only steer the greying of hair, which a difference leaves alone."""
        return PhotoRenderer(self.seen.model.morphable, self.seen.fit, age=0, male=0)


def _span(amounts: str | tuple[float, float]) -> tuple[float, float]:
    ends = amounts.split("..") if isinstance(amounts, str) else amounts
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise UsageError(f"{amounts!r} is not a range of amounts. Write it like -0.5..0.5.")
    first, last = (number_between(end, -MOST_AMOUNT, MOST_AMOUNT, "the amount") for end in ends)
    return first, last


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
    mask: str | None = None,
    background: str | None = None,
    save_points: str | None = None,
    detect: bool = False,
    model: Model | AnyPath | None = None,
    output: AnyPath | None = None,
) -> Stimuli:
    """Even steps of `photo + amount * (toward - away_from)`. See docs/research.md."""
    edit = Edit.checked(0, None, "mean", shape=shape, colour=colour, texture=texture)
    finish, trained = Finish.checked(mask, background, save_points), load_model(model)
    named = steps_between(*_span(amounts), steps)
    points = points or (None if detect or face is not None else points_beside(photo))
    seen, *others = find(trained, photo, face, points)
    if others:
        raise UsageError(f"{seen.photo.name}: a continuum is of one face. Choose it by its number.")
    along, canvas = difference_of(trained, away_from, toward, detect), Canvas(seen)

    def draw(amount: float) -> tuple[Photo, Landmarks]:
        return canvas.changed(edit.scaled(along.change * amount))

    pictures = [Stimulus(name, partial(draw, amount), finish) for name, amount in named.items()]
    how = f"Transform in percent along the {along.name}, shape {edit.shape:g}, colour {edit.colour:g}"
    inputs = [*inputs_of([MarkedPhoto(photo, None, "")]), points, *along.inputs]
    return Stimuli(pictures, f"{how}, texture {edit.texture:g}", trained, inputs).saved_as(output)
