"""Write docs/commands.md from the help texts, and docs/python.md from the docstrings.

uv run python docs/make_reference.py
"""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from pathlib import Path

import click

import facetide
from facetide.cli.verbs import app
from facetide.settings.record import OPTIONS

MEMBERS = {
    "Case": "update save close",
    "ChangedClip": "save notes",
    "ChangedScan": "age draw vertices",
    "Head": "save",
    "Model": "save",
    "MotionModel": "save",
    "Picture": "to_array to_pillow",
    "Progression": "strip save",
    "RegisteredHead": "mesh report picture save saved",
    "Scan": "vertices triangles colours texture",
    "ScanProgression": "original save saved notes",
    "Sitting": "original preview turned styled progression notes",
    "Stimuli": "strip save",
    "Stimulus": "to_array to_pillow",
}
"""What is public in each type, besides the attributes that its docstring lists."""
MADE = "<!-- Made by docs/make_reference.py. Change the {} and run that script. -->"


def table(heading: str, rows: Iterable[tuple[str, str]]) -> str:
    """A Markdown table of names and their meanings."""
    cells = ((f"`{name}`", " ".join(meaning.split())) for name, meaning in rows)
    lines = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in cells)
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *lines])


def options_table(options: Iterable[click.Parameter], context: click.Context) -> str:
    """The options as `--help` describes them."""
    return table("Option", filter(None, (option.get_help_record(context) for option in options)))


def commands() -> Iterator[str]:
    """The paragraphs of the command reference."""
    yield "# Command reference"
    yield MADE.format("help texts")
    yield "This page holds what `facetide VERB --help` prints. The [README](../README.md#manual) lists the guides."
    yield " · ".join(f"[{name}](#{name})" for name in app.commands)
    for name, command in app.commands.items():
        context = click.Context(command)
        yield f"## {name}"
        yield f"    facetide {name} {' '.join(command.collect_usage_pieces(context))}"
        yield inspect.cleandoc(command.help)
        if name not in ("age", "transform"):
            yield options_table(command.params, context)
            continue
        if name == "transform":
            yield "It takes the options of [`age`](#age), except those of handouts and the poster. It also takes these."
        own = (each for each in command.params if each.name in OPTIONS and OPTIONS[each.name].section.verbs[0] == name)
        for section, options in groupby(own, lambda each: OPTIONS[each.name].section):
            yield f"### {section.title}"
            yield options_table(options, context)


def described(thing: object) -> Iterator[str]:
    """The paragraphs of a docstring, with its lists of names as tables."""
    for paragraph in inspect.getdoc(thing).split("\n\n"):
        title, _, body = paragraph.partition(":\n    ")
        rows = [row.partition(": ")[::2] for row in re.split(r"\n {4}(?! )", body)]
        if title == "Keyword Args":
            names = ", ".join(f"`{name.split()[0]}`" for name, _ in rows)
            yield f"Its `options` are those of the [command line](commands.md): {names}."
        elif title in ("Args", "Attributes", "Raises"):
            yield table({"Args": "Argument", "Attributes": "Attribute"}.get(title, title), rows)
        else:
            yield f"Returns: {' '.join(body.split())}" if title == "Returns" else paragraph


def call(name: str, function: object) -> str:
    """A function's name with its arguments, without their types and defaults."""
    bare = (
        each.replace(annotation=each.empty, default=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    )
    return f"{name}{inspect.Signature(list(bare))}"


def members(kind: type) -> Iterator[tuple[str, str]]:
    """The public fields, properties and methods of a type, each with the first paragraph of its docstring."""
    fields = {
        field.target.id: text.value.value
        for field, text in pairwise(ast.parse(inspect.getsource(kind)).body[0].body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }
    for name in MEMBERS[kind.__name__].split():
        member = getattr(kind, name, None)
        text = fields.get(name) or inspect.getdoc(member)
        yield call(name, member) if inspect.isfunction(member) else name, text.split("\n\n")[0]


def python() -> Iterator[str]:
    """The paragraphs of the Python reference."""
    yield "# Python reference"
    yield MADE.format("docstrings")
    yield "Only what this page lists is public. [Batches and scripts](scripting.md#python) has examples."
    for title, belongs in ("Functions", str.islower), ("Types", lambda name: not name.islower()):
        yield f"## {title}"
        for name in sorted(filter(belongs, facetide.__all__)):
            thing = getattr(facetide, name)
            yield f"### {name}"
            if inspect.isfunction(thing):
                yield f"`{call(name, thing)}`"
            yield from described(thing)
            if name in MEMBERS:
                yield table("Member", members(thing))


def pages() -> dict[Path, str]:
    """The text of each page of the reference."""
    return {Path(__file__).with_name(f"{page.__name__}.md"): "\n\n".join(page()) + "\n" for page in (commands, python)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
