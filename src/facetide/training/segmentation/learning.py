"""Learning the network that sorts a head's pixels into parts."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facetide.errors import FacetideError
from facetide.geometry.unet import Network
from facetide.io.archive import read_archive
from facetide.io.images.photo import read_photo
from facetide.landmarks.search import find_faces
from facetide.notes import tell
from facetide.segmentation.view import view_head
from facetide.training.segmentation.augment import HeadSet, packed
from facetide.training.segmentation.features import patch_tokens, useful_patches
from facetide.training.segmentation.student import train
from facetide.training.segmentation.teacher import UNKNOWN, PatchTokens, fit_probe, label

_STEPS = 9500
_SEEDS, _SEEDS_FORMAT = Path(__file__).with_name("seeds.npz"), ("facetide part seeds", 1)


@dataclass(frozen=True)
class Seeds:
    """The training photos, and coarse labels from which the teacher starts."""

    names: tuple[str, ...]
    """The file names of the training photos."""
    parts: np.ndarray
    """(photos, GRID, GRID, 4) uint8: the part in each quarter of each patch, or `UNKNOWN`. Model-labelled."""


def _heads(seeds: Seeds, folders: Iterable[Path]) -> Iterable[tuple[PatchTokens, np.ndarray]]:
    """Each listed photo that the folders hold, with the seeds of its patches."""
    paths = {path.name: path for folder in folders for path in folder.rglob("*")}
    for name, parts in zip(seeds.names, seeds.parts, strict=True):
        if name in paths and (faces := find_faces(pixels := read_photo(paths[name]).pixels)):
            face = max(faces, key=lambda found: found.size)
            patches = useful_patches(view := view_head(pixels, face))
            yield PatchTokens(view, patches, patch_tokens(pixels, face, patches)), parts[patches]


def learn_parts(folders: Iterable[Path]) -> Network:
    """The network, from the folders that hold APPA-REAL and All-Age-Faces."""
    seeds = read_archive(Seeds, _SEEDS, *_SEEDS_FORMAT)
    found = list(_heads(seeds, folders))
    if not found:
        raise FacetideError(f"these folders hold none of the training photos, such as {seeds.names[0]}.")
    tell("Found %d of the hair network's %d photos.", len(found), len(seeds.names))
    tokens, quarters = np.vstack([head.tokens for head, _ in found]), np.vstack([parts for _, parts in found])
    seeded = (quarters != UNKNOWN).any(1)
    probe = fit_probe(tokens[seeded], quarters[seeded])
    return train(HeadSet.of([packed(head.view, label(probe, head)) for head, _ in found]), _STEPS)
