"""The 468 landmarks of one face, with the eyelids and irises from a closer look."""

from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.cores import both, each
from facetide.geometry.frames import Cuttable, Window
from facetide.landmarks import topology
from facetide.landmarks.detector import MESH_MARGIN, MESH_SIZE
from facetide.landmarks.marks import Marks
from facetide.landmarks.network import run_network

_EYE_SIZE = 64
_EYE_MARGIN = 2.3
"""The iris network's crop, in eye widths."""


@dataclass(frozen=True)
class Landmarks:
    points: Floats
    """(468, 3): x and y in the photo's pixels, and depth away from the camera in the same unit."""
    irises: Floats
    """(2, 3): x, y and radius of the right and the left iris."""
    presence: float
    """The network's logit that this is a face."""
    marks: Marks | None = None
    """Once the face has been refined, or marked by a person."""

    @property
    def window(self) -> Window:
        """The upright crop in which the mesh network sees this face best."""
        return window_around(self.points)

    @property
    def size(self) -> float:
        """The longer side of the face's box, in pixels."""
        return self.window.side / MESH_MARGIN


def window_around(points: Floats) -> Window:
    across, down = points[topology.LEFT_EYE_OUTER, :2] - points[topology.RIGHT_EYE_OUTER, :2]
    axes = np.array([[across, down], [-down, across]]) / np.hypot(across, down)
    upright = axes @ points[:, :2].T
    low, high = upright.min(1), upright.max(1)
    return Window((low + high) / 2 @ axes, float((high - low).max()) * MESH_MARGIN, np.arctan2(down, across), MESH_SIZE)


def mesh_points(pixels: Cuttable, window: Window) -> tuple[Floats, float]:
    return mesh_in_crop(window.cut(pixels), window)


def mesh_in_crop(crop: Pixels, window: Window) -> tuple[Floats, float]:
    """One pass of the mesh network: the (468, 3) points and the logit that they lie on a face."""
    points, presence = run_network("face_landmark", crop / np.float32(255))
    points = points.reshape(-1, 3)
    return np.column_stack([window.to_photo(points[:, :2] - 0.5), points[:, 2] * window.step]), presence.item()


def _eye(pixels: Cuttable, corners: Floats, mirrored: bool) -> tuple[Floats, Floats]:
    """The 16 lid points and the iris of the eye between two corners, given left to right."""
    across, down = corners[1] - corners[0]
    window = Window(corners.mean(0), np.hypot(across, down) * _EYE_MARGIN, np.arctan2(down, across), _EYE_SIZE)
    crop = window.cut(pixels) / np.float32(255)
    contours, iris = run_network("iris_landmark", crop[:, ::-1] if mirrored else crop)
    points = np.vstack([contours.reshape(-1, 3)[:16], iris.reshape(-1, 3)])[:, :2] - 0.5
    if mirrored:
        points[:, 0] = _EYE_SIZE - 1 - points[:, 0]
    lids, (centre, *rim) = np.split(window.to_photo(points), [16])
    return lids, np.append(centre, np.linalg.norm(rim - centre, axis=1).mean())


def locate(pixels: Cuttable, window: Window) -> Landmarks:
    """The landmarks of the face that roughly fills a window."""
    points, presence = mesh_points(pixels, window)
    if presence > -4:
        # The network is only accurate in the crop that its own answer implies; two such crops halve its jitter.
        window = window_around(mesh_points(pixels, window_around(points))[0])
        passes = each(lambda zoom: mesh_points(pixels, replace(window, side=window.side * zoom)), (0.96, 1.04))
        points, presence = np.mean([found for found, _ in passes], 0), min(logit for _, logit in passes)
    right, left = topology.RIGHT_LOWER_LID, topology.LEFT_LOWER_LID
    eyes = both(
        lambda: _eye(pixels, points[[right[0], right[-1]], :2], mirrored=False),
        lambda: _eye(pixels, points[[left[-1], left[0]], :2], mirrored=True),
    )
    points[right + topology.RIGHT_UPPER_LID[1:-1], :2], points[left + topology.LEFT_UPPER_LID[1:-1], :2] = (
        lids for lids, _ in eyes
    )
    return Landmarks(points, np.array([iris for _, iris in eyes]), presence)
