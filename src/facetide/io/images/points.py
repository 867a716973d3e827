"""Landmark files: .pts, WebMorph's .tem and our own JSON."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.errors import FacetideError, UsageError
from facetide.io.files import AnyPath, Inputs, check_output, read_text, writing
from facetide.io.images.webmorph import WEBMORPH_LINES
from facetide.io.values import parse_number

Scheme = Literal["ibug68", "fgnet68", "webmorph189", "facetide"]

POINT_SUFFIXES = ".tem", ".pts", ".json"
_MOST_MEGABYTES = 1
_FORMAT, _VERSION, _LANDMARKS = "facetide-points", 1, 468
_EYES: dict[Scheme, tuple[slice, slice]] = {
    "ibug68": (slice(36, 42), slice(42, 48)),
    "fgnet68": (slice(27, 32), slice(32, 37)),
}
_WIDEST_EYE = 0.3
"""The spread of one eye's points, over the spread of all 68."""
_FARTHEST = 1e6
"""Pixels from the origin; no photo reaches so far."""


@dataclass(frozen=True, eq=False)
class PointsFile:
    scheme: Scheme
    points: Floats
    """(N, 2): 0-based x and y in the upright photo."""
    indices: Indices
    """(N,): each point's number in its scheme. Ours numbers the 468 landmarks, and may give any of them."""
    name: str = "points"
    """For messages."""


def _lines(text: str) -> list[tuple[int, str]]:
    return [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def _coordinates(lines: list[tuple[int, str]]) -> Floats:
    points = []
    for number, line in lines:
        try:
            x, y = map(parse_number, line.split())
        except ValueError as error:
            raise UsageError(f"line {number} is {line[:40]!r}. Write x and y there, like 120.5 88.") from error
        points.append((x, y))
    return np.array(points)


def _order_of_68(points: Floats) -> Scheme:
    """Read in the right order, the points of each eye lie close together."""
    for scheme, eyes in _EYES.items():
        if max(points[eye].var(0).sum() for eye in eyes) < _WIDEST_EYE**2 * points.var(0).sum():
            return scheme
    raise UsageError("the 68 points are in neither iBUG nor FG-NET order. Put them in iBUG order.")


def _within_reach(points: Floats) -> Floats:
    if not (np.abs(points) < _FARTHEST).all():
        raise UsageError("a point lies far outside any photo. Give x and y in pixels.")
    return points


def _parse_pts(text: str) -> tuple[Scheme, Floats, Indices]:
    lines = _lines(text)
    words = [line for _, line in lines]
    count = re.search(r"n_points\s*:\s*(\d+)", text, re.IGNORECASE)
    if not count or "{" not in words or words[-1] != "}":
        raise UsageError("cut short, or not a .pts file. It needs 'n_points: 68', then the points between { and }.")
    points = _within_reach(_coordinates(lines[words.index("{") + 1 : -1]) - 1)
    if count[1] != "68" or len(points) != 68:
        raise UsageError(f"it announces {count[1]} points and holds {len(points)}. Give the 68 iBUG or FG-NET points.")
    return _order_of_68(points), points, np.arange(68)


def _parse_tem(text: str) -> tuple[Scheme, Floats, Indices]:
    lines = _lines(text)
    if not lines or lines[0][1] != "189":
        raise UsageError("it does not start with the count 189. Use WebMorph's usual template of 189 points.")
    points = _within_reach(_coordinates(lines[1:190]))
    # The count of lines comes next; without it, the last point may have lost digits.
    if len(lines) <= 190 or not lines[190][1].isdigit():
        raise UsageError("cut short, or its 189 points are not followed by the count of lines. Save it again.")
    return "webmorph189", points, np.arange(189)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value:
            raise UsageError(f"{key!r} is given twice. Keep one.")
    return found


def _parse_json(text: str) -> tuple[Scheme, Floats, Indices]:
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats, parse_int=float)
    except (json.JSONDecodeError, RecursionError) as error:
        raise UsageError(f"not valid JSON ({error}). Correct it, or save it again.") from error
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise UsageError(f'not one of our landmark files. They hold "format": "{_FORMAT}".')
    if isinstance(version := document.get("version"), float) and version > _VERSION:
        raise UsageError("these points were written by a newer facetide. Upgrade to open them.")
    if version != _VERSION:
        raise UsageError(f'it names no version that is known. Write "version": {_VERSION}.')
    given = document.get("points")
    if not isinstance(given, dict) or not given:
        raise UsageError('it holds no points. List them by landmark, like "points": {"33": [120.5, 88]}.')
    for key, point in given.items():
        if not re.fullmatch(r"0|[1-9][0-9]{0,2}", key) or int(key) >= _LANDMARKS:
            raise UsageError(f"there is no landmark {key!r}. Number them from 0 to {_LANDMARKS - 1}.")
        if not isinstance(point, list) or [type(value) for value in point] != [float, float]:
            raise UsageError(f"landmark {key} is not two numbers. Write it like [120.5, 88].")
    indices = sorted(map(int, given))
    return "facetide", _within_reach(np.array([given[str(index)] for index in indices])), np.array(indices)


def read_points(path: AnyPath) -> PointsFile:
    parse = {".pts": _parse_pts, ".tem": _parse_tem, ".json": _parse_json}.get(Path(path).suffix.lower())
    if parse is None:
        raise FacetideError(f"{path}: not a kind of landmark file that can be read. Give a .pts, .tem or .json file.")
    try:
        return PointsFile(*parse(read_text(path, _MOST_MEGABYTES)), str(path))
    except UsageError as error:
        raise FacetideError(f"{path}: {error}") from error


def _as_json(points: Floats, indices: Indices | None) -> str:
    numbered = zip(range(_LANDMARKS) if indices is None else indices, points, strict=True)
    lines = ",\n".join(f'    "{index}": [{x:.3f}, {y:.3f}]' for index, (x, y) in numbered)
    return f'{{\n  "format": "{_FORMAT}",\n  "version": {_VERSION},\n  "points": {{\n{lines}\n  }}\n}}\n'


def _as_pts(points: Floats) -> str:
    return f"version: 1\nn_points: {len(points)}\n{{\n" + "".join(f"{x:.3f} {y:.3f}\n" for x, y in points + 1) + "}\n"


def _as_tem(points: Floats) -> str:
    rows = [len(points), *(f"{x:.3f}\t{y:.3f}" for x, y in points), len(WEBMORPH_LINES)]
    rows += [row for line in WEBMORPH_LINES for row in (0, len(line), " ".join(map(str, line)))]
    return "".join(f"{row}\n" for row in rows)


def write_points(path: AnyPath, points: Floats, indices: Indices | None = None, *, inputs: Inputs = ()) -> None:
    """Write the points that the suffix stands for: 68, 189, or our own landmarks, all 468 or those of `indices`."""
    output = check_output(path, POINT_SUFFIXES, inputs)
    foreign = {".pts": _as_pts, ".tem": _as_tem}.get(output.suffix.lower())
    with writing(output) as temporary:
        text = foreign(points[:, :2]) if foreign else _as_json(points[:, :2], indices)
        temporary.write_text(text, encoding="utf-8", newline="\n")
