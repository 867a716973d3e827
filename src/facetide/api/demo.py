"""A first result, from a portrait that shows nobody."""

from pathlib import Path

from facetide.api.change import age
from facetide.bundle import PORTRAIT_AGE, Model, load_model
from facetide.io.files import AnyPath, check_unnamed_output
from facetide.io.images.photo import read_photo, write_photo

_AGES, _SEED = (12, 18, 35, 55, 75), 1


def demo(output: AnyPath = "facetide-demo", *, model: Model | AnyPath | None = None) -> list[Path]:
    """Write the model's average child, and a labelled strip of that child at five ages.

    Args:
        output: The folder to write them in.
        model: A `Model` or its file. None is the bundled one.

    Returns:
        The paths of the portrait and the strip.
    """
    trained, portrait = load_model(model), check_unnamed_output(Path(output, "portrait.png"))
    strip = check_unnamed_output(Path(output, "ages.png"))
    write_photo(read_photo(trained.portrait), portrait, "The average of many faces, made by facetide. It shows nobody.")
    age(portrait, _AGES, from_age=PORTRAIT_AGE, sex="female", portrait=True, seed=_SEED, model=trained, output=strip)
    return [portrait, strip]
