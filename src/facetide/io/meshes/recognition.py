"""Telling a scan from a photo or a clip, without loading the readers of meshes."""

import os
from pathlib import Path

from facetide.io.files import AnyPath
from facetide.io.meshes.depth import is_depth_image
from facetide.io.meshes.scan import SCAN_SUFFIXES, Scan

_UNREAD_SUFFIXES = (
    ".3ds", ".3mf", ".abc", ".blend", ".dae", ".drc", ".e57", ".fbx", ".las", ".laz", ".usd", ".usda", ".usdc", ".usdz",
    ".vtk", ".vtp", ".wrl", ".x3d", ".xyz",
)  # fmt: skip
"""3D formats that are refused as such, and not as damaged photos."""


def is_scan(source: object, intrinsics: AnyPath | None = None) -> bool:
    """Whether an input is a mesh, a cloud or a depth image, and so neither a photo nor a clip."""
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, Scan)
    return Path(source).suffix.lower() in SCAN_SUFFIXES + _UNREAD_SUFFIXES or is_depth_image(Path(source), intrinsics)
