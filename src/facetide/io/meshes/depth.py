"""Depth images, and the pinhole cameras that turn them into points."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from facetide.errors import FacetideError, UsageError, explaining_damage
from facetide.io.files import AnyPath, as_spelt_on_disk, check_input, read_text
from facetide.io.images.photo import read_photo
from facetide.io.meshes.scan import Scan
from facetide.io.values import parse_number

DEPTH_SUFFIXES = (".png", ".tif", ".tiff", ".pgm", ".npy")
_FORMATS = "PNG", "TIFF", "PPM"
_MOST_PIXELS = 10_000_000
_NAMES = "fx", "fy", "cx", "cy"


@dataclass(frozen=True)
class Camera:
    """A pinhole camera: its focal lengths and principal point, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float
    colour: Path | None = None
    """A photo taken through the same lens."""


def read_camera(source: AnyPath) -> Camera:
    """The camera in `fx,fy,cx,cy`, or in a JSON file with those four names or with Open3D's `intrinsic_matrix`."""
    if not str(source).lower().endswith(".json"):
        numbers = [parse_number(word) for word in str(source).replace(",", " ").split()]
        if len(numbers) != 4 or min(numbers[:2]) <= 0:
            raise UsageError(f"{source!r} is not a camera. Give fx,fy,cx,cy in pixels, like 525,525,319.5,239.5.")
        return Camera(numbers[0], numbers[1], numbers[2], numbers[3])
    example = 'Write it like {"fx": 525, "fy": 525, "cx": 319.5, "cy": 239.5}.'
    with explaining_damage(source, f"not a camera. {example}"):
        try:
            given = json.loads(read_text(source, 1))
        except json.JSONDecodeError as error:
            raise FacetideError(f"{source}: not valid JSON ({error}). {example}") from error
        matrix = given.get("intrinsic_matrix")
        fx, fy, cx, cy = map(float, [matrix[i] for i in (0, 4, 6, 7)] if matrix else [given[n] for n in _NAMES])
        if min(fx, fy) <= 0 or not np.isfinite([fx, fy, cx, cy]).all():
            raise ValueError("no lens is like that")
        colour = as_spelt_on_disk(Path(source).parent / given["colour"]) if "colour" in given else None
        return Camera(fx, fy, cx, cy, colour)


def _no_depth_image(path: Path) -> FacetideError:
    return FacetideError(f"{path}: not a depth image. Give one channel of 16 bits or floats, up to 10 megapixels.")


def _depths(path: Path) -> np.ndarray | None:
    """The file's values, if it has one channel of more than 8 bits."""
    if path.suffix.lower() == ".npy":
        values = np.load(path, mmap_mode="r", allow_pickle=False)
    else:
        with explaining_damage(path, "the picture is damaged or too large. Save it again."):
            with suppress(UnidentifiedImageError), Image.open(check_input(path), formats=_FORMATS) as header:
                if not header.mode.startswith(("I", "F")):
                    return None
                if header.width * header.height > _MOST_PIXELS:
                    raise _no_depth_image(path)
            values = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    return values if values is not None and values.ndim == 2 and values.itemsize > 1 else None


def _describes_camera(path: Path) -> bool:
    """Whether a file is meant as a camera, even with a mistake in it, which the user should then hear of."""
    with suppress(FacetideError):
        return bool(re.search(r"\b(fx|intrinsic_matrix)\b", read_text(path, 1)))
    return False


def is_depth_image(path: Path, intrinsics: AnyPath | None) -> bool:
    """Whether a file holds depths. A 16-bit grey photo looks the same, so a picture needs a known camera."""
    if path.suffix.lower() not in DEPTH_SUFFIXES[:-1]:
        return path.suffix.lower() == ".npy"
    if intrinsics:
        read_camera(intrinsics)
    return bool(intrinsics or _describes_camera(path.with_suffix(".json"))) and _depths(path) is not None


def read_depth_image(path: Path, intrinsics: AnyPath | None) -> Scan:
    """A point for each measured pixel, in the unit of the depths: x to the right, y down, z away."""
    source = intrinsics or path.with_suffix(".json")
    if not intrinsics and not Path(source).exists():
        raise FacetideError(f"{path}: a depth image needs its camera. Add --intrinsics fx,fy,cx,cy, or {source}.")
    camera, depths = read_camera(source), _depths(path)
    if depths is None or depths.size > _MOST_PIXELS:
        raise _no_depth_image(path)
    rows, columns = np.nonzero(np.isfinite(depths) & (depths > 0))
    rays = np.column_stack([(columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy, np.ones(len(rows))])
    colours = None
    if camera.colour is not None:
        photo = cv2.resize(read_photo(camera.colour).pixels, depths.shape[::-1], interpolation=cv2.INTER_AREA)
        colours = photo[rows, columns]
    files = (Path(source), *filter(None, [camera.colour]))
    return Scan(rays * np.asarray(depths)[rows, columns, None], colours=colours, files=files)
