import numpy as np
import pytest
from PIL import Image

import facetide
from facetide.errors import FacetideError
from facetide.io.video.reading import is_clip, read_clip

FRAMES = np.random.default_rng(0).integers(0, 255, (6, 32, 32, 3), np.uint8)


@pytest.mark.parametrize("suffix", ["mp4", "3gp", "mkv", "avi"])
def test_a_clip_may_have_more_than_it_announces_but_not_less(suffix, film, tmp_path):
    path = film(tmp_path / f"a.{suffix}", FRAMES, codec="mpeg4", pix_fmt="yuv420p")
    whole = path.read_bytes()
    path.write_bytes(whole + b"what a phone appends")
    assert len([*read_clip(path).frames()]) == len(FRAMES)
    path.write_bytes(whole[:-20])
    with pytest.raises(FacetideError, match="cut short"):
        read_clip(path)


def test_a_clip_whose_pictures_end_early_gets_a_note(film, woman, tmp_path, caplog):
    path = film(tmp_path / "a.flv", [woman(shift) for shift in range(8)], 250 * np.arange(8), "flv", "yuv420p")
    facetide.track(path)
    assert not caplog.text
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5])
    facetide.track(path)
    (note,) = caplog.messages
    assert "damaged from frame" in note or "have pictures that can be read" in note


def test_a_gif_of_one_picture_is_a_photo(tmp_path):
    first, second = map(Image.fromarray, FRAMES[:2])
    first.save(tmp_path / "still.gif")
    first.save(tmp_path / "moving.gif", append_images=[second])
    assert [is_clip(tmp_path / name) for name in ("still.gif", "moving.gif")] == [False, True]
