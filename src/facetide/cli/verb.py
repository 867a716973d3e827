"""What every verb does alike: refusing a repeated option, and saying in one line why the system stopped it."""

from collections import Counter
from collections.abc import Callable
from itertools import groupby
from typing import Any

import click

from facetide.cli import STOPPED
from facetide.errors import FacetideError, UsageError, explaining_memory
from facetide.settings.record import OPTIONS


class Verb(click.Command):
    """A command of facetide."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the many options of `age` and `transform` under the headings of their sections."""
        if self.name not in ("age", "transform"):
            return super().format_options(ctx, formatter)
        options = (each for each in self.params if each.name in OPTIONS)
        for title, group in groupby(options, lambda each: OPTIONS[str(each.name)].section.title):
            with formatter.section(title):
                formatter.write_dl([record for each in group if (record := each.get_help_record(ctx))])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for option, count in Counter(self.make_parser(ctx).parse_args(list(args))[2]).items():
            if count > 1 and not option.multiple and not getattr(option, "is_flag", False):
                advice = "Join the ages by commas, like 8,12." if option.metavar == "AGES" else "Keep one."
                raise UsageError(f"{option.opts[0]} was given {count} times. {advice}")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the verb with only the options that were given, so that the API's defaults hold."""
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
    """The command of a function. Click's decorator is made anew, since it keeps the first function's help."""
    return click.command(cls=Verb)(function)
