"""The morphable model on fewer vertices, for work that is done in every frame of a clip."""

from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from facetide.arrays import Indices
from facetide.landmarks import topology
from facetide.model.morphable import Basis, MorphableModel
from facetide.model.template import ATLAS_MILLIMETRES, Template

_SPACING = 12.5
"""Millimetres in the atlas, within which vertices merge."""
_RIMS = 80.0
"""Millimetres from the midline to the outer ears. The atlas shrinks them, and the hair of a child follows them."""


@lru_cache(2)
def _coarse(template: Template, geometry: Basis) -> tuple[Template, Indices]:
    """The decimated template, and the vertices that it keeps.

    Each vertex merges with the nearest that is kept: a landmark, or one for each square that holds none.
    """
    places = template.uv * np.float32(ATLAS_MILLIMETRES)
    on_rims = abs(geometry.mean[:, :1]) > _RIMS
    scaled = places / np.where(on_rims, _SPACING / 2, _SPACING) + 100 * on_rims
    squares = np.floor(scaled)
    central = np.argsort(np.abs(scaled - squares - 0.5).sum(1)[topology.COUNT :]) + topology.COUNT
    order = np.append(np.arange(topology.COUNT), central)
    first = order[np.unique(squares[order] @ (1, 1000), return_index=True)[1]]
    kept = np.union1d(np.arange(topology.COUNT), first)
    merged = cv2.batchDistance(places, places[kept], cv2.CV_32F, K=1)[1][:, 0]
    triangles = merged[template.triangles]
    whole = (triangles != np.roll(triangles, 1, 1)).all(1)
    caps = np.flatnonzero(np.isin(np.flatnonzero(whole), template.caps))
    parts = {name: getattr(template, name)[kept] for name in ("uv", "face", "near_landmarks", "near_weights")}
    return replace(template, triangles=triangles[whole], caps=caps, mirror=merged[template.mirror[kept]], **parts), kept


def coarse_model(model: MorphableModel) -> tuple[MorphableModel, Indices]:
    """The model, which can no longer be fitted to pixels, and which of the vertices it keeps."""
    template, kept = _coarse(model.template, model.geometry)
    return replace(model, template=template, geometry=model.geometry.at(kept), albedo=model.albedo.at(kept)), kept
