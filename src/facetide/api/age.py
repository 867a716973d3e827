"""The main verb: a face at other ages."""

from typing import TYPE_CHECKING

from facetide.bundle import Model
from facetide.handouts.handouts import Handouts
from facetide.io.files import AnyPath
from facetide.io.images.photo import PhotoSource
from facetide.notes import Progress, silently
from facetide.pipeline.clips.options import ClipOptions
from facetide.pipeline.media import Result, carry_out
from facetide.pipeline.observation import FaceChoice
from facetide.pipeline.options import AgedPhoto, Ages, Date, maleness, span
from facetide.pipeline.photo import PhotoOptions
from facetide.pipeline.request import Request, Style

if TYPE_CHECKING:
    from facetide.tracking.track import Track


def age(
    photo: PhotoSource,
    to: Ages | None = None,
    *,
    from_age: float | str | None = None,
    sex: str | None = None,
    born: Date | None = None,
    taken: Date | None = None,
    on: Date | None = None,
    face: FaceChoice = None,
    points: AnyPath | None = None,
    into: PhotoSource | list[PhotoSource] | None = None,
    also: AgedPhoto | list[AgedPhoto] | None = None,
    relative: AgedPhoto | list[AgedPhoto] | None = None,
    relative_amount: float | str | None = None,
    relative_region: str | list[str] | None = None,
    turn: float | str | None = None,
    protect: PhotoSource | None = None,
    hair: str = "age",
    seed: int | str = 0,
    method: str = "svr",
    track: "Track | AnyPath | None" = None,
    model: Model | AnyPath | None = None,
    output: AnyPath | None = None,
    poster: AnyPath | None = None,
    layers: AnyPath | None = None,
    report: AnyPath | None = None,
    name: str | None = None,
    missing_since: Date | None = None,
    case_number: str | None = None,
    contact: str | None = None,
    heading: str = "MISSING",
    paper: str = "a4",
    font: AnyPath | None = None,
    progress: Progress = silently,
) -> Result:
    """The face in a photo at one or more other ages, or in a clip at one. See docs/commands.md.

    With `output`, the result is saved too, and `saved` lists the files. For those after it, see docs/outputs.md.
    """
    start, targets = span(to, from_age, born, taken, on)
    request = Request(
        photo, start, targets, maleness(sex), face, points, Style.checked(method, hair, seed), model, output
    )
    for_photo = PhotoOptions.checked(into, also, relative, relative_amount, relative_region, turn, protect)
    words = dict(heading=heading, name=name, born=born, missing_since=missing_since)
    handouts = Handouts(poster, layers, report, words | dict(case_number=case_number, contact=contact), paper, font)
    return carry_out(request, for_photo, ClipOptions(track, progress=progress), handouts)
