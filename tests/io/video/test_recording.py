import av
import cv2
import numpy as np
import pytest
from PIL import Image

from facetide.errors import FacetideError, UsageError
from facetide.io.video.reading import read_clip
from facetide.io.video.recording import write_clip

ORANGE, TEAL = (220, 120, 40), (30, 150, 160)


def frames(count=10, height=48, width=64):
    picture = np.full((height, width, 3), ORANGE, np.uint8)
    picture[:16, :16] = 240
    return [picture] * count


def copy(source, output, edit=lambda frame: [], **options):
    clip = read_clip(source)
    return write_clip(clip, ((frame, edit(frame)) for frame in clip.frames()), output, "A test.", **options)


def painted(frame):
    def paint(plane):
        corner = plane.values[-16 // plane.step :, -16 // plane.step :]
        corner[:] = np.rint(
            corner + cv2.resize((TEAL - frame.pixels[-16:, -16:].astype(float)) @ plane.weights, corner.shape)
        )

    return [paint]


def times(path):
    return [frame.time for frame in read_clip(path).frames()]


def sound(path):
    """The codec, the seconds and the pitch."""
    with av.open(path) as file:
        wave = np.hstack([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
        context = file.streams.audio[0].codec_context
        seconds = len(wave) / context.rate
        return context.codec.canonical_name, seconds, np.abs(np.fft.rfft(wave)).argmax() / seconds


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt", "tone"),
    [
        ("a.mp4", "libx264", "yuv420p", "aac"),
        ("a.mov", "mjpeg", "yuvj420p", "pcm_s16le"),
        ("a.mkv", "libx264", "yuv420p10le", "flac"),
        ("a.webm", "libvpx", "yuv420p", "libopus"),
        ("a.mpg", "mpeg1video", "yuv420p", "mp2"),
        ("a.flv", "flv", "yuv420p", "aac"),
        ("a.gif", "gif", "rgb8", None),
    ],
)
def test_every_format_keeps_its_times_colours_and_sound(tmp_path, film, name, codec, pix_fmt, tone):
    source = film(tmp_path / name, frames(25), codec=codec, pix_fmt=pix_fmt, sound=tone)
    (output,) = copy(source, tmp_path / "out.mp4", painted)
    assert times(output) == pytest.approx(times(source), abs=1e-3)
    before, after = (next(read_clip(path).frames()).pixels for path in (source, output))
    assert after[20:28, 20:40].mean((0, 1)) == pytest.approx(before[20:28, 20:40].mean((0, 1)), abs=4)
    assert after[-10:, -10:].mean((0, 1)) == pytest.approx(TEAL, abs=6)
    if tone:
        assert sound(output)[1:] == pytest.approx((sound(source)[1], 440), rel=0.05)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
def test_a_variable_rate_is_kept_and_a_late_start_becomes_zero(tmp_path, film, suffix):
    stamps = [120, 130, 200, 233, 500, 517, 534, 900]
    (output,) = copy(film(tmp_path / "a.mkv", frames(8), stamps), tmp_path / f"out{suffix}")
    assert times(output) == pytest.approx(np.subtract(stamps, 120) / 1000)
    with av.open(output) as file:
        assert "Synthetic" in {key.lower(): text for key, text in file.metadata.items()}["comment"]


def test_sound_is_copied_bit_for_bit(tmp_path, film):
    source = film(tmp_path / "a.mp4", frames(), codec="libx264", pix_fmt="yuv420p", sound="aac")

    def packets(path):
        with av.open(path) as file:
            return [(packet.pts * packet.time_base, bytes(packet)) for packet in file.demux(audio=0) if packet.size]

    assert packets(copy(source, tmp_path / "out.mp4")[0]) == packets(source)


def test_sound_that_the_container_cannot_hold_is_converted(tmp_path, film):
    (output,) = copy(film(tmp_path / "a.mkv", frames(25), sound="pcm_u8"), tmp_path / "out.mp4")
    assert sound(output) == ("aac", pytest.approx(1, abs=0.05), pytest.approx(440, abs=3))


def test_a_new_tempo_keeps_the_sound_in_step_and_at_its_pitch(tmp_path, film):
    (output,) = copy(film(tmp_path / "a.mkv", frames(50), sound="flac"), tmp_path / "out.mp4", tempo=1.25)
    assert times(output) == pytest.approx(np.arange(50) * 0.032, abs=1e-4)
    assert sound(output)[1:] == (pytest.approx(1.6, abs=0.05), pytest.approx(440, abs=3))


@pytest.mark.parametrize("turns", [1, 2, 3])
@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_turned_clip_is_edited_upright_and_plays_upright(tmp_path, film, turns, suffix):
    upright = frames(3)
    stored = [np.rot90(picture, -turns) for picture in upright]
    source = film(tmp_path / "a.mp4", stored, codec="libx264", pix_fmt="yuv420p", rotation=90 * turns)
    shown = next(read_clip(copy(source, tmp_path / f"out{suffix}", painted)[0]).frames()).pixels
    assert shown.shape == upright[0].shape
    assert np.append(shown[4, 4], shown[-4, -4]).tolist() == pytest.approx([240, 240, 240, *TEAL], abs=8)


def test_an_odd_side_grows_by_a_pixel_so_that_every_player_reads_it(tmp_path, film):
    (output,) = copy(film(tmp_path / "a.mkv", frames(3, 47, 63)), tmp_path / "out.mp4", painted)
    frame = next(read_clip(output).frames())
    assert (frame.pixels.shape, frame.stored.format.name) == ((48, 64, 3), "yuv420p")
    assert np.append(frame.pixels[-1, -1], frame.pixels[24, 24]).tolist() == pytest.approx([*TEAL, *ORANGE], abs=5)


@pytest.mark.parametrize("matrix", [1, 5, 9])
def test_the_colour_matrix_is_honoured_and_tagged(tmp_path, film, matrix):
    source = film(tmp_path / "a.mkv", frames(3), codec="libx264", pix_fmt="yuv420p", matrix=matrix)
    frame = next(read_clip(copy(source, tmp_path / "out.mp4", painted)[0]).frames())
    assert frame.stored.colorspace == matrix
    assert np.append(frame.pixels[24, 24], frame.pixels[-4, -4]).tolist() == pytest.approx([*ORANGE, *TEAL], abs=6)


def test_frames_can_be_written_as_pictures(tmp_path, film):
    files = copy(film(tmp_path / "a.mkv", frames(3)), tmp_path / "out" / "{frame}.png", painted)
    assert [file.name for file in files] == ["000000.png", "000001.png", "000002.png"]
    assert Image.open(files[2]).getpixel((60, 44)) == TEAL


def test_an_interruption_leaves_the_old_output_and_nothing_else(tmp_path, film):
    source, output = film(tmp_path / "a.mkv", frames(60)), tmp_path / "out.mp4"
    output.write_text("old")

    def edit(frame):
        if frame.number == 50:
            raise KeyboardInterrupt
        return []

    with pytest.raises(KeyboardInterrupt):
        copy(source, output, edit)
    assert output.read_text() == "old"
    assert sorted(tmp_path.iterdir()) == [source, output]


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path, film):
    source = film(tmp_path / "a.mkv", frames(), sound="flac")
    source.write_bytes(source.read_bytes().replace(b"Lavf", b"L\xe4vf").replace(b"DURATION", b"DURATI\xd6N"))
    assert len(times(copy(source, tmp_path / "out.mp4")[0])) == 10


def test_bad_files_get_one_line(tmp_path, film):
    (tmp_path / "text.mp4").write_text("not a film")
    with pytest.raises(FacetideError, match=r"text\.mp4: not a clip"):
        read_clip(tmp_path / "text.mp4")
    source = film(tmp_path / "a.mkv", frames(2))
    for output, message in ((source, "never written over"), ("out.png", "{frame}"), ("out.avi", "cannot be written")):
        with pytest.raises(UsageError, match=message):
            copy(source, tmp_path / output)
