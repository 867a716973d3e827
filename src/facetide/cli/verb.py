"""What every verb does alike: refusing a repeated option, and saying in one line why the system stopped it."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import click

from facetide.cli import STOPPED
from facetide.errors import FacetideError, UsageError, explaining_memory


class Verb(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for option, count in Counter(self.make_parser(ctx).parse_args(list(args))[2]).items():
            if count > 1 and not option.multiple and not getattr(option, "is_flag", False):
                advice = "Join the ages by commas, like 8,12." if option.metavar == "AGES" else "Keep one."
                raise UsageError(f"{option.opts[0]} was given {count} times. {advice}")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """The verb gets only the options that were given, so the API's defaults hold."""
        given = {name: value for name, value in ctx.params.items() if value not in (None, ())}
        ctx.params = {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}
        try:
            with explaining_memory(str(self.name)):
                return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(STOPPED)  # Click would print a blank line
        except BrokenPipeError as error:
            raise FacetideError("stdout was closed by its reader. The files written so far are whole.") from error


def verb(function: Callable[..., Any]) -> Verb:
    """A new decorator each time, since one of Click's keeps the help of the first function that it sees."""
    return click.command(cls=Verb)(function)
