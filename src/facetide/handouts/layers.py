"""A result as layers, to finish in Photoshop."""

from pathlib import Path

from facetide.errors import UsageError
from facetide.io.documents.psd import write_layers
from facetide.io.files import AnyPath
from facetide.pipeline.progression import Progression, of_photo

LAYER_SUFFIXES = (".psd",)


def layers(progression: Progression, output: AnyPath) -> list[Path]:
    """Write a PSD file for each picture, and return the files. See docs/outputs.md."""
    paths = of_photo(progression).paths(output, LAYER_SUFFIXES)
    if len(paths) < len(progression):
        raise UsageError(f"{output}: each picture needs a file of layers. Put {{age}} or {{host}} in the name.")
    for picture, path in zip(progression, paths, strict=True):
        steps = {name: draw().pixels for name, draw in (picture.steps or {"face": picture.draw}).items()}
        write_layers(steps, path, progression.description([picture]))
    progression.saved.extend(paths)
    return paths
