"""The Change that adds an emotion to whatever expression a face already has."""

from dataclasses import dataclass, replace

import numpy as np

from facetide.appearance.creases import depths_at
from facetide.arrays import Floats
from facetide.attributes.aging import Aging
from facetide.geometry.fields import per_channel, ramp, resize
from facetide.geometry.surface import area_normals, unit
from facetide.landmarks import topology
from facetide.model.change import COLOUR_SIZE, RELIEF_SIZE, Change
from facetide.model.colour import with_colourfulness
from facetide.model.morphable import MorphableModel
from facetide.model.zones import zones_of
from facetide.settings.record import Settings

EMOTIONS: dict[str, dict[str, float]] = {
    "happy": {"mouthSmile": 0.8, "cheekSquint": 0.5, "eyeSquint": 0.25},
    "sad": {"browInnerUp": 1.0, "browDown": 0.5, "mouthFrown": 1.0, "mouthShrugLower": 0.4, "eyeBlink": 0.15},
    "angry": {"browDown": 1.4, "eyeWide": 0.2, "noseSneer": 0.25, "mouthPress": 0.6, "mouthFrown": 0.4},
    "surprised": {"browInnerUp": 0.9, "browOuterUp": 1.0, "eyeWide": 0.9, "jawOpen": 0.15, "mouthPucker": 0.2},
    "fearful": {"browInnerUp": 1.2, "browDown": 0.3, "eyeWide": 1.0, "mouthStretch": 0.6, "mouthFrown": 0.3},
    "disgusted": {"noseSneer": 0.6, "mouthUpperUp": 0.35, "browDown": 0.6, "cheekSquint": 0.4, "mouthFrown": 0.6},
}  # fmt: skip
"""The strength of each named movement, after the action units of the six basic emotions."""


@dataclass(frozen=True)
class EmotionTuning:
    """The numbers of the emotions that were set by eye."""

    lip_reach: float = 9.0
    """Millimetres above and below the mouth over which the skin takes up a change in the lips' gap."""
    light: tuple[float, float, float] = 0, 0.55, 0.6
    """Log shading per unit of normal: nearly every portrait is lit from the front and above."""
    most_shading: float = 0.3
    """The limit on log shading, and on the share by which skin is squeezed."""
    shading_blur: float = 2
    """Millimetres over which both are smoothed."""
    smile_width: float = 20
    """Millimetres. Colour that varies more slowly over the smiles in the training photos is their light."""
    full_crease: float = 0.25
    """The share of its area that skin has lost when its creases are at their deepest."""


_TUNING = EmotionTuning()


def emotions(person: Aging, age: float, settings: Settings) -> Change:
    """The Change for `--emotion`."""
    first, *others = (emotional(person, age, *pair) for pair in settings.emotion)
    return sum(others, first)


def _movement(model: MorphableModel, strengths: dict[str, float]) -> Floats:
    weights = np.array([strengths.get(name.split("_")[0], 0) for name in model.expression_names])
    return model.geometry.offset(np.concatenate([np.zeros(model.shape_size), weights @ model.named_expressions]))


def with_lip_gap_kept(model: MorphableModel, displacement: Floats) -> Floats:
    """The displacement with both lips moved as one, since a picture has nothing to show between closed lips."""
    upper, lower = topology.INNER_LIPS[:11], [topology.INNER_LIPS[0], *topology.INNER_LIPS[:9:-1]]
    places = model.template.uv
    height = model.geometry.mean[:, 1]

    def along(values: Floats) -> Floats:
        return np.interp(places[:, 0], places[upper, 0], values)

    # The atlas tells the lips apart even where they touch: 1 on the upper, -1 on the lower.
    above = along((places[upper, 1] + places[lower, 1]) / 2) - places[:, 1]
    side = np.clip(above / (along(places[lower, 1] - places[upper, 1]) / 2 + 1e-6), -1, 1)
    nearness = ramp(abs(height - along(height[upper])), 3 * _TUNING.lip_reach, _TUNING.lip_reach)
    gap = np.column_stack([along(axis) for axis in (displacement[upper] - displacement[lower]).T])
    return (displacement - gap / 2 * (side * nearness)[:, None]).astype(np.float32)


def emotional(person: Aging, age: float, emotion: str, amount: float) -> Change:
    """The movement, the shading and creases that it brings, and for a smile the look learned from photos."""
    model, template = person.morphable, person.morphable.template
    zones, rest = zones_of(template, COLOUR_SIZE), model.geometry.mean
    displacement = with_lip_gap_kept(model, _movement(model, EMOTIONS[emotion])) * np.float32(amount)
    before, after = (area_normals(head, template.triangles) for head in (rest, rest + displacement))
    squeeze = 1 - np.linalg.norm(after, axis=1) / (np.linalg.norm(before, axis=1) + 1e-9)
    shading = (unit(after) - unit(before)) @ np.array(_TUNING.light, np.float32)
    most = _TUNING.most_shading
    maps = template.to_atlas(np.column_stack([shading, squeeze]).clip(-most, most), COLOUR_SIZE)
    skin = zones.plain_skin * zones.face_and_forehead
    maps = zones.blurred(maps * per_channel(skin, maps), _TUNING.shading_blur)
    colour = np.repeat(maps[..., :1], 3, 2)
    if emotion == "happy":
        half = person.model.trend.half_smile
        smile = np.hstack([half, half[:, ::-1]])
        smile = (smile - zones.blurred(smile, _TUNING.smile_width)) * per_channel(skin * zones.inner_face, smile)
        colour = with_colourfulness(smile * np.float32(amount), person.face.colourfulness)
    creasing = resize(ramp(maps[..., 1], 0, _TUNING.full_crease), (RELIEF_SIZE, RELIEF_SIZE))
    relief = person.skin.creases.relief(depths_at(age + 20, person.male)) * creasing
    return replace(Change.none(len(rest)), displacement=displacement, colour=colour, relief=relief)
