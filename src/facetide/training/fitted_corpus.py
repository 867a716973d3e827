"""Fitting the training photos, and learning the morphable model from their fits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from facetide.arrays import Floats, Indices, Mask
from facetide.landmarks import marks
from facetide.model.morphable import MorphableModel
from facetide.notes import tell
from facetide.training.aging.design import KNOTS, Design, build_design, by_sex_and_age, smile_and_gape
from facetide.training.aging.regression import age_bands, balanced
from facetide.training.corpus import REVISIONS, Example, Fitted, fit_all, with_mattes
from facetide.training.morphable.albedo import learn_albedo
from facetide.training.morphable.calibration import measure_landmark_errors
from facetide.training.morphable.children import ChildHeads, Growth, measure_growth, read_children
from facetide.training.morphable.heads import Heads, read_heads
from facetide.training.morphable.prior import adult_prior, widened
from facetide.training.morphable.shape import at_true_depth, learn_shape
from facetide.training.stages import Stages

_MOST_FITTED = 9000
"""More photos, mostly of young adults, no longer change the averages."""
_BOOTSTRAP_PHOTOS, _CALIBRATION_RENDERS = 1400, 500
_SCANNED_AGE = 35
"""The age for which the scanned adults' mean is taken to stand."""
_MOST_TURNED = 35
"""Degrees; further round, a photo says too little of the face."""


@dataclass(frozen=True)
class Scans:
    """What is known of real heads in 3D."""

    adults: Heads
    children: ChildHeads | None


@dataclass(frozen=True)
class Corpus:
    """The fitted photos. `fits` are in the basis of `prior`, and the neutral `shapes` in that of `model`."""

    examples: list[Example]
    fits: list[Fitted]
    male: Floats
    """Labelled, or else estimated."""
    prior: MorphableModel
    growth: Growth | None
    design: Design
    model: MorphableModel
    shapes: Floats
    albedos: Floats

    @property
    def ages(self) -> Floats:
        return np.array([example.age for example in self.examples])

    @property
    def clear(self) -> Mask:
        """The half of the photos of each age in which the features were measured most surely."""
        deviations = np.array([example.deviation(marks.FEATURES + marks.JAW) for example in self.examples])
        bands = age_bands(self.ages)
        medians = {band: np.median(deviations[bands == band]) for band in set(bands)}
        return deviations <= np.array([medians[band] for band in bands])


def read_scans(folder: Path) -> Scans:
    """The adults' statistics in a folder, and the children's mean heads if it has them."""
    adults, children = read_heads(folder / "ict-facekit.npz"), folder / "child-heads.npz"
    if not children.exists():
        tell("%s is missing, so children's heads will grow in depth only as far as photos show it.", children)
    return Scans(adults, read_children(children) if children.exists() else None)


def _bootstrap(examples: Sequence[Example], scans: Scans, stages: Stages) -> tuple[MorphableModel, Growth | None]:
    """A prior with an albedo, and with the errors of the landmarks; and the children's growth on its template."""
    adults = adult_prior(scans.adults)
    growth = None if scans.children is None else measure_growth(adults, scans.children)
    prior = widened(adults, growth)
    fits = fit_all("Fitting landmarks", examples, prior, stages)
    errors = measure_landmark_errors(prior, fits, min(_CALIBRATION_RENDERS, 2 * len(fits)))
    return replace(prior, albedo=learn_albedo(prior.template, fits), landmark_errors=errors), growth


def _chosen(examples: Sequence[Example]) -> Indices:
    return balanced(np.array([example.age for example in examples]), _MOST_FITTED)


def fit_corpus(examples: Sequence[Example], estimated_male: Floats, scans: Scans, stages: Stages) -> Corpus:
    """Photos of all ages fitted, and the morphable model that is learned from them."""
    chosen = _chosen(examples)
    matted = with_mattes([examples[index] for index in chosen], stages)
    first = matted[:_BOOTSTRAP_PHOTOS]
    key = REVISIONS, first, scans.adults.identity.sum(), scans.children and scans.children.vertices.sum()
    prior, growth = stages.once("Building the template", key, partial(_bootstrap, first, scans, stages))
    fits = fit_all("Fitting the corpus", matted, prior, stages)
    kept = [index for index, fit in enumerate(fits) if abs(fit.scene.yaw_and_pitch[0]) < _MOST_TURNED]
    matted, fits = [matted[index] for index in kept], [fits[index] for index in kept]
    labelled = np.array([example.male for example in matted])
    male = np.where(np.isnan(labelled), estimated_male[chosen[kept]], labelled)
    design = build_design(prior, matted, fits, male)
    shapes = np.array([fit.coefficients[: prior.shape_size] for fit in fits])
    prior = at_true_depth(prior, by_sex_and_age(design.solve(shapes))[:, np.searchsorted(KNOTS, _SCANNED_AGE)].mean(0))
    smiling = np.outer(design.per_smile(shapes), smile_and_gape(prior)[0])
    missed = np.mean([fit.misses for fit in fits], 0)
    model, shapes = learn_shape(prior, matted, design.unposed(shapes), smiling, missed)
    albedos = design.unposed(np.array([fit.albedo for fit in fits]))
    return Corpus(matted, fits, male, prior, growth, design, model, shapes, albedos)
