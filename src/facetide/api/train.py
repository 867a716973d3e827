"""Learning a model file from labelled photos or scans."""

from pathlib import Path

from facetide.bundle import Model, load_model
from facetide.errors import UsageError
from facetide.io.files import AnyPath, check_output
from facetide.notes import Progress, silently
from facetide.settings.kinds import several
from facetide.training.labels import read_labels
from facetide.training.own.pipeline import extend_model
from facetide.training.own.table import read_labelled_faces
from facetide.training.pipeline import learn_model
from facetide.training.stages import Stages, default_cache
from facetide.workers.spread import Workers


def train(
    tables: AnyPath | list[AnyPath],
    heads: AnyPath | None = None,
    output: AnyPath | None = None,
    *,
    model: Model | AnyPath | None = None,
    cache: AnyPath | None = None,
    jobs: int | str | None = None,
    scheduler: str | None = None,
    progress: Progress = silently,
) -> Model:
    """Learn a model from tables of labelled photos or scans.

    Args:
        tables: One or more CSV files with the columns file, age, and more.
        heads: A folder of head statistics, to learn anew from photos. Without it, a model is extended.
        output: The .npz file to write.
        model: The model to extend. None is the bundled one.
        cache: The folder in which finished stages are kept.
        jobs: How many items run at once. None is one for each core.
        scheduler: The address of a Dask scheduler, to run on its cluster.
        progress: A function that is told a stage's name, and the share of it that is done.

    Returns:
        The `Model`, whose `card` holds its data and errors.
    """
    if heads is not None and model is not None:
        raise UsageError("heads start a new model, so there is none to extend. Leave out one of them.")
    statistics = None if heads is None else Path(heads, "ict-facekit.npz")
    if output is not None:
        check_output(output, (".npz",), [statistics, None if isinstance(model, Model) else model, *several(tables)])
    stages = Stages(
        Path(cache or default_cache()).expanduser(), progress, Workers.checked(jobs, scheduler, several(tables))
    )
    if statistics is None:
        learned = extend_model(load_model(model), *read_labelled_faces(several(tables)), stages)
    else:
        examples = [example for table in several(tables) for example in read_labels(table)]
        learned = learn_model(examples, statistics.parent, stages)
    if output is not None:
        learned.save(output)
    return learned
