"""Checking `--attribute NAME=AMOUNT` against the attributes that a model has learned."""

from collections.abc import Sequence

from facetide.attributes.attribute import Attribute
from facetide.bundle import Model, load_model
from facetide.errors import UsageError
from facetide.io.files import AnyPath
from facetide.io.tables.reading import column_name
from facetide.pipeline.options import number_between, one_of

_MOST_SPREADS = 6
"""Standard deviations of the column: from one end of the table to the other."""


def own_attributes(
    given: Sequence[tuple[str, float | str]], model: Model | AnyPath | None
) -> list[tuple[Attribute, float]]:
    known = {attribute.name: attribute for attribute in load_model(model).aging.attributes} if given else {}
    if given and not known:
        raise UsageError("this model has no attributes. Learn some with `facetide train`, and add --model FILE.")
    chosen = {}
    for name, amount in given:
        attribute = known[one_of(column_name(name), known, "the attribute")]
        most = float(f"{_MOST_SPREADS * attribute.spread:.2g}")
        chosen[attribute.name] = attribute, number_between(amount, -most, most, attribute.name)
    if len(chosen) < len(given):
        raise UsageError("an attribute was given twice. Keep one amount for each.")
    return list(chosen.values())
