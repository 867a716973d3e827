"""Clips as cameras, tuners and `cat` leave them."""

import re
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

import facetide
from facetide.io.video.reading import is_clip, read_clip
from facetide.io.video.recording import X264, write_clip
from facetide.tracking.track_file import write_track

GREY = [np.full((48, 64, 3), 120, np.uint8)] * 25


def record(path, pictures=GREY, codec="mpeg2video", sounds=(), start=0, fields=None, **settings):
    """Each sound is a codec, a rate and its stream's tags. It is silent, but for a beep from 0.4 to 0.6 s."""
    with av.open(path, "w") as file:
        height, width = pictures[0].shape[:2]
        options = {"flags": "+ildct"} if fields else {}
        video = file.add_stream(codec, 25, options, width=width, height=height, pix_fmt="yuv420p")
        for name, value in settings.items():
            setattr(video.codec_context, name, value)
        streams = [file.add_stream(name, rate, layout=tags.get("layout", "stereo")) for name, rate, tags in sounds]
        for stream, (*_, tags) in zip(streams, sounds, strict=True):
            stream.codec_context.bit_rate = 64000
            stream.metadata["language"], stream.disposition = tags.get("language", "und"), tags.get("disposition", 0)
        graph, pix_fmt, packets = av.filter.Graph(), video.codec_context.pix_fmt, []
        source = graph.add_buffer(width=width, height=height, format=pix_fmt, time_base=Fraction(1, 25))
        graph.link_nodes(source, graph.add("setfield", fields or "prog"), graph.add("buffersink")).configure()
        for number, pixels in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24" if pixels.dtype == np.uint8 else "rgb48le")
            frame = frame.reformat(format=pix_fmt, dst_colorspace=settings.get("colorspace"))
            frame.pts, frame.time_base = 25 * start + number, Fraction(1, 25)
            graph.push(frame)
            packets += video.encode(graph.pull())
        packets += video.encode()
        for stream, (_, rate, _) in zip(streams, sounds, strict=True):
            times = np.arange(rate * len(pictures) // 25) / rate
            wave = (0.5 * np.sin(2 * np.pi * 440 * times) * (abs(times - 0.5) < 0.1)).astype(np.float32)
            for first in range(0, len(wave), 960):
                samples = av.AudioFrame.from_ndarray(wave[None, first : first + 960], "flt", "mono")
                samples.sample_rate, samples.pts, samples.time_base = rate, rate * start + first, Fraction(1, rate)
                packets += stream.encode(samples)
            packets += stream.encode()
        file.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def copy(source, output, *edits):
    clip = read_clip(source)
    return write_clip(clip, ((frame, edits) for frame in clip.frames()), output, "A test.")[0]


def times(path):
    with av.open(path) as file:
        return np.array([frame.time for frame in file.decode(video=0)])


def beeps(path):
    """The seconds at which each begins."""
    with av.open(path) as file:
        frames = [frame for decoded in file.decode(audio=0) for frame in av.AudioResampler("fltp").resample(decoded)]
    loud = np.hstack([frame.time + np.flatnonzero(frame.to_ndarray()[0] > 0.1) / frame.sample_rate for frame in frames])
    return loud[np.diff(loud, prepend=-1) > 0.2]


def sound_codec(path):
    with av.open(path) as file:
        return file.streams.audio[0].codec_context.codec.canonical_name


@pytest.mark.parametrize("output", ["out.mp4", "out.mkv"])
@pytest.mark.parametrize(
    ("suffix", "sound", "starts"),
    [
        (".mpg", "mp2", [0, 0, 0]),
        (".ts", "aac", [1, 1]),
        (".ts", "ac3", [3600]),
        (".ts", "mp2", [50, 7000, 20]),
        (".ts", "aac", [95443]),  # the clock's 33 bits run out
        (".mkv", "flac", [3600]),
        (".mkv", "aac", [0, 0]),
    ],
)
def test_joined_and_late_recordings_play_from_zero_with_the_sound_in_step(tmp_path, suffix, sound, starts, output):
    parts = [record(tmp_path / f"a{suffix}", sounds=[(sound, 48000, {})], start=at).read_bytes() for at in starts]
    (source := tmp_path / f"joined{suffix}").write_bytes(b"".join(parts))
    shown = times(copy(source, tmp_path / output))
    assert len(shown) == 25 * len(starts) and shown[0] < 0.05
    assert np.diff(shown).min() > 0.039 and np.diff(shown).max() < 0.13
    assert beeps(tmp_path / output) == pytest.approx(shown[10::25], abs=0.03)


@pytest.mark.parametrize("stray", [b"\x00", b"\x7f"])
def test_one_stray_timestamp_leaves_the_sound_in_step(tmp_path, stray):
    source = record(tmp_path / "a.ts", GREY * 8, sounds=[("aac", 48000, {})], start=1000)
    data = bytearray(source.read_bytes())
    header = [match.start() for match in re.finditer(b"\0\0\1\xe0", data)][4]
    data[header + 10 : header + 11] = data[header + 15 : header + 16] = stray
    source.write_bytes(data)
    shown = times(copy(source, tmp_path / "out.mp4"))
    assert len(shown) == 200 and shown[-1] < 8.6
    assert beeps(tmp_path / "out.mp4") == pytest.approx([shown[10]], abs=0.05)


@pytest.mark.parametrize("codec", ["mp2", "aac", "ac3"])
def test_sound_may_change_its_rate_and_channels(tmp_path, codec):
    kinds = (codec, 48000, {}), (codec, 32000, {"layout": "mono"})
    parts = [record(tmp_path / "a.ts", sounds=[kind]).read_bytes() for kind in kinds]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    output = copy(tmp_path / "joined.ts", tmp_path / "out.mp4")
    assert beeps(output) == pytest.approx(times(output)[10::25], abs=0.05)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "copied"),
    [
        ("a.mkv", "libopus", 48000, "mp4 mkv"),
        ("a.mkv", "flac", 44100, "mp4 mkv"),
        ("a.mkv", "libmp3lame", 11025, "mov mkv"),
        ("a.mkv", "libmp3lame", 44100, "mp4 mov mkv"),
        ("a.mov", "alac", 44100, "mp4 mov mkv"),
        ("a.mov", "pcm_s24be", 96000, "mov mkv"),
        ("a.ts", "eac3", 48000, "mp4 mov mkv"),
        ("a.ts", "aac", 22050, "mp4 mov mkv"),
        ("a.vob", "pcm_dvd", 48000, ""),
        ("a.avi", "pcm_mulaw", 8000, "mov"),
        ("a.avi", "adpcm_ms", 22050, ""),
        ("a.wmv", "wmav2", 44100, ""),
        ("a.mxf", "pcm_s16le", 48000, "mov mkv"),
    ],
)
def test_sound_is_copied_where_it_plays_and_else_becomes_aac(tmp_path, name, codec, rate, copied):
    source = record(tmp_path / name, sounds=[(codec, rate, {})])
    for suffix in ("mp4", "mov", "mkv"):
        output = copy(source, tmp_path / f"out.{suffix}")
        assert sound_codec(output) == (sound_codec(source) if suffix in copied else "aac"), suffix
        assert beeps(output) - times(output)[0] == pytest.approx(beeps(source) - times(source)[0], abs=0.03), suffix


@pytest.mark.parametrize("codec", ["aac", "pcm_s16le"])
@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
def test_languages_and_the_default_track_are_kept(tmp_path, suffix, codec):
    sounds = [(codec, 48000, {"language": "eng"}), (codec, 48000, {"language": "fra", "disposition": 1})]
    with av.open(copy(record(tmp_path / "a.mkv", sounds=sounds), tmp_path / f"out{suffix}")) as file:
        assert [(one.language, one.disposition.value) for one in file.streams.audio] == [("eng", 0), ("fra", 1)]


def combed(height=48, width=64):
    picture = np.full((height, width, 3), 60, np.uint8)
    picture[::2] = 200
    return [picture] * 12


def fields_in_time(path):
    """The brightness of each field, in the order in which a player shows them."""
    with av.open(path) as file:
        frames, graph = list(file.decode(video=0)), av.filter.Graph()
        source = graph.add_buffer(template=file.streams.video[0])
    assert all(frame.interlaced_frame for frame in frames)
    graph.link_nodes(source, graph.add("separatefields"), graph.add("buffersink")).configure()
    for frame in frames:
        graph.push(frame)
    return [graph.pull().to_ndarray(format="rgb24").mean() for _ in range(4)]


def lower_by_a_row(plane):
    plane.values[1:] = plane.values[:-1].copy()


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
@pytest.mark.parametrize(("fields", "order"), [("tff", [200, 60]), ("bff", [60, 200])])
def test_fields_keep_their_order_and_a_warp_does_not_mix_them(tmp_path, fields, order, suffix):
    source = record(tmp_path / "a.ts", combed(), fields=fields)
    assert fields_in_time(copy(source, tmp_path / f"out{suffix}", lower_by_a_row)) == pytest.approx(order * 2, abs=4)
    assert next(read_clip(source).frames()).pixels.std() < 3


def test_fields_that_h264_cannot_hold_are_blended(tmp_path):
    frame = next(read_clip(copy(record(tmp_path / "a.ts", combed(54), fields="tff"), tmp_path / "out.mp4")).frames())
    assert not frame.stored.interlaced_frame and frame.rgb.std() < 3


def test_a_camcorder_s_dv_is_read(tmp_path):
    wide, sounds = Fraction(64, 45), [("pcm_s16le", 48000, {})]
    source = record(tmp_path / "a.dv", combed(576, 720), "dvvideo", sounds, fields="bff", sample_aspect_ratio=wide)
    output = copy(source, tmp_path / "out.mp4")
    assert is_clip(source) and sound_codec(output) == "aac"
    assert fields_in_time(output) == pytest.approx([60, 200] * 2, abs=4)
    assert read_clip(output).square_size == (1024, 576)


@pytest.mark.parametrize(("size", "aspect"), [((180, 256), Fraction(64, 45)), ((256, 192), Fraction(3, 4))])
def test_an_anamorphic_face_is_changed_as_it_is_shown(tmp_path, woman, monkeypatch, size, aspect):
    monkeypatch.setitem(X264, "crf", "1")  # or the loss of the encoder would be most of what differs
    exact = {"codec": "libx264", "options": {"qp": "0"}}
    stored = cv2.resize(woman(), size)
    square = record(tmp_path / "square.mp4", [cv2.resize(stored, (256, 256), interpolation=cv2.INTER_CUBIC)], **exact)
    squeezed = record(tmp_path / "squeezed.mp4", [stored], sample_aspect_ratio=aspect, **exact)
    changes = []
    for source in (square, squeezed):
        facetide.age(source, 75, from_age=30, sex="female", output=tmp_path / "out.mp4")
        before, after = (next(read_clip(path).frames()) for path in (source, tmp_path / "out.mp4"))
        changes.append(cv2.blur(after.pixels - before.pixels.astype(float), (5, 5))[85:165, 95:160])
    assert (after.clip.size, after.clip.pixel_aspect) == (size, aspect)
    assert np.abs(changes[1] - changes[0]).mean() < 0.15 * np.abs(changes[0]).mean()


def test_an_older_track_of_an_anamorphic_clip_is_stretched_to_fit(tmp_path, woman):
    source = record(tmp_path / "a.mp4", [cv2.resize(woman(), (192, 256))], sample_aspect_ratio=Fraction(4, 3))
    track = facetide.track(source)
    write_track(track.stretched(np.array([0.75, 1]), read_clip(source).checksum), tmp_path / "older.npz")
    (person,) = facetide.track(source, track=tmp_path / "older.npz").people
    assert person.points(0)[4, 0] == pytest.approx(128, abs=4)
    np.testing.assert_allclose(person.points(0), track.people[0].points(0), atol=1e-3)


def in_hdr(pixels, transfer):
    """Ordinary pixels placed in HDR by their displayed light, as ITU-R BT.2408 describes."""
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    nits = 203 * (pixels / 255) ** 2.4 @ to_bt2020.T
    if transfer == 16:
        power = (nits / 10000) ** 0.1593017578125
        signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        scene = nits / 1000 * (nits @ [0.2627, 0.6780, 0.0593] / 1000)[..., None] ** (-1 / 6)
        logarithmic = 0.17883277 * np.log(np.maximum(12 * scene, 1) - 0.28466892) + 0.55991073
        signal = np.where(scene < 1 / 12, np.sqrt(3 * scene), logarithmic)
    return np.rint(65535 * signal).astype(np.uint16)


@pytest.mark.parametrize("transfer", [16, 18])
def test_hdr_is_seen_and_written_in_ordinary_colours(tmp_path, transfer):
    colours = np.array([[205, 160, 135], [90, 60, 45], [40, 110, 190], [255, 255, 255], [450, 450, 450]])
    picture = in_hdr(np.tile(colours.repeat(16, 0), (16, 1, 1)), transfer)
    tags = {"pix_fmt": "yuv420p10le", "colorspace": 9, "color_primaries": 9, "color_trc": transfer}
    source = record(tmp_path / "a.mkv", [picture], "ffv1", **tags)
    for path in (source, copy(source, tmp_path / "out.mp4")):
        frame = next(read_clip(path).frames())
        *kept, white, glare = frame.pixels[8, 8::16].astype(int)
        np.testing.assert_allclose(kept, colours[:3], atol=4)
        assert 230 < white[1] < glare[1] - 5
    assert (frame.stored.colorspace, frame.stored.color_primaries, frame.stored.color_trc) == (1, 1, 1)
