"""The adults whom the skin's networks learn from, each in the atlas."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facetide.appearance.adult_skin import LOG_LIMITS, OLD, WINDOW, SkinView
from facetide.arrays import Floats
from facetide.attributes.skin import SkinAging
from facetide.bundle import Model, load_model
from facetide.fitting.photo import fit_photo
from facetide.geometry.frames import Pyramid
from facetide.landmarks.refinement import refine
from facetide.model.change import COLOUR_SIZE
from facetide.model.colour import LUMA
from facetide.model.zones import zones_of
from facetide.rendering.quality import measure_softness
from facetide.segmentation.mattes import segment
from facetide.training.aging.design import smile_and_gape
from facetide.training.corpus import REVISIONS, Example, fingerprint, survey
from facetide.training.stages import Stages

_SMALLEST, _SOFTEST, _MOST_TURNED, _LEAST_SEEN = 140, 1.1, 28, 0.62
"""Of a useful face: its size in pixels, its blur in millimetres, its yaw in degrees, and the share of it that shows."""
_AGES, _SHARES = (19, 30, 47, 66, 96), (0.22, 0.08, 0.25, 1)
"""The share of the large sets that is taken between those ages. APPA-REAL's photos are sharper, and all are taken."""
OLDEST_AGED = 62
"""The oldest person whom the older network is shown."""
_LEVELS, _SHADING_LEVELS = 255 / (LOG_LIMITS[1] - LOG_LIMITS[0]), 200
"""Per unit of log colour, and of log shading, as they are stored."""


@dataclass(frozen=True)
class Adult:
    """One training face, turned to the right if it is turned at all."""

    planes: np.ndarray
    """(SIDE, SIDE, 7) uint8: log albedo, what is seen, the skin, that without a beard, and old age's creases."""
    age: float
    male: float
    brightness: float
    softness: float
    group: str
    circumstances: Floats
    """Smile, gape, yaw, pitch, softness, and the skin's brightness and warmth: what must not tell an age."""

    def unpacked(self, *, mirrored: bool) -> tuple[SkinView, Floats]:
        """The view, and the shading of the creases that it gains by old age."""
        planes = self.planes[:, :: -1 if mirrored else 1].astype(np.float32)
        seen, skin, bare, shading = cv2.split(planes[..., 3:] / 255)
        view = SkinView(planes[..., :3] / _LEVELS + LOG_LIMITS[0], seen, skin, bare, self.brightness, self.male)
        return view, (255 * shading - 128) / _SHADING_LEVELS


def _adult(example: Example, model: Model) -> Adult | None:
    """None for a photo that shows too little. That includes glasses, or the older network would learn to draw them."""
    photo, morphable = Pyramid(example.pixels()), model.morphable
    if (mattes := segment(photo, example.landmarks)).glasses.any():
        return None
    fit = fit_photo(morphable, photo, refine(photo, example.landmarks, mattes), mattes)
    face, (yaw, pitch), zones = fit.face, fit.scene.yaw_and_pitch, zones_of(morphable.template, COLOUR_SIZE)
    male = model.estimator.estimate(photo, example.landmarks).male if np.isnan(example.male) else example.male
    view, softness = SkinView.of(face, male), measure_softness(fit.pixels, fit.landmarks.points, fit.scene.scale)
    seen = np.average(view.seen * view.skin, weights=zones.inner_face[WINDOW])
    if softness > _SOFTEST or abs(yaw) > _MOST_TURNED or seen < _LEAST_SEEN or face.colourfulness < 0.5:
        return None
    shading = 0 * view.skin
    if example.age <= OLDEST_AGED:
        shading = SkinAging(morphable, model.aging.trend, face, example.age, male, 0).shading_at(OLD)
    shares = [255 * share for share in (view.seen, view.skin, view.bare)]
    planes = np.dstack([(view.logs - LOG_LIMITS[0]) * _LEVELS, *shares, shading * _SHADING_LEVELS + 128])
    planes = np.rint(planes.clip(0, 255)).astype(np.uint8)[:, :: -1 if yaw < 0 else 1]
    acting, warmth = smile_and_gape(morphable) @ face.expression, face.tone[0] - face.tone[2]
    circumstances = np.array([*acting, abs(yaw), pitch, softness, face.tone @ LUMA, warmth])
    return Adult(planes.copy(), example.age, male, view.brightness, softness, example.group, circumstances)


def _share_taken(example: Example) -> float:
    if example.landmarks.size < _SMALLEST or not _AGES[0] <= example.age < _AGES[-1]:
        return 0
    return 1 if example.source == "appa-real" else _SHARES[np.searchsorted(_AGES, example.age, "right") - 1]


def find_adults(photos: Sequence[Example], stages: Stages) -> list[Adult]:
    """The useful adults among the everyday photos, with all of the old and enough of the rest."""
    random, model = np.random.default_rng(0), load_model()
    chosen = [one for one in survey(photos, stages)[0] if random.random() < _share_taken(one)]
    key = REVISIONS, fingerprint(model.morphable)
    return [adult for adult in stages.map("Lifting adults' skin", key, _adult, chosen, model) if adult]
