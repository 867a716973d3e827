"""Write docs/commands.md from the help texts, and docs/python.md from the docstrings.

uv run python docs/make_reference.py
"""

import ast
import inspect
import re
from collections import Counter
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
SECTIONED = "age", "transform"
"""The verbs whose many options are listed under headings."""
MADE = "<!-- Made by docs/make_reference.py. Change the {} and run that script. -->"

Row = tuple[str, str]
"""A name and its meaning."""


def table(heading: str, rows: Iterable[Row]) -> str:
    """A Markdown table of names and their meanings."""
    cells = ((f"`{name}`", " ".join(meaning.split())) for name, meaning in rows)
    lines = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in cells)
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *lines])


def shared(rows: Iterable[Row]) -> list[Row]:
    """The rows that occur three times or more. A page gives them once, at its top."""
    return sorted(row for row, count in Counter(rows).items() if count >= 3)


def option_rows(command: click.Command) -> dict[str, Row]:
    """A verb's options by name, as `--help` describes them."""
    options = (each for each in command.params if isinstance(each, click.Option))
    return {each.name: each.get_help_record(click.Context(command)) for each in options}


def commands() -> Iterator[str]:
    """The paragraphs of the command reference."""
    yield "# Command reference"
    yield MADE.format("help texts")
    yield "This page holds what `facetide VERB --help` prints. The [README](../README.md#manual) lists the guides."
    yield " · ".join(f"[{name}](#{name})" for name in app.commands)
    others = [command for name, command in app.commands.items() if name not in SECTIONED]
    common = shared(row for command in others for row in option_rows(command).values() if "--output" not in row[0])
    yield "## Shared options"
    yield table("Option", common)
    for name, command in app.commands.items():
        context, rows = click.Context(command), option_rows(command)
        yield f"## {name}"
        yield f"    facetide {name} {' '.join(command.collect_usage_pieces(context))}"
        yield inspect.cleandoc(command.help)
        if name not in SECTIONED:
            yield table("Option", (row for row in rows.values() if row not in common))
            if flags := [f"`{row[0].split()[0]}`" for row in rows.values() if row in common]:
                yield f"Of the [shared options](#shared-options), it takes {', '.join(flags)}."
            continue
        if name == "transform":
            yield "It takes the options of [`age`](#age), except those of handouts and the poster. It also takes these."
        own = (each for each in rows if OPTIONS[each].section.verbs[0] == name)
        for section, options in groupby(own, lambda each: OPTIONS[each].section):
            yield f"### {section.title}"
            yield table("Option", map(rows.get, options))


def sections(thing: object) -> Iterator[tuple[str, str, list[Row]]]:
    """Each paragraph of a docstring: its title or else its whole text, its body, and the names that it lists."""
    for paragraph in inspect.getdoc(thing).split("\n\n"):
        title, _, body = paragraph.partition(":\n    ")
        yield title, body, [row.partition(": ")[::2] for row in re.split(r"\n {4}(?! )", body)]


def described(name: str, common: list[Row]) -> Iterator[str]:
    """The paragraphs of a public name's docstring, with its lists as tables, and without the `common` arguments."""
    for title, body, rows in sections(getattr(facetide, name)):
        if title == "Keyword Args" and name in app.commands:
            yield f"Its `options` are those of [`facetide {name}`](commands.md#{name})."
        elif title == "Keyword Args":
            names = ", ".join(f"`{option.split()[0]}`" for option, _ in rows)
            yield f"Its `options` are these of [`facetide age`](commands.md#age): {names}."
        elif title in ("Args", "Attributes", "Raises"):
            if own := [row for row in rows if row not in common]:
                yield table({"Args": "Argument", "Attributes": "Attribute"}.get(title, title), own)
        else:
            yield f"Returns: {' '.join(body.split())}" if title == "Returns" else title


class Omitted:
    """What a signature shows for a default that has no short form."""

    def __repr__(self) -> str:
        return "..."


def call(name: str, function: object) -> str:
    """A function's name with its arguments, without their types."""
    bare = (
        each.replace(annotation=each.empty, default=Omitted() if inspect.isfunction(each.default) else each.default)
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
    parts = (part for name in facetide.__all__ for part in sections(getattr(facetide, name)))
    common = shared(row for title, _, rows in parts if title == "Args" for row in rows)
    yield "## Shared arguments"
    yield "An argument that a function's own table leaves out has this meaning."
    yield table("Argument", common)
    for title, belongs in ("Functions", str.islower), ("Types", lambda name: not name.islower()):
        yield f"## {title}"
        for name in sorted(filter(belongs, facetide.__all__)):
            thing = getattr(facetide, name)
            yield f"### {name}"
            if inspect.isfunction(thing):
                yield f"`{call(name, thing)}`"
            yield from described(name, common)
            if name in MEMBERS:
                yield table("Member", members(thing))


def pages() -> dict[Path, str]:
    """The text of each page of the reference."""
    return {Path(__file__).with_name(f"{page.__name__}.md"): "\n\n".join(page()) + "\n" for page in (commands, python)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
