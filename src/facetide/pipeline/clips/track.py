"""Tracking a clip by itself, so that the track can be kept, looked at and corrected."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from facetide.arrays import Floats
from facetide.cores import one_opencv_thread
from facetide.errors import FacetideError, NoFaceError, UsageError
from facetide.io.files import AnyPath, check_output, check_unnamed_output
from facetide.io.images.photo import read_photo, write_photo
from facetide.io.images.points import read_points, write_points
from facetide.io.images.sheets import labelled_strip
from facetide.io.video.reading import Clip, Frame, frames_at, read_clip
from facetide.landmarks.corrections import mesh_from_points
from facetide.landmarks.mesh import window_around
from facetide.landmarks.search import covers
from facetide.notes import Progress, silently, tell
from facetide.pipeline.clips.cast import cast_of
from facetide.settings.kinds import several
from facetide.tracking.follow import follow
from facetide.tracking.track import Correction, Track
from facetide.tracking.track_file import read_track, write_track

FramePoints = str | tuple[AnyPath, int]
"""`points.json@37`, or `("points.json", 37)`."""
_CAST_COLUMNS = 6
_SOUND_MAY_OUTLAST = 0.25
"""Seconds by which a whole clip may go on past its last picture."""


def _followed(clip: Clip, corrections: list[Correction], progress: Progress) -> Track:
    """A new track of the clip. The user is told if its pictures are damaged or end early."""
    damaged: list[int] = []

    def frames() -> Iterator[Frame]:
        for frame in clip.frames():
            progress("Tracking", clip.share_done(frame))
            if frame.stored.is_corrupt:
                damaged.append(frame.number)
            yield frame
        progress("Tracking", 1)

    with one_opencv_thread():
        found = follow(frames(), corrections)
    if not found.people:
        raise NoFaceError(
            f"{clip.path}: no face was found. Crop closer to it.", by_option="mark it with `facetide track --points`"
        )
    seconds = found.times[-1] - found.times[0] + np.diff(found.times).max(initial=float(1 / clip.rate))
    if damaged:
        tell("%s: the pictures are damaged from frame %d. Look for a better copy.", clip.path, damaged[0])
    elif clip.states_length and seconds < clip.seconds - _SOUND_MAY_OUTLAST:
        tell("%s: only %.1f of its %.1f seconds have pictures that can be read.", clip.path, seconds, clip.seconds)
    return found


def track_of(clip: Clip, given: Track | AnyPath | None, progress: Progress) -> Track:
    """The given track, if it is this clip's, or else a new one."""
    if given is None:
        return _followed(clip, [], progress)
    found = given if isinstance(given, Track) else read_track(given)
    if clip.square_size != clip.size and found.source == clip.checksum:  # its points are in stored pixels
        stretch = np.divide(clip.square_size, clip.size)
        found = found.stretched(stretch[::-1] if clip.is_sideways else stretch, clip.fingerprint)
    if found.source != clip.fingerprint:
        name = "the track" if isinstance(given, Track) else given
        raise FacetideError(f"{name}: this was made from another clip than {clip.path}. Track this one.")
    return found


def _frames(clip: Clip, numbers: set[int]) -> dict[int, Frame]:
    frames = frames_at(clip.frames(), numbers)
    if missing := numbers - set(frames):
        raise FacetideError(f"{clip.path}: there is no frame {min(missing)}. Count frames from 0.")
    return frames


def _with_frame(points: FramePoints) -> tuple[AnyPath, int]:
    if isinstance(points, tuple):
        return points
    if not (match := re.fullmatch(r"(.+)@([0-9]{1,9})", str(points))):
        raise UsageError(f"{points}: the frame that these points mark is missing. Write it like points.json@37.")
    return match[1], int(match[2])


def _corrections(clip: Clip, marked: list[tuple[AnyPath, int]], earlier: list[Correction]) -> list[Correction]:
    """The earlier corrections and the new ones, which replace any of the same face in the same frame."""
    files = [(read_points(file), number) for file, number in marked]
    frames, corrections = _frames(clip, {number for _, number in marked}), earlier
    for file, number in files:
        points = mesh_from_points(frames[number].pixels, file).points.astype(np.float32)
        window = window_around(points)
        kept = [old for old in corrections if old.frame != number or not covers(window_around(old.points), window)]
        corrections = [*kept, Correction(number, points)]
    return corrections


def _holds(file: Path, points: Floats) -> bool:
    held = read_points(file).points
    return len(held) == len(points) and np.allclose(held, points[:, :2], rtol=0, atol=1e-3)


def _still(frame: Frame, output: AnyPath, inputs: list[AnyPath]) -> Path:
    return check_unnamed_output(check_output(output).with_name(f"frame-{frame.number}.png"), inputs)


def _export(frame: Frame, found: Track, still: Path, inputs: list[AnyPath]) -> None:
    for number, person in enumerate(found.people, 1):
        if (index := person.index_of(frame.number)) is not None:
            file, points = still.with_name(f"{still.stem}-face-{number}.json"), person.points(index)
            if file.exists() and not _holds(file, points):
                raise UsageError(f"{file}: this holds other points, which may be corrections. Rename or remove it.")
            write_points(file, points, inputs=inputs)
    write_photo(read_photo(frame.pixels), still, "An unchanged frame, to mark.", inputs=inputs)


def cast_file(output: AnyPath) -> Path:
    """The picture beside a track's file that shows who was found."""
    return Path(output).with_name(f"{Path(output).stem}-people.png")


def _write_cast(clip: Clip, found: Track, path: Path, inputs: list[AnyPath]) -> None:
    cast = cast_of(clip, found)
    sheet = labelled_strip([one.picture for one in cast], [f"Face {one.number}" for one in cast], _CAST_COLUMNS)
    write_photo(read_photo(sheet), path, "The people of a clip, unchanged.", inputs=inputs)


def track(
    clip: AnyPath,
    *,
    track: Track | AnyPath | None = None,
    points: FramePoints | list[FramePoints] | None = None,
    export: int | list[int] | None = None,
    output: AnyPath | None = None,
    progress: Progress = silently,
) -> Track:
    """Follow every face in a clip, and return the track, which `age` and `transform` can use in place of their own.

    Args:
        clip: The video file.
        track: An earlier track of this clip, or its file. Its corrections are kept.
        points: Landmark files that correct single frames, each as `"points.json@37"` or `("points.json", 37)`.
            The clip is then tracked again.
        export: Frames, counted from 0, to write beside `output` with their landmarks, ready to be corrected.
        output: The `.npz` file to write the track to. `STEM-people.png` beside it shows each person, numbered.
        progress: Called with the name of the stage, and the share of it that is done.

    Raises:
        NoFaceError: The clip shows no face.
        FacetideError: A file cannot be read or written, or the track is of another clip.
    """
    marked = [_with_frame(one) for one in several(points)]
    inputs = [clip, *([] if track is None or isinstance(track, Track) else [track]), *(file for file, _ in marked)]
    if output is not None:
        check_output(output, (".npz",), inputs)
        check_unnamed_output(cast_file(output), inputs)
    elif export is not None:
        raise UsageError("exported frames are written beside the track. Give an output.")
    source = read_clip(clip)
    shown = _frames(source, set(several(export))).values()
    stills = {} if output is None else {_still(frame, output, inputs): frame for frame in shown}
    if marked:
        earlier = [] if track is None else track_of(source, track, progress).corrections
        found = _followed(source, _corrections(source, marked, earlier), progress)
    else:
        found = track_of(source, track, progress)
    if output is not None:
        write_track(found, output)
        _write_cast(source, found, cast_file(output), inputs)
        for still, frame in stills.items():
            _export(frame, found, still, inputs)
    return found
