"""Rebuilding the wardrobe's file."""

from collections.abc import Iterator

import numpy as np

from facetide.arrays import Floats
from facetide.io.files import AnyPath
from facetide.portrait.layers import BUNDLED, LOSS_STAGES, Layer, Wardrobe, hair_name
from facetide.training.wardrobe.cuts import MEN, WOMEN
from facetide.training.wardrobe.drawing import box_round, draw
from facetide.training.wardrobe.glasses import glasses
from facetide.training.wardrobe.mannequin import Mannequin
from facetide.training.wardrobe.scalp import head_of_hair, thinned
from facetide.training.wardrobe.shirt import shirt
from facetide.training.wardrobe.whiskers import BEARDS, beard, brows

_QUALITY = 90
"""Of WebP."""


def _hairstyles(whole: Mannequin) -> Iterator[tuple[str, Layer]]:
    earless = Mannequin.of(whole.shape, with_ears=False)
    for male, cuts in (True, MEN), (False, WOMEN):
        for name, cut in cuts.items():
            mannequin = earless if cut.comb.hangs else whole
            strands = head_of_hair(mannequin, cut, male)
            box, lit = box_round(strands.points), None
            for stage, loss in enumerate(np.linspace(0, 1, LOSS_STAGES if male else 1).tolist()):
                layer, lit = draw(mannequin, thinned(mannequin, strands, loss), box, lit)
                yield hair_name(name, male, stage), layer


def build_wardrobe(shape: Floats, path: AnyPath = BUNDLED) -> None:
    """Draw every layer for the canvas whose 189 marks, in millimetres, are `shape`, and save them."""
    mannequin, random = Mannequin.of(shape), np.random.default_rng(1)
    layers = {"shirt": shirt(mannequin, random), "glasses": glasses(), **dict(_hairstyles(mannequin))}
    whiskers = {name: beard(mannequin, style, random) for name, style in BEARDS.items()}
    for name, strands in (whiskers | {"brows": brows(mannequin, random)}).items():
        layers[name], _ = draw(mannequin, strands, box_round(strands.points))
    Wardrobe.of(layers, _QUALITY).save(path)
