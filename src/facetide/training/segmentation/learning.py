"""Learning the network that sorts a head's pixels into parts.

A probe on DINOv2's patches names the parts roughly. SAM outlines them in some photos, a teacher learns from those and
labels all, and the small network learns from the teacher.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.frames import Pyramid
from facetide.geometry.unet import Network
from facetide.io.archive import read_archive
from facetide.segmentation.parts import HeadPart
from facetide.segmentation.view import SIZE, head_window, view_head
from facetide.training.corpus import REVISIONS, Example, survey
from facetide.training.segmentation.augment import HeadSet, packed
from facetide.training.segmentation.features import PatchTokens, patch_tokens, useful_patches
from facetide.training.segmentation.outlines import outline_odds, outlined
from facetide.training.segmentation.probe import UNKNOWN, fit_probe, label
from facetide.training.segmentation.student import train
from facetide.training.segmentation.teacher import train_teacher
from facetide.training.segmentation.worn import Worn
from facetide.training.stages import Stages

_STEPS = 42000
_SEEDS, _SEEDS_FORMAT = Path(__file__).with_name("seeds.npz"), ("facetide part seeds", 1)
_SMALLEST, _ELDER = 80, 60
"""The size of a face in pixels, and the age from which All-Age-Faces is used whole, since white hair is rare."""
_GREYING = 50
"""The age from which the sharp photos of APPA-REAL get more attention, for the same reason."""


@dataclass(frozen=True)
class Seeds:
    """Some training photos, and coarse labels from which the probe starts."""

    names: tuple[str, ...]
    """Their file names."""
    parts: np.ndarray
    """(photos, GRID, GRID, 4) uint8: the part in each quarter of each patch, or `UNKNOWN`. Model-labelled."""


def _shows_hair(example: Example) -> bool:
    if example.source == "appa-real":
        return example.landmarks.size > _SMALLEST
    return example.source == "all-age-faces" and example.age >= _ELDER


def _is_elder(example: Example) -> bool:
    return example.source == "appa-real" and example.age >= _GREYING


def _described(example: Example) -> PatchTokens:
    photo, face = Pyramid(example.pixels()), example.landmarks
    patches = useful_patches(view := view_head(photo, face))
    points = head_window(face, SIZE).from_photo(face.points[:, :2])
    return PatchTokens(view, points, patches, patch_tokens(photo, face, patches))


def _outlines(examples: Sequence[Example], heads: Sequence[PatchTokens], seeds: dict[str, np.ndarray]) -> dict:
    """SAM's (H, W, parts) chances, from 0 to 255, by the number of the head. It is asked about elders, and a third."""
    pairs = list(zip(examples, heads, strict=True))
    seeded = [(head.tokens, seeds[one.path.name][head.patches]) for one, head in pairs if one.path.name in seeds]
    tokens, quarters = map(np.vstack, zip(*seeded, strict=True))
    known = (quarters != UNKNOWN).any(1)
    probe, found = fit_probe(tokens[known], quarters[known]), {}
    for number, (example, head) in enumerate(pairs):
        if number % 3 == 0 or _is_elder(example):
            rough = label(probe, head)
            odds = outline_odds(Pyramid(example.pixels()), example.landmarks, head.view, rough)
            found[number] = np.rint(255 * outlined(head.view, rough, odds)).astype(np.uint8)
    return found


def _with_worn(chances: Floats, worn: Floats) -> Floats:
    """The parts' chances, with a beard counted as skin, and then the chances of the beard and of glasses."""
    beard = worn[..., 0] * (1 - chances[..., HeadPart.BACKGROUND] - chances[..., HeadPart.CLOTHES])
    taken = chances[..., HeadPart.HAIR] * worn[..., 0]
    chances[..., HeadPart.HAIR] -= taken
    chances[..., HeadPart.SKIN] += taken
    return np.dstack([chances, beard, cv2.extractChannel(worn, 1)])


def labelled(examples: Sequence[Example], heads: Sequence[PatchTokens], outlines: dict[int, np.ndarray]) -> HeadSet:
    """The heads, packed with the teacher's labels."""
    teacher = train_teacher([heads[number] for number in outlines], list(outlines.values()))
    worn = Worn.of({example.path.name: head for example, head in zip(examples, heads, strict=True)})
    found = [packed(head.view, _with_worn(teacher.chances(head), worn(head))) for head in heads]
    return HeadSet.of(found, [head for example, head in zip(examples, found, strict=True) if _is_elder(example)])


def learn_parts(photos: Sequence[Example], stages: Stages) -> Network:
    """The network, from the everyday photos."""
    archive = read_archive(Seeds, _SEEDS, *_SEEDS_FORMAT)
    seeds = dict(zip(archive.names, archive.parts, strict=True))
    examples = [one for one in survey(photos, stages)[0] if one.path.name in seeds or _shows_hair(one)]
    heads = stages.map("Describing heads", REVISIONS["landmarks"], _described, examples)
    outlines = stages.once("Outlining heads", examples, lambda: _outlines(examples, heads, seeds))
    return train(labelled(examples, heads, outlines), _STEPS)
