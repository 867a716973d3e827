"""Applying a change to settings that another window may have changed meanwhile: a three-way merge."""

from typing import Any


class ConflictError(Exception):
    """Two windows gave one setting different values."""


def merged(base: Any, wanted: Any, current: Any) -> Any:
    """`current` with the change from `base` to `wanted`. Each is plain data, and a missing key counts as None."""
    if wanted in (base, current):
        return current
    if current == base:
        return wanted
    if isinstance(current, dict):
        values = {key: merged(base.get(key), wanted.get(key), current.get(key)) for key in current | wanted}
        return {key: value for key, value in values.items() if value is not None}
    if not isinstance(current, list | tuple):
        raise ConflictError
    removed = [item for item in base if item not in wanted]
    added = [item for item in wanted if item not in base and item not in current]
    if added and any(item not in current for item in removed):  # an item was edited here, and is gone there
        raise ConflictError
    return [*(item for item in current if item not in removed), *added]
