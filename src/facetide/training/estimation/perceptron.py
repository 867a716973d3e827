"""Fitting the estimator's network by stochastic gradient descent."""

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.maturity import maturity
from facetide.estimation.perceptron import STAGES, Perceptron, sigmoid, softmax

# Chosen by cross-validation. Nearly twice the units gain under 0.1 year.
_HIDDEN_UNITS = 96
_EPOCHS, _STEPS, _BATCH = 30, (40, 3000), 256
_LEARNING_RATE, _WARM_UP_STEPS, _MOMENTUM, _DECAY = 0.04, 20, 0.9, 0.01
_INPUT_DROPOUT, _HIDDEN_DROPOUT = 0.3, 0.2
_LABEL_SPREAD = 0.12
"""In maturity: a face also teaches the stages next to its own."""
SEX_WEIGHT = 0.5
"""Of the loss on sex, where the loss on age counts 1."""
_MOST_BOOST = 3
"""How many times more than a typical face one of a rare age may count."""


def soft_labels(ages: Floats) -> Floats:
    """(N, stages) probabilities about each age."""
    return softmax(-0.5 * ((maturity(ages)[:, None] - STAGES) / _LABEL_SPREAD) ** 2)


def age_balance(ages: Floats) -> Floats:
    """Weights that sum to 1 and make all stages about equally common, so that children are not pulled to the mean."""
    labels = soft_labels(ages)
    rarity = 1 / (labels @ labels.mean(0))
    weights = np.minimum(rarity, _MOST_BOOST * np.median(rarity))
    return weights / weights.sum()


def _dropout(shape: tuple[int, ...], share: float, random: np.random.Generator) -> Floats:
    return (random.random(shape, np.float32) > share) / np.float32(1 - share)


def gradients(network: Perceptron, inputs: Floats, labels: Floats, kept: Floats) -> list[Floats]:
    """Of the mean cross-entropy, by each field of the network.

    `labels` holds the stages' probabilities and then male, which may be NaN. `kept` scales the hidden units.
    """
    sums = inputs @ network.hidden_weights + network.hidden_biases
    slopes = (sums > 0) * kept
    hidden = sums * slopes
    logits = hidden @ network.output_weights + network.output_biases
    errors = np.hstack([softmax(logits[:, :-1]), sigmoid(logits[:, -1:])]) - labels
    errors[:, -1] = SEX_WEIGHT * np.nan_to_num(errors[:, -1])
    errors /= len(inputs)
    hidden_errors = errors @ network.output_weights.T * slopes
    return [inputs.T @ hidden_errors, hidden_errors.sum(0), hidden.T @ errors, errors.sum(0)]


def fit_perceptron(features: Floats, ages: Floats, male: Floats, weights: Floats, seed: int) -> Perceptron:
    """A network for (faces, views, 2, D) features. Faces are drawn by their weight, which is 0 to hold one out."""
    random = np.random.default_rng(seed)
    count, views, _, width = features.shape
    labels = np.column_stack([soft_labels(ages), male]).astype(np.float32)
    parameters = [
        random.standard_normal((width, _HIDDEN_UNITS), np.float32) * 0.3 / width**0.5,
        np.zeros(_HIDDEN_UNITS, np.float32),
        random.standard_normal((_HIDDEN_UNITS, labels.shape[1]), np.float32) / _HIDDEN_UNITS**0.5,
        np.zeros(labels.shape[1], np.float32),
    ]
    network, velocities = Perceptron(*parameters), [np.zeros_like(parameter) for parameter in parameters]
    size = min(_BATCH, count)
    steps = int(np.clip(_EPOCHS * np.count_nonzero(weights) // size, *_STEPS))
    masks = _dropout((8 * size, width), _INPUT_DROPOUT, random)  # drawing them anew would take half of the time
    for step, batch in enumerate(random.choice(count, (steps, size), p=weights / weights.sum())):
        # Each half comes from a view of its own, and they mix unevenly: far more variety than the views alone hold.
        inputs, other = (features[batch, random.integers(views, size=size), half].astype(np.float32) for half in (0, 1))
        inputs += random.random((size, 1), np.float32) * (other - inputs)
        inputs *= masks[random.integers(7 * size) :][:size]
        kept = _dropout((size, _HIDDEN_UNITS), _HIDDEN_DROPOUT, random)
        rate = _LEARNING_RATE * min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
        slopes = gradients(network, inputs, labels[batch], kept)
        for parameter, velocity, slope in zip(parameters, velocities, slopes, strict=True):
            velocity *= _MOMENTUM
            velocity += slope
            parameter *= 1 - rate * _DECAY
            parameter -= rate * velocity
    return network
