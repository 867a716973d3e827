"""What the options that change how a face moves add to each frame."""

from dataclasses import replace
from typing import get_args

import numpy as np

from facetide.appearance.lips import with_lip_gap_kept
from facetide.arrays import Floats
from facetide.errors import UsageError
from facetide.geometry.raster import sample
from facetide.model.change import COLOUR_SIZE, Change
from facetide.model.morphable import MorphableModel
from facetide.model.zones import zones_of
from facetide.motion.model import load_motion
from facetide.motion.restyle import Level, Restyle
from facetide.motion.vectors import shape_and_colour, vector_of
from facetide.rendering.clips.clip import VertexOffsets
from facetide.settings.kinds import named_amount, number_between, one_of
from facetide.settings.record import MOTION, Settings, options_in
from facetide.tracking.track import Person

DEFAULT_LEVEL: Level = "identity"


def restyle_of(settings: Settings) -> Restyle | None:
    """The change of motion that is asked for, if any: between the named groups, or else between the sexes."""
    if not settings.given(options_in(MOTION)):
        return None
    level = one_of(settings.level or DEFAULT_LEVEL, get_args(Level), "the level")
    if settings.groups is not None:
        pair, given = named_amount(settings.groups)
        names, amount = pair.split(":"), number_between(given, 0, 3, "the amount of the groups' difference")
    elif settings.masculine:
        names, amount = ["female", "male"][:: 1 if settings.masculine > 0 else -1], abs(settings.masculine)
    else:
        raise UsageError("level, retime and motion act between two groups. Add --masculine or --groups FROM:TO.")
    if len(names) != 2:
        raise UsageError(f"{settings.groups!r} is not two groups. Write them like female:male, or calm:angry=0.5.")
    model = load_motion(settings.motion)
    source, target = (model.groups.index(one_of(name, model.groups, "the motion model's group")) for name in names)
    return Restyle(model, source, target, amount, level, settings.mapping)


class RestyledMotion:
    """One person's restyled performance, on the template."""

    def __init__(self, restyle: Restyle, settings: Settings, person: Person, times: Floats) -> None:
        multilinear = restyle.model.multilinear
        codes = np.array([multilinear.encode(vector_of(person, index)) for index in range(len(person.frames))])
        self._settings, self._basis = settings, multilinear.basis
        self._restyled = restyle.of(codes, times[person.frames])

    @property
    def moves(self) -> bool:
        """Whether any frame gets offsets of its own."""
        return bool(self._restyled.frames.any())

    def identity(self, model: MorphableModel) -> Change:
        """The part of the change that is the same in every frame."""
        offsets = self._offsets(model, self._restyled.identity)
        colour = model.template.to_atlas(offsets.colour, COLOUR_SIZE)
        return replace(Change.none(len(offsets.colour)), displacement=offsets.displacement, colour=colour)

    def at(self, model: MorphableModel, index: int) -> VertexOffsets | None:
        """What the person's frame of this index adds to that, if anything."""
        code = self._restyled.frames[index]
        return self._offsets(model, code) if code.any() else None

    def _offsets(self, model: MorphableModel, code: Floats) -> VertexOffsets:
        """A code's offsets on the mesh. The lips part as they did, which keeps them in time with the sound."""
        template, zones = model.template, zones_of(model.template, COLOUR_SIZE)
        moves, logs = shape_and_colour((code @ self._basis).astype(np.float32))
        displacement = with_lip_gap_kept(model, template.spread(moves @ np.diag([1, -1, 0])[:2]))
        skin = sample(zones.inner_face * (1 - zones.eyes) * (1 - zones.openings), template.texels(COLOUR_SIZE))
        colour = template.spread(logs) * (skin * self._settings.colour)[:, None]
        return VertexOffsets(displacement * self._settings.shape, colour)
