"""Taking a performance from one group to another, at one of the paper's three levels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.gaussian import Mapping, covariance_move
from facetide.motion.dynamics import transferred
from facetide.motion.model import MotionModel

Level = Literal["identity", "expression", "dynamics"]
_FURTHEST = 3.0
"""Standard deviations. A linear model says nothing of a pose far beyond those that it was learned from."""
_TEMPI = 0.5, 2.0
"""The slowest and the fastest retiming."""


@dataclass(frozen=True)
class Restyled:
    """What a Restyle adds to one person's frames, as codes of the global PCA."""

    identity: Floats
    """(G,) the difference in the mean pose."""
    frames: Floats
    """(T, G) what each frame adds to that."""


@dataclass(frozen=True)
class Restyle:
    """An amount of the difference between two of a motion model's groups, which are given by index."""

    model: MotionModel
    source: int
    target: int
    amount: float
    level: Level
    mapping: Mapping = "mean"

    @property
    def tempo(self) -> float:
        """The factor on time that gives the source group the target's mean speed."""
        speeds = self.model.speeds
        return float(np.clip((speeds[self.target] / speeds[self.source]) ** self.amount, *_TEMPI))

    def of(self, codes: Floats, times: Floats) -> Restyled:
        """The differences for one person's (T, G) codes, at their times in seconds."""
        model, source, target = self.model, self.source, self.target
        identity, peers = model.multilinear.identity_of(codes), model.identity_means[source]
        poses = model.multilinear.poses_of(codes, peers).clip(-_FURTHEST, _FURTHEST)
        move = model.identity_means[target] - peers
        if self.mapping == "covariance":
            move = move + covariance_move(identity - peers, *model.identity_covariances[[source, target]])
        before, after = model.multilinear.slices(peers), model.multilinear.slices(peers + move)
        made = self._transferred(poses, times) if self.level == "dynamics" else poses
        frames = (made @ after[1:] - poses @ before[1:]) * (self.level != "identity")
        return Restyled(self.amount * (after[0] - before[0]), self.amount * frames)

    def _transferred(self, poses: Floats, times: Floats) -> Floats:
        model, pair, gain = self.model, [self.source, self.target], np.eye(poses.shape[1])
        if model.innovations is not None:
            gain = gain + np.array([covariance_move(axis, *model.innovations[pair]) for axis in gain])
        return transferred(poses, times, model.lags[self.source], model.lags[self.target], gain)
