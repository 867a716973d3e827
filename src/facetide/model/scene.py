"""How a head stands before the camera, and how it is lit."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from facetide.arrays import Floats

PIVOT = np.array([0, 0, 80], np.float32)
"""The template point, behind the nose, that the camera looks at. Template axes: x to the face's left, y up, z out."""
USUAL_DISTANCE = 1200.0
"""Millimetres from the camera to the face in an everyday portrait."""
POSE_SIZE = 7
LIGHT_SIZE = 8
_TO_IMAGE = np.array([1, -1, -1], np.float32)


@dataclass(frozen=True)
class Scene:
    """A perspective camera aimed at the face, so that cropping a photo changes only `centre`."""

    rotation: Floats
    centre: Floats
    """Where the pivot appears, in pixels."""
    scale: float
    """Pixels per millimetre at the pivot."""
    nearness: float = 1 / USUAL_DISTANCE
    """One over the distance to the pivot; 0 is an orthographic view."""
    light: Floats = field(default_factory=lambda: np.zeros(LIGHT_SIZE))
    """Log shading, as spherical harmonics of the normal in the camera's frame."""

    def turned(self, vertices: Floats) -> Floats:
        """Vertices in the camera's axes, measured from the pivot."""
        return (vertices - PIVOT) @ self.rotation.T.astype(np.float32)

    def project(self, vertices: Floats) -> Floats:
        """(N, 3): x and y in the photo, and depth away from the camera, all in pixels."""
        points = self.turned(vertices) * (_TO_IMAGE * np.float32(self.scale))
        points[:, :2] /= 1 + points[:, 2:] * np.float32(self.nearness / self.scale)
        points[:, :2] += self.centre
        return points

    def derivatives(self, vertices: Floats) -> tuple[Floats, Floats]:
        """The Jacobians of `project`: (N, 3, 3) by the vertex, and (N, 3, POSE_SIZE) by the step of `moved`."""
        turned = self.turned(vertices)
        x, y, z = turned.T
        zoom = 1 / (1 - self.nearness * z)
        flat = self.scale * zoom[:, None] * np.column_stack([x, -y])
        by_turned = np.zeros((len(turned), 3, 3), np.float32)
        by_turned[:, 0, 0], by_turned[:, 1, 1], by_turned[:, 2, 2] = self.scale * zoom, -self.scale * zoom, -self.scale
        by_turned[:, :2, 2] = flat * (self.nearness * zoom)[:, None]
        by_pose = np.zeros((len(turned), 3, POSE_SIZE), np.float32)
        by_pose[:, :, :3] = np.cross(turned[:, None], by_turned)
        by_pose[:, 0, 3] = by_pose[:, 1, 4] = self.scale
        by_pose[:, :2, 5], by_pose[:, 2, 5] = flat, -self.scale * z
        by_pose[:, :2, 6] = flat * (z * zoom / USUAL_DISTANCE)[:, None]
        return (by_turned.reshape(-1, 3) @ self.rotation.astype(np.float32)).reshape(-1, 3, 3), by_pose

    def moved(self, step: Floats) -> "Scene":
        """The scene after a step: a rotation vector, a shift in millimetres, a log zoom, and a nearness.

        The nearness is in units of one over USUAL_DISTANCE.
        """
        return replace(
            self,
            rotation=cv2.Rodrigues(np.asarray(step[:3], float))[0] @ self.rotation,
            centre=self.centre + self.scale * step[3:5],
            scale=float(self.scale * np.exp(step[5])),
            nearness=float(np.clip(self.nearness + step[6] / USUAL_DISTANCE, 0, 1 / 250)),
        )

    def facing(self, vertices: Floats, normals: Floats) -> Floats:
        """The cosine between each normal and the way to the camera."""
        view = np.array([0, 0, 1]) - self.nearness * self.turned(vertices)
        return np.einsum("nc,nc->n", normals @ self.rotation.T, view) / np.linalg.norm(view, axis=1)

    def shading(self, normals: Floats) -> Floats:
        """The log of the light that falls on each normal."""
        return (harmonics(normals @ self.rotation.T) @ self.light).astype(np.float32)

    @property
    def unroll(self) -> Floats:
        """The (3, 3) turn about the line of sight that sets a projected head upright."""
        x, y, _ = self.rotation[:, 1] / np.hypot(*self.rotation[:2, 1])
        return np.array([[y, x, 0], [-x, y, 0], [0, 0, 1]], np.float32)

    @property
    def yaw_and_pitch(self) -> Floats:
        """Degrees that the face looks to its own left and up, whatever the picture's roll."""
        x, y, z = self.rotation[2]
        return -np.degrees([np.arctan2(x, z), np.arcsin(y)])


def rotation(yaw: float = 0, pitch: float = 0, roll: float = 0) -> Floats:
    """The head's rotation, from degrees to its left, up, and anticlockwise in the picture."""
    about_y, about_x, about_z = np.radians([[0, yaw, 0], [-pitch, 0, 0], [0, 0, roll]])
    return cv2.Rodrigues(about_z)[0] @ cv2.Rodrigues(about_x)[0] @ cv2.Rodrigues(about_y)[0]


def harmonics(normals: Floats) -> Floats:
    """First and second order spherical harmonics, shifted to be about 0 on average over a face seen from the front."""
    x, y, z = normals.T
    return np.column_stack([x, y, z - 0.75, x * y, x * z, y * z, x * x - y * y - 0.15, z * z - 0.6])


def shading_gradient(normals: Floats, light: Floats) -> Floats:
    """The (N, 3) derivative of log shading by the normal."""
    xy, xz, yz, xx, zz = light[3:]
    return light[:3] + normals @ np.array([[2 * xx, xy, xz], [xy, -2 * xx, yz], [xz, yz, 2 * zz]])
