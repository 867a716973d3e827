"""`facetide train` from end to end, on a corpus made up from the bundled model."""

import json

import numpy as np
import pytest
from PIL import Image
from skimage.data import astronaut

import facetide
from facetide.landmarks import topology
from facetide.model.scene import Scene, rotation
from facetide.training.pipeline import FEWEST_PHOTOS

PHOTOS = FEWEST_PHOTOS + 4


def write_heads(model, folder):
    morphable, trend = model.morphable, model.aging.trend
    geometry = morphable.geometry.at(np.r_[: len(morphable.geometry.mean), :3])  # with three stray vertices
    identity, expression = np.split(np.moveaxis(geometry.modes, 2, 0), [morphable.shape_size])
    np.savez(
        folder / "ict-facekit.npz",
        mean=geometry.mean,
        triangles=morphable.template.triangles,
        identity=identity,
        expression=np.tensordot(morphable.named_expressions, expression, 1),
        expression_names=morphable.expression_names,
        landmarks68=topology.IBUG,
    )
    rows, heads = ["landmarks,sex,age,mean_mm"], np.zeros((2, 20, *morphable.geometry.mean.shape))
    for male, age in np.ndindex(2, 20):
        head = morphable.geometry.mean + trend.at(trend.offsets, age, male)
        head *= np.exp(trend.at(trend.log_size, age, male))
        heads[male, age] = head
        for pair, ends in {"Lex Rex": [263, 33], "n gn": [168, 152]}.items():
            length = np.linalg.norm(np.subtract(*head[ends]))
            rows.append(f"{pair},{'FM'[male]},{age},{length}")
    (folder / "growth-norms.csv").write_text("\n".join(rows))
    ages, triangles = [1, 7, 15], morphable.template.triangles
    np.savez(
        folder / "child-heads.npz", ages=ages, sexes=["female", "male"], vertices=heads[:, ages], triangles=triangles
    )


def write_photos(model, photograph, folder):
    random, geometry, trend = np.random.default_rng(0), model.morphable.geometry, model.aging.trend
    rows = ["file,age,sex", "absent.png,30,F", "0.png,old,F"]
    for number, age in enumerate(np.geomspace(3, 85, PHOTOS)):
        male = number % 2
        vertices = geometry(random.normal(0, 0.5, len(geometry))) + trend.at(trend.offsets, age, male)
        scene = Scene(rotation(*random.normal(0, 6, 3)), np.full(2, 192.0), 1.4, light=random.normal(0, 0.08, 8))
        pixels = photograph(vertices, scene, age, male, random.uniform(0.6, 1.1) * np.array([205, 160, 135]))
        Image.fromarray(pixels).save(folder / f"{number}.png", compress_level=1)
        rows.append(f"{number}.png,{age},{'FM'[male]}")
    (folder / "labels.csv").write_text("\n".join(rows))


@pytest.fixture(scope="module")
def corpus(model, photograph, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write_heads(model, folder)
    write_photos(model, photograph, folder)
    return folder


@pytest.fixture(scope="module")
def training(command, corpus):
    return command("train", "labels.csv", "--heads", ".", "--cache", "cache", "-o", "model.npz", cwd=corpus)


def test_training_shows_progress_skips_bad_rows_and_prints_the_card(training):
    assert training.stderr.count("Skipped") == 2
    assert "Finding faces: 100%" in training.stderr
    assert json.loads(training.stdout)["photos"] == {"unnamed": PHOTOS}


def test_the_new_model_has_learned_growth_and_ages_a_real_photo(training, corpus):
    trained = facetide.load_model(corpus / "model.npz")
    trend = trained.aging.trend
    assert trend.at(trend.log_size, 4, 0) < trend.at(trend.log_size, 25, 0) - 0.08
    assert facetide.estimate(corpus / "2.png", model=trained).age < 15
    assert facetide.estimate(corpus / f"{PHOTOS - 3}.png", model=trained).age > 30
    for picture in facetide.age(astronaut(), (8, 75), from_age=38, sex="female", model=trained):
        assert 1 < np.abs(picture.to_array().astype(float) - astronaut())[75:165, 189:259].mean() < 40


def test_too_few_photos_are_refused(corpus, tmp_path):
    (tmp_path / "labels.csv").write_text(f"file,age\n{corpus / '0.png'},3\n")
    with pytest.raises(facetide.FacetideError, match=f"at least {FEWEST_PHOTOS}"):
        facetide.train(tmp_path / "labels.csv", corpus, tmp_path / "model.npz", cache=tmp_path / "cache")
    assert not (tmp_path / "model.npz").exists()
