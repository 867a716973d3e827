"""The picture of a registration: the scan, the head, how far apart they are, and what was measured."""

from dataclasses import replace
from itertools import product

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.cores import each
from facetide.geometry.surface import vertex_normals
from facetide.io.images.sheets import labelled_strip
from facetide.model.template import Template
from facetide.registration.depth import IDENTITY
from facetide.registration.register import Registration
from facetide.registration.search import front_camera
from facetide.registration.surface import PlacedSurface, Surface

_SIDE, _FRAME, _YAWS = 384, 330, (0, 50, -50)
"""Pixels and millimetres across each view, and the degrees by which they are turned."""
_FARTHEST = 2.0
"""Millimetres at the end of the colour scale."""
_SCALE = np.array([(60, 110, 200), (240, 240, 225), (215, 70, 40)])
"""Blue, white and red, which colour-blind readers can tell apart."""


def _heat_map(head: Surface, shares: Floats) -> PlacedSurface:
    colouring = np.column_stack([np.interp(shares, (0, 0.5, 1), channel) for channel in _SCALE.T])
    return PlacedSurface(replace(head, colouring=colouring), IDENTITY)


def draw_registration(template: Template, registration: Registration, distances: Floats) -> Pixels:
    """The labelled sheet of a registration, with a row for each of three sides."""
    vertices = registration.vertices
    head = Surface(vertices, template.triangles, vertex_normals(vertices, template.triangles))
    columns = {
        "Scan": registration.scans[0],
        "Registered": PlacedSurface(head, IDENTITY),
        f"Blue 0 mm, red {_FARTHEST:g} or more": _heat_map(head, distances / _FARTHEST),
        "Blue measured, red fitted": _heat_map(head, 1 - registration.measured),
    }
    cameras = [front_camera(_SIDE, _FRAME, yaw) for yaw in _YAWS]
    tiles = each(lambda view: view[1].draw(view[0], _SIDE).pixels, product(cameras, columns.values()))
    return labelled_strip(tiles, list(columns) * len(_YAWS), len(columns))
