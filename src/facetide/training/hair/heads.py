"""The heads that the hair's network learns from, and where young men have hair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Indices
from facetide.bundle import Model, load_model
from facetide.fitting.photo import PhotoFit, fit_photo
from facetide.geometry.box import Box
from facetide.geometry.fields import fill, ramp
from facetide.geometry.frames import Pyramid
from facetide.geometry.raster import sample
from facetide.landmarks.refinement import refine
from facetide.rendering.quality import measure_softness
from facetide.rendering.recolouring import Exposure, HairView
from facetide.rendering.reduced import reduced_fit
from facetide.segmentation.filters import blur
from facetide.segmentation.hair import HeadOfHair
from facetide.segmentation.mattes import segment
from facetide.training.corpus import REVISIONS, Example, fingerprint, survey
from facetide.training.stages import Stages

_SMALLEST, _SIZE = 115, 180
"""Pixels: of the smallest useful face, and to which all are brought. That is twice the coarse size."""
_SHARES = {"appa-real": (45, 0.55), "all-age-faces": (60, 0.07)}
"""The age from which a set is taken whole, and the share that is taken of its younger adults."""
_ADULT, _YOUNG_MEN = 17, (18, 28)
_LEAST_HAIR, _TRUSTED = 0.06, 0.5
"""Square face sizes, and how surely they must be hair."""
_ATLAS, _FEWEST = 128, (2, 10)
"""The texels across the atlas of hair, and the numbers of men from which a place in it comes to be known."""
_SPOTS, _BRIDGE = 64, 168
"""The number of places on a head round which lessons are cut, and the landmark from which they are measured."""


@dataclass(frozen=True)
class Packed:
    """Planes in a byte each."""

    levels: np.ndarray
    low: Floats
    step: Floats

    @staticmethod
    def of(planes: Floats) -> "Packed":
        """These (C, H, W) planes, each over its own range."""
        low, step = planes.min((1, 2), keepdims=True), np.ptp(planes, (1, 2), keepdims=True) / 255 + 1e-9
        return Packed(np.rint((planes - low) / step).astype(np.uint8), low, step)

    def cut(self, corner: Indices, side: int, *, mirrored: bool) -> Floats:
        """A square of the planes, whose edges are repeated where it passes them."""
        low = corner.clip(0)
        high = np.minimum(corner + side, self.levels.shape[:0:-1])
        margins = np.column_stack([low - corner, corner + side - high])
        part = np.pad(self.levels[:, low[1] : high[1], low[0] : high[0]], ((0, 0), *margins[::-1]), "edge")
        return part[..., :: -1 if mirrored else 1] * self.step + self.low


@dataclass(frozen=True)
class Head:
    """One training head."""

    fine: tuple[Packed, ...]
    coarse: tuple[Packed, ...]
    """The arrays of its `HairView`, in order."""
    doubts: Packed
    """Coarse: where its matte often misses hair."""
    exposure: Exposure
    spots: Indices
    """(`_SPOTS`, 2) coarse pixels, most of them on the hair's edge."""
    bridge: Floats
    area: float
    age: float
    male: float
    source: str

    def view(self, middle: Floats, side: int, *, mirrored: bool) -> HairView:
        """A square of it round a place, which is measured from the bridge of the nose as the square shows it."""
        room = np.array(self.doubts.levels.shape[:0:-1]) - side
        corner = np.rint(self.bridge + middle * (-1 if mirrored else 1, 1) - side / 2).astype(int)
        corner = corner.clip(np.minimum(room, 0), np.maximum(room, 0))
        picture, noise = (part.cut(2 * corner, 2 * side, mirrored=mirrored) for part in self.fine)
        mattes, places, colours, doubts = (
            part.cut(corner, side, mirrored=mirrored) for part in (*self.coarse, self.doubts)
        )
        return HairView(picture, noise, mattes, places, colours, self.exposure).mended(doubts[0])


def _fitted(example: Example, model: Model) -> tuple[PhotoFit, float]:
    """The fit, and how surely the person is male."""
    photo = Pyramid(example.pixels())
    mattes = segment(photo, example.landmarks)
    male = model.estimator.estimate(photo, example.landmarks).male if np.isnan(example.male) else example.male
    return fit_photo(model.morphable, photo, refine(photo, example.landmarks, mattes), mattes), male


def _cover(example: Example, model: Model) -> Floats:
    """(V, 2) how much of a man's hair shows at each vertex, and how much of his head."""
    fit, male = _fitted(example, model)
    mattes = fit.mattes
    covers = sample(
        cv2.merge([mattes.hair, mattes.hair + mattes.skin]), mattes.window.from_photo(fit.view.points[:, :2])
    )
    return covers * ramp(fit.view.facing, 0, 0.3)[:, None] * (male > 0.8 and mattes.trust > 0.9)


def _spots(view: HairView) -> Indices:
    """Places along the hair's edge, and most of all along the hairline, since that is where a recolouring shows."""
    (hair, _, skin, _), outside = view.mattes, view.places[1]
    near = blur(hair, 3)
    weight = (
        near * (1.15 - near) * (hair > 0.3) * (1 + 2 * ramp(blur(skin, 4), 0, 0.3)) * ramp(outside, 0.9, 0.3) + 1e-9
    )
    chosen = np.random.default_rng(0).choice(weight.size, _SPOTS, p=weight.ravel() / weight.sum(dtype=float))
    return np.column_stack(np.unravel_index(chosen, weight.shape)[::-1])


def _head(example: Example, model: Model) -> Head | None:
    fit, male = _fitted(example, model)
    zoom, softness = _SIZE / fit.landmarks.size, measure_softness(fit.pixels, fit.landmarks.points, fit.scene.scale)
    pixels = cv2.resize(fit.pixels, None, None, zoom, zoom, cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    fit = reduced_fit(fit, replace(Box.whole(fit.pixels), shape=pixels.shape[:2]), pixels)
    head = HeadOfHair.of(pixels, fit.mattes, fit.landmarks, example.stamp[0], softness * fit.scene.scale)
    if head is None or head.lighting.colourful < 0.5 or head.trust <= _TRUSTED:
        return None
    if head.core.sum() <= _LEAST_HAIR * head.closeup.size**2:
        return None
    view = HairView.of(head)
    return Head(
        tuple(map(Packed.of, (view.picture, view.noise))),
        tuple(map(Packed.of, (view.mattes, view.places, view.colours))),
        Packed.of(head.wisps[None]),
        view.exposure,
        _spots(view),
        head.points[_BRIDGE],
        float(head.hair.sum()) / head.closeup.size**2,
        example.age,
        male,
        example.source,
    )


def _share_taken(example: Example) -> float:
    if example.age < _ADULT or example.landmarks.size < _SMALLEST:
        return 0
    whole, share = _SHARES[example.source]
    return 1 if example.age >= whole else share


def find_heads(photos: Sequence[Example], stages: Stages) -> tuple[list[Head], Floats]:
    """The useful heads among the everyday photos, and the atlas of the share of young men who have hair."""
    random, model = np.random.default_rng(0), load_model()
    found = survey([one for one in photos if one.source in _SHARES], stages)[0]
    chosen = [one for one in found if random.random() < _share_taken(one)]
    young = [one for one in chosen if one.source == "appa-real" and _YOUNG_MEN[0] <= one.age <= _YOUNG_MEN[1]]
    key, template = (REVISIONS, fingerprint(model.morphable)), model.morphable.template
    covers = np.sum(stages.map("Measuring hairlines", key, _cover, young, model), 0)
    hair, seen = (covers + covers[template.mirror]).T
    hair, seen = (template.to_atlas(part, _ATLAS) for part in (hair, seen))
    usual = fill(hair / (seen + 1e-6), ramp(seen, *_FEWEST))
    return [head for head in stages.map("Cutting out hair", key, _head, chosen, model) if head], usual
