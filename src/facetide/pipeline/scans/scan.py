"""Changing the face on a scan, and estimating its age."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from facetide.arrays import Floats
from facetide.bundle import Model, load_model
from facetide.cores import both, one_blas_thread, shared_property
from facetide.errors import UsageError
from facetide.estimation.estimator import Estimate
from facetide.estimation.physique import estimate_from_shape
from facetide.fitting.photo import PhotoFit
from facetide.io.files import AnyPath, check_output
from facetide.io.images.photo import read_photo
from facetide.io.meshes.points import read_scan_points
from facetide.io.meshes.reading import read_scan
from facetide.io.meshes.scan import Scan
from facetide.io.meshes.writing import WRITTEN_SUFFIXES, write_scan
from facetide.io.placeholders import filled
from facetide.notes import Note
from facetide.pipeline.changes import hair_age
from facetide.pipeline.observation import FaceChoice, FaceObservation
from facetide.pipeline.progression import CAUTION
from facetide.pipeline.request import Request
from facetide.pipeline.subject import Subject
from facetide.registration.register import Marks, Registration, place, register
from facetide.registration.search import landmarks_in
from facetide.registration.surface import ScanRender
from facetide.registration.views import PIXELS_PER_MILLIMETRE, fit_view, render_view
from facetide.rendering.scan import ScanRenderer
from facetide.settings.ages import printed_age

ScanSource = AnyPath | Scan
_MOST_MORPHED = 20_000_000
"""Vertices times morph targets: 240 MB."""


@dataclass(frozen=True)
class ScanObservation(FaceObservation):
    """The face on one or more scans. Its photo is a view of the first from the front."""

    scan: Scan
    registration: Registration
    front: tuple[ScanRender, PhotoFit]
    """The view of the first scan from the front, and its fit."""

    @shared_property
    def fit(self) -> PhotoFit:
        return self.front[1]

    @shared_property
    def estimate(self) -> Estimate:
        """The age and sex as a photo would give them or, if the scan has no colour, from its shape."""
        seen = _estimate_in(self.model, self.front[0]) if self.scan.has_colour else None
        return seen or estimate_from_shape(self.model.aging.trend, self.fit.face.shape, self.registration.size)


def _estimate_in(model: Model, front: ScanRender) -> Estimate | None:
    """The estimate from a scan's view from the front, if the networks see a face there."""
    seen = landmarks_in(model.morphable, front)
    return model.estimator.estimate(front.pixels, seen) if seen.presence > 0 else None


def _marks(face: FaceChoice, points: AnyPath | None) -> Marks | None:
    """The points that pick the face, which on a scan no number can."""
    if face not in (None, 1, "1", "all"):
        raise UsageError("faces on a scan are not numbered. Crop it to one, or mark that one with --points.")
    return None if points is None else read_scan_points(points)


@one_blas_thread()
def estimate_scan(model: Model, source: ScanSource, face: FaceChoice, points: AnyPath | None) -> Estimate:
    """The estimate of a scan's observation. Its colours give that without the rest of the registration."""
    marks, scan = _marks(face, points), read_scan(source)
    if scan.has_colour:
        front = render_view(place(model.morphable, scan, marks)[0], PIXELS_PER_MILLIMETRE)
        if seen := _estimate_in(model, front):
            return seen
    return find_on_scans(model, [scan], face, points).estimate


@one_blas_thread()
def find_on_scans(
    model: Model,
    sources: Sequence[ScanSource],
    face: FaceChoice = None,
    points: AnyPath | None = None,
    intrinsics: AnyPath | None = None,
) -> ScanObservation:
    """Read scans of one person, and register them."""
    marks = _marks(face, points)
    scans = [read_scan(source, intrinsics) for source in sources]
    registration = register(model.morphable, scans, marks)
    metres = scans[0].metres_per_unit or registration.millimetres_per_unit / 1000
    first = replace(scans[0], files=tuple(file for scan in scans for file in scan.files), metres_per_unit=metres)
    render = render_view(registration.scans[0], PIXELS_PER_MILLIMETRE)
    fit = fit_view(model.morphable, registration, render)
    return ScanObservation(
        model, read_photo(fit.pixels), fit.landmarks, [], first.name, first, registration, (render, fit)
    )


@dataclass(frozen=True)
class ChangedScan:
    """A scan at one age: one likely appearance, which is made each time that it is asked for."""

    age: float
    """In years."""
    draw: Callable[[], Scan] = field(repr=False)
    """Returns the whole scan, moved and recoloured."""
    vertices: Callable[[], Floats] = field(repr=False)
    """Returns its (V, 3) vertices alone, without the cost of the colours."""


@dataclass(frozen=True)
class ScanProgression(Sequence[ChangedScan]):
    """The user's own mesh or cloud at each age, vertex for vertex."""

    original: Scan = field(repr=False)
    """The scan as it was read."""
    scans: list[ChangedScan]
    """The items of the sequence, one for each age."""
    description: str
    """How they were made, for the files' metadata."""
    inputs: list[AnyPath | None]
    """The files that `save` will not write over."""
    notes: list[Note]
    """What was estimated or chosen on the way."""
    saved: list[Path] = field(default_factory=list)
    """The files written so far."""

    def __len__(self) -> int:
        return len(self.scans)

    def __getitem__(self, index: int) -> ChangedScan:  # type: ignore[override]
        return self.scans[index]

    def paths(self, path: AnyPath) -> list[Path]:
        """The meshes that `save` would write, checked."""
        return _paths(path, [scan.age for scan in self], self.inputs)

    def save(self, path: AnyPath) -> list[Path]:
        """Write the scans, and return the files.

        `{age}` in the name gives a file for each age. Otherwise several ages are the morph targets of a GLB.
        """
        paths, files = self.paths(path), []
        if len(paths) == len(self):
            for scan, file in zip(self, paths, strict=True):
                files += write_scan(file, scan.draw(), f"Age {scan.age:g}. {self.description}", inputs=self.inputs)
        elif len(self) * len(self.original.vertices) > _MOST_MORPHED:
            raise UsageError(f"{path}: too many ages for a mesh of this size. Give fewer, or decimate it.")
        else:
            morphs = {f"age {scan.age:g}": scan.vertices() for scan in self}
            files += write_scan(paths[0], self.original, self.description, morphs=morphs, inputs=self.inputs)
        self.saved.extend(files)
        return files


def _paths(path: AnyPath, ages: list[float], inputs: list[AnyPath | None]) -> list[Path]:
    if len({f"{age:g}" for age in ages}) < len(ages):
        raise UsageError(f"{path}: an age was given twice. Give each once.")
    names = dict.fromkeys(filled(path, age) for age in ages)
    if len(names) < len(ages) and Path(path).suffix.lower() != ".glb":
        raise UsageError(f"{path}: only a .glb holds several ages. Write one, or put {{age}} in the name.")
    return [check_output(name, WRITTEN_SUFFIXES, inputs) for name in names or [path]]


def change_scan(request: Request, source: ScanSource) -> ScanProgression:
    """Age or transform the face on a scan."""
    if request.settings.output is not None:
        _paths(request.settings.output, list(request.settings.to), request.inputs())
    trained = load_model(request.settings.model)
    observation = find_on_scans(trained, [source], request.settings.face, request.settings.points)
    subject = Subject([observation], [observation.age_and_sex_by(request.settings)])
    person = subject.person
    renderer = ScanRenderer(
        trained.morphable,
        observation.scan,
        observation.registration,
        person.age,
        person.male,
        observation.front,
        person.seed,
    )

    @one_blas_thread()
    def draw(years: float) -> Scan:
        later = hair_age(person.age, years, request.settings)
        return renderer.render(both(partial(renderer.prepare, later), partial(subject.change_to, years, request))[1])

    @one_blas_thread()
    def moved(years: float) -> Floats:
        return renderer.moved(subject.change_to(years, request))

    ages = request.settings.to or [person.age]
    scans = [ChangedScan(years, partial(draw, years), partial(moved, years)) for years in ages]
    settings = request.described(trained, {"male": f"{person.male:.2g}"})
    description = f"A scan changed from age {printed_age(person.age)}; {settings}. {CAUTION}"
    return ScanProgression(
        observation.scan, scans, description, [*request.inputs(), *observation.scan.files], request.notes
    )
