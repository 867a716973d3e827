"""Learning whether a face wears glasses, and whether it has a beard."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from facetide.arrays import Floats
from facetide.io.images.photo import read_photo
from facetide.io.tables.reading import read_table
from facetide.landmarks.search import find_faces
from facetide.segmentation.closeup import close_in
from facetide.segmentation.colours import tones_of
from facetide.segmentation.facial_hair import beard_cues
from facetide.segmentation.logistic import Classifiers, Logistic
from facetide.segmentation.mattes import glasses_of, segment

LABELS = Path(__file__).with_name("glasses-and-beards.csv")
"""Photos of APPA-REAL's training set, model-labelled by eye. A doubtful answer is left empty."""
_MISSED_GLASSES, _MISSED_BEARD = 1.0, 0.5
"""What a miss costs, beside a false alarm. A greyed shadow on a chin shows more than a beard left dark."""
_RIDGE = 0.02

Samples = list[tuple[Floats, bool]]


def measure_cues(folder: Path) -> tuple[Samples, Samples]:
    """The cues and the answers of the labelled photos in a folder: for glasses, and for beards."""
    glasses: Samples = []
    beards: Samples = []
    for row in read_table(LABELS, ("file",)):
        pixels = read_photo(folder / str(row.text("file"))).pixels
        face = max(find_faces(pixels, quick=True) or find_faces(pixels), key=lambda found: found.size)
        if answer := row.text("glasses"):
            glasses.append((glasses_of(pixels, face).cues, answer == "yes"))
        if (answer := row.text("beard")) and (near := close_in(pixels, segment(pixels, face), face)):
            cues = beard_cues(tones_of(near.coarse), near.from_photo(face.points[:, :2]), near.size)
            beards += [] if cues is None else [(cues, answer == "yes")]
    return glasses, beards


def fit_logistic(samples: Samples, miss_cost: float) -> Logistic:
    """The regression, with its bias moved to suit the cost of a miss."""
    cues, answers = map(np.array, zip(*samples, strict=True))
    gain = _RIDGE**-0.5  # sets the penalty, whose parameter has another name from scikit-learn 1.10 on
    fit = LogisticRegression(max_iter=1000).fit(gain * cues, answers)
    return Logistic(gain * fit.coef_[0], float(fit.intercept_[0] + np.log(miss_cost)))


def learn_classifiers(folder: Path) -> Classifiers:
    """Both classifiers, from the folder of APPA-REAL's training photos."""
    glasses, beards = measure_cues(folder)
    return Classifiers(fit_logistic(glasses, _MISSED_GLASSES), fit_logistic(beards, _MISSED_BEARD))
