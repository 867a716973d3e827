"""The stages by which the portrait model is learned."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.trend import age_weights
from facetide.bundle import load_model
from facetide.geometry.frames import Pyramid
from facetide.geometry.unet import Network
from facetide.portrait.atlas import atlas_view
from facetide.portrait.canvas import Canvas
from facetide.portrait.complexion import GROUPS, Complexions, mixture
from facetide.portrait.frontal import FrontalFace, frontal_face
from facetide.portrait.model import STUDIO_AGE, PortraitModel
from facetide.portrait.relief import Expectation, ReliefModel, Residual, cleared, strength
from facetide.portrait.shape import ShapeModel, moment, most_probable
from facetide.portrait.studio import Studio
from facetide.portrait.zones import FaceZones, zones_of
from facetide.training.aging.design import KNOTS, design_with
from facetide.training.aging.regression import balanced
from facetide.training.corpus import REVISIONS, Example, survey, with_mattes
from facetide.training.portrait.ancestry import learn_ancestry
from facetide.training.portrait.complexions import learn_complexions
from facetide.training.portrait.expectation import PackedFace, learn_expectation
from facetide.training.portrait.lighting import hard_lights
from facetide.training.portrait.photos import StudioPerson
from facetide.training.portrait.restoration import Material, chosen, compact, faults, learn_restoration
from facetide.training.portrait.shape import Pair, learn_shape, learn_smile
from facetide.training.portrait.sharpening import Labelled, SharpFace, learn_sharpening, lessons_of
from facetide.training.portrait.studio import learn_studio
from facetide.training.stages import Stages

_REVISIONS = {"studio": 9, "faces": 2, "expectation": 2, "network": 3, "sharpener": 1, "ancestry": 1}
"""Raise one when its stage would now give another result."""
_PHOTOS = 14_000
_LARGE, _SMALL, _SCARCE_GROUPS = 300, 2500, ("asian", "black", "indian")
"""The pixels across a face that is large, and how many small ones are looked at, of the kinds that those lack."""
_CALM = 0.45
"""A strain."""
_PER_GROUP, _CREDIBLE = 200, 0.96
"""The faces in each group's mean relief, and the quantile of strength beyond which a relief is doubted."""
_MOST_TURNED, _LEAST_SEEN = 0.45, 0.55
"""The sine of the turn, and the share of the face, beyond which a photo is left out."""


@dataclass(frozen=True)
class _Sample:
    """A face, with what its residual depends on."""

    packed: PackedFace
    peers: Floats
    circumstances: Floats

    def residual(self, expectation: Expectation, zones: FaceZones) -> Residual:
        return expectation.residual(self.packed.unpacked(), self.peers, self.circumstances, zones)


def _packed(example: Example, canvas: Canvas) -> PackedFace | None:
    face = frontal_face(canvas, Pyramid(example.pixels()), example.landmarks, example.mattes())
    seen = np.average(face.seen, weights=zones_of(canvas).face)
    return PackedFace.of(face) if np.abs(face.turn).max() < _MOST_TURNED and seen > _LEAST_SEEN else None


def _peers(ages: Sequence[float], male: Floats) -> Floats:
    return np.column_stack([1 - male, male])[..., None] * age_weights(KNOTS, np.array(ages))[:, None]


def _telling_groups(examples: Sequence[Example]) -> list[str]:
    """Each photo's group, except in a collection that is all of one group, whose framing would give that away."""
    groups = defaultdict(set)
    for example in examples:
        groups[example.source].add(example.group)
    return [example.group if len(groups[example.source]) > 1 else "" for example in examples]


def _samples(
    faces: Sequence[PackedFace], peers: Floats, shape: ShapeModel, kinds: Complexions, studio: Studio, zones: FaceZones
) -> list[_Sample]:
    def sample(face: FrontalFace, peer: Floats) -> Floats:
        groups = mixture(face, [kinds.scores(face, most_probable(shape.evidence(face, peer)), zones)])
        return np.append(moment(face, shape.smile), np.float64(studio.darkness(kinds.tone(face, groups))))

    return [_Sample(one, peer, sample(one.unpacked(), peer)) for one, peer in zip(faces, peers, strict=True)]


def _material(
    everyday: Sequence[_Sample], lit: Sequence[Sequence[Residual]], expectation: Expectation, canvas: Canvas
) -> Material:
    zones = zones_of(canvas)
    lights = hard_lights(atlas_view(canvas, load_model().morphable), expectation, zones)
    scores = np.array([faults(sample.residual(expectation, zones), zones) for sample in everyday])
    good, covered, odd = ([compact(everyday[n].residual(expectation, zones)) for n in ns] for ns in chosen(scores))
    smiles = [(smiling.values - rest.values, smiling.smile) for rest, smiling in zip(*lit, strict=True)]
    return Material(good + 3 * [*lit[0]], covered, lights, odd, smiles)


def _relief(
    everyday: Sequence[_Sample], groups: Sequence[str], expectation: Expectation, network: Network, zones: FaceZones
) -> ReliefModel:
    """With the mean relief of each group, and the strength of people's departures from those."""
    usual, strengths = [], []
    for group in GROUPS:
        calm = [
            one for one, own in zip(everyday, groups, strict=True) if own == group and one.packed.face.strain < _CALM
        ]
        reliefs = [cleared(one.residual(expectation, zones), expectation, network, zones) for one in calm[:_PER_GROUP]]
        usual.append(np.mean(reliefs, 0))
        strengths += [strength(relief - usual[-1]) for relief in reliefs]
    limit = np.quantile(strengths, _CREDIBLE, axis=0) + 0.005
    return ReliefModel(expectation, network, np.array(usual, np.float32), limit.astype(np.float32))


def _maleness(examples: Sequence[Example]) -> Floats:
    """How male each face is, by its label or else by estimate."""
    estimate = load_model().estimator.estimate
    return np.array(
        [estimate(one.pixels(), one.landmarks).male if np.isnan(one.male) else one.male for one in examples]
    )


def _sharp(example: Example, canvas: Canvas) -> SharpFace:
    return SharpFace.of(canvas, example.pixels(), example.landmarks, example.mattes())


def _labelled(examples: Sequence[Example], canvas: Canvas, stages: Stages) -> list[Labelled]:
    faces = stages.map("Laying sharp faces", (REVISIONS["mattes"], _REVISIONS["faces"]), _sharp, examples, canvas)
    return list(zip(faces, [one.age for one in examples], _maleness(examples).tolist(), strict=True))


def _scarce(example: Example) -> bool:
    """Whether few large photos show such a face."""
    return example.landmarks.size <= _LARGE and (example.group in _SCARCE_GROUPS or not 16 <= example.age <= 60)


def photos_to_learn_from(examples: Sequence[Example], stages: Stages) -> tuple[list[Example], list[Example]]:
    """Refined photos: some that are spread evenly over age, in random order, and all those with a large face."""
    found = survey(examples, stages)[0]
    spread = [found[n] for n in balanced(np.array([one.age for one in found]), _PHOTOS)]
    return with_mattes(spread, stages), with_mattes([one for one in found if one.landmarks.size > _LARGE], stages)


def learn_portrait(
    people: Sequence[StudioPerson], examples: Sequence[Example], large: Sequence[Example], stages: Stages
) -> PortraitModel:
    """The model of the studio's people, and of the two sets that `photos_to_learn_from` gives."""
    key: tuple = _REVISIONS["studio"], len(people)
    canvas, studio = stages.once("Averaging the studio's faces", key, lambda: learn_studio(people))
    laid = stages.map(
        "Laying faces on the canvas", (REVISIONS["mattes"], _REVISIONS["faces"]), _packed, examples, canvas
    )
    kept = [number for number, face in enumerate(laid) if face is not None]
    packed, examples = [face for face in laid if face is not None], [examples[n] for n in kept]
    male = _maleness(examples)
    rest, smiling = (
        [PackedFace.of(frontal_face(canvas, photo.pixels, photo.face, photo.mattes)) for photo in photos]
        for photos in zip(*((person.neutral, person.smiling) for person in people), strict=True)
    )
    sexes, zones = np.array([person.male for person in people]), zones_of(canvas)
    peers = _peers([example.age for example in examples], male)
    studio_peers = _peers([person.age or STUDIO_AGE for person in people], sexes)

    pairs = [Pair(first.face, second.face) for first, second in zip(rest, smiling, strict=True)]
    smile, faces = learn_smile(pairs), [one.face for one in packed]
    design = design_with(examples, male, np.array([moment(face, smile) for face in faces]))
    shape = learn_shape(faces, design, smile, pairs)
    shapes = np.array([most_probable(shape.evidence(face, peer)) for face, peer in zip(faces, peers, strict=True)])
    groups = _telling_groups(examples)
    kinds = learn_complexions(packed, shapes, groups, zones)
    ages = np.array([example.age for example in examples])
    key = _REVISIONS["ancestry"], examples
    ancestry = stages.once("Learning the groups", key, lambda: learn_ancestry(packed, ages, groups, canvas))

    everyday = _samples(packed, peers, shape, kinds, studio, zones)
    key = _REVISIONS["faces"], _REVISIONS["expectation"], examples
    circumstances = np.array([sample.circumstances for sample in everyday])
    expectation = stages.once("Averaging by age", key, lambda: learn_expectation(packed, design, circumstances, zones))
    lit = [
        [sample.residual(expectation, zones) for sample in _samples(side, studio_peers, shape, kinds, studio, zones)]
        for side in (rest, smiling)
    ]
    network = stages.once(
        "Learning to clear a face of accidents",
        (_REVISIONS["network"], examples),
        lambda: learn_restoration(_material(everyday, lit, expectation, canvas), expectation, zones),
    )
    relief = _relief(everyday, groups, expectation, network, zones)
    outlines = np.array(
        [one.face.shape - shape.expected(one.face, p) for one, p in zip(rest, studio_peers, strict=True)]
    )
    studio_shape = np.array([outlines[sexes == sex].mean(0) for sex in (0, 1)], np.float32)

    def sharpener() -> Network:
        small = [one for one, face in zip(examples, faces, strict=True) if _scarce(one) and face.strain < _CALM]
        posed = [
            (SharpFace.of(canvas, photo.pixels, photo.face, photo.mattes), person.age or STUDIO_AGE, float(person.male))
            for person in people
            for photo in (person.neutral, person.smiling)
        ]
        lessons = lessons_of(
            posed, _labelled(large, canvas, stages), _labelled(small[:_SMALL], canvas, stages), smile, zones
        )
        return learn_sharpening(lessons, expectation, zones)

    sharpening = stages.once("Learning to sharpen a face", (_REVISIONS["sharpener"], large), sharpener)
    return PortraitModel(canvas, studio, KNOTS, shape, relief, kinds, ancestry, sharpening, studio_shape)
