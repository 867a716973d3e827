"""The Change that makes a face more masculine or more feminine."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.appearance.complexion import Complexion, shaved, transfer
from facetide.appearance.grain import stubble
from facetide.arrays import Floats
from facetide.attributes.aging import Aging
from facetide.attributes.gaussian import Mapping, covariance_move
from facetide.attributes.skin import beardedness
from facetide.model.change import COLOUR_SIZE, Change
from facetide.model.colour import with_colourfulness
from facetide.model.zones import zones_of
from facetide.settings.record import Settings


@dataclass(frozen=True)
class SexTuning:
    """The numbers of the change of sex that were set by eye."""

    skin_gain: float = 1.6
    """A gain on the difference of the average skins, since beards and hollows differ and so average out."""
    coarser: float = 0.3
    """The share by which a man's skin has more grain and creases than a woman's."""
    smoother: float = 0.3
    """The share by which hers has fewer than his."""
    shaven: float = 0.9
    """The share of a beard's grain that feminising removes."""


_TUNING = SexTuning()


def masculinity(person: Aging, age: float, settings: Settings) -> Change:
    """The Change for `--masculine`."""
    return masculinised(person, age, settings.masculine, settings.mapping)


def masculinised(person: Aging, age: float, amount: float, mapping: Mapping = "mean") -> Change:
    """`amount` times the difference between the average man and woman of this age; negative feminises."""
    source, target = (0, 1) if amount > 0 else (1, 0)
    trend, zones = person.model.trend, zones_of(person.morphable.template, COLOUR_SIZE)
    start, end = (Complexion.of(trend.colour(age, sex), zones) for sex in (source, target))
    own = Complexion.of_face(person.face, zones)
    colour = transfer(own, start, end, zones, _TUNING.skin_gain)
    if target == 0:
        colour += beardedness(age) * shaved(own.skin + colour, zones)
    change = Change(
        trend.at(trend.offsets, age, target) - trend.at(trend.offsets, age, source),
        with_colourfulness(colour, person.face.colourfulness),
        *_texture(person, age, target),
        growth=float(trend.at(trend.log_size, age, target) - trend.at(trend.log_size, age, source)),
    )
    if mapping == "covariance":
        change += _individual(person, source, target) * beardedness(age)  # the covariances are those of adults
    return change * abs(amount)


def _texture(person: Aging, age: float, target: int) -> tuple[Floats, Floats]:
    """Detail and smoothing: stubble comes or goes."""
    coarse = zones_of(person.morphable.template, COLOUR_SIZE)
    grain = target * stubble(person.morphable.template, person.seed)
    smoothing = coarse.plain_skin * (
        -_TUNING.coarser if target else np.maximum(_TUNING.smoother, _TUNING.shaven * coarse.beard)
    )
    return grain * beardedness(age), cv2.merge([smoothing, smoothing]) * beardedness(age)


def _individual(person: Aging, source: int, target: int) -> Change:
    """The person's departure from their group's mean, rotated and scaled to the other group's spread."""
    trend, face = person.model.trend, person.face
    shape, albedo = (
        covariance_move(own - trend.at(means, person.age, person.male), covariances[source], covariances[target])
        for own, means, covariances in (
            (face.shape, trend.shape, trend.shape_covariance),
            (face.albedo, trend.albedo, trend.albedo_covariance),
        )
    )
    displacement = person.morphable.geometry.offset(shape)
    return replace(Change.none(len(face.fine)), displacement=displacement, colour=person.albedo_change(albedo))
