"""The verbs for making stimuli."""

from typing import Any

from click import argument

import facetide
from facetide.cli.options import DETECT, MODEL_FILE, ONE_FACE, POINTS, declared, option, output_option, settings
from facetide.cli.progress import stage_progress
from facetide.cli.verb import verb
from facetide.settings.stimuli import ALIGNING, FINISHING

PHOTOS = argument("photos", metavar="PHOTO...", nargs=-1, required=True)
OUTPUT = output_option("FILE", "A picture, .gif or .mp4. {name} or {n} in the name writes one each.")
KEPT = option("--texture", "0..1", "How much skin texture is kept; 0 is the plain mean. Default 1.")
STEPS = option("--steps", "N", "How many pictures, with both ends. Default 11.")


@verb
@PHOTOS
@output_option("FILE", "A picture.")
@KEPT
@declared(ALIGNING)
def average(**arguments: Any) -> None:
    """Average faces in shape and colour, keeping their texture."""
    with stage_progress() as progress:
        result = facetide.average(**arguments, progress=progress)
    print(*result.saved, sep="\n")


@verb
@argument("first", metavar="FIRST")
@argument("second", metavar="SECOND")
@OUTPUT
@STEPS
@KEPT
@declared(ALIGNING)
def morph(**arguments: Any) -> None:
    """Make even steps from one photo to another."""
    print(*facetide.morph(**arguments).saved, sep="\n")


@verb
@argument("photo", metavar="PHOTO")
@OUTPUT
@option("--away-from", "PHOTO|DIR", "Where the difference starts. Repeat for a group.", multiple=True, required=True)
@option("--toward", "PHOTO|DIR", "Where it ends. Repeat for a group.", multiple=True, required=True)
@option("--amounts", "LOW..HIGH", "1 is the whole difference. Default -1..1.")
@STEPS
@settings("shape", "colour", "texture")
@ONE_FACE
@POINTS
@declared(FINISHING)
def continuum(**arguments: Any) -> None:
    """Move a face in even steps along the difference of two others."""
    print(*facetide.continuum(**arguments).saved, sep="\n")


@verb
@PHOTOS
@OUTPUT
@option("--shape", "-3..2", "1 is symmetric; below 0 is less so than the photo. Default 1.")
@option("--colour", "0..1", "1 is symmetric. Default 1.")
@declared(ALIGNING)
def symmetrise(**arguments: Any) -> None:
    """Make faces symmetric in shape, colour or both."""
    print(*facetide.symmetrise(**arguments).saved, sep="\n")


@verb
@PHOTOS
@OUTPUT
@declared(ALIGNING)
def align(**arguments: Any) -> None:
    """Set faces upright, at one size and place."""
    print(*facetide.align(**arguments).saved, sep="\n")


@verb
@PHOTOS
@OUTPUT
@declared(FINISHING)
def mask(**arguments: Any) -> None:
    """Hide hair, clothes and background. The mask is `skin` by default."""
    print(*facetide.mask(**arguments).saved, sep="\n")


@verb
@PHOTOS
@output_option("FILE", ".tem, .pts or .json. {name} is each photo's own.")
@DETECT
@MODEL_FILE
def delineate(**arguments: Any) -> None:
    """Write the landmarks of faces, for WebMorph and other programs."""
    print(*facetide.delineate(**arguments), sep="\n")


VERBS = average, morph, continuum, symmetrise, align, mask, delineate
