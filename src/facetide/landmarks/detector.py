"""Proposing where faces may be, with the two BlazeFace detectors."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.frames import Cuttable, Window
from facetide.landmarks.network import run_network

MESH_SIZE = 192
MESH_MARGIN = 1.5
"""The mesh network was trained on crops this many times the face's box."""
_LEAST_LOGIT = -0.6
"""A lenient gate (35%): the mesh network has the last word on what is a face."""


@dataclass(frozen=True)
class Detector:
    """A BlazeFace network and the layout of its anchors."""

    network: str
    size: int
    grids: tuple[tuple[int, int], ...]
    """Cells along a side, and anchors per cell, of each output layer."""


NEAR = Detector("face_detection_short_range", 128, ((16, 2), (8, 6)))
FAR = Detector("face_detection_full_range_sparse", 192, ((48, 1),))


@cache
def _anchors(detector: Detector) -> Floats:
    """The (N, 2) centres of the anchors, in the network's pixels."""
    layers = (
        np.repeat((np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5) / cells, count, axis=0)
        for cells, count in detector.grids
    )
    return np.vstack(list(layers)) * detector.size - 0.5


def propose(pixels: Cuttable, detector: Detector, window: Window) -> list[tuple[float, Window]]:
    """The logit and the upright mesh crop of each likely face in a window of the photo."""
    boxes, logits = run_network(detector.network, window.cut(pixels, cv2.BORDER_CONSTANT) / np.float32(127.5) - 1)
    likely = np.flatnonzero(logits[:, 0] > _LEAST_LOGIT)
    boxes, logits = boxes[likely], logits[likely, 0]
    centres, sides = boxes[:, :2] + _anchors(detector)[likely], boxes[:, 2:4].max(1)
    eye_lines = boxes[:, 6:8] - boxes[:, 4:6]
    proposals, left = [], sides > 0
    while left.any():
        best = np.argmax(np.where(left, logits, -np.inf))
        same = left & (np.linalg.norm(centres - centres[best], axis=1) < sides[best] / 2)
        left &= ~same
        across, down = eye_lines[same].mean(0)
        side = float(sides[same].mean()) * window.step * MESH_MARGIN
        crop = Window(window.to_photo(centres[same].mean(0)), side, window.angle + np.arctan2(down, across), MESH_SIZE)
        proposals.append((float(logits[best]), crop))
    return proposals
