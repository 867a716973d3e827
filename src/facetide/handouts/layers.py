"""A result as layers, to finish in Photoshop."""

from pathlib import Path

from facetide.errors import UsageError
from facetide.io.documents.psd import write_layers
from facetide.io.files import AnyPath
from facetide.pipeline.progression import Progression, of_photo

LAYER_SUFFIXES = (".psd",)


def layers(progression: Progression, output: AnyPath) -> list[Path]:
    """Write each picture as Photoshop layers, which flatten to it.

    Args:
        progression: What `age` returned for a photo.
        output: A .psd. For several pictures, put `{age}` or `{host}` in the name.

    Returns:
        The files.
    """
    paths = of_photo(progression).paths(output, LAYER_SUFFIXES)
    if len(paths) < len(progression):
        raise UsageError(f"{output}: each picture needs a file of layers. Put {{age}} or {{host}} in the name.")
    for picture, path in zip(progression, paths, strict=True):
        steps = {name: draw().pixels for name, draw in (picture.steps or {"face": picture.draw}).items()}
        write_layers(steps, path, progression.description([picture]))
    progression.saved.extend(paths)
    return paths
