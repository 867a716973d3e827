"""Learning a model file from labelled photos."""

from pathlib import Path

from facetide.api.options import several
from facetide.bundle import Model
from facetide.io.files import AnyPath, check_output
from facetide.training.labels import read_labels
from facetide.training.pipeline import learn_model
from facetide.training.stages import Report, Stages

CACHE = Path("~/.cache/facetide")


def train(
    tables: AnyPath | list[AnyPath],
    heads: AnyPath,
    output: AnyPath,
    *,
    cache: AnyPath | None = None,
    progress: Report = lambda stage, share: None,
) -> Model:
    """Learn a model from tables of photos and a folder of head statistics, and write it. See docs/training.md."""
    statistics, norms = Path(heads, "ict-facekit.npz"), Path(heads, "growth-norms.csv")
    check_output(output, (".npz",), [statistics, *several(tables)])
    examples = [example for table in several(tables) for example in read_labels(table)]
    model = learn_model(examples, statistics, norms, Stages(Path(cache or CACHE).expanduser(), progress))
    model.save(output)
    return model
