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
from facetide.portrait.canvas import Canvas
from facetide.portrait.complexion import GROUPS, Complexions
from facetide.portrait.frontal import FrontalFace, frontal_face
from facetide.portrait.model import STUDIO_AGE, PortraitModel
from facetide.portrait.relief import Expectation, ReliefModel, Residual, cleared, strength
from facetide.portrait.shape import ShapeModel, moment, most_probable
from facetide.portrait.studio import Studio
from facetide.portrait.zones import FaceZones, zones_of
from facetide.training.aging.design import KNOTS, design_with
from facetide.training.aging.regression import balanced
from facetide.training.corpus import REVISIONS, Example, survey, with_mattes
from facetide.training.portrait.complexions import learn_complexions
from facetide.training.portrait.expectation import PackedFace, learn_expectation
from facetide.training.portrait.photos import StudioPerson
from facetide.training.portrait.restoration import Material, chosen, compact, faults, learn_restoration
from facetide.training.portrait.shape import Pair, learn_shape, learn_smile
from facetide.training.portrait.studio import learn_studio
from facetide.training.stages import Stages

_REVISIONS = {"studio": 6, "faces": 2, "expectation": 2, "network": 2}
"""Raise one when its stage would now give another result."""
_PHOTOS = 14_000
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
        mixture = kinds.mixture(face, most_probable(shape.evidence(face, peer)), zones)
        return np.append(moment(face, shape.smile), np.float64(studio.darkness(kinds.tone(face, mixture))))

    return [_Sample(one, peer, sample(one.unpacked(), peer)) for one, peer in zip(faces, peers, strict=True)]


def _material(
    everyday: Sequence[_Sample], lit: Sequence[Sequence[Residual]], expectation: Expectation, zones: FaceZones
) -> Material:
    scores = np.array([faults(sample.residual(expectation, zones), zones) for sample in everyday])
    good, covered, harsh, odd = (
        [compact(everyday[n].residual(expectation, zones)) for n in ns] for ns in chosen(scores)
    )
    smiles = [(smiling.values - rest.values, smiling.smile) for rest, smiling in zip(*lit, strict=True)]
    return Material(good + 3 * [*lit[0]], covered, harsh, odd, smiles)


def _relief(
    everyday: Sequence[_Sample], groups: Sequence[str], expectation: Expectation, network: Network, zones: FaceZones
) -> ReliefModel:
    """With the mean relief of each group, and the strength of people's departures from those."""
    usual, strengths = [], []
    for group in GROUPS:
        calm = [one for one, own in zip(everyday, groups, strict=True) if own == group and one.packed.face.strain < 0.5]
        reliefs = [cleared(one.residual(expectation, zones), expectation, network, zones) for one in calm[:_PER_GROUP]]
        usual.append(np.mean(reliefs, 0))
        strengths += [strength(relief - usual[-1]) for relief in reliefs]
    limit = np.quantile(strengths, _CREDIBLE, axis=0) + 0.005
    return ReliefModel(expectation, network, np.array(usual, np.float32), limit.astype(np.float32))


def everyday_sample(examples: Sequence[Example], stages: Stages) -> tuple[list[Example], Floats]:
    """Refined photos that are spread evenly over age, and how male each is by its label or else by estimate."""
    found, estimator = survey(examples, stages)[0], load_model().estimator
    sample = with_mattes([found[n] for n in balanced(np.array([one.age for one in found]), _PHOTOS)], stages)
    male = (estimator.estimate(one.pixels(), one.landmarks).male if np.isnan(one.male) else one.male for one in sample)
    return sample, np.fromiter(male, float)


def learn_portrait(
    people: Sequence[StudioPerson], examples: Sequence[Example], male: Floats, stages: Stages
) -> PortraitModel:
    """`examples` are refined, of all ages and in random order. `male` is each one's label or estimate."""
    key: tuple = _REVISIONS["studio"], len(people)
    canvas, studio = stages.once("Averaging the studio's faces", key, lambda: learn_studio(people))
    laid = stages.map(
        "Laying faces on the canvas", (REVISIONS["mattes"], _REVISIONS["faces"]), _packed, examples, canvas
    )
    kept = [number for number, face in enumerate(laid) if face is not None]
    packed, examples, male = [face for face in laid if face is not None], [examples[n] for n in kept], male[kept]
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
        lambda: learn_restoration(_material(everyday, lit, expectation, zones), expectation, zones),
    )
    relief = _relief(everyday, groups, expectation, network, zones)
    outlines = np.array(
        [one.face.shape - shape.expected(one.face, p) for one, p in zip(rest, studio_peers, strict=True)]
    )
    reliefs = np.array([cleared(residual, expectation, network, zones) for residual in lit[0]])
    means = (np.array([values[sexes == sex].mean(0) for sex in (0, 1)], np.float32) for values in (outlines, reliefs))
    return PortraitModel(canvas, studio, KNOTS, shape, relief, kinds, *means)
