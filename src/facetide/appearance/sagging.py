"""How the soft parts of an adult's face sag and lengthen, beyond what the average faces of a model show."""

from dataclasses import dataclass

import numpy as np

from facetide.appearance.lips import fullness_of, rolled_in
from facetide.appearance.pulls import Pull, pulled
from facetide.arrays import Floats
from facetide.model.template import Template

ADULT, YEARS = 25, 50
"""Sagging starts at this age, and its sizes are for this many years."""


@dataclass(frozen=True)
class Proportion:
    """A distance between two landmarks along one axis, how much it grows, and the pull that sets it."""

    ends: tuple[int, int]
    axis: int
    growth: float
    """Millimetres, as `benchmarks/proportions.py` measures them. The mouth's corners, at 0.2, are held level."""
    pull: Pull

    def of(self, points: Floats) -> float:
        """The distance among some points, or its change under a displacement."""
        return float(points[self.ends[0], self.axis] - points[self.ends[1], self.axis])


PROPORTIONS = {
    "nose length": Proportion((168, 2), 1, 1.7, Pull((0, 150), (18, 13), (0, -1, 0.3))),
    "nose width": Proportion((358, 129), 0, 3.1, Pull((19, 151), (13, 11), (1, 0, 0))),
    "jowl width": Proportion((365, 136), 0, 4.6, Pull((64, 216), (22, 24), (1, -0.5, 0.3))),
    "mouth corners": Proportion((13, 291), 1, 0, Pull((27, 187), (13, 15), (0, -1, 0))),
}
_EYE = Proportion((159, 145), 1, -1.4, Pull((37, 105), (16, 8), (0, 1, 0)))
_JAW = Proportion((397, 172), 0, 0, Pull((76, 208), (32, 32), (1, 0, 0)))
_CHEEKBONES = 454, 234
_EYE_PLAY = 0.3
"""The share of its opening that an eye may lose or gain."""
_UNMEASURED = (
    Pull((51, 103), (14, 8), (0, -3.2, 0.8)),  # the hood of the upper lid
    Pull((36, 105), (13, 6), (0, -2.0, 0.3)),  # the lid itself
    Pull((56, 114), (8, 8), (-1.5, -1.0, 0)),  # the eye's outer corner loosens, and the opening shortens
    Pull((62, 218), (22, 19), (0.6, -3, 1)),  # the jowl hangs below the line of the jaw
    Pull((35, 224), (10, 13), (-0.5, 1.1, -0.8)),  # which is tied to the bone just before it
    Pull((45, 160), (18, 20), (0, -1.8, 0)),  # the fat of the cheek slides down
    Pull((80, 172), (22, 20), (-1, 0, -0.8)),  # and leaves a hollow
    Pull((0, 252), (34, 18), (0, -3, 4)),  # the throat goes slack
    Pull((85, 250), (40, 28), (2.5, -1, 0)),  # and so do the sides of the neck
    Pull((128, 180), (16, 24), (0.5, -3.5, 0)),  # the ear's lobe
)
"""What no pair of landmarks follows. The ear's growth was measured on its marks, and the others were set by eye."""
_LIFTS = (
    Pull((74, 205), (28, 30), (-3, 2, 0)),  # the lower face
    Pull((0, 246), (50, 16), (0, 3, -3)),  # under the chin
    Pull((85, 252), (45, 30), (-3.5, 0, 0)),  # the neck
    Pull((128, 150), (16, 50), (-1.5, 0, 0)),  # the ear
)
"""What the old have put on since their youth, beyond their sagging. Set by eye."""


def lifted(template: Template) -> Floats:
    """The (V, 3) displacement that takes off the weight of middle age."""
    return pulled(template, _LIFTS)


def eyes_kept_open(template: Template, vertices: Floats, displacement: Floats) -> Floats:
    """What to add to a displacement of these vertices, so that what narrows a round eye does not shut a narrow one."""
    pull = pulled(template, (_EYE.pull,))
    opening = max(_EYE.of(vertices), 0)
    lacking = max(-_EYE.of(displacement) - _EYE_PLAY * opening, 0)
    return pull * np.float32(lacking / _EYE.of(pull))


def eyes_narrowed(template: Template, vertices: Floats, usual: Floats) -> Floats:
    """The displacement that lowers lids which stand wider than those of the `usual` head."""
    pull = pulled(template, (_EYE.pull,))
    return pull * np.float32(min(_EYE.of(usual - vertices), 0) / _EYE.of(pull))


def jowls_narrowed(template: Template, vertices: Floats, usual: Floats) -> Floats:
    """The displacement that narrows a jaw which is wider beside the cheekbones than that of the `usual` head."""
    pull, (own, theirs) = (
        pulled(template, (_JAW.pull,)),
        (float(np.ptp(head[_CHEEKBONES, 0])) for head in (vertices, usual)),
    )
    return pull * np.float32(min(_JAW.of(usual) * own / theirs - _JAW.of(vertices), 0) / _JAW.of(pull))


def stopped_at_usual(template: Template, vertices: Floats, usual: Floats, displacement: Floats) -> Floats:
    """What to add to a displacement of these vertices, so that it takes no soft part past the `usual` head's.

    Going younger would otherwise pinch a nose that never spread, and swell lips that never thinned.
    """
    parts = [*(PROPORTIONS[name] for name in ("nose length", "nose width", "jowl width")), _EYE]
    measures = [*(part.of for part in parts), fullness_of]
    pulls = np.array([*(pulled(template, (part.pull,)) for part in parts), rolled_in(template, vertices)])
    change, room = (np.array([of(move) for of in measures]) for move in (displacement, usual - vertices))
    room[parts.index(_EYE)] = min(_EYE.of(usual - vertices), _EYE_PLAY * _EYE.of(vertices))  # a squint stays one
    excess = change - change.clip(np.minimum(room, 0), np.maximum(room, 0))
    effects = [[of(pull) for pull in pulls] for of in measures]
    return np.tensordot(np.linalg.lstsq(effects, -excess)[0], pulls, 1).astype(np.float32)


def sagged(template: Template, years: float, averages: Floats) -> Floats:
    """The (V, 3) displacement of so many adult years, beside which the average faces change by `averages`."""
    share, known = years / YEARS, PROPORTIONS.values()
    pulls = np.array([pulled(template, (proportion.pull,)) for proportion in known])
    displacement = share * pulled(template, _UNMEASURED)
    effects = [[proportion.of(pull) for pull in pulls] for proportion in known]
    lacking = [share * proportion.growth - proportion.of(averages + displacement) for proportion in known]
    return (displacement + np.tensordot(np.linalg.solve(effects, lacking), pulls, 1)).astype(np.float32)
