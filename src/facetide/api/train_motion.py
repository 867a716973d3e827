"""Learning a motion model from clips."""

from dataclasses import replace

from facetide.errors import UsageError
from facetide.io.files import AnyPath, check_output
from facetide.io.images.photo import PHOTO_SUFFIXES, read_photo, write_photo
from facetide.io.tables.reading import column_name, read_table
from facetide.io.video.reading import is_clip
from facetide.motion.model import MotionModel
from facetide.notes import Progress, silently
from facetide.settings.kinds import several
from facetide.training.motion.learning import learn_motion
from facetide.training.motion.pose_sheet import pose_sheet
from facetide.training.motion.takes import read_takes
from facetide.workers.spread import Workers


def lists_clips(table: AnyPath) -> bool:
    """Whether a training table names any clip."""
    return any(is_clip(file) for row in read_table(table, ("file",)) for file in replace(row, fault=None).paths("file"))


def train_motion(
    tables: AnyPath | list[AnyPath],
    output: AnyPath,
    *,
    group: str | None = None,
    poses: AnyPath | None = None,
    jobs: int | str | None = None,
    scheduler: str | None = None,
    progress: Progress = silently,
) -> MotionModel:
    """Learn how groups of people move from tables of clips, and write the model.

    Args:
        tables: One or more CSV files with the columns file, person, and one for the groups.
        output: The .npz file to write.
        group: The column that holds the groups. None is "group", or else "sex".
        poses: A picture of the matched poses to write too.
        jobs: How many items run at once. None is one for each core.
        scheduler: The address of a Dask scheduler, to run on its cluster.
        progress: A function that is told a stage's name, and the share of it that is done.

    Returns:
        The `MotionModel`, whose `card` holds its data and errors.
    """
    if not several(tables):
        raise UsageError("no table was given. Name at least one.")
    workers = Workers.checked(jobs, scheduler, several(tables))
    check_output(output, (".npz",), several(tables))
    if poses is not None:
        check_output(poses, PHOTO_SUFFIXES, several(tables))
    if group is None:
        group = "group" if any("group" in row.cells for row in read_table(several(tables)[0], ("file",))) else "sex"
    takes, stills = read_takes(several(tables), column_name(group), workers, progress)
    model, tensor = learn_motion(takes)
    model.save(output)
    if poses is not None:
        sheet = pose_sheet(takes, stills, tensor @ model.multilinear.basis)
        write_photo(read_photo(sheet), poses, "Poses matched between people, at three standard deviations.")
    return model
