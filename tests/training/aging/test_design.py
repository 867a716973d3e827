from pathlib import Path
from types import SimpleNamespace

import numpy as np

from facetide.attributes.maturity import maturity
from facetide.model.scene import Scene, rotation
from facetide.training.aging.design import KNOTS, build_design, by_sex_and_age
from facetide.training.corpus import Example


def test_smiles_camera_angle_and_source_that_go_with_age_are_not_taken_for_aging(model):
    random, morphable, count = np.random.default_rng(0), model.morphable, 3000
    ages, male = random.uniform(1, 90, count), random.integers(2, size=count).astype(float)
    smiles, yaws = random.random(count) * ages / 90, random.normal(0, 8 + ages / 8)
    in_studio = random.random(count) < ages / 100
    named = dict(zip(morphable.expression_names, morphable.named_expressions, strict=True))
    smile = np.r_[np.zeros(morphable.shape_size), named["mouthSmile_L"] + named["mouthSmile_R"]]
    fits = [
        SimpleNamespace(coefficients=amount * smile, scene=Scene(rotation(yaw), np.zeros(2), 1))
        for amount, yaw in zip(smiles, yaws, strict=True)
    ]
    examples = [Example(Path(), (0, 0), *row[:2], "", str(row[2])) for row in zip(ages, male, in_studio, strict=True)]
    design = build_design(morphable, examples, fits, male)

    posing = 2 * smiles + (yaws / 30) ** 2
    values = maturity(ages) + posing + in_studio
    trend = by_sex_and_age(design.solve(values))
    assert np.ptp(trend - maturity(KNOTS)) < 0.2
    assert np.std(values - design.unposed(values) - posing) < 0.03
