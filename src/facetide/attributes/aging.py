"""The Change that takes one person to another age."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.attribute import Attribute
from facetide.attributes.outgrowing import Outgrowing
from facetide.attributes.skin import Ramp, SkinAging
from facetide.attributes.trajectory import (
    MOST_INDIVIDUAL_SHARE,
    AgeFunction,
    LinearAge,
    RadialAge,
    at_most,
    individual_part,
    travel,
)
from facetide.attributes.trend import Trend
from facetide.cores import both
from facetide.geometry.fields import per_channel
from facetide.model.change import COLOUR_SIZE, Change
from facetide.model.colour import with_colourfulness
from facetide.model.face import Face
from facetide.model.morphable import MorphableModel
from facetide.model.zones import Zones, zones_of
from facetide.settings.record import Method


@dataclass(frozen=True)
class AgingTuning:
    """The numbers of the aging model that were set by eye."""

    peers: int = 8
    """How many pairs of random faces, each as unusual as the person, calibrate the person's trajectory."""
    own_share: float = 0.4
    """The share of its departure from theirs that best predicted real later photos."""
    most_individual: float = 1.0
    """Standard deviations by which a person's path may leave that of their peers."""
    albedo_gain: Ramp = (12, 28), (0.6, 1.6)
    """A gain on the albedo's own trajectory."""
    most_albedo: float = 0.7
    """The longest that this trajectory may be, as a share of the average change."""
    albedo_in_brows: float = 0.5
    """The share of it that the brows take."""
    albedo_hue: float = 0.3
    """The share of its hues that is kept. They are mostly those of old photos' light."""


_TUNING = AgingTuning()


@dataclass(frozen=True)
class AgingModel:
    """What was learned of age: the age functions and the average faces."""

    shape: RadialAge
    albedo: RadialAge
    linear_shape: LinearAge
    linear_albedo: LinearAge
    trend: Trend
    attributes: tuple[Attribute, ...] = ()
    """Those learned from a user's own table."""


@dataclass(frozen=True)
class Aging:
    """A person: their Face, age and sex, and their way through life. What holds at any age is worked out once."""

    morphable: MorphableModel
    model: AgingModel
    face: Face
    age: float
    male: float
    age_is_known: bool = True
    seed: int = 0
    is_scanned: bool = False
    """Whether the shape was measured in 3D. Nothing of it is then outgrown, since that is set by photos."""

    def to(self, age: float, method: Method = "svr") -> Change:
        """The Change that takes them to an age."""
        if age == self.age:
            return Change.none(len(self.face.fine))
        if method == "linear":
            return self._along(self.model.linear_shape, self.model.linear_albedo, age)
        if method == "trajectory":
            return self._along(self.model.shape, self.model.albedo, age)
        return self._individual(age)

    def _along(self, of_shape: AgeFunction, of_albedo: AgeFunction, to: float) -> Change:
        """The paper's method and nothing else: the gradients of two age functions, with no trend, wrinkles or hair."""
        pairs = (of_shape, self.face.shape), (of_albedo, self.face.albedo)
        shape, albedo = (self._moves(function, own[None], to)[0] for function, own in pairs)
        change = Change.none(len(self.face.fine))
        return replace(change, displacement=self.morphable.geometry.offset(shape), colour=self.albedo_change(albedo))

    def _individual(self, to: float) -> Change:
        """The person's own trajectories, set to the size that the training data shows.

        A gradient is the least change that satisfies its regressor. So the average change between the two ages
        is taken whole, and the trajectories add what is this person's own.
        """
        trend = self.model.trend
        skin, own_colour = both(lambda: self.skin.to(to), lambda: self._own_colour(to))
        displacement = self._drift(trend.offsets, to) + self.morphable.geometry.offset(self.departure(to))
        if self.is_scanned:
            displacement = displacement + self._drift(trend.on_scans.offsets, to)
        else:
            displacement = displacement + self.outgrowing.to(to)
            displacement += self.outgrowing.matured(to, displacement)
        return replace(
            skin,
            displacement=skin.displacement + displacement,
            colour=skin.colour + own_colour,
            growth=float(self._drift(trend.log_size, to)),
        )

    def _own_colour(self, to: float) -> Floats:
        """The albedo's trajectory. It deepens the hollows that tell age in this face, which an average flattens."""
        move = self._moves(self.model.albedo, self.face.albedo[None], to)[0]
        true = self._drift(self.model.trend.albedo, to)[: len(move)]
        change = self.albedo_change(at_most(move, _TUNING.most_albedo * float(np.linalg.norm(true))))
        gain, zones = np.interp(max(to, self.age), *_TUNING.albedo_gain), self._zones
        share = gain * (1 - zones.lips) * (1 - (1 - _TUNING.albedo_in_brows) * zones.brows)
        return with_colourfulness(change, _TUNING.albedo_hue) * per_channel(share.astype(np.float32), change)

    def _moves(self, function: AgeFunction, faces: Floats, to: float) -> Floats:
        faces = faces[:, : function.size]
        return travel(function, faces, self.male, to, self.age if self.age_is_known else None) - faces

    def _drift(self, table: Floats, to: float) -> Floats:
        return self.model.trend.at(table, to, self.male) - self.model.trend.at(table, self.age, self.male)

    def departure(self, to: float) -> Floats:
        """How the shape's trajectory differs from the peers', in the measure in which the peers' is true."""
        function, averages, own = self.model.shape, self.model.trend.shape, self.face.shape
        average = self.model.trend.at(averages, self.age, self.male)
        scatter = np.random.default_rng(0).normal(
            0, np.std((own - average)[: function.size]), (_TUNING.peers, len(own))
        )
        moves = self._moves(function, np.vstack([own, average + scatter, average - scatter]), to)
        true = self._drift(averages, to)[: function.size]
        longest = min(_TUNING.most_individual, MOST_INDIVIDUAL_SHARE * float(np.linalg.norm(true)))
        return _TUNING.own_share * at_most(individual_part(moves[0], moves[1:].mean(0), true, moves[1:]), longest)

    def albedo_change(self, coefficients: Floats) -> Floats:
        """The change of log colour in the atlas that these albedo coefficients make, with the skin's tone held."""
        zones = self._zones
        change = self.morphable.template.to_atlas(self.morphable.albedo.offset(coefficients), COLOUR_SIZE)
        change -= np.tensordot(zones.cheeks / zones.cheeks.sum(), change, 2)
        return with_colourfulness(change, self.face.colourfulness) * per_channel(
            zones.face * (1 - zones.openings), change
        )

    @property
    def _zones(self) -> Zones:
        return zones_of(self.morphable.template, COLOUR_SIZE)

    @property
    def outgrowing(self) -> Outgrowing:
        """What of their own shape does not last."""
        return Outgrowing(self.morphable, self.model.trend, self.face, self.age, self.male)

    @cached_property
    def skin(self) -> SkinAging:
        """How their skin, lips and hair age."""
        model = self.model
        return SkinAging(self.morphable, model.trend, self.face, self.age, self.male, self.seed)
