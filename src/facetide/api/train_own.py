"""Learning a model from a user's own table, on top of an existing one."""

from collections.abc import Sequence

from facetide.bundle import Model, load_model
from facetide.io.files import AnyPath, check_output
from facetide.training.own import extend_model
from facetide.training.roster import read_roster
from facetide.training.stages import Stages


def train_own(tables: Sequence[AnyPath], base: Model | AnyPath | None, output: AnyPath, stages: Stages) -> Model:
    check_output(output, (".npz",), [*tables, None if isinstance(base, Model) else base])
    trained = load_model(base)
    return extend_model(trained, *read_roster(tables), stages)
