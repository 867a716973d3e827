"""The Change that makes a face heavier or leaner."""

from dataclasses import replace

from facetide.appearance.pulls import Pull, pulled
from facetide.attributes.aging import Aging
from facetide.model.change import Change
from facetide.settings.record import Settings

_FAT = (
    Pull((78, 188), (34, 36), (5.5, -0.5, 1.5)),  # the cheek and the jaw
    Pull((92, 135), (30, 32), (1.8, 0, 0)),  # over the cheekbone
    Pull((45, 150), (20, 20), (0.6, 0.5, 2)),  # the apple of the cheek
    Pull((0, 238), (55, 17), (0, -2.8, 2)),  # under the chin
    Pull((85, 252), (45, 32), (6.5, 0, 0)),  # the neck
    Pull((19, 151), (13, 11), (0.5, 0, 0)),  # the wing of the nose
)
"""Where a face stores fat, for a weight of 1. Set by eye."""
_HEAVY = {"under the chin": 1.2, "nasolabial fold": 0.2, "neck rings": 0.3, "jowl": 0.5}
_LEAN = {"hollow cheek": 0.9, "temple": 0.7, "eye socket": 0.5, "neck band": 0.25}
"""The parts of the anatomy that show more, as shares of their full depth."""
_LOSS = 0.7
"""A face has less to lose than to gain."""


def weight(person: Aging, age: float, settings: Settings) -> Change:
    """The Change for `--weight`."""
    amount = settings.weight
    fat = pulled(person.morphable.template, _FAT) * max(amount, _LOSS * amount)
    depths = {name: abs(amount) * depth for name, depth in (_HEAVY if amount > 0 else _LEAN).items()}
    return replace(Change.none(len(fat)), displacement=fat, relief=person.skin.creases.relief(depths))
