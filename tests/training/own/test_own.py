import numpy as np
import pytest

import facetide
from facetide.errors import FacetideError, UsageError
from facetide.geometry.frames import similarity
from facetide.io.meshes.scan import Scan
from facetide.io.meshes.writing import write_mesh, write_scan
from facetide.training.own.extension import extend
from facetide.training.own.functions import TrainingSet, held_out_answers
from facetide.training.own.table import read_labelled_faces

CHEEK, COUNT = 425, 20


def head(model, seed, age, weight=70):
    """Age runs along half a circle in two modes. Weight swells one cheek, which the model cannot do."""
    geometry, angle = model.morphable.geometry, np.pi * (age - 10) / 60
    coefficients = np.random.default_rng(seed).normal(0, 0.4, 12)
    coefficients[[2, 4]] = 2.5 * np.cos(angle), 2.5 * np.sin(angle) - 1
    swelling = np.exp(-((geometry.mean - geometry.mean[CHEEK]) ** 2).sum(1, keepdims=True) / 14**2) * (0.6, 0, 0.8)
    return Scan(geometry(coefficients) + 0.15 * (weight - 70) * swelling, model.morphable.template.triangles)


def error(model, vertices, truth):
    face = model.morphable.template.face
    gaps = similarity(vertices, truth.vertices, face)(vertices) - truth.vertices
    return np.average(np.linalg.norm(gaps, axis=1), weights=face)


@pytest.fixture(scope="module")
def study(model, tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("study"), ["file,age,sex,Body weight,build,notes"]
    weights = np.random.default_rng(0).normal(70, 14, COUNT)
    for seed, (age, weight) in enumerate(zip(np.linspace(10, 70, COUNT), weights, strict=True)):
        write_scan(folder / f"{seed}.ply", head(model, seed, age, weight), "")
        rows.append(f"{seed}.ply,{age},f,{weight},{'stout' if weight > 70 else 'slim'},sitting {seed}")
    (folder / "broken.ply").write_text("ply")
    (folder / "people.csv").write_text("\n".join([*rows, "broken.ply,30,f", "absent.ply,30,f", "0.ply,old,f"]))
    facetide.train(folder / "people.csv", output=folder / "own.npz", cache=folder / "cache")
    return folder


def test_a_curved_law_is_recovered_better_than_by_the_line(model, study):
    scan, truth = head(model, 99, 40), head(model, 99, 65)
    options = {"from_age": 40, "sex": "f", "model": study / "own.npz"}
    curve, line = (facetide.age(scan, 65, method=method, **options)[0].vertices() for method in ("svr", "linear"))
    assert error(model, curve, truth) < 0.6 * min(error(model, line, truth), error(model, scan.vertices, truth))


def test_a_column_moves_a_face_in_its_own_unit(model, study):
    scan, options = head(model, 99, 40), {"from_age": 40, "sex": "f", "model": study / "own.npz"}
    for attribute, low, high in (("Body weight=20", 1.8, 4), ("build=-1", -5, -1)):
        moved = facetide.transform(scan, attribute=attribute, **options)[0].vertices()
        moved = similarity(moved, scan.vertices, model.morphable.template.face)(moved)
        assert low < (moved - scan.vertices)[CHEEK] @ (0.6, 0, 0.8) < high
    with pytest.raises(UsageError, match="body-weight, build"):
        facetide.transform(scan, attribute="height=1", **options)
    with pytest.raises(UsageError, match="out of range"):
        facetide.transform(scan, attribute="build=50", **options)


def test_the_model_serves_photos_too(study, folder):
    heavier = facetide.transform(
        folder / "woman.png", attribute={"build": 1}, masculine=0.5, to=60, model=study / "own.npz"
    )
    assert (heavier[0].to_array() != heavier.original.to_array()).mean() > 0.05


def test_training_again_resumes_and_names_what_it_skips(study, caplog):
    cached = sorted((study / "cache").iterdir())
    cached.pop().unlink()
    times = [file.stat().st_mtime_ns for file in cached]
    again = facetide.train(study / "people.csv", output=study / "again.npz", cache=study / "cache")
    assert [file.stat().st_mtime_ns for file in cached] == times
    assert again.card == facetide.load_model(study / "own.npz").card
    for told in (
        "row 22: ",
        "broken.ply: ",
        "row 23: ",
        "no such file",
        "row 24, column 'age'",
        "'notes' is not learned",
    ):
        assert told in caplog.text
    errors = again.card["cross-validated root mean square error"]["age from shape"]
    assert errors["svr"] < 0.5 * errors["mean"]


def test_too_few_faces_are_refused(study):
    (study / "few.csv").write_text("file,age\n0.ply,10\n1.ply,12")
    with pytest.raises(FacetideError, match="at least 20 faces"):
        facetide.train(study / "few.csv", output=study / "few.npz", cache=study / "cache")


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("morphable.template.triangles", lambda array: array + 10**6),
        ("aging.trend.offsets", lambda array: array[:, :, :5]),
        ("aging.attributes.0.shape", lambda array: array * np.nan),
        ("aging.shape.centres", lambda array: array[0]),
    ],
)
def test_a_model_whose_arrays_do_not_fit_is_refused(study, tmp_path, name, damage):
    with np.load(study / "own.npz") as arrays:
        np.savez(tmp_path / "bad.npz", **dict(arrays) | {name: damage(arrays[name])})
    with pytest.raises(FacetideError, match=r"bad\.npz.*damaged"):
        facetide.load_model(tmp_path / "bad.npz")


def test_a_model_from_before_attributes_opens(study, tmp_path):
    with np.load(study / "own.npz") as arrays:
        np.savez(tmp_path / "old.npz", **{name: arrays[name] for name in arrays if "attributes" not in name})
    assert facetide.load_model(tmp_path / "old.npz").aging.attributes == ()


def test_an_extended_basis_makes_the_old_faces_and_the_new():
    random = np.random.default_rng(0)
    modes, coefficients = random.normal(size=(50, 3, 4)), random.normal(size=(9, 4))
    missed = np.tensordot(random.normal(size=(9, 2)), random.normal(size=(2, 50, 3)), 1)
    extension = extend(modes, coefficients, missed, np.ones(50))
    np.testing.assert_allclose(extension.modes @ extension.from_old.T, modes, atol=1e-4)
    np.testing.assert_allclose(
        extension.modes @ extension.faces.T, modes @ coefficients.T + missed.transpose(1, 2, 0), atol=1e-3
    )


def test_one_persons_faces_are_never_split_in_cross_validation():
    random = np.random.default_rng(0)
    faces, values = random.normal(size=(20, 10)).repeat(3, 0), random.normal(size=20).repeat(3)
    answers = held_out_answers(TrainingSet(faces, np.zeros(60), values, np.arange(20).repeat(3)))
    assert np.std(answers["svr"] - values) > 0.7 * values.std()


@pytest.mark.parametrize("changed", ["head.mtl", "head_texture.png"])
def test_a_scan_is_registered_again_when_its_texture_changes(changed, tmp_path):
    write_mesh(tmp_path / "head.obj", np.eye(3), np.array([[0, 1, 2]]), np.eye(3, 2), np.zeros((4, 4, 3), np.uint8), "")
    (tmp_path / "people.csv").write_text("file,age\nhead.obj,30")

    def source():
        return read_labelled_faces([tmp_path / "people.csv"])[0][0].source

    before = source()
    assert source() == before
    (tmp_path / changed).write_bytes((tmp_path / changed).read_bytes() + b"\n")
    assert source() != before
