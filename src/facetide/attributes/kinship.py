"""Using other photos as evidence: more of the same person, or one of a relative."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.aging import Aging
from facetide.geometry.raster import sample
from facetide.model.change import COLOUR_SIZE, Change
from facetide.model.zones import FacePart, zones_of

_ALBEDO_SHARE = 0.5
"""Of a relative's colouring, much is their light and make-up."""


def departure_from_peers(person: Aging) -> tuple[Floats, Floats]:
    """How the shape and albedo coefficients differ from the average of the person's age and sex."""
    trend, face = person.model.trend, person.face
    return face.shape - trend.at(trend.shape, person.age, person.male), face.albedo - trend.at(
        trend.albedo, person.age, person.male
    )


def joint_shape(observations: Sequence[Aging], precisions: Sequence[Floats]) -> Floats:
    """The first observation's shape, given them all. Each counts for what its photo can tell, whatever its age."""
    prior = np.eye(len(precisions[0]))
    evidence = sum(
        precision @ departure_from_peers(seen)[0] for seen, precision in zip(observations, precisions, strict=True)
    )
    joint = np.linalg.solve(prior + sum(precision - prior for precision in precisions), evidence)
    return observations[0].face.shape - departure_from_peers(observations[0])[0] + joint


def toward(person: Aging, relative: Aging, parts: Collection[FacePart] = ()) -> Change:
    """The Change all the way to what is peculiar to a relative, in some parts of the face or in all of it."""
    template = person.morphable.template
    zones = zones_of(template, COLOUR_SIZE)
    where = np.minimum(sum(zones.part(name) for name in set(parts)), 1) if parts else np.ones_like(zones.face)
    shape, albedo = (
        theirs - own for own, theirs in zip(departure_from_peers(person), departure_from_peers(relative), strict=True)
    )
    moved = person.morphable.geometry.offset(shape) + relative.face.fine - person.face.fine
    return replace(
        Change.none(len(template.uv)),
        displacement=moved * sample(where, template.texels(COLOUR_SIZE))[:, None],
        colour=person.albedo_change(_ALBEDO_SHARE * albedo) * (where * zones.plain_skin)[..., None],
    )
