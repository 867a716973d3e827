"""The Change that makes a face more masculine or more feminine."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.appearance.balding import receded
from facetide.appearance.complexion import Complexion, TransferTuning, transfer
from facetide.appearance.puberty import MALE_BONES, past_puberty
from facetide.appearance.pulls import pulled
from facetide.appearance.whiskers import whiskers
from facetide.arrays import Floats
from facetide.attributes.aging import Aging
from facetide.attributes.gaussian import Mapping, covariance_move
from facetide.geometry.fields import per_channel, ramp
from facetide.model.change import COLOUR_SIZE, Change
from facetide.model.colour import luma, with_colourfulness
from facetide.model.zones import Zones, zones_of
from facetide.settings.record import Settings


@dataclass(frozen=True)
class SexTuning:
    """The numbers of the change of sex that were set by eye."""

    skin_gain: float = 1.6
    """A gain on the difference of the average skins, since beards and hollows differ and so average out."""
    brow_gain: float = 1.5
    """A gain on the darkening that thickens a brow, since the edges of brows differ and so average out."""
    coarser: float = 0.3
    """The share by which a man's skin has more grain and creases than a woman's."""
    smoother: float = 0.3
    """The share by which hers has fewer than his."""
    bare_contrast: tuple[float, float] = 0.25, -0.45
    """The shares of their contrast that bare lips and lashes gain in a woman and in a man, after the London Set."""
    temples: float = 0.14
    """The hair loss that gives a man's squarer hairline."""
    brow_hairs: float = 0.65
    """The share of a full brow's hairs that a man has more."""


_TUNING = SexTuning()
_TRANSFER = TransferTuning(fold_gain=1.35, palest=0.2, hue=0.35)
"""Women and men of one age are photographed alike, so highlights are theirs. Hues are largely make-up."""
_HOLLOWS = {"eye socket": 0.5, "hollow cheek": 0.45, "temple": 0.4}
_LINES = {"brow ridge": 1, "chin crease": 0.9, "nasolabial fold": 0.14, "frown line": 0.15, "crepe": 0.35}
"""The parts of the anatomy that show more in men, as shares of their full depth. Only hollows can be filled."""


def masculinity(person: Aging, age: float, settings: Settings) -> Change:
    """The Change for `--masculine`."""
    return masculinised(person, age, settings.masculine, settings.mapping, grooming=settings.grooming)


def masculinised(
    person: Aging, age: float, amount: float, mapping: Mapping = "mean", *, grooming: bool = False
) -> Change:
    """`amount` times the difference between the average man and woman of this age; negative feminises.

    Without `grooming`, no make-up is drawn, and the place of a beard keeps its colour and grain.
    """
    source, target = (0, 1) if amount > 0 else (1, 0)
    trend, zones = person.model.trend, zones_of(person.morphable.template, COLOUR_SIZE)
    start, end = (Complexion.of(trend.colour(age, sex), zones) for sex in (source, target))
    own = Complexion.of_face(person.face, zones)
    colour = transfer(own, start, end, zones, _TUNING.skin_gain, _TRANSFER)
    if target:
        colour += per_channel((_TUNING.brow_gain - 1) * np.minimum(luma(colour), 0) * zones.brows, colour)
    if not grooming:
        bare = _TUNING.bare_contrast[target] * own.features.clip(_TRANSFER.darkest_feature, 0)
        colour = _ungroomed(colour, bare * per_channel((1 - zones.openings) * (1 - zones.brows), bare), zones, target)
    roughening = zones.plain_skin * (-_TUNING.coarser if target else _TUNING.smoother) * past_puberty(age)
    change = replace(
        Change.none(len(person.face.fine)),
        displacement=trend.at(trend.offsets, age, target) - trend.at(trend.offsets, age, source),
        colour=with_colourfulness(colour, person.face.colourfulness),
        smoothing=cv2.merge([roughening * (1 - zones.beard), roughening]),
        growth=float(trend.at(trend.log_size, age, target) - trend.at(trend.log_size, age, source)),
    )
    change += _grown(person, age, target) * past_puberty(age)
    if grooming and target:
        shadow = whiskers(person.morphable.template, "shaven", age, person.seed)
        change = replace(change, whiskers=change.whiskers + past_puberty(age) * shadow)
    elif grooming:
        change += person.skin.shave * past_puberty(age)
    if mapping == "covariance":
        change += _individual(person, source, target) * past_puberty(age)  # the covariances are those of adults
    return change * abs(amount)


def _grown(person: Aging, age: float, target: int) -> Change:
    """What puberty adds to a man's bones, brows and skin and the averages blur, or the taking away of that."""
    model, creases, sign = person.morphable, person.skin.creases, 1 if target else -1
    change = replace(
        Change.none(len(person.face.fine)),
        displacement=sign * pulled(model.template, MALE_BONES),
        relief=sign * creases.relief(_HOLLOWS | _LINES if target else _HOLLOWS),
        hairline=sign * receded(model, 0, _TUNING.temples),
    )
    if target:
        return replace(change, whiskers=_TUNING.brow_hairs * whiskers(model.template, "brows", age, person.seed))
    return change


def _ungroomed(colour: Floats, bare: Floats, zones: Zones, target: int) -> Floats:
    """A change of colour without the beard's shadow and make-up, and with that of `bare` lips and lashes instead.

    Round the eyes, what is darker in women is make-up. What is darker in men is a low brow over a deep socket.
    """
    darker_in_women = ramp(luma(colour) * (1 if target else -1), -0.01, 0.01)
    make_up = np.maximum(zones.eyes, darker_in_women * zones.around_eyes * (1 - zones.brows))
    groomed = np.maximum(make_up, ramp(zones.blurred(zones.beard + zones.lips, 2), 0.1, 0.8))
    return colour + (bare - colour) * per_channel(groomed, colour)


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
