"""Every writer, on a disk that fills half way through the file or at its very last byte."""

from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import facetide
from facetide.errors import FacetideError
from facetide.geometry.box import Box
from facetide.io.documents.psd import PixelLayer, write_layers
from facetide.io.images.photo import read_photo, write_photo
from facetide.io.images.points import write_points
from facetide.io.meshes.scan import Scan
from facetide.io.meshes.writing import write_scan
from facetide.io.video.animation import write_animation
from facetide.io.video.reading import read_clip
from facetide.io.video.recording import write_clip
from facetide.tracking.track_file import read_track, write_track

resource = pytest.importorskip("resource")
STORED = Path(__file__).parents[1] / "stored"
PIXELS = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)


@contextmanager
def room_for(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def writer(suffix):
    if suffix in ("png", "jpg", "tif", "webp", "bmp"):
        return lambda path: write_photo(read_photo(PIXELS), path, "")
    if suffix in ("gif", "mp4"):
        return lambda path: write_animation([PIXELS, ~PIXELS], path, "", fps=1)
    if suffix in ("mov", "mkv"):
        clip = read_clip(STORED / "clip.mp4")
        return lambda path: write_clip(clip, ((frame, None) for frame in clip.frames()), path, "")
    if suffix == "npz":
        track = read_track(STORED / "track.npz")
        return lambda path: write_track(track, path)
    if suffix == "facetide":
        return facetide.open_case(STORED / "case.facetide").save
    if suffix == "psd":
        return lambda path: write_layers([PixelLayer("base", Box.whole(PIXELS), PIXELS)], PIXELS, path, "")
    if suffix == "pts":
        return lambda path: write_points(path, PIXELS[0] / 1)
    return lambda path: write_scan(path, Scan(PIXELS[0] / 1, PIXELS[1] // 4), "")


@pytest.mark.parametrize(
    "suffix",
    ["png", "jpg", "tif", "webp", "bmp", "gif", "mp4", "mov", "mkv", "npz", "facetide", "psd", "pts", "obj", "glb"],
)
def test_the_older_file_stays(suffix, tmp_path):
    write, path = writer(suffix), tmp_path / f"a.{suffix}"
    write(path)
    whole = path.read_bytes()
    for size in (len(whole) // 2, len(whole) - 1):
        with pytest.raises(FacetideError, match=rf"a\.{suffix}: cannot be"), room_for(size):
            write(path)
        assert [file.read_bytes() for file in tmp_path.iterdir()] == [whole]
