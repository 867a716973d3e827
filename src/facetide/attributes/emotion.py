"""The Change that adds an emotion to whatever expression a face already has."""

from dataclasses import dataclass, field, replace

import numpy as np

from facetide.appearance.creases import depths_at
from facetide.appearance.lips import gap_of, shows_inside, with_lip_gap_kept
from facetide.appearance.relief import SHADOW_COLOUR
from facetide.appearance.sagging import eyes_kept_open
from facetide.appearance.smile import load_smile
from facetide.arrays import Floats
from facetide.attributes.aging import Aging
from facetide.geometry.surface import vertex_normals
from facetide.landmarks import topology
from facetide.model.change import COLOUR_SIZE, Change
from facetide.model.colour import with_colourfulness
from facetide.model.morphable import MorphableModel
from facetide.model.zones import zones_of
from facetide.settings.record import Settings


@dataclass(frozen=True)
class Emotion:
    """One emotion, after its action units."""

    movements: dict[str, float]
    """The strength of each named movement of the expression basis."""
    creases: dict[str, float]
    """The share of its full depth that each part of the anatomy gains in a young face."""
    parting: dict[str, float] = field(default_factory=dict)
    """Further movements, for a mouth that may open."""


# fmt: off
EMOTIONS = {
    "happy": Emotion(
        {"cheekSquint": 0.35, "mouthSmile": 0.2}, {"crow's feet": 0.3, "lid crease": 0.7, "nasolabial fold": 0.35}),
    "sad": Emotion(
        {"browInnerUp": 1.3, "browDown": 0.7, "mouthFrown": 1.1, "mouthShrugLower": 0.6, "eyeBlink": 0.22},
        {"frown line": 0.4, "glabella": 0.5, "marionette line": 0.3, "chin": 0.6, "chin crease": 0.8}),
    "angry": Emotion(
        {"browDown": 1.9, "eyeWide": 0.45, "eyeSquint": 0.5, "noseSneer": 0.2, "mouthPress": 0.8, "mouthFrown": 0.4,
            "mouthRollLower": 0.25, "mouthRollUpper": 0.25},
        {"frown line": 1.6, "glabella": 0.7, "nose root": 0.8, "lid crease": 0.6, "chin": 0.4}),
    "surprised": Emotion(
        {"browInnerUp": 0.75, "browOuterUp": 0.75, "eyeWide": 0.9},
        {"forehead": 0.6}, {"jawOpen": 0.52, "mouthFunnel": 0.15, "mouthPucker": 0.15}),
    "fearful": Emotion(
        {"browInnerUp": 1.3, "browDown": 0.5, "browOuterUp": 0.3, "eyeWide": 1.35, "mouthStretch": 0.75,
            "mouthFrown": 0.75},
        {"forehead": 0.5, "frown line": 0.6, "neck band": 0.4}, {"jawOpen": 0.24, "mouthLowerDown": 0.4}),
    "disgusted": Emotion(
        {"noseSneer": 0.9, "browDown": 0.6, "cheekSquint": 0.6, "eyeSquint": 0.4, "mouthFrown": 0.7},
        {"nose": 1, "nose root": 1.6, "nasolabial fold": 0.6, "frown line": 0.7, "lid crease": 0.8},
        {"mouthUpperUp": 0.45}),
}
# fmt: on
"""They were set by eye. `happy` adds the learned smile to its own."""


@dataclass(frozen=True)
class EmotionTuning:
    """The numbers of the emotions that were set by eye."""

    least_parting: float = 0.5
    """The share of an emotion's parting that shut lips take, whatever gap their landmarks show."""
    neutral_smile: float = 0.15
    least_smile: float = 0.2
    """The smile that a neutral face may seem to have, and the share of the amount that a smiling one takes."""
    light: tuple[float, float, float] = 0, 0.3, 0.45
    """Log shading per unit of normal: nearly every portrait is lit from the front and above."""
    most_shading: float = 0.2
    shading_blur: float = 2
    """The limit on that shading, and the millimetres over which it is smoothed."""
    young_creases: tuple[tuple[float, float], tuple[float, float]] = (6, 25), (0.3, 1)
    """Ages, and the share of an adult's creases that a face of that age makes."""
    older_creases: float = 0.6
    """The share by which an expression deepens the creases that age has already made."""


_TUNING = EmotionTuning()


def emotions(person: Aging, age: float, settings: Settings) -> Change:
    """The Change for `--emotion`."""
    first, *others = (emotional(person, age, *pair) for pair in settings.emotion)
    return sum(others, first)


def _movement(model: MorphableModel, strengths: dict[str, float]) -> Floats:
    weights = np.array([strengths.get(name.split("_")[0], 0) for name in model.expression_names])
    return model.geometry.offset(np.concatenate([np.zeros(model.shape_size), weights @ model.named_expressions]))


def _shading(model: MorphableModel, displacement: Floats) -> Floats:
    """The atlas of log brightness that the average head's skin gains as it moves."""
    template, rest, zones = model.template, model.geometry.mean, zones_of(model.template, COLOUR_SIZE)
    before, after = (vertex_normals(head, template.triangles) for head in (rest, rest + displacement))
    shading = ((after - before) @ np.array(_TUNING.light)).clip(-_TUNING.most_shading, _TUNING.most_shading)
    shading = template.to_atlas(shading, COLOUR_SIZE) * zones.plain_skin * zones.face_and_forehead
    return zones.blurred(shading, _TUNING.shading_blur)


def _relief(person: Aging, age: float, emotion: Emotion, amount: float) -> Floats:
    lasting, share = depths_at(age, person.male), amount * np.interp(age, *_TUNING.young_creases)
    depths = {
        name: share * depth * (1 + _TUNING.older_creases * lasting[name]) for name, depth in emotion.creases.items()
    }
    return person.skin.creases.relief(depths)


def _smiling(person: Aging) -> float:
    """How much of the learned smile a face has already, beyond the play of a neutral mouth."""
    model, face = person.morphable, person.face
    own = model.geometry.offset(np.concatenate([0 * face.shape, face.expression]))[topology.OUTER_LIPS, :2]
    smile = load_smile().displacement(model.template)[topology.OUTER_LIPS, :2]
    return max(float(np.vdot(own, smile) / np.vdot(smile, smile)) - _TUNING.neutral_smile, 0)


def emotional(person: Aging, age: float, name: str, amount: float) -> Change:
    """The movement, with the shading and creases that it brings. Lips part no further than the emotion parts them."""
    model, emotion = person.morphable, EMOTIONS[name]
    movement = _movement(model, emotion.movements)
    shading, vertices = _shading(model, movement), person.face.vertices(model)
    if name == "happy":
        movement, shading = movement + load_smile().displacement(model.template), shading + load_smile().shading
    whole, closed = movement + _movement(model, emotion.parting), with_lip_gap_kept(model, movement)
    lacking = 0.0
    if amount > 0 and (emotion.parting or name == "happy"):
        least = 0 if shows_inside(model.template, person.face) else _TUNING.least_parting * amount
        lacking = max(amount - gap_of(vertices) / gap_of(whole), least)
    if name == "happy":
        amount = min(amount, max(amount - _smiling(person), _TUNING.least_smile * amount))
    colour = with_colourfulness(amount * shading[..., None] * SHADOW_COLOUR, person.face.colourfulness)
    return replace(
        Change.none(len(closed)),
        displacement=amount * closed + eyes_kept_open(model.template, vertices, amount * closed),
        parting=(whole - closed) * np.float32(lacking),
        colour=colour,
        relief=_relief(person, age, emotion, amount),
    )
