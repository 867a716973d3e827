"""One timeline for a clip's pictures and sound, which starts at 0 and runs on where recordings were joined."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any

_MOST_BACK, _MOST_AHEAD = 0.5, 10.0
"""Seconds by which timestamps may fall or leap within one recording."""
_LONGEST_PRIMING = 0.5
"""Seconds. A sound codec's first samples lie before 0 and are not played, so they do not move the start."""
_LOOK_AHEAD = 200
"""Packets that are read past a join, to see where every stream ends and starts again."""


@dataclass
class _Recording:
    """A stretch of a file with unbroken timestamps. Its start and end are in those, as seconds."""

    before: "_Recording | None"
    start: float
    end: float = -inf

    @cached_property
    def offset(self) -> float:
        """The seconds that put it right after the recording before it."""
        return (self.before.end + self.before.offset if self.before else 0) - self.start


def is_broadcast(file: Any) -> bool:
    """Whether the container, like MPEG's, has a clock that may leap, and so states no true length."""
    from av.format import Flags

    return bool(file.format.flags & Flags.ts_discont.value)


def start_of(file: Any) -> float:
    """The timestamp, in seconds, at which a container starts to play."""
    start = (file.start_time or 0) / 1e6
    return 0.0 if -_LONGEST_PRIMING < start < 0 else start


def _by_recording(file: Any) -> Iterator[tuple[Any, _Recording]]:
    """Each packet of the pictures and the sound, with the recording that it belongs to."""
    newest, most_ahead = _Recording(None, start_of(file)), _MOST_AHEAD if is_broadcast(file) else inf
    last: dict[int, tuple[_Recording, float]] = {}
    for packet in file.demux(file.streams.best("video"), *file.streams.audio):
        recording, before = last.get(packet.stream.index, (newest, None))
        if packet.dts is not None:
            tick = float(packet.time_base)
            decoded, shown = packet.dts * tick, (packet.dts if packet.pts is None else packet.pts) * tick
            if before is not None and not before - _MOST_BACK < decoded < recording.end + most_ahead:
                # The first stream to reach a join opens a recording, and the others follow it there.
                recording = newest = _Recording(newest, shown) if recording is newest else newest
            elif newest.start <= shown < newest.end + _MOST_BACK:  # another stream's timestamp had only strayed
                recording = newest
            recording.start = min(recording.start, shown) if recording.before else recording.start
            recording.end = max(recording.end, shown + (packet.duration or 0) * tick)
            last[packet.stream.index] = recording, decoded
        yield packet, recording


def _moved(packet: Any, recording: _Recording) -> Any:
    if packet.size:
        ticks = round(recording.offset / float(packet.time_base))
        packet.pts, packet.dts = (None if stamp is None else stamp + ticks for stamp in (packet.pts, packet.dts))
    return packet


def packets_in_time(file: Any) -> Iterator[Any]:
    """The packets of a container's pictures and sound. All streams move by the same time, so they stay in step."""
    held: deque[tuple[Any, _Recording]] = deque()
    for packet, recording in _by_recording(file):
        held.append((packet, recording))
        while held and (held[0][1].before is None or len(held) > _LOOK_AHEAD):
            yield _moved(*held.popleft())
    yield from (_moved(*entry) for entry in held)
