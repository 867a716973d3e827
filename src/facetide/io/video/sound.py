"""Carrying a clip's sound into another file."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

_RATE, _BITS_A_CHANNEL = 48000, 96000
"""Of converted sound, a second."""
_UNPLAYABLE_IN_MP4 = "mp2", "pcm", "vorbis"
"""FFmpeg would write these, but few players read them."""


class _Copy:
    def __init__(self, source: Any, output: Any) -> None:
        self.stream = output.add_stream_from_template(source, opaque=True)

    def packets(self, packet: Any) -> Iterator[Any]:
        if packet.size and packet.dts is not None:
            packet.stream = self.stream
            yield packet


class _Conversion:
    """To AAC, and at another tempo with the pitch kept."""

    def __init__(self, source: Any, output: Any, tempo: float) -> None:
        import av

        layout = {1: "mono", 6: "5.1"}.get(source.codec_context.channels, "stereo")
        self.stream = output.add_stream("aac", _RATE, layout=layout, time_base=Fraction(1, _RATE))
        self.stream.codec_context.bit_rate = _BITS_A_CHANNEL * self.stream.codec_context.channels
        self.tempo, self.started, self.next_sample = tempo, False, 0
        self.graph: Any = av.filter.Graph()
        # Filling gaps in the timestamps with silence lets samples be counted, and keeps them in step.
        steps = [("aresample", f"{_RATE}:async=1"), ("aformat", f"fltp:{_RATE}:{layout}")]
        steps += [("atempo", f"{tempo:.6f}")] if tempo != 1 else []
        filters = [self.graph.add(*step) for step in steps]
        self.graph.link_nodes(self.graph.add_abuffer(template=source), *filters, self.graph.add("abuffersink"))
        self.graph.configure()

    def packets(self, packet: Any) -> Iterator[Any]:
        for frame in packet.decode():
            if not self.started:
                self.started, self.next_sample = True, round((frame.time or 0) * _RATE / self.tempo)
            yield from self._encoded(frame)
        if not packet.size:
            yield from self._encoded(None)
            yield from self.stream.encode(None)

    def _encoded(self, frame: Any) -> Iterator[Any]:
        self.graph.push(frame)
        with suppress(BlockingIOError, EOFError):
            while True:
                sound = self.graph.pull()
                sound.pts, sound.time_base = self.next_sample, Fraction(1, _RATE)
                self.next_sample += sound.samples
                yield from self.stream.encode(sound)


def sound_packets(source: Any, output: Any, tempo: float) -> Iterator[Any]:
    """Add every sound stream of one container to another now, and give their packets in the order of the file."""

    def carrier(stream: Any) -> _Copy | _Conversion:
        name = stream.codec_context.codec.canonical_name
        fits = tempo == 1 and name in output.supported_codecs
        fits &= not (output.format.name == "mp4" and name.startswith(_UNPLAYABLE_IN_MP4))
        return _Copy(stream, output) if fits else _Conversion(stream, output, tempo)

    streams = [stream for stream in source.streams.audio if stream.codec_context and stream.codec_context.sample_rate]
    carriers = {stream.index: carrier(stream) for stream in streams}
    packets = source.demux(streams) if streams else ()
    return (carried for packet in packets for carried in carriers[packet.stream.index].packets(packet))
