"""The typical face of a group, and the Change from one such face to another."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.appearance.grain import CREASE_WIDTH
from facetide.arrays import Floats
from facetide.fitting.photo import PhotoFit
from facetide.fitting.texture import lift
from facetide.geometry.fields import blur, fill, per_channel, ramp, resize
from facetide.geometry.frames import similarity
from facetide.geometry.surface import vertex_normals
from facetide.model.change import COLOUR_SIZE, DETAIL_SIZE, Change
from facetide.model.colour import luma
from facetide.model.morphable import MorphableModel
from facetide.model.zones import Zones, zones_of


@dataclass(frozen=True)
class PrototypeTuning:
    """The numbers of prototypes and their differences that were set by eye."""

    grain: float = 0.8
    """Millimetres: the widest relief that counts as grain."""
    patch: float = 6.0
    """Millimetres over which the strength of relief is taken."""
    faintest: float = 0.003
    """Log brightness. Relief below this is rounding, and says nothing of the skin."""
    most_deepening: float = 1.35
    """A factor. Deepened by more, the subject's own lines and shadows look like dirt."""
    fully_seen: float = 0.25
    """How well the camera must see a place for the photo to count in full there."""
    fade_blur: float = 12
    """Millimetres over which a difference fades where the head turns away."""
    frontal: tuple[float, float] = 0.3, 0.7
    """The forward part of the normal, between which it fades."""
    known: tuple[float, float] = 0.6, 0.95
    """How far both ends show bare skin, between which a place comes to count."""
    inside: tuple[float, float] = 0.7, 0.95
    """Likewise for how far it lies inside the face."""


_TUNING = PrototypeTuning()


@dataclass(frozen=True)
class Prototype:
    """The average shape and colour of one or more fitted faces."""

    vertices: Floats
    logs: Floats
    """(512, 512, 3) log colour as photographed, light and all."""
    known: Floats
    """(512, 512) how far any of the photos shows bare skin there."""
    roughness: Floats | None
    """(256, 256, 2) the strength of the grain and creases in which the members differ; None for one face."""

    @staticmethod
    def of(model: MorphableModel, fits: Iterable[PhotoFit]) -> "Prototype":
        """The prototype of some fits. They are taken one at a time, so a group may be of any size."""
        template, zones = model.template, zones_of(model.template, DETAIL_SIZE)
        shapes, sums = [], [np.zeros((DETAIL_SIZE, DETAIL_SIZE, depth), np.float32) for depth in (1, 3, 2)]
        for fit in fits:
            vertices = fit.face.vertices(model)
            shapes.append(similarity(vertices, model.geometry.mean, template.face)(vertices))
            as_lit = replace(fit.view, shading=0 * fit.view.shading)
            texture = lift(template, fit.pixels, fit.mattes, as_lit, DETAIL_SIZE)
            weight = (np.minimum(texture.seen / _TUNING.fully_seen, 1) * texture.skin)[..., None] + np.float32(1e-4)
            for total, part in zip(sums, (np.ones(1), texture.logs, _relief(texture.logs, zones) ** 2), strict=True):
                total += weight * part
        count, logs, power = len(shapes), sums[1] / sums[0], sums[2] / sums[0]
        roughness = None
        if count > 1:
            variance = zones.blurred(power - _relief(logs, zones) ** 2, _TUNING.patch).clip(0) * count / (count - 1)
            roughness = resize(np.sqrt(variance + _TUNING.faintest**2), (COLOUR_SIZE, COLOUR_SIZE))
        return Prototype(np.mean(shapes, 0, np.float32), logs, np.minimum(sums[0][..., 0], 1), roughness)


def _relief(logs: Floats, zones: Zones) -> Floats:
    """(S, S, 2) the grain and the creases."""
    brightness = luma(logs)
    smooth = zones.blurred(brightness, _TUNING.grain)
    return cv2.merge([brightness - smooth, smooth - zones.blurred(brightness, CREASE_WIDTH)])


def _fading(model: MorphableModel, zones: Zones) -> Floats:
    """1 on the face, and 0 where the mesh ends or turns away, since the skin in a photo goes on beyond it."""
    frontal = model.template.to_atlas(vertex_normals(model.geometry.mean, model.template.triangles)[:, 2], zones.size)
    return np.maximum(zones.face_and_forehead, ramp(zones.blurred(frontal, _TUNING.fade_blur), *_TUNING.frontal))


def difference(model: MorphableModel, start: Prototype, end: Prototype) -> Change:
    """`end - start`. Averaging wipes out wrinkles, so between groups the subject's own are scaled to stand for them."""
    zones, coarse = zones_of(model.template, DETAIL_SIZE), (COLOUR_SIZE, COLOUR_SIZE)
    # Beyond the face the photos do not line up, so the neck and temples take only its tone.
    both = ramp(blur(start.known * end.known, 2), *_TUNING.known) * ramp(zones.face_and_forehead, *_TUNING.inside)
    logs = fill(end.logs - start.logs, both)
    logs *= per_channel(_fading(model, zones), logs)
    detail = _relief(logs, zones).sum(2)
    change = Change.none(len(start.vertices))
    if start.roughness is not None and end.roughness is not None:
        lost = 1 - np.minimum(end.roughness / start.roughness, _TUNING.most_deepening)
        change = replace(change, smoothing=lost * per_channel(resize(zones.plain_skin * both, coarse), lost))
    colour = resize(logs - per_channel(detail, logs), coarse)
    return replace(change, displacement=end.vertices - start.vertices, colour=colour, detail=detail)
