"""An adult's teeth in the frames of a child who has grown."""

from dataclasses import replace

import numpy as np

from facetide.appearance.lips import gap_of
from facetide.arrays import Floats
from facetide.fitting.clip import FrameFit
from facetide.geometry.box import Box
from facetide.geometry.fields import ramp
from facetide.geometry.raster import sample
from facetide.landmarks import topology
from facetide.rendering.backdrop import regridded
from facetide.rendering.clips.edit import FrameEdit, Inlay
from facetide.rendering.mouth import mouth_layer

_PARTED = 3.5, 5.5
"""Millimetres between the lips, as new teeth come to show."""
_BRIGHT = 0.92
"""The quantile of a mouth's brightness that stands for its teeth."""
_SHOWN = 0.35, 0.5
"""The old teeth's brightness over that of the new, as they come to count as showing."""
_DOWN = np.linspace(0.15, 0.85, 6)[:, None, None]


def with_teeth(edit: FrameEdit, frame: FrameFit, moved: Floats, amount: float) -> FrameEdit:
    """A frame's edit, with a photo's new mouth between the lips of the changed head, where nothing hides them.

    Speech often opens a mouth that shows no teeth, which is left as it is. New teeth take half the old ones' shade.
    """
    share, fit = amount * float(ramp(gap_of(frame.vertices), *_PARTED)), frame.fit
    if not share or edit.key.lighting is None:
        return edit
    box, colours, cover = mouth_layer(fit, moved, edit.key.lighting, edit.key.softness)
    upper, lower = (fit.landmarks.points[lip, :2] for lip in (topology.INNER_LIPS[2:9], topology.INNER_LIPS[18:11:-1]))
    old, new = sample(fit.pixels, upper + (lower - upper) * _DOWN), colours[cover >= cover.max() / 2]
    shown = np.quantile(old, _BRIGHT, (0, 1)) / (np.quantile(new, _BRIGHT, 0) + 1)
    share, gains = share * float(ramp(shown[1], *_SHOWN)), (shown.clip(_SHOWN[1], 1) ** 0.5)
    even = replace(box.even(Box.whole(fit.pixels)), shape=box.shape)
    cover = regridded(cover, box, even) * share
    if edit.backdrop is not None:
        cover *= regridded(edit.backdrop.cover, edit.grid, even)
    return replace(edit, mouth=Inlay(even, regridded(colours, box, even) * gains.astype(np.float32), cover))
