"""The lips: whether they are parted, and thinning them in proportion to their own fullness."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.landmarks import topology
from facetide.model.colour import luma
from facetide.model.face import Face
from facetide.model.morphable import MorphableModel
from facetide.model.template import ATLAS_MILLIMETRES, Template

_FOLLOW = 20.0
"""Millimetres of skin beyond the lip that follow it."""
_GAP_REACH = 9.0
"""Millimetres above and below the mouth over which the skin takes up a change in the lips' gap."""
_LEAST_HEIGHT = 0.5
"""Millimetres added to a lip's height, which falls to nothing at the corners."""
_CORNER = 27, 13, 3.5
"""Millimetres: the mouth's corners from the midline, the reach of their lift, and that lift."""


@dataclass(frozen=True)
class _Inside:
    """How the inside of a mouth differs from its lips, in log colour."""

    paler: float = -0.1  # the red of teeth
    brighter: float = 0.15  # their brightness, which alone shows in a grey photo
    darker: float = -0.6
    share: float = 0.4  # of the gap that must differ so


_INSIDE = _Inside()


def gap_of(vertices: Floats) -> float:
    """Millimetres between the lips of a head, or by which a displacement parts them."""
    return max(float(vertices[13, 1] - vertices[14, 1]), 0.0)


def fullness_of(vertices: Floats) -> float:
    """Millimetres of the height of both lips of a head, or what a displacement adds to it."""
    return float(vertices[[0, 14], 1].sum() - vertices[[13, 17], 1].sum())


def shows_inside(template: Template, face: Face) -> bool:
    """Whether teeth or darkness lie between a face's lips. Landmarks can take a full lip's pink part for a gap."""
    logs, size = face.texture.logs, len(face.texture.logs)
    inside, mouth = (template.region((line,), size, -0.5) > 0.5 for line in (topology.INNER_LIPS, topology.OUTER_LIPS))
    brightness, redness = luma(logs), logs[..., 0] - logs[..., 1]
    brighter, redder = (part[inside] - np.median(part[mouth & ~inside]) for part in (brightness, redness))
    teeth = (redder < _INSIDE.paler) | ((brighter > _INSIDE.brighter) & (redder < 0.01))
    return bool(np.mean(teeth | (brighter < _INSIDE.darker)) > _INSIDE.share)


def rolled_in(template: Template, vertices: Floats) -> Floats:
    """The (V, 3) displacement that would roll both lips wholly into the mouth."""
    across, down = template.uv.T * ATLAS_MILLIMETRES
    displacement = np.zeros_like(vertices)
    upper, lower = np.arange(11), np.r_[0, 19:9:-1]
    for half, outward in ((upper, -1), (lower, 1)):
        outer, inner = np.array(topology.OUTER_LIPS)[half], np.array(topology.INNER_LIPS)[half]
        edge, rim = (np.interp(across, across[line], down[line]) for line in (outer, inner))
        on_lip = np.clip(outward * (down - rim) / (np.abs(edge - rim) + _LEAST_HEIGHT), 0, 1)
        share = on_lip * ramp(outward * (down - edge), _FOLLOW, 0)
        heights = np.pad((vertices[inner] - vertices[outer])[1:-1, 1], 1)  # the corners stay
        displacement[:, 1] += share * np.interp(across, across[outer], heights)
    # A thinner lower lip alone would leave a downturned crescent.
    corners = np.exp(
        -(((np.abs(across - across[0]) - _CORNER[0]) / _CORNER[1]) ** 2 + ((down - down[61]) / _CORNER[1]) ** 2)
    )
    displacement[:, 1] += _CORNER[2] * corners
    return displacement


def with_lip_gap_kept(model: MorphableModel, displacement: Floats) -> Floats:
    """The displacement with both lips moved as one, since a picture has nothing to show between closed lips."""
    upper, lower = topology.INNER_LIPS[:11], [topology.INNER_LIPS[0], *topology.INNER_LIPS[:9:-1]]
    places = model.template.uv
    height = model.geometry.mean[:, 1]

    def along(values: Floats) -> Floats:
        return np.interp(places[:, 0], places[upper, 0], values)

    # The atlas tells the lips apart even where they touch: 1 on the upper, -1 on the lower.
    above = along((places[upper, 1] + places[lower, 1]) / 2) - places[:, 1]
    side = np.clip(above / (along(places[lower, 1] - places[upper, 1]) / 2 + 1e-6), -1, 1)
    nearness = ramp(abs(height - along(height[upper])), 3 * _GAP_REACH, _GAP_REACH)
    gap = np.column_stack([along(axis) for axis in (displacement[upper] - displacement[lower]).T])
    return (displacement - gap / 2 * (side * nearness)[:, None]).astype(np.float32)
