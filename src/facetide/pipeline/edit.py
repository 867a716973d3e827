"""What `transform` does to a face besides aging it, whatever the medium."""

from collections.abc import Mapping as Table
from dataclasses import dataclass, field
from typing import Any, get_args

from facetide.attributes.aging import Aging
from facetide.attributes.attribute import Attribute
from facetide.attributes.emotion import EMOTIONS, emotional
from facetide.attributes.gaussian import Mapping
from facetide.attributes.own import along
from facetide.attributes.sex import masculinised
from facetide.errors import UsageError
from facetide.io.files import AnyPath
from facetide.model.change import Change
from facetide.pipeline.options import number_between, one_of, several

Amount = float | str
Emotions = str | list[str] | Table[str, float]
"""`"happy"`, `"happy=0.5"`, a list of those, or `{"happy": 0.5}`."""
MOST_AMOUNT, _MOST_EMOTION = 3, 2


def named_amount(text: str) -> tuple[str, Amount]:
    """`name=amount`, or a name alone for 1."""
    name, equals, amount = str(text).partition("=")
    return name, amount if equals else 1


def named_amounts(given: Emotions | None) -> list[tuple[str, Amount]]:
    return list(given.items()) if isinstance(given, Table) else [named_amount(text) for text in several(given)]


def _emotions(given: Emotions | None) -> dict[str, float]:
    pairs = named_amounts(given)
    emotions = {
        one_of(name, EMOTIONS, "the emotion"): number_between(amount, -_MOST_EMOTION, _MOST_EMOTION, name)
        for name, amount in pairs
    }
    if len(emotions) < len(pairs):
        raise UsageError("an emotion was given twice. Keep one amount for each.")
    return emotions


@dataclass(frozen=True)
class Difference:
    """From one face or group to another."""

    change: Change
    name: str
    inputs: list[AnyPath | None]
    amount: float = 1.0


@dataclass(frozen=True)
class Edit:
    masculine: float = 0.0
    emotions: dict[str, float] = field(default_factory=dict)
    mapping: Mapping = "mean"
    shape: float = 1.0
    colour: float = 1.0
    texture: float = 1.0
    attributes: list[tuple[Attribute, float]] = field(default_factory=list, kw_only=True)
    difference: Difference | None = field(default=None, kw_only=True)

    @staticmethod
    def checked(masculine: Amount, emotion: Emotions | None, mapping: str, **parts: Amount) -> "Edit":
        amounts: dict[str, Any] = {
            name: number_between(amount, -MOST_AMOUNT, MOST_AMOUNT, f"the amount of {name}")
            for name, amount in parts.items()
        }
        return Edit(
            number_between(masculine, -MOST_AMOUNT, MOST_AMOUNT, "masculine"),
            _emotions(emotion),
            one_of(mapping, get_args(Mapping), "the mapping"),
            **amounts,
        )

    def after(self, change: Change, person: Aging, age: float) -> Change:
        """The change that brought the person to `age`, with the attributes added and each part at its amount."""
        if self.masculine:
            change += masculinised(person, age, self.masculine, self.mapping)
        for emotion, amount in self.emotions.items():
            change += emotional(person, age, emotion, amount)
        for attribute, amount in self.attributes:
            change += along(person, attribute, amount)
        if self.difference is not None:
            change += self.difference.change.for_colourfulness(person.face.colourfulness) * self.difference.amount
        return self.scaled(change)

    def scaled(self, change: Change) -> Change:
        return Change(
            change.displacement * self.shape,
            change.colour * self.colour,
            change.detail * self.texture,
            (change.smoothing * self.texture).clip(max=1),
            change.growth * self.shape,
            change.hair_years * max(self.colour, 0),
        )

    def settings(self) -> dict[str, str]:
        """Those that are not at their defaults."""
        amounts = {name: amount for name, amount in ({"masculine": self.masculine} | self.emotions).items() if amount}
        amounts |= {name: getattr(self, name) for name in ("shape", "colour", "texture") if getattr(self, name) != 1}
        amounts |= {attribute.name: amount for attribute, amount in self.attributes}
        amounts |= {} if self.difference is None else {self.difference.name: self.difference.amount}
        mapping = {} if self.mapping == "mean" else {"mapping": self.mapping}
        return {name: f"{amount:g}" for name, amount in amounts.items()} | mapping
