"""`facetide track`."""

from typing import Annotated

from typer import Argument

import facetide
from facetide.cli.options import Texts, TrackFile, option
from facetide.cli.progress import stage_progress


def track(
    clip: Annotated[str, Argument(metavar="CLIP")],
    output: Annotated[str, option("TRACK.npz", "The track to write.", "--output", "-o")],
    export: Annotated[
        list[int] | None, option("FRAME", "Write this frame and its landmarks beside the track. Can be repeated.")
    ] = None,
    points: Annotated[Texts, option("FILE@FRAME", "Corrected landmarks of a frame. Can be repeated.")] = None,
    track: TrackFile = None,
) -> None:
    """Follow the faces in a clip, and keep the track to correct or use again."""
    with stage_progress() as progress:
        found = facetide.track(
            clip, track=track, points=list(points or ()), export=export, output=output, progress=progress
        )
    for number, (_, people) in enumerate(found.shots(), 1):
        for place, person in enumerate(people, 1):
            frames = person.frames
            least = f"least sure in frame {frames[person.presence.argmin()]}"
            print(f"shot {number}, face {place}: {len(frames)} frames from {frames[0]} to {frames[-1]}, {least}")
