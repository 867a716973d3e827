"""What lasts of a person from one age to another."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats
from facetide.fitting.solver import Quadratic
from facetide.geometry.fields import ramp
from facetide.geometry.raster import sample
from facetide.portrait import complexion
from facetide.portrait.ancestry import group_scores
from facetide.portrait.canvas import FACE_BOX, to_pixels
from facetide.portrait.colours import Colours, read_colours
from facetide.portrait.complexion import GROUPS
from facetide.portrait.frontal import FrontalFace
from facetide.portrait.model import PortraitModel
from facetide.portrait.relief import LEFT, Residual, cleared, folded
from facetide.portrait.shape import moment, most_probable
from facetide.portrait.zones import zones_of

_STRAINED, _LEAST_TRUST = (0.55, 1.35), 0.25
"""The strains between which the trust in a photo's relief falls, and to what."""
_GROWN = (0, 12), (0.2, 1.0)
"""Ages, and how much a photo counts beside others. More of an older child's face lasts."""
_POOLING = 0.4
"""The share added to the mean relief of many photos."""
_LASTING = (0, 5), (0.75, 1.08)
"""Ages, and a gain on the shape. Much of a baby's is fat, and measuring shrinks everybody's a little."""
_COLOURFUL = 0.25
"""The colourfulness below which a photo is grey or sepia."""


@dataclass(frozen=True)
class Likeness:
    """How a person departs from the average of their sex, at any age."""

    shape: Floats
    """(189, 2) millimetres."""
    relief: Floats
    """(H, W / 2) log brightness on the FACE_BOX."""
    colours: Colours
    age: float
    """At which the colours were seen."""
    male: float
    mixture: Floats
    """Of the groups of the Complexions."""
    residuals: tuple[Residual, ...]
    """Of each photo."""


def _groups(model: PortraitModel, face: FrontalFace, shape: Floats, age: float) -> Floats:
    """The mixture of groups that one photo suggests."""
    zones = zones_of(model.canvas)
    opinions = (
        model.complexions.scores(face, shape, zones),
        group_scores(face, age, model.ancestry, model.canvas, zones),
    )
    return complexion.mixture(face, opinions, age)


def _pooled_relief(
    model: PortraitModel,
    faces: Sequence[FrontalFace],
    residuals: Sequence[Residual],
    squints: Sequence[float],
    ages: Sequence[float],
    mixture: Floats,
) -> Floats:
    """Each photo counts where it shows the face, and by how sharp, how near to rest and how late it is."""
    relief, zones = model.relief, zones_of(model.canvas)
    trusts = [
        (1 - (1 - _LEAST_TRUST) * float(ramp(face.strain, *_STRAINED))) * (1 - 0.9 * squint * zones.lids[LEFT])
        for face, squint in zip(faces, squints, strict=True)
    ]
    weights = [
        (folded(one.values, one.seen)[1] + 0.02) * (0.5 + min(one.sharpness, 1)) * trust**2 * np.interp(age, *_GROWN)
        for one, trust, age in zip(residuals, trusts, ages, strict=True)
    ]
    pooled = np.average([cleared(one, relief.expectation, relief.network, zones) for one in residuals], 0, weights)
    # A mean of several is fainter than each, for only the person is left in it.
    pooled *= 1 + _POOLING * (1 - 1 / len(faces))
    return relief.own(pooled.astype(np.float32), 1 - np.prod([1 - trust for trust in trusts], 0), mixture)


def likeness_of(model: PortraitModel, faces: Sequence[FrontalFace], ages: Sequence[float], male: float) -> Likeness:
    """The likeness that best explains photos of one person at these ages. Their accidents cancel."""
    peers, kinds, zones = [model.peers(age, male) for age in ages], model.complexions, zones_of(model.canvas)
    colourful = [face for face in faces if face.colourfulness > _COLOURFUL]

    def evidence(squints: Sequence[float]) -> Quadratic:
        first, *others = map(model.shape.evidence, faces, peers, squints)
        return sum(others, first)

    telling, rough = colourful or faces, most_probable(evidence([0] * len(faces)))

    mixture = np.mean([_groups(model, face, rough, min(ages)) for face in telling], 0)
    usual, tone = mixture @ kinds.shapes, np.mean([kinds.tone(face, mixture) for face in telling], 0)
    squints = [model.shape.squint(face, peer, usual) for face, peer in zip(faces, peers, strict=True)]
    shape = usual + (most_probable(evidence(squints), usual) - usual) * np.interp(max(ages), *_LASTING)
    colours = read_colours(telling, tone, mixture[GROUPS.index("white")], min(ages), grey=not colourful)

    darkness, sexes = model.studio.darkness(tone), np.array([1 - male, male], np.float32)
    residuals = tuple(
        model.relief.expectation.residual(
            face, peer, np.append(moment(face, model.shape.smile), np.float64(darkness)), zones
        )
        for face, peer in zip(faces, peers, strict=True)
    )
    return Likeness(
        model.shape.lasting @ shape.astype(np.float32) - np.tensordot(sexes, model.studio_shape, 1),
        _pooled_relief(model, faces, residuals, squints, ages, mixture),
        colours,
        float(np.mean(ages)),
        male,
        mixture,
        residuals,
    )


def resembling(
    model: PortraitModel, person: Likeness, relatives: Sequence[Likeness], amount: float, parts: Collection[str]
) -> Likeness:
    """The person moved toward their relatives in some parts of the face, or in all of it. Colours stay their own."""
    zones = zones_of(model.canvas)
    where = np.minimum(np.sum([zones.part(name) for name in set(parts)], 0), 1) if parts else np.ones_like(zones.face)
    at_marks = sample(where, FACE_BOX.from_photo(to_pixels(model.canvas.shape)))[:, None]

    def mixed(own: Floats, theirs: list[Floats], share: Floats) -> Floats:
        return own + share * (np.mean(theirs, 0) - own)

    return replace(
        person,
        shape=mixed(person.shape, [one.shape for one in relatives], amount * at_marks),
        relief=mixed(person.relief, [one.relief for one in relatives], amount * where[LEFT]),
    )
