"""The stages by which the refiner is learned."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facetide.io.images.photo import read_photo
from facetide.landmarks.refinement import Refiner
from facetide.training.refiner.errors import learn_covariance
from facetide.training.refiner.examples import altered, learn_mean, read_marked, self_labelled
from facetide.training.refiner.network import train

_COPIES, _SELF_LABELLED = 50, 1800
_FIRST_STEPS, _SECOND_STEPS = 5000, 7000


def learn_refiner(marked: Sequence[Path], everyday: Sequence[Path]) -> Refiner:
    """Learn from altered copies of the `marked` photos, and then also from its own marks on `everyday` ones.

    The second stage shows it the children, smiles, beards and turned heads that no marked photo has.
    """
    random = np.random.default_rng(0)
    faces = [read_marked(path) for path in marked]
    mean = learn_mean(faces)
    grounds = (
        read_photo(everyday[index]).pixels for index in random.integers(len(everyday), size=_COPIES * len(faces))
    )
    tried = (altered(mean, face, ground, random) for face, ground in zip(faces * _COPIES, grounds, strict=True))
    copies = [example for example in tried if example]
    covariance = learn_covariance(mean, copies)
    teacher = Refiner(mean, covariance, train(copies, _FIRST_STEPS))
    chosen = random.permutation(len(everyday))[:_SELF_LABELLED]
    labelled = [example for index in chosen if (example := self_labelled(teacher, everyday[index], random))]
    return Refiner(mean, covariance, train(copies + labelled, _SECOND_STEPS, teacher.network))
