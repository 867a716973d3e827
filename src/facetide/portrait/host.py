"""A host: somebody whose photo is to take another face. They are read as the subject was."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import blur, per_channel, ramp, resize, weighted_blur
from facetide.landmarks import marks
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.refinement import bundled
from facetide.model.colour import from_log, luma
from facetide.portrait import model as portrait_model
from facetide.portrait.canvas import FACE_BOX, SCALE, SKIN_BOX
from facetide.portrait.drawing import Alteration, Portrait
from facetide.portrait.frontal import FrontalFace
from facetide.portrait.likeness import likeness_of
from facetide.portrait.relief import departure, folded, unfolded
from facetide.portrait.shape import moment
from facetide.portrait.sharpening import doubled
from facetide.portrait.zones import skin_zones_of, zones_of
from facetide.segmentation.mattes import Mattes

_OUTLINED, _AT_REST = marks.FEATURES + marks.LID_CREASES + marks.NOSE_RIDGE + marks.JAW + marks.EARS, (1.0, 0.4)
"""The marks whose places are all taken for the host's own, and the strains between which they come to be."""
_CLEAR_BLACK = 25.0
"""Grey levels."""
_SOFTEST = 1.0
"""Millimetres of blur for a host that shows none of the usual fine detail."""


@dataclass(frozen=True)
class Host:
    """A photo that can take another face."""

    face: Landmarks
    """Refined."""
    mattes: Mattes
    frontal: FrontalFace
    own: Portrait
    """The host as they are."""

    @staticmethod
    def of(face: Landmarks, mattes: Mattes, frontal: FrontalFace, age: float, male: float) -> "Host":
        """The host who has this face, and looks this old and this male."""
        model = portrait_model.bundled()
        person = likeness_of(model, [frontal], [age], male)
        # A portrait draws an unusual shape toward the average. What it left out would stay in the result.
        left = frontal.shape - model.shape.expected(frontal, model.peers(age, male)) - person.shape
        left -= np.tensordot([1 - male, male], model.studio_shape, 1)
        left = (left + left[marks.TWINS] * (-1, 1)) / 2  # the rest is the turn of the head, or a crooked smile
        left[marks.INNER_LIPS[5:]] = left[marks.INNER_LIPS[:5]]
        left *= np.isin(np.arange(marks.COUNT), _OUTLINED)[:, None] * ramp(frontal.strain, *_AT_REST)
        return Host(face, mattes, frontal, Portrait(model, person, person.age, 0, Alteration(left.astype(np.float32))))

    @cached_property
    def scale(self) -> float:
        """Pixels to the millimetre."""
        return bundled().mean.pose(self.face).scale

    @cached_property
    def own_skin(self) -> Floats:
        """The host's portrait, and whatever else their photo shows on both sides but for its light and expression."""
        model, logs = self.own.model, self.own.skin(detailed=False)
        zones, face, expectation = zones_of(model.canvas), logs[FACE_BOX.slices(SKIN_BOX)], model.relief.expectation
        own, seen = departure(luma(self.frontal.logs), self.frontal.seen, luma(resize(face, FACE_BOX.shape)), zones)
        own -= unfolded(expectation.effect(moment(self.frontal, model.shape.smile)))
        own -= unfolded(expectation.light(own, seen, zones))
        own = weighted_blur(unfolded(folded(own, seen)[0]), zones.clear_of_openings + 1e-3, 1)
        face += per_channel(doubled(own * zones.inner * zones.telling * zones.clear_of_openings), face)
        return logs

    @cached_property
    def shown(self) -> Floats:
        """On the SKIN_BOX: the face, less what is covered or turned away."""
        seen = resize(self.frontal.seen, (FACE_BOX.height, FACE_BOX.width))
        shown = skin_zones_of(self.own.model.canvas).whole_face.copy()
        shown[FACE_BOX.slices(SKIN_BOX)] *= ramp(blur(seen, 3 * SCALE), 0.15, 0.75)
        return shown

    @cached_property
    def haze(self) -> float:
        """The grey levels by which the darkest of the eyes, nostrils and brows is lighter than in a clear photo."""
        logs = luma(self.frontal.logs)[zones_of(self.own.model.canvas).close_features > 0.5]
        return max(float(np.quantile(from_log(logs), 0.005)) - _CLEAR_BLACK, 0)

    @property
    def softness(self) -> float:
        """The photo's blur, in millimetres."""
        return _SOFTEST * float(ramp(self.own.person.residuals[0].sharpness, 1.3, 0))
