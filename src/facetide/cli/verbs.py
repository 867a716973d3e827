"""The program and its verbs."""

import click

import facetide
from facetide.cli import batch, change, demo, estimate, fit, render, research, studio, track, train

_VERBS = (
    demo.demo,
    studio.studio,
    change.age,
    change.transform,
    *research.VERBS,
    estimate.estimate,
    fit.fit,
    track.track,
    batch.batch,
    render.render,
    train.train,
)


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """The verbs in their own order, with those that a newcomer needs first."""
        return list(self.commands)


@click.group(
    cls=_Program,
    commands=_VERBS,
    invoke_without_command=True,
    subcommand_metavar="VERB [ARGS]...",
    context_settings={"max_content_width": 120},
)
@click.version_option(facetide.__version__, message="facetide %(version)s")
@click.pass_context
def app(context: click.Context) -> None:
    """Show how a face will look at another age, offline.

    A result is one likely appearance: an aid to a search, never evidence of identity.
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help(), err=True)
        context.exit(2)
