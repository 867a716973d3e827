"""`facetide fit`."""

import sys
from typing import Annotated

from typer import Argument

import facetide
from facetide.cli.options import Face, From, ModelFile, Points, Sex, Text, given, option


def fit(
    photos: Annotated[list[str], Argument(metavar="INPUT...", help="Photos or scans of one person.")],
    output: Annotated[str, option("FILE", "A .glb, .obj or .ply.", "--output", "-o")],
    from_age: From = None,
    sex: Sex = None,
    face: Face = None,
    points: Points = None,
    intrinsics: Annotated[Text, option("FX,FY,CX,CY|FILE", "The camera of depth images.")] = None,
    model: ModelFile = None,
) -> None:
    """Write a textured 3D head from photos, or register scans."""
    head = facetide.fit(**given(locals()))
    print(output)
    if hasattr(head, "report") and hasattr(head, "paths"):
        print(*head.paths(output)[1:], sep="\n")
        print(
            *(f"{name}: {'unknown' if value is None else value}" for name, value in head.report.items()),
            sep="\n",
            file=sys.stderr,
        )
