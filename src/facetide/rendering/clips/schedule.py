"""When a new key frame is due, and whether an earlier one can serve again."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.fitting.photo import PhotoFit
from facetide.landmarks import topology
from facetide.rendering.clips.keyframe import Keyframe, PropagatedKeyframe
from facetide.rendering.clips.parameters import KEYFRAMES, OCCLUSION


@dataclass
class _Spell:
    """A state that comes and goes, and that outlasts a pause of so many seconds."""

    pause: float = 0.0
    start: float = np.inf
    last: float = -np.inf

    def lasted(self, time: float, *, is_on: bool) -> float:
        """The seconds for which it has lasted, or minus infinity if it is over."""
        if is_on:
            self.start, self.last = min(self.start, time), time
        elif time - self.last > self.pause:
            self.start = np.inf
        return time - self.start


class KeyframeSchedule:
    """Watches one person through a shot."""

    def __init__(self, vertices: Floats, time: float) -> None:
        self._expression, self._time = vertices[: topology.COUNT], time
        """The face's shape, averaged over long enough for speech to cancel out."""
        self._drawn: deque[tuple[Keyframe, Floats]] = deque(maxlen=KEYFRAMES.remembered)
        """The last key frames, up to the one in use, each with the expression that it was drawn for."""
        self._hole, self._hiding, self._was_retry = _Spell(), _Spell(OCCLUSION.calm), False
        self._flash, self._exposure = _Spell(), 1.0

    def watch(self, vertices: Floats, time: float) -> None:
        """Take in the face's shape in the next fitted frame."""
        share = min(float(-np.expm1((self._time - time) / KEYFRAMES.expression_seconds)), KEYFRAMES.one_frame)
        self._expression, self._time = self._expression + share * (vertices[: topology.COUNT] - self._expression), time

    def is_due(self, now: PropagatedKeyframe, fit: PhotoFit, occlusion: float, *, is_passed: bool) -> bool:
        """Whether the key frame in use, which lies so on this frame, must be replaced.

        It is kept while something hides the face, and while the person `is_passed` by somebody behind them.
        """
        is_sudden = abs(np.log(now.exposure / self._exposure)) > KEYFRAMES.flash
        if 0 <= self._flash.lasted(now.time, is_on=is_sudden) < KEYFRAMES.flash_seconds:
            return False
        self._exposure = now.exposure
        key, age, change = now.key, now.time - now.key.time, _pose_change(now.key, fit)
        hidden_for = min(self._hiding.lasted(now.time, is_on=is_passed or now.hidden is not None), age)
        if np.isinf(occlusion) or (0 <= hidden_for < OCCLUSION.longest and change < KEYFRAMES.urgent):
            return False
        holed_for = min(self._hole.lasted(now.time, is_on=now.stale >= KEYFRAMES.hole), age)
        is_flawed = holed_for >= KEYFRAMES.hole_seconds or (key.is_blurred and age >= KEYFRAMES.fade)
        is_retry = is_flawed and not self._was_retry
        staleness = max(change, now.stale / KEYFRAMES.most_stale)
        is_outdated = (
            staleness >= 1
            or self._expression_change(self._drawn[-1][1]) > 1
            or occlusion < key.occlusion - OCCLUSION.clearer
        )
        if is_due := is_retry or staleness >= KEYFRAMES.urgent or (is_outdated and age >= KEYFRAMES.fade):
            self._was_retry = is_retry
        return is_due

    def nearest(self, fit: PhotoFit, occlusion: float) -> Keyframe | None:
        """The earlier key frame that is most like this frame in pose and expression, if any is near."""
        costs = [
            (max(_pose_change(key, fit), self._expression_change(expression)), key)
            for key, expression in list(self._drawn)[:-1]
            if occlusion >= key.occlusion - OCCLUSION.clearer and not key.is_blurred
        ]
        cost, key = min(costs, key=lambda pair: pair[0], default=(np.inf, None))
        return key if cost < KEYFRAMES.near else None

    def use(self, key: Keyframe, exposure: float) -> None:
        """Note the key frame that is now in use, whether it is new or has come back, and the frame's exposure on it."""
        self._exposure, self._flash = exposure, _Spell()
        entry = next((pair for pair in self._drawn if pair[0].overlay is key.overlay), (key, self._expression))
        others = [pair for pair in self._drawn if pair is not entry]
        self._drawn.clear()
        self._drawn.extend([*others, entry])

    def _expression_change(self, drawn: Floats) -> float:
        """How far the expression is from another, as a share of its limit."""
        return float(np.sqrt(((self._expression - drawn) ** 2).sum(1).mean()) / KEYFRAMES.most_expression)


def _pose_change(key: Keyframe, fit: PhotoFit) -> float:
    """The turn or the zoom since a key frame, as a share of its limit."""
    turn = np.hypot(*fit.scene.yaw_and_pitch - key.fit.scene.yaw_and_pitch)
    zoom = abs(np.log(fit.scene.scale / key.fit.scene.scale))
    return float(max(turn / KEYFRAMES.most_turn, zoom / KEYFRAMES.most_zoom))
