"""The largest scan that is read."""

from facetide.errors import FacetideError
from facetide.io.files import AnyPath

MOST_MEGABYTES, MOST_VERTICES, MOST_TRIANGLES = 500, 5_000_000, 20_000_000


def check_size(name: AnyPath, *, size: int = 0, vertices: int = 0, triangles: int = 0) -> None:
    """Refuse a scan past the limits. `size` is in bytes. Each reader calls this before it decodes the geometry."""
    if size > MOST_MEGABYTES * 1e6 or vertices > MOST_VERTICES or triangles > MOST_TRIANGLES:
        limits = f"{MOST_MEGABYTES} MB, {MOST_VERTICES:,} vertices or {MOST_TRIANGLES:,} triangles"
        raise FacetideError(f"{name}: past the limit of {limits}. Decimate it.")
