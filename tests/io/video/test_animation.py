import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageSequence
from skimage.data import astronaut

from facetide.errors import FacetideError
from facetide.io.video.animation import write_animation

FRAMES = [astronaut()[40:201, 150:301].copy() for _ in range(6)]
for number, frame in enumerate(FRAMES):
    frame[:32, :32] = (200, 30 * number, 40)


def test_a_gif_keeps_time_and_tone_and_does_not_shimmer(tmp_path):
    write_animation(iter(FRAMES), tmp_path / "a.gif", "Zoë, 5 to 20", fps=30)
    with Image.open(tmp_path / "a.gif") as gif:
        assert "Synthetic" in gif.info["comment"].decode()
        shown = [(np.array(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)]
    assert sum(duration for _, duration in shown) == 200
    for (frame, _), original in zip(shown, FRAMES, strict=True):
        np.testing.assert_array_equal(frame[32:], shown[0][0][32:])
        assert np.abs(cv2.blur(frame - original.astype(float), (5, 5))).mean() < 1


def test_an_mp4_of_odd_size_keeps_its_colours(tmp_path):
    write_animation(iter(FRAMES), tmp_path / "a.mp4", "Zoë, 5 to 20", fps=12.5)
    with av.open(tmp_path / "a.mp4") as clip:
        stream = clip.streams.video[0]
        assert "Synthetic" in clip.metadata["comment"] and "Zoë" in clip.metadata["comment"]
        assert (stream.codec_context.name, stream.average_rate, stream.codec_context.colorspace) == ("h264", 12.5, 1)
        shown = np.array([frame.to_ndarray(format="rgb24") for frame in clip.decode(stream)])
    assert shown.shape == (6, 162, 152, 3)
    np.testing.assert_allclose(shown[:, 12, 12], np.array(FRAMES)[:, 12, 12].astype(int), atol=4)


@pytest.mark.parametrize("suffix", [".gif", ".mp4"])
def test_the_bytes_repeat(suffix, tmp_path):
    for name in "ab":
        write_animation(FRAMES, tmp_path / f"{name}{suffix}", "", fps=10)
    assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes()


@pytest.mark.parametrize("suffix", [".gif", ".mp4"])
def test_frames_of_two_sizes_leave_no_file(suffix, tmp_path):
    with pytest.raises(FacetideError, match="size"):
        write_animation([FRAMES[0], FRAMES[1][1:]], tmp_path / f"a{suffix}", "", fps=10)
    assert not list(tmp_path.iterdir())
