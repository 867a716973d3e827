"""Carrying a clip's sound into another file."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from io import BytesIO
from math import inf
from typing import Any

from facetide.io.files import AnyPath
from facetide.io.video.reading import opened
from facetide.io.video.timeline import is_broadcast, packets_in_time

_RATE, _BITS_A_CHANNEL = 48000, 96000
"""The samples and bits in a second of converted sound."""
_LAYOUTS = {1: "mono", 6: "5.1", 8: "7.1"}
"""By the number of channels. Other sound is mixed to stereo."""
_PLAYABLE = {
    "mp4": ("aac", "ac3", "alac", "dts", "eac3", "flac", "mp3", "opus"),
    "mov": ("aac", "ac3", "alac", "dts", "eac3", "mp2", "mp3", "pcm"),
}
"""How the names of the codecs start that players read in a container. FFmpeg would write many more."""


class _Copy:
    """A sound stream whose packets are passed on as they are."""

    def __init__(self, source: Any, output: Any) -> None:
        self.stream, self.last = output.add_stream_from_template(source, opaque=True), -inf

    def packets(self, packet: Any) -> Iterator[Any]:
        if packet.size and packet.dts is not None:
            packet.pts = packet.dts = self.last = max(packet.dts, self.last + 1)  # or the muxer refuses it
            packet.stream = self.stream
            yield packet


class _Conversion:
    """A sound stream that becomes AAC, and may change its tempo with the pitch kept."""

    def __init__(self, source: Any, output: Any, tempo: float) -> None:
        self.layout = _LAYOUTS.get(source.codec_context.channels, "stereo")
        self.stream = output.add_stream("aac", _RATE, layout=self.layout, time_base=Fraction(1, _RATE))
        self.stream.codec_context.bit_rate = _BITS_A_CHANNEL * self.stream.codec_context.channels
        self.tempo, self.next_sample = tempo, -inf
        self.graph: Any = None
        self.kind: tuple[str, str, int] | None = None

    def packets(self, packet: Any) -> Iterator[Any]:
        import av

        with suppress(av.InvalidDataError):  # a damaged packet becomes silence
            for frame in packet.decode():
                if self.kind != (kind := (frame.format.name, frame.layout.name, frame.sample_rate)):
                    yield from self._encoded(None)
                    self.kind, self.graph = kind, self._graph_for(frame)
                    self.next_sample = max(self.next_sample, round((frame.time or 0) * _RATE / self.tempo))
                yield from self._encoded(frame)
        if not packet.size:
            yield from self._encoded(None)
            yield from self.stream.encode(None)

    def _graph_for(self, frame: Any) -> Any:
        """The filters for frames of this kind. A broadcast changes kind, as from stereo to 5.1."""
        import av.filter

        graph = av.filter.Graph()
        kind = {"format": frame.format, "layout": frame.layout, "sample_rate": frame.sample_rate}
        # Filling gaps in the timestamps with silence lets samples be counted, and keeps them in step.
        steps = [("aresample", f"{_RATE}:async=1:min_hard_comp=0.02"), ("aformat", f"fltp:{_RATE}:{self.layout}")]
        steps += [("atempo", f"{self.tempo:.6f}")] if self.tempo != 1 else []
        filters = [graph.add(*step) for step in steps]
        graph.link_nodes(graph.add_abuffer(**kind, time_base=frame.time_base), *filters, graph.add("abuffersink"))
        graph.configure()
        return graph

    def _encoded(self, frame: Any) -> Iterator[Any]:
        if self.graph is None:
            return
        self.graph.push(frame)
        with suppress(BlockingIOError, EOFError):
            while True:
                sound = self.graph.pull()
                sound.pts, sound.time_base = self.next_sample, Fraction(1, _RATE)
                self.next_sample += sound.samples
                yield from self.stream.encode(sound)


def _fits(stream: Any, container: str) -> bool:
    """Whether a container can hold the stream as it is. Only its muxer knows all the rules, so that is tried."""
    import av

    with suppress(ValueError, av.FFmpegError), av.open(BytesIO(), "w", container) as trial:
        trial.add_stream_from_template(stream, opaque=True)
        trial.start_encoding()
        return stream.codec_context.codec.canonical_name.startswith(_PLAYABLE.get(container, ""))
    return False


def _changes_kind(stream: Any, path: AnyPath) -> bool:
    """Whether a broadcast's AAC changes its rate or channels, which the containers that we write state only once."""
    import av

    kinds: set[tuple[str, int]] = set()
    if stream.codec_context.codec.canonical_name == "aac" and is_broadcast(stream.container):
        with opened(path) as file:
            for packet in file.demux(file.streams[stream.index]):
                with suppress(av.InvalidDataError):
                    kinds.update((frame.layout.name, frame.sample_rate) for frame in packet.decode())
    return len(kinds) > 1


def sound_packets(source: Any, path: AnyPath, output: Any, tempo: float) -> Iterator[Any]:
    """Add every sound stream of `source`, which is `path` opened, to the output now, and give their packets."""
    carriers: dict[int, _Copy | _Conversion] = {}
    for stream in source.streams.audio:
        if stream.codec_context and stream.codec_context.sample_rate:
            copied = tempo == 1 and _fits(stream, output.format.name) and not _changes_kind(stream, path)
            carrier = carriers[stream.index] = _Copy(stream, output) if copied else _Conversion(stream, output, tempo)
            carrier.stream.disposition = stream.disposition.value
            carrier.stream.metadata["language"] = stream.language or "und"
    packets = (packet for packet in packets_in_time(source) if packet.stream.index in carriers) if carriers else ()
    return (carried for packet in packets for carried in carriers[packet.stream.index].packets(packet))
