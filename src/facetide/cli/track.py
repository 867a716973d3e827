"""`facetide track`."""

from typing import Any

from click import argument

import facetide
from facetide.cli.options import option, output_option, settings
from facetide.cli.progress import stage_progress
from facetide.cli.verb import verb


@verb
@argument("clip", metavar="CLIP")
@output_option("TRACK.npz", "The track to write.")
@option(
    "--export",
    "FRAME",
    "Write this frame and its landmarks beside the track. Can be repeated.",
    multiple=True,
    type=int,
)
@option("--points", "FILE@FRAME", "Corrected landmarks of a frame. Can be repeated.", multiple=True)
@settings("track")
def track(**arguments: Any) -> None:
    """Follow the faces in a clip. The track can be corrected, and used again."""
    with stage_progress() as progress:
        found = facetide.track(**arguments, progress=progress)
    for number, (_, people) in enumerate(found.shots(), 1):
        for place, person in enumerate(people, 1):
            frames = person.frames
            least = f"least sure in frame {frames[person.presence.argmin()]}"
            print(f"shot {number}, face {place}: {len(frames)} frames from {frames[0]} to {frames[-1]}, {least}")
