"""The Change that moves a face along an attribute of the user's own."""

from dataclasses import replace

from facetide.attributes.aging import Aging
from facetide.attributes.attribute import Attribute
from facetide.attributes.kinship import peculiarity
from facetide.model.change import Change


def along(person: Aging, attribute: Attribute, amount: float) -> Change:
    """`amount` is in the column's own unit; for two groups, 1 is the way from the first to the second."""
    return replace(
        Change.none(len(person.face.fine)),
        displacement=person.morphable.geometry.offset(attribute.move(peculiarity(person)[0], person.male, amount)),
        colour=person.albedo_change(attribute.albedo * amount),
        growth=attribute.growth * amount,
    )
