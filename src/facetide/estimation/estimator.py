"""Estimating a person's age and sex from one photo."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.maturity import years
from facetide.estimation.convnet import ConvNet
from facetide.estimation.descriptors import Describer, portrait
from facetide.estimation.perceptron import Perceptron, sigmoid
from facetide.geometry.frames import Cuttable
from facetide.landmarks.mesh import Landmarks


@dataclass(frozen=True)
class Estimate:
    """An estimated age in years, its likely range, and the probability that the person is male."""

    age: float
    low: float
    high: float
    """The true age lies between `low` and `high` for 80% of faces."""
    male: float
    """A probability."""


@dataclass(frozen=True)
class Calibration:
    """How the network's answers compared with the truth, on faces that it had not seen."""

    maturities: Floats
    """Rising answers of the network."""
    below: Floats
    above: Floats
    """How far in maturity the interval reaches from each of those answers."""
    male_slope: float
    """Turns the network's logit into true log odds."""

    def __call__(self, maturity: Floats, male_logit: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The fields of an Estimate, for one answer or for many."""
        low = maturity - np.interp(maturity, self.maturities, self.below)
        high = maturity + np.interp(maturity, self.maturities, self.above)
        return years(maturity), years(low), years(high), sigmoid(self.male_slope * male_logit)


@dataclass(frozen=True)
class Estimator:
    """Features of a face, a small network on them, and the calibration of its answers."""

    describer: Describer
    perceptron: Perceptron
    calibration: Calibration
    convnets: tuple[ConvNet, ...] = ()
    """Their answers are averaged with the perceptron's. They need tens of thousands of photos to learn from."""

    def estimate(self, pixels: Cuttable, landmarks: Landmarks) -> Estimate:
        """The age and sex of the face that has these landmarks."""
        picture = portrait(pixels, landmarks)
        answers = [self.perceptron(self.describer(picture, landmarks)), *(net(picture) for net in self.convnets)]
        return Estimate(*map(float, self.calibration(*np.mean(answers, 0))))
