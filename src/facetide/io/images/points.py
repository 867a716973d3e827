"""Landmark files: .pts, WebMorph's .tem and our own JSON."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.errors import FacetideError, UsageError
from facetide.io.files import AnyPath, Inputs, check_output, read_text, writing
from facetide.io.images.webmorph import WEBMORPH_LINES
from facetide.io.values import parse_number

Scheme = Literal["ibug68", "fgnet68", "webmorph189", "facetide", "custom"]
"""A custom scheme is a .tem of any number of points but 189."""
Lines = Sequence[Sequence[int]]
"""Curves, each as the numbers of the points that it runs through."""

POINT_SUFFIXES = ".tem", ".pts", ".json"
_MOST_MEGABYTES = 1
_FORMAT, _VERSION, LANDMARK_COUNT = "facetide-points", 1, 468
_EYES: dict[Scheme, tuple[slice, slice]] = {
    "ibug68": (slice(36, 42), slice(42, 48)),
    "fgnet68": (slice(27, 32), slice(32, 37)),
}
_WIDEST_EYE = 0.3
"""The spread of one eye's points, over the spread of all 68."""
_FEWEST_POINTS = 3
_FARTHEST = 1e6
"""Pixels from the origin; no photo reaches so far."""


@dataclass(frozen=True, eq=False)
class PointsFile:
    """What a landmark file holds."""

    scheme: Scheme
    points: Floats
    """(N, 2): 0-based x and y in the upright photo."""
    indices: Indices
    """(N,): each point's number in its scheme. Ours numbers the 468 landmarks, and may give any of them."""
    name: str = "points"
    """For messages."""
    lines: Lines = ()
    """Those of a .tem."""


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


def _parse_pts(text: str) -> PointsFile:
    lines = _lines(text)
    words = [line for _, line in lines]
    count = re.search(r"n_points\s*:\s*(\d+)", text, re.IGNORECASE)
    if not count or "{" not in words or words[-1] != "}":
        raise UsageError("cut short, or not a .pts file. It needs 'n_points: 68', then the points between { and }.")
    points = _within_reach(_coordinates(lines[words.index("{") + 1 : -1]) - 1)
    if count[1] != "68" or len(points) != 68:
        raise UsageError(f"it announces {count[1]} points and holds {len(points)}. Give the 68 iBUG or FG-NET points.")
    return PointsFile(_order_of_68(points), points, np.arange(68))


def _tem_lines(text: str, count: int) -> Lines:
    """The count of lines comes first. Each then has a flag, its length and its points. Notes may follow."""
    numbers = (int(word) if re.fullmatch("[0-9]{1,6}", word) else -1 for word in text.split())

    def take(many: int, limit: float = np.inf) -> list[int]:
        taken = list(islice(numbers, many))
        if len(taken) < many or not all(0 <= number < limit for number in taken):
            raise UsageError(f"cut short, or its {count} points are not followed by their lines. Save it again.")
        return taken

    return [take(take(2)[1], count) for _ in range(take(1)[0])]


def _parse_tem(text: str) -> PointsFile:
    rows = _lines(text)
    count = int(rows[0][1]) if rows and re.fullmatch("[0-9]{1,6}", rows[0][1]) else 0
    if count < _FEWEST_POINTS:
        raise UsageError(f"it does not start with a count of {_FEWEST_POINTS} or more points. Save it again as a .tem.")
    points = _within_reach(_coordinates(rows[1 : count + 1]))
    lines = _tem_lines(" ".join(row for _, row in rows[count + 1 :]), count)
    return PointsFile("webmorph189" if count == 189 else "custom", points, np.arange(count), lines=lines)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value:
            raise UsageError(f"{key!r} is given twice. Keep one.")
    return found


def _parse_json(text: str) -> PointsFile:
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
        if not re.fullmatch(r"0|[1-9][0-9]{0,2}", key) or int(key) >= LANDMARK_COUNT:
            raise UsageError(f"there is no landmark {key!r}. Number them from 0 to {LANDMARK_COUNT - 1}.")
        if not isinstance(point, list) or [type(value) for value in point] != [float, float]:
            raise UsageError(f"landmark {key} is not two numbers. Write it like [120.5, 88].")
    indices = sorted(map(int, given))
    return PointsFile("facetide", _within_reach(np.array([given[str(index)] for index in indices])), np.array(indices))


def read_points(path: AnyPath) -> PointsFile:
    """The points in a .pts, .tem or .json file."""
    parse = {".pts": _parse_pts, ".tem": _parse_tem, ".json": _parse_json}.get(Path(path).suffix.lower())
    if parse is None:
        raise FacetideError(f"{path}: not a kind of landmark file that can be read. Give a .pts, .tem or .json file.")
    try:
        return replace(parse(read_text(path, _MOST_MEGABYTES)), name=str(path))
    except UsageError as error:
        raise FacetideError(f"{path}: {error}") from error


def _as_json(points: Floats, indices: Indices | None) -> str:
    numbered = zip(range(LANDMARK_COUNT) if indices is None else indices, points, strict=True)
    lines = ",\n".join(f'    "{index}": [{x:.3f}, {y:.3f}]' for index, (x, y) in numbered)
    return f'{{\n  "format": "{_FORMAT}",\n  "version": {_VERSION},\n  "points": {{\n{lines}\n  }}\n}}\n'


def _rows(points: Floats, gap: str) -> list[str]:
    """With enough decimals that a user's own points come back as they were."""
    return [gap.join(np.format_float_positional(value, 6, trim="0") for value in point) for point in points]


def _as_pts(points: Floats) -> str:
    return "\n".join(["version: 1", f"n_points: {len(points)}", "{", *_rows(points + 1, " "), "}\n"])


def _as_tem(points: Floats, lines: Lines) -> str:
    rows = [len(points), *_rows(points, "\t"), len(lines)]
    rows += [row for line in lines for row in (0, len(line), " ".join(map(str, line)))]
    return "".join(f"{row}\n" for row in rows)


def write_points(
    path: AnyPath, points: Floats, indices: Indices | None = None, *, lines: Lines = WEBMORPH_LINES, inputs: Inputs = ()
) -> None:
    """Write a .pts of 68 points, a .tem with its `lines`, or our own landmarks: all 468, or those of `indices`."""
    output, points = check_output(path, POINT_SUFFIXES, inputs), points[:, :2]
    if output.suffix.lower() == ".tem":
        text = _as_tem(points, lines)
    else:
        text = _as_pts(points) if output.suffix.lower() == ".pts" else _as_json(points, indices)
    with writing(output) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")
