"""A face with another sex or emotion, and if wanted another age."""

from dataclasses import replace
from typing import TYPE_CHECKING

from facetide.bundle import Model, load_model
from facetide.errors import UsageError
from facetide.io.files import AnyPath
from facetide.io.images.photo import PhotoSource
from facetide.io.meshes.reading import is_scan
from facetide.io.video.reading import is_clip
from facetide.notes import Progress, silently
from facetide.pipeline.clips.options import ClipOptions, MotionOptions
from facetide.pipeline.edit import Amount, Edit, Emotions, named_amounts
from facetide.pipeline.media import Result, carry_out
from facetide.pipeline.observation import FaceChoice
from facetide.pipeline.options import Ages, maleness, photo_age, target_ages
from facetide.pipeline.own_attributes import own_attributes
from facetide.pipeline.photo import PhotoOptions
from facetide.pipeline.request import Request, Style
from facetide.stimuli.difference import difference_of
from facetide.stimuli.marked_photos import Photos, points_beside

if TYPE_CHECKING:
    from facetide.motion.model import MotionModel
    from facetide.tracking.track import Track


def transform(
    source: PhotoSource,
    *,
    masculine: Amount | None = None,
    emotion: Emotions | None = None,
    attribute: Emotions | None = None,
    away_from: Photos | None = None,
    toward: Photos | None = None,
    amount: Amount | None = None,
    detect: bool = False,
    to: Ages | None = None,
    shape: Amount = 1,
    colour: Amount = 1,
    texture: Amount = 1,
    mapping: str = "mean",
    from_age: float | str | None = None,
    sex: str | None = None,
    face: FaceChoice = None,
    points: AnyPath | None = None,
    hair: str = "age",
    seed: int | str = 0,
    method: str = "svr",
    track: "Track | AnyPath | None" = None,
    groups: str | None = None,
    level: str | None = None,
    retime: bool = False,
    motion: "MotionModel | AnyPath | None" = None,
    model: Model | AnyPath | None = None,
    output: AnyPath | None = None,
    progress: Progress = silently,
) -> Result:
    """The face in a photo or a clip, changed. The arguments are described in docs/transform.md and docs/video.md.

    With `output`, the result is saved too, and `saved` lists the files.
    """
    along = away_from is not None or toward is not None or amount is not None
    if masculine is None and not emotion and not attribute and not along and to is None and groups is None:
        raise UsageError("no change was asked for. Add --masculine AMOUNT, --emotion NAME or --to AGE.")
    edit = Edit.checked(
        0 if masculine is None else masculine, emotion, mapping, shape=shape, colour=colour, texture=texture
    )
    edit = replace(edit, attributes=own_attributes(named_amounts(attribute), model))
    targets, style = [] if to is None else target_ages(to), Style.checked(method, hair, seed)
    if along:
        difference = difference_of(load_model(model), away_from, toward, detect, 1 if amount is None else amount)
        edit = replace(edit, difference=difference)
        if points is None and face is None and not (detect or is_clip(source) or is_scan(source)):
            points = points_beside(source)
    request = Request(source, photo_age(from_age), targets, maleness(sex), face, points, style, model, output, edit)
    return carry_out(
        request, PhotoOptions(), ClipOptions(track, MotionOptions(groups, level, retime, motion), progress)
    )
