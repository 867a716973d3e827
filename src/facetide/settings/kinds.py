"""The kinds of value that an option takes. Each parses its value from Python's form, or as a person would type it."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

from facetide.errors import UsageError
from facetide.io.values import in_ascii, parse_number, parse_sex

Name = TypeVar("Name", bound=str)
Amount = float | str
NAME_AND_FACE = re.compile(r"(.+)#(\d+)")
_YES, _NO = ("yes", "true", "1"), ("no", "false", "0")


def number_between(value: Amount, low: float, high: float, name: str) -> float:
    """The number, if it lies in the range. `name` is for the error."""
    number = parse_number(value) if isinstance(value, str) else value
    if not isinstance(number, Real) or not low <= float(number) <= high:
        raise UsageError(f"{name} is {value}, which is out of range. Give a number from {low:g} to {high:g}.")
    return float(number)


def one_of(value: str, choices: Collection[Name], name: str) -> Name:
    """The choice that the value spells, in any letter case. `name` is for the error."""
    for choice in choices:
        if in_ascii(str(value)).lower() == choice:
            return choice
    raise UsageError(f"{name} cannot be {value!r}. Choose from: {', '.join(choices)}.")


def several(value: Any) -> list[Any]:
    """The items of a list or tuple, none for None, and anything else as one. A `(photo, age)` pair is one too."""
    match value:
        case None:
            return []
        case tuple((photo, Real() | None)) if not isinstance(photo, Real):
            return [value]
    return list(value) if isinstance(value, list | tuple) else [value]


def named_amount(text: str) -> tuple[str, Amount]:
    """The two halves of `name=amount`. A name alone has the amount 1."""
    name, equals, amount = str(text).partition("=")
    return name, amount if equals else 1


@dataclass(frozen=True)
class NumberedFace(os.PathLike[str]):
    """The path of a photo, with the face in it that is meant, counted from the left."""

    path: Path
    number: int

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__


def with_face(photo: Any) -> Any:
    """The `NumberedFace` for a name like `group.jpg#2`, unless a file is so named. Anything else stays as it is."""
    match = isinstance(photo, str | Path) and NAME_AND_FACE.fullmatch(str(photo))
    return NumberedFace(Path(match[1]), int(match[2])) if match and not os.path.lexists(photo) else photo


class Kind:
    """A value that is taken as it is given. Subclasses check theirs."""

    metavar = "TEXT"
    """What stands for the value in `--help`."""
    repeats = False
    """Whether the option, or its column, may be given more than once."""
    stored: Any = None
    """Its type in a case file, if a case can hold it as it is."""

    def parse(self, value: Any, name: str) -> Any:
        """The value in the form that `Settings` holds. `name` is for errors."""
        return value

    def control(self) -> dict[str, Any]:
        """The attributes of its HTML input in the studio."""
        return {"type": "text"}


@dataclass
class Word(Kind):
    """Text that is checked where it is used."""

    metavar: str = "TEXT"


@dataclass
class Text(Kind):
    """Words to print."""

    longest: int
    multiline: bool = False
    stored = str

    def parse(self, value: Any, name: str) -> str:
        return str(value)

    def control(self) -> dict[str, Any]:
        return {"type": "textarea" if self.multiline else "text", "maxlength": self.longest}


@dataclass
class Number(Kind):
    """A number in a range. The studio's slider may cover only the `useful` part of it."""

    low: float
    high: float
    useful: tuple[float, float] | None = None
    whole: bool = False
    metavar: str = ""
    stored = float

    def __post_init__(self) -> None:
        self.metavar = self.metavar or f"{self.low:g}..{self.high:g}"

    def parse(self, value: Any, name: str) -> float:
        number = number_between(value, self.low, self.high, name)
        return int(number) if self.whole else number

    def control(self) -> dict[str, Any]:
        low, high = self.useful or (self.low, self.high)
        return {"type": "range", "min": low, "max": high, "step": 1 if self.whole else 0.05}


class Flag(Kind):
    """On or off. A table says yes or no."""

    stored = bool

    def parse(self, value: Any, name: str) -> bool:
        return one_of(value, _YES + _NO, name) in _YES if isinstance(value, str) else bool(value)

    def control(self) -> dict[str, Any]:
        return {"type": "checkbox"}


class Choice(Kind):
    """One of some names. Those given as keywords carry the words that the studio shows for them."""

    stored: Any = str

    def __init__(self, *names: str, **labels: str) -> None:
        self.labels = {name: name.capitalize() for name in names} | labels
        self.metavar = "|".join(self.labels)

    def parse(self, value: Any, name: str) -> Any:
        return one_of(value, self.labels, name)

    def control(self) -> dict[str, Any]:
        return {"type": "select", "choices": list(self.labels.items())}


class Choices(Choice):
    """Any of some names, separated by commas or spaces."""

    repeats = True
    stored: Any = None

    def parse(self, value: Any, name: str) -> tuple[str, ...]:
        return tuple(
            one_of(word, self.labels, name) for text in several(value) for word in re.findall(r"[^,\s]+", text)
        )


class ChoiceList(Choices):
    """The same, held as one text with commas, so that a case can keep it."""

    stored = str

    def parse(self, value: Any, name: str) -> Any:
        return ",".join(dict.fromkeys(super().parse(value, name)))


class Colour(Choice):
    """One of some named colours, or `#rrggbb`. Empty text is none."""

    def __init__(self, *names: str) -> None:
        super().__init__(*names)
        self.metavar += "|#RRGGBB"

    def parse(self, value: Any, name: str) -> str:
        text = re.sub(r"[ _]+", "-", str(value).strip().lower()).replace("gray", "grey").replace("blonde", "blond")
        return text if re.fullmatch(r"(#[0-9a-f]{6})?", text) else one_of(text, self.labels, name)


class Sex(Kind):
    """Female or male, in any of their usual spellings."""

    metavar = "female|male"

    def parse(self, value: Any, name: str) -> str:
        return parse_sex(str(value))


@dataclass
class Amounts(Kind):
    """Names with amounts: `"happy"`, `"happy=0.5"`, a list of those, or `{"happy": 0.5}`. With no `names`, any."""

    names: tuple[str, ...] = ()
    most: float = float("inf")
    metavar, repeats = "NAME[=AMOUNT]", True

    def parse(self, value: Any, name: str) -> tuple[tuple[str, float], ...]:
        pairs = list(value.items() if isinstance(value, Mapping) else map(named_amount, several(value)))
        amounts = {
            one_of(key, self.names, name) if self.names else key: number_between(amount, -self.most, self.most, key)
            for key, amount in pairs
        }
        if len(amounts) < len(pairs):
            raise UsageError(f"an {name} was given twice. Keep one amount for each.")
        return tuple(amounts.items())


@dataclass
class Input(Kind):
    """A file that is read, and so is never written over. Python may give what the file holds instead."""

    metavar: str = "FILE"
    repeats: bool = False

    def parse(self, value: Any, name: str) -> Any:
        return tuple(several(value)) if self.repeats else value


class Faces(Input):
    """Photos, each with the number of the face that is meant if that is not the largest."""

    def __init__(self, metavar: str = "PHOTO[#N]") -> None:
        super().__init__(metavar, repeats=True)

    def parse(self, value: Any, name: str) -> Any:
        return tuple(map(with_face, several(value)))


@dataclass
class Output(Kind):
    """A file to write. With `per_picture`, its name may hold `{age}` and `{host}`."""

    metavar: str = "FILE"
    per_picture: bool = False
