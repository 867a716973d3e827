"""`facetide age` and `facetide transform`."""

from collections.abc import Callable
from typing import Any

from click import argument

import facetide
from facetide.cli.options import declared, require_an_output
from facetide.cli.progress import stage_progress
from facetide.cli.verb import verb
from facetide.settings.record import options_of


def _write(function: Callable[..., Any], arguments: dict[str, Any]) -> None:
    with stage_progress() as progress:
        result = function(**arguments, progress=progress)
    print(*result.saved, sep="\n")


@verb
@argument("photo", metavar="INPUT")
@declared(options_of("age"))
def age(**arguments: Any) -> None:
    """Show the face in a photo, a clip or a scan at other ages."""
    require_an_output(arguments)
    _write(facetide.age, arguments)


@verb
@argument("source", metavar="INPUT")
@declared(options_of("transform"))
def transform(**arguments: Any) -> None:
    """Change perceived sex or emotion. Or add the difference of two faces, or an attribute of your own."""
    require_an_output(arguments)
    _write(facetide.transform, arguments)
