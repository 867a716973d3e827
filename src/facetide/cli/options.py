"""Options for Click. Values go to the API as typed, so that each is checked in one place."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from facetide.errors import UsageError
from facetide.settings.kinds import Flag, Output
from facetide.settings.options import Option
from facetide.settings.record import OPTIONS


def option(flag: str, metavar: str, help: str, **settings: Any) -> Any:
    """An option that belongs to one verb, and so is not in the record of settings."""
    return click.option(flag, metavar=metavar, help=help, **settings)


def output_option(metavar: str, help: str, *, required: bool = True) -> Any:
    """`--output`, or `-o`."""
    return click.option("--output", "-o", metavar=metavar, help=help, required=required)


def declared(options: Sequence[Option]) -> Callable[[Any], Any]:
    """A decorator that gives a verb some of the options that settings/ declares."""

    def decorate(function: Any) -> Any:
        for each in reversed(options):
            flags, kind = [f"--{each.column}", *["-o"] * (each.name == "output")], each.kind
            form: Any = {"is_flag": True} if isinstance(kind, Flag) else {"metavar": kind.metavar}
            function = click.option(*flags, each.name, help=each.description, multiple=kind.repeats, **form)(function)
        return function

    return decorate


def settings(*names: str) -> Callable[[Any], Any]:
    """A decorator that gives a verb these options from the record of settings."""
    return declared([OPTIONS[name] for name in names])


def require_an_output(arguments: dict[str, Any]) -> None:
    """Refuse a command that names no file to write."""
    if not any(isinstance(OPTIONS[name].kind, Output) for name in arguments.keys() & OPTIONS):
        raise UsageError("nothing would be written. Add --output FILE (-o).")


MODEL_FILE, POINTS, DETECT = settings("model"), settings("points"), settings("detect")
ONE_FACE = option("--face", "N", "Which face, counted from the left; the largest if left out.")
JOBS = option("--jobs", "N", "How many to work on at once. Default one for each core.")
SCHEDULER = option("--scheduler", "ADDRESS", "Work on the Dask cluster with this scheduler, like tcp://HOST:8786.")
