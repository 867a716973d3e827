"""The program and its verbs."""

from typing import Annotated

import typer
from typer import Option

import facetide
from facetide.cli import age, batch, demo, estimate, fit, render, research, studio, track, train, transform
from facetide.cli.verb import Verb

app = typer.Typer(pretty_exceptions_enable=False, add_completion=False, rich_markup_mode=None)
for verb in (
    demo.demo,
    studio.studio,
    age.age,
    transform.transform,
    *research.VERBS,
    estimate.estimate,
    fit.fit,
    track.track,
    batch.batch,
    render.render,
    train.train,
):
    app.command(cls=Verb)(verb)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"facetide {facetide.__version__}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _(
    context: typer.Context,
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Show how a face will look at another age, offline.

    A result is one likely appearance: an aid to a search, never evidence of identity.
    """
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(2)
