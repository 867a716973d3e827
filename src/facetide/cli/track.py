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
    """Follow the people in a clip, and show who they are. The track can be corrected, and used again."""
    import numpy as np  # so that --help loads no numerical library

    from facetide.pipeline.clips.cast import spoken
    from facetide.pipeline.clips.track import cast_file

    with stage_progress() as progress:
        found = facetide.track(**arguments, progress=progress)
    for number, person in enumerate(found.people, 1):
        frames = person.frames
        least = f"least sure in frame {frames[person.presence.argmin()]}"
        print(f"face {number}: {len(frames)} frames, from {spoken(found.seconds(frames))}; {least}")
    if unknown := sorted({frame for face in found.unknown for frame in face.frames}):
        print(f"not sure whose: from {spoken(found.seconds(np.array(unknown)))}")
    print(cast_file(arguments["output"]))
