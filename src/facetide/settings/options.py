"""How an option is declared, and how a Python function comes to take some."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Literal, ParamSpec, TypeVar, get_args

from facetide.settings.kinds import Flag, Kind

Medium = Literal["photo", "clip", "scan"]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Section:
    """Options that belong together, under one heading in `--help` and in the studio."""

    title: str
    verbs: tuple[str, ...] = ("age", "transform")
    """The verbs that take them. A batch takes every option."""
    media: tuple[Medium, ...] = get_args(Medium)
    kept_in: Literal["look", "notice"] | None = None
    """The part of a case that holds them. The studio has a control for each that a case holds."""

    def __call__(self, default: Any, kind: Kind, help: str, **more: Any) -> Any:
        """A field of `Settings` in this section. `more` are further fields of `Option`."""
        declared = {"section": self, "default": default, "kind": kind, "help": help, "media": self.media}
        return field(default=default, metadata=declared | more)


@dataclass(frozen=True)
class Option:
    """All that the command line, a batch, a case and the studio need to know of one field of `Settings`."""

    name: str
    section: Section
    default: Any
    kind: Kind
    help: str
    media: tuple[Medium, ...]
    label: str = ""
    """What the studio and errors call it, where that is not its name."""
    spelt: str = ""
    """On the command line and in a table, where that is not its name with dashes."""
    needs: tuple[str, ...] = ()
    """Options of which one must be given beside it."""
    change: str = ""
    """For an attribute, the function `(person, age, settings) -> Change` in attributes/, as `module.function`."""

    @property
    def column(self) -> str:
        """Its heading in a table, and after two dashes its name on the command line."""
        return self.spelt or self.name.replace("_", "-")

    @property
    def title(self) -> str:
        """Its name in words."""
        return self.label or self.name.replace("_", " ").capitalize()

    @property
    def description(self) -> str:
        """Its help, with its default and whether it can be repeated."""
        default = f" Default {self.default}." if self.default else ""
        return self.help + default + " Can be repeated." * self.kind.repeats

    def parse(self, value: Any) -> Any:
        """The checked value. None gives the default."""
        return self.default if value is None else self.kind.parse(value, self.title.lower())


def taking(options: Iterable[Option]) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """A decorator for a function with `**options`. It lists these in the docstring, and refuses any others."""
    taken = {option.name: option for option in options}

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        known = {*taken, *inspect.signature(function).parameters}

        @wraps(function)
        def call(*arguments: Arguments.args, **given: Arguments.kwargs) -> Result:
            for name in given.keys() - known:
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
            return function(*arguments, **given)

        lines = (
            f"    {name} ({'bool' if isinstance(option.kind, Flag) else option.kind.metavar}): {option.description}"
            for name, option in taken.items()
        )
        call.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Keyword Args:", *lines])
        return call

    return decorate
