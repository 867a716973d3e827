import numpy as np
import pytest

from facetide.errors import FacetideError
from facetide.io.images.points import read_points, write_points


def sixty_eight(*eyes):
    random = np.random.default_rng(0)
    points = random.uniform(100, 300, (68, 2))
    for eye, centre in zip(eyes, ([160, 150], [240, 150]), strict=False):
        points[eye] = centre + random.uniform(-12, 12, points[eye].shape)
    return points.round(2)


def pts(points):
    return f"version: 1\nn_points:  {len(points)}\n{{\n" + "".join(f"{x} {y}\n" for x, y in points) + "}\n"


IBUG, FGNET = sixty_eight(np.s_[36:42], np.s_[42:48]), sixty_eight(np.s_[27:32], np.s_[32:37])
TEM = "189\n" + "".join(f"{index}.5\t{2 * index}\n" for index in range(189)) + "1\n0\n2\n0 0\n7\n{}"
JSON = '{"format": "facetide-points", "version": 1, "points": {"263": [3, 4.5], "33": [1, 2]}}'


def read(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return read_points(folder / name)


@pytest.mark.parametrize(("points", "scheme"), [(IBUG, "ibug68"), (FGNET, "fgnet68")])
def test_pts_is_told_apart_and_made_zero_based(points, scheme, tmp_path):
    given = read(tmp_path, "a.PTS", "\ufeff" + pts(points).replace("\n", " \r\n\r\n"))
    assert given.scheme == scheme
    np.testing.assert_allclose(given.points, points - 1)


def test_tem(tmp_path):
    given = read(tmp_path, "a.tem", TEM)
    assert (given.scheme, len(given.points), given.points[188].tolist()) == ("webmorph189", 189, [188.5, 376])


def test_a_template_of_any_size_comes_back_as_it_was(tmp_path):
    text = "4\n1.123456\t2.0\n3.5\t4.0\n5.0\t-6.25\n7.0\t8.0\n2\n0\n3\n0 1 2\n0\n2\n3 0\n"
    given = read(tmp_path, "a.tem", text + '1\n\n{"last_saved": "2020"}')
    assert (given.scheme, given.lines) == ("custom", [[0, 1, 2], [3, 0]])
    write_points(tmp_path / "b.tem", given.points, lines=given.lines)
    assert (tmp_path / "b.tem").read_text() == text


def test_our_own_format(tmp_path):
    given = read(tmp_path, "a.json", JSON)
    write_points(tmp_path / "b.json", given.points, given.indices)
    again = read_points(tmp_path / "b.json")
    assert (again.scheme, again.indices.tolist(), again.points.tolist()) == ("facetide", [33, 263], [[1, 2], [3, 4.5]])


BROKEN = [
    ("a.pts", pts(IBUG)[:-5], "cut short"),
    ("a.pts", pts(IBUG[:5]), "holds 5"),
    ("a.pts", pts(sixty_eight()), "neither iBUG nor FG-NET"),
    ("a.pts", pts(IBUG * np.nan), "line 4"),
    ("a.pts", pts(IBUG * 1e200), "far outside"),
    ("a.tem", TEM[: TEM.index("\t376") + 3], "cut short"),
    ("a.tem", TEM.replace("189", "179", 1), "179 points are not followed"),
    ("a.tem", TEM.replace("0 0\n", "0 189\n"), "their lines"),
    ("a.tem", "2\n1 2\n3 4\n0", "3 or more"),
    ("a.json", JSON[:-1], "not valid JSON"),
    ("a.json", "[" * 100_000, "not valid JSON"),
    ("a.json", JSON.replace("263", "468"), "no landmark '468'"),
    ("a.json", JSON.replace("263", "33"), "twice"),
    ("a.json", JSON.replace("4.5", "true"), "not two numbers"),
    ("a.json", JSON.replace("4.5", "NaN"), "far outside"),
    ("a.json", JSON.replace(": 1,", ": 2,"), "newer facetide"),
    ("a.json", JSON.replace(": 1,", ': "one",'), "no version"),
    ("a.json", JSON + " " * 10**6, "limit of 1 MB"),
    ("a.txt", JSON, r"\.pts, \.tem or \.json"),
]


@pytest.mark.parametrize(("name", "text", "cause"), BROKEN, ids=[cause for *_, cause in BROKEN])
def test_a_broken_file_is_named_with_its_cause(name, text, cause, tmp_path):
    with pytest.raises(FacetideError, match=f"{name}: .*{cause}"):
        read(tmp_path, name, text)


@pytest.mark.parametrize(("name", "text"), [("a.pts", pts(IBUG)), ("a.tem", TEM), ("a.json", JSON)], ids="ptj")
def test_random_damage_gives_points_or_one_line(name, text, tmp_path):
    random = np.random.default_rng(0)
    for start in random.integers(0, len(text), 200):
        damaged = text[:start] + "".join(random.choice(list('{}[]",:\n\0 -.e9²'), 2)) + text[start + start % 9 :]
        try:
            assert np.isfinite(read(tmp_path, name, damaged).points).all()
        except FacetideError as error:
            assert "\n" not in str(error)
