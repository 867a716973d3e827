"""The Change that moves a face along the attributes that a user's own model has learned."""

from dataclasses import replace

from facetide.attributes.aging import Aging, AgingModel
from facetide.attributes.attribute import Attribute
from facetide.attributes.kinship import departure_from_peers
from facetide.errors import UsageError
from facetide.io.tables.reading import column_name
from facetide.model.change import Change
from facetide.settings.kinds import number_between, one_of
from facetide.settings.record import Settings


def own_amounts(model: AgingModel, settings: Settings) -> list[tuple[Attribute, float]]:
    """The model's attributes that the settings name, each with its checked amount."""
    known, chosen = {attribute.name: attribute for attribute in model.attributes}, {}
    if not known:
        raise UsageError("this model has no attributes. Learn some with `facetide train`, and add --model FILE.")
    for name, amount in settings.attribute:
        attribute = known[one_of(column_name(name), known, "the attribute")]
        chosen[attribute.name] = attribute, number_between(amount, -attribute.most, attribute.most, attribute.name)
    if len(chosen) < len(settings.attribute):
        raise UsageError("an attribute was given twice. Keep one amount for each.")
    return list(chosen.values())


def own_attributes(person: Aging, age: float, settings: Settings) -> Change:
    """The Change for `--attribute`."""
    first, *others = (along(person, *pair) for pair in own_amounts(person.model, settings))
    return sum(others, first)


def along(person: Aging, attribute: Attribute, amount: float) -> Change:
    """The Change by an amount in the column's own unit. For two groups, 1 is the way from the first to the second."""
    return replace(
        Change.none(len(person.face.fine)),
        displacement=person.morphable.geometry.offset(
            attribute.move(departure_from_peers(person)[0], person.male, amount)
        ),
        colour=person.albedo_change(attribute.albedo * amount),
        growth=attribute.growth * amount,
    )
