"""The arguments that only a clip takes. Every job makes them, so they import nothing of clips."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from facetide.io.files import AnyPath
from facetide.notes import Progress, silently

if TYPE_CHECKING:
    from facetide.motion.model import MotionModel
    from facetide.tracking.track import Track


@dataclass(frozen=True)
class MotionOptions:
    """How a face is to move. True if any option is given."""

    groups: str | None = None
    level: str | None = None
    retime: bool = False
    motion: "MotionModel | AnyPath | None" = None

    def __bool__(self) -> bool:
        return self.retime or any(option is not None for option in (self.groups, self.level, self.motion))


@dataclass(frozen=True)
class ClipOptions:
    """True if any that only a clip can take is given."""

    track: "Track | AnyPath | None" = None
    manner: MotionOptions = field(default_factory=MotionOptions)
    progress: Progress = silently

    def __bool__(self) -> bool:
        return self.track is not None or bool(self.manner)
