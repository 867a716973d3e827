"""Nested dataclasses of arrays in a NumPy .npz file. It holds no pickles, so a stranger's file cannot run code."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, fields, is_dataclass
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import cv2
import numpy as np

from facetide.errors import FacetideError, explaining_damage
from facetide.io.files import AnyPath, check_input, writing

MOST_MEGABYTES = 1000
"""The largest archive that is read, once it is unpacked."""
_FEWEST_FOR_OPENCV = 1000
Record = TypeVar("Record")


def _flattened(record: Any, prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """A record's arrays, under dotted names. Other values become the bytes of their JSON."""
    for field in fields(record):
        value = getattr(record, field.name)
        if value is None and field.default is None:
            continue  # a field that is missing is read as its default
        if is_dataclass(value):
            yield from _flattened(value, f"{prefix}{field.name}.")
        elif isinstance(value, tuple) and any(map(is_dataclass, value)):
            yield prefix + field.name, np.frombuffer(json.dumps(list(range(len(value)))).encode(), np.uint8)
            for number, item in enumerate(value):
                yield from _flattened(item, f"{prefix}{field.name}.{number}.")
        elif isinstance(value, np.ndarray):
            with np.errstate(over="ignore"):
                halves = value.dtype == np.float32 and np.array_equal(value.astype(np.float16), value)
            yield prefix + field.name, value.astype(np.float16) if halves else value
        else:
            yield prefix + field.name, np.frombuffer(json.dumps(value).encode(), np.uint8)


def _built(kind: Any, arrays: Mapping[str, np.ndarray], name: str) -> Any:
    """The value of type `kind` that `_flattened` stored under `name`."""
    if is_dataclass(kind) and isinstance(kind, type):
        hints, stored = get_type_hints(kind), {}
        for field in fields(kind):
            key = f"{name}.{field.name}".lstrip(".")
            # A field with a default may be newer than the file.
            if field.default is MISSING or any(f"{entry}.".startswith(f"{key}.") for entry in arrays):
                stored[field.name] = _built(hints[field.name], arrays, key)
        return kind(**stored)
    array, origin = arrays[name], get_origin(kind) or kind
    if origin is tuple and is_dataclass(item := get_args(kind)[0]):
        return tuple(_built(item, arrays, f"{name}.{n}") for n in range(len(json.loads(array.tobytes()))))
    if origin in (int, float, str, bool, tuple, dict):
        return origin(json.loads(array.tobytes()))
    return _widened(array) if array.dtype == np.float16 else array


def _widened(halves: np.ndarray) -> np.ndarray:
    """Half-precision floats in single precision. OpenCV is quicker at it, but takes a short array for a scalar."""
    if halves.size < _FEWEST_FOR_OPENCV:
        return halves.astype(np.float32)
    widened = np.empty_like(halves, np.float32)  # in the same order, on which the rounding of products depends
    cv2.multiply(halves.ravel("K")[None], 1.0, widened.ravel("K")[None], dtype=cv2.CV_32F)
    return widened


def write_archive(record: Any, path: AnyPath, label: str, version: int) -> None:
    """Write a dataclass, with the name and version of its format.

    Floats that half precision holds exactly are stored in it. Nothing is compressed, which would slow each start.
    """
    entries = dict(_flattened(record), format=np.array(label), version=np.array(version))
    with writing(path) as temporary, temporary.open("wb") as file:
        np.savez(file, allow_pickle=False, **entries)


def read_archive(kind: type[Record], path: AnyPath, label: str, version: int) -> Record:
    """The dataclass in a file of this format, whose version is this one or older."""
    with explaining_damage(path, f"this is not a {label}, or it is damaged. Copy or make it again."):
        with zipfile.ZipFile(check_input(path)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_MEGABYTES * 1e6:
                raise FacetideError(f"{path}: unpacks to more than {MOST_MEGABYTES} MB, so it is not a {label}.")
        with np.load(path, allow_pickle=False) as arrays:
            if str(arrays["format"]) != label:
                raise FacetideError(f"{path}: this is not a {label}. Check that it is the right file.")
            if int(arrays["version"]) > version:
                raise FacetideError(f"{path}: this {label} was written by a newer facetide. Upgrade to open it.")
            return _built(kind, arrays, "")
