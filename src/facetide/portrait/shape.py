"""How the outline and features of a face change with age, and how much of a photo's shape is the person's own.

    marks = trend(age, sex) + effects @ moment + lasting @ z + accidents @ a + noise

`moment` is what can be measured of the expression and pose. `z` is the person, the same in all their photos, and
`a` is whatever else a mood or a camera does. Both are standard normal.
"""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.fitting.solver import Quadratic
from facetide.geometry.fields import ramp
from facetide.landmarks import marks
from facetide.portrait.frontal import FrontalFace

MEASURED = sorted({*marks.FEATURES, *marks.LID_CREASES, *marks.NOSE_RIDGE, *marks.JAW, *marks.EARS, *marks.HAIRLINE})
_NOISE_GAIN, _NOISE_FLOOR = 0.5, 0.1
"""A mark's deviation counts this many times over, plus these millimetres."""
_STRAIN_NOISE = 1.2
"""The millimetres added at a strain of 1."""
_MOOD, _LEAST_MOOD = 0.7, 0.3
"""A gain on the moods, and their share in a face at rest."""
_SQUINT, _SQUINT_NOISE = (0.95, 0.65), 6.0
"""Heights of the eyes, beside the usual, between which the lids come to say nothing of the person, and the
millimetres that are then added to their noise."""
_FARTHEST, _MOST_UNUSUAL = 3.0, 1.5
"""Standard deviations, of one coefficient and of all together. Beyond these,
 a measurement is more likely wrong than the person so unusual."""


@dataclass(frozen=True)
class ShapeModel:
    """The trend, the effects and the modes of the marks, as the module's formula names them."""

    smile: Floats
    """(2 * 189 + 1,) from a shape to the strength of its smile: 0 at rest, 1 when broad."""
    trend: Floats
    """(2, A, 189, 2) of girls and women, and of boys and men."""
    effects: Floats
    """(M, 189, 2)."""
    lasting: Floats
    moods: Floats
    accidents: Floats
    """(189, 2, K) each. Moods are what smiles, gapes and turns leave behind, and count for more where there is one."""

    def expected(self, face: FrontalFace, peers: Floats) -> Floats:
        """The marks of an average person in this photo's pose and expression. `peers` weighs the (2, A) trend."""
        return np.tensordot(peers, self.trend, 2) + np.tensordot(moment(face, self.smile), self.effects, 1)

    def squint(self, face: FrontalFace, peers: Floats, usual: Floats) -> float:
        """From 0 to 1: how far the eyes are narrowed or cast down, beside those of people with this `usual` `z`."""
        shapes = face.shape, self.expected(face, peers) + self.lasting @ usual
        own, theirs = ((shape[marks.LOWER_LIDS, 1] - shape[marks.UPPER_LIDS, 1]).mean() for shape in shapes)
        return float(ramp(own / theirs, *_SQUINT))

    def evidence(self, face: FrontalFace, peers: Floats, squint: float = 0.0) -> Quadratic:
        """What one photo says of `z`. That of several adds up."""
        expected = self.expected(face, peers)
        noise = _NOISE_GAIN * face.deviations + _NOISE_FLOOR + _STRAIN_NOISE * face.strain**3
        noise[marks.UPPER_LIDS + marks.LOWER_LIDS + marks.LID_CREASES + marks.BROWS] += _SQUINT_NOISE * squint**2
        roots = np.repeat(1 / noise[MEASURED], 2)
        mood = _LEAST_MOOD + (1 - _LEAST_MOOD) * max(abs(moment(face, self.smile)[0]), face.strain)
        modes = np.concatenate([self.lasting, _MOOD * mood * self.moods, self.accidents], 2)[MEASURED].reshape(
            len(roots), -1
        )
        term = Quadratic.of(modes * roots[:, None], (face.shape - expected)[MEASURED].ravel() * roots)
        return term.eliminating(np.ones(modes.shape[1] - self.lasting.shape[2]))


def most_probable(evidence: Quadratic, usual: Floats | float = 0.0) -> Floats:
    """The most probable `z`, given a prior whose mean is `usual`. It is kept within what people are."""
    own = np.linalg.solve(evidence.curvature + np.eye(len(evidence.slope)), evidence.slope + usual) - usual
    own = _FARTHEST * np.tanh(np.sinh((own / _FARTHEST).clip(-3, 3)))
    return usual + own * (1 + (np.mean(own**2) / _MOST_UNUSUAL**2) ** 3) ** (-1 / 6)


def moment(face: FrontalFace, smile: Floats) -> Floats:
    """What is measured of a photo's expression and pose. All are 0 for a face at rest that looks at the camera."""
    smiling = np.clip(smile[:-1] @ face.shape.ravel() + smile[-1], -0.5, 1.8)
    gap, (yaw, pitch) = face.gape, (3 * face.turn).clip(-1.6, 1.6)
    return np.array([smiling, max(smiling, 0) ** 2, gap, smiling * gap, pitch, yaw**2, yaw], np.float32)
