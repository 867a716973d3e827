import os
from dataclasses import dataclass

import numpy as np
import pytest

from facetide.arrays import Floats
from facetide.bundle import load_model
from facetide.errors import FacetideError
from facetide.io import archive
from facetide.io.archive import read_archive, write_archive


@dataclass(frozen=True)
class Inner:
    exact: Floats
    coarse: Floats


@dataclass(frozen=True)
class Outer:
    inner: Inner
    count: int
    names: tuple[str, ...]
    card: dict[str, float]


RECORD = Outer(Inner(np.float32([1 / 3, 1e9]), np.float32([0.5, -2])), 7, ("é", "b"), {"error": 1.5})


@pytest.fixture
def file(tmp_path):
    write_archive(RECORD, tmp_path / "record.npz", "record", 2)
    return tmp_path / "record.npz"


def test_a_record_comes_back_exactly(file):
    read = read_archive(Outer, file, "record", 2)
    assert (read.count, read.names, read.card) == (7, ("é", "b"), {"error": 1.5})
    np.testing.assert_array_equal(read.inner.exact, RECORD.inner.exact, strict=True)
    np.testing.assert_array_equal(read.inner.coarse, RECORD.inner.coarse, strict=True)


@pytest.mark.parametrize(("label", "version", "cause"), [("record", 1, "newer"), ("model", 2, "not a model")])
def test_a_newer_file_or_another_kind_is_refused(file, label, version, cause):
    with pytest.raises(FacetideError, match=rf"record\.npz.*{cause}"):
        read_archive(Outer, file, label, version)


def test_damage_anywhere_is_refused_or_harmless(file):
    whole = file.read_bytes()
    for place in range(1, len(whole), 13):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]):
            file.write_bytes(damaged)
            try:
                assert read_archive(Outer, file, "record", 2).inner.exact.tolist() == RECORD.inner.exact.tolist()
            except FacetideError as error:
                assert "record.npz" in str(error)


def test_a_pickle_is_never_run(file):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(file.with_name("sprung")),)

    with np.load(file) as arrays:
        entries = dict(arrays) | {"inner.exact": np.array([Trap()])}
    np.savez(file, **entries)
    with pytest.raises(FacetideError, match="damaged"):
        read_archive(Outer, file, "record", 2)
    assert not file.with_name("sprung").exists()


def test_a_file_that_unpacks_past_the_limit_is_refused(file, monkeypatch):
    monkeypatch.setattr(archive, "MOST_MEGABYTES", 1e-4)
    with pytest.raises(FacetideError, match="unpacks to more than"):
        read_archive(Outer, file, "record", 2)


def test_another_archive_is_not_taken_for_a_model(file):
    with pytest.raises(FacetideError, match="not a facetide model"):
        load_model(file)


@pytest.mark.parametrize("order", ["C", "F"])
def test_every_half_precision_number_comes_back_exactly_and_in_its_order(tmp_path, order):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = np.array(halves[~np.isnan(halves)].reshape(2, -1), np.float32, order=order)
    write_archive(Inner(values, values[:, :2]), tmp_path / "record.npz", "record", 1)
    read = read_archive(Inner, tmp_path / "record.npz", "record", 1).exact
    assert (read.tobytes(), read.strides) == (values.tobytes(), values.strides)


@dataclass(frozen=True)
class Partial:
    missing: Floats | None = None
    given: Floats | None = None


def test_an_array_that_is_none_comes_back_as_none(tmp_path):
    write_archive(Partial(given=np.ones(2)), tmp_path / "record.npz", "record", 1)
    read = read_archive(Partial, tmp_path / "record.npz", "record", 1)
    assert (read.missing, read.given.tolist()) == (None, [1, 1])
