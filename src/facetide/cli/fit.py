"""`facetide fit`."""

from typing import Annotated

from typer import Argument

import facetide
from facetide.cli.options import Face, From, ModelFile, Points, Sex, given, option


def fit(
    photos: Annotated[list[str], Argument(metavar="INPUT...", help="Views of one person.")],
    output: Annotated[str, option("FILE", "A .glb, .obj or .ply.", "--output", "-o")],
    from_age: From = None,
    sex: Sex = None,
    face: Face = None,
    points: Points = None,
    model: ModelFile = None,
) -> None:
    """Write a textured 3D head."""
    facetide.fit(**given(locals()))
    print(output)
