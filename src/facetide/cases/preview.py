"""A fitted face cut to its head and made small, so that it redraws quickly without being fitted again."""

from dataclasses import dataclass, replace
from functools import cached_property

from facetide.estimation.estimator import Estimate
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.io.images.photo import read_photo
from facetide.landmarks.mesh import Landmarks
from facetide.pipeline.observation import FaceObservation, head_box
from facetide.pipeline.subject import Subject
from facetide.portrait.frontal import FrontalFace
from facetide.rendering.reduced import reduced, reduced_fit
from facetide.segmentation.mattes import Mattes

_MOST_HEIGHT = 520
"""The height of a preview in pixels, which is what a laptop's screen shows of each of two pictures."""


@dataclass(frozen=True, eq=False)
class PreviewObservation(FaceObservation):
    """An observation whose photo is the head alone, made small."""

    box: Box
    """Where the head lies in the whole photo."""
    small_fit: PhotoFit
    whole: FaceObservation

    @cached_property
    def mattes(self) -> Mattes:
        return self.small_fit.mattes

    @cached_property
    def refined(self) -> Landmarks:
        return self.small_fit.landmarks

    @cached_property
    def estimate(self) -> Estimate:
        return self.whole.estimate

    @cached_property
    def frontal(self) -> FrontalFace:
        return self.whole.frontal

    @cached_property
    def fit(self) -> PhotoFit:
        return self.small_fit


def preview_observation(observation: FaceObservation) -> PreviewObservation:
    """The head of an observation, at most 520 pixels high."""
    box = head_box([observation])
    box = box.with_cells(max(box.height / _MOST_HEIGHT, 1))
    small = reduced_fit(observation.fit, box, reduced(observation.photo.pixels, box))
    return PreviewObservation(
        observation.model, read_photo(small.pixels), small.landmarks, [], observation.name, box, small, observation
    )


def preview_subject(subject: Subject) -> Subject:
    """The subject with each of its photos cut to the head and made small."""
    small = [preview_observation(observation) for observation in subject.observations]
    box, protected = small[0].box, subject.protected
    protected = None if protected is None else reduced(protected, box)
    return replace(subject, observations=[*small], protected=protected)
