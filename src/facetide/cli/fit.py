"""`facetide fit`."""

import sys
from typing import Any

from click import argument

import facetide
from facetide.cli.options import MODEL_FILE, ONE_FACE, POINTS, option, output_option, settings
from facetide.cli.verb import verb


@verb
@argument("photos", metavar="INPUT...", nargs=-1, required=True)
@output_option("FILE", "A .glb, .obj or .ply.")
@settings("from_age", "sex")
@ONE_FACE
@POINTS
@option("--intrinsics", "FX,FY,CX,CY|FILE", "The camera of depth images.")
@MODEL_FILE
def fit(**arguments: Any) -> None:
    """Write a textured 3D head from photos, or register scans. The inputs show one person."""
    head = facetide.fit(**arguments)
    print(*head.saved, sep="\n")
    for name, value in getattr(head, "report", {}).items():
        print(f"{name}: {'unknown' if value is None else value}", file=sys.stderr)
