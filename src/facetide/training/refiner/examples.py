"""What the probes learn from: altered copies of marked photos, and everyday photos that an earlier refiner marked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import blur, per_channel, ramp, warped
from facetide.geometry.frames import Window, similarity
from facetide.geometry.raster import sample
from facetide.io.images.photo import read_photo
from facetide.io.images.points import read_points
from facetide.landmarks import marks, topology
from facetide.landmarks.mesh import Landmarks, locate
from facetide.landmarks.probes import MILLIMETRES, FaceView
from facetide.landmarks.refinement import MeanFace, Refiner
from facetide.landmarks.search import find_faces
from facetide.segmentation.mattes import segment
from facetide.training.spoiling import Random, smooth_noise, spoiled

_PUPILS_APART = 63.0
"""Millimetres, on the mean face."""
_SCALE, _SIDE = 1.6, 560
"""Pixels to the millimetre of a marked photo's working copy, and its side."""
_DEEPER = (marks.EARS, 22.0), (marks.HAIRLINE, 8.0), (list(range(145, 158)), 35.0), ([183, 184], 35.0)
"""Millimetres by which marks off the face lie behind their anchors, which frontal photos do not show."""
_WARPS = (90, 3.0), (30, 1.1), (12, 0.35)
"""Millimetres: the widths and the deviations of the random warps that make new people of the marked ones."""


@dataclass(frozen=True)
class MarkedFace:
    pixels: Pixels
    landmarks: Landmarks
    points: Floats
    person: Floats
    """The matte, by which the background is replaced."""


@dataclass(frozen=True)
class ProbeExample:
    """Points are in the view's millimetres."""

    view: FaceView
    guess: Floats
    truth: Floats


def read_marked(path: Path) -> MarkedFace:
    """A photo on a plain ground, with the .tem file beside it, cut round the head."""
    photo, points = read_photo(path).pixels, read_points(path.with_suffix(".tem")).points
    scale = np.linalg.norm(points[0] - points[1]) / _PUPILS_APART
    window = Window(points[marks.FEATURES].mean(0), _SIDE * scale / _SCALE, 0, _SIDE)
    pixels = window.cut(photo)
    (face,) = find_faces(pixels)
    mattes = segment(pixels, face)
    coarse = cv2.warpAffine(
        mattes.person, mattes.window.matrix, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE
    )  # it misses the edge by a few pixels, which the plain ground settles
    ground = blur(pixels * per_channel(1 - coarse, pixels), 40) / per_channel(blur(1 - coarse, 40) + 1e-4, pixels)
    unlike = ramp(np.abs(pixels - ground).max(2), 12, 45) * cv2.dilate(coarse, np.ones((15, 15)))
    return MarkedFace(pixels, face, window.from_photo(points), np.maximum(unlike, cv2.erode(coarse, np.ones((13, 13)))))


def learn_mean(faces: Sequence[MarkedFace]) -> MeanFace:
    first = faces[0]
    upright = first.landmarks.points - first.landmarks.points.mean(0)
    for _ in range(3):
        poses = [similarity(face.landmarks.points, upright) for face in faces]
        upright = np.mean([pose(face.landmarks.points) for pose, face in zip(poses, faces, strict=True)], 0)
        outer = upright[topology.LEFT_EYE_OUTER] - upright[topology.RIGHT_EYE_OUTER]
        level = cv2.Rodrigues(np.cross(outer / np.linalg.norm(outer), [1, 0, 0]))[0]
        pupils = np.mean(
            [p.scale * np.linalg.norm(f.points[0] - f.points[1]) for p, f in zip(poses, faces, strict=True)]
        )
        upright = upright @ level.T * (_PUPILS_APART / pupils)
    depths = np.zeros(marks.COUNT)
    for group, depth in _DEEPER:
        depths[group] = depth
    offsets = []
    for face in faces:
        pose = similarity(upright, face.landmarks.points)
        seen = (face.points - face.landmarks.points[marks.ANCHORS, :2]) / pose.scale
        offsets.append(np.linalg.solve(pose.rotation[:2, :2], (seen - np.outer(depths, pose.rotation[:2, 2])).T).T)
    mean = np.mean(offsets, 0)
    mean = (mean + mean[marks.TWINS] * (-1, 1)) / 2
    return MeanFace(upright.astype(np.float32), np.column_stack([mean, depths]).astype(np.float32))


def _example(mean: MeanFace, pixels: Pixels, window: Window, truth: Floats) -> ProbeExample | None:
    face = locate(pixels, window)
    if face.presence < 0:
        return None
    view = FaceView.of(pixels, face.window, mean.pose(face).scale, segment(pixels, face))
    return ProbeExample(view, view.from_photo(mean.guess(face)), view.from_photo(truth))


def altered(mean: MeanFace, face: MarkedFace, ground: Pixels, random: Random) -> ProbeExample | None:
    """Somebody else, somewhere else, on a worse day."""
    pixels, points, window = face.pixels, face.points, face.landmarks.window
    if random.random() < 0.75:
        behind = cv2.resize(ground[: len(ground) // 3, : ground.shape[1] // 3], pixels.shape[1::-1])
        pixels = cv2.blendLinear(pixels, behind, face.person.astype(np.float32), 1 - face.person.astype(np.float32))
    warps = [smooth_noise((_SIDE, _SIDE, 2), width * _SCALE, random) * size for width, size in _WARPS]
    flow = np.sum(warps, 0) * (_SCALE * random.uniform())
    for _ in range(4):  # the flow says where a pixel comes from, so it is inverted at the marks
        points = face.points - sample(flow, points)
    pixels = warped(pixels, flow, cv2.INTER_LINEAR)
    if random.random() < 0.5:
        pixels, points = cv2.flip(pixels, 1), points[marks.TWINS] * (-1, 1) + (_SIDE - 1, 0)
        window = replace(window, centre=window.centre * (-1, 1) + (_SIDE - 1, 0), angle=-window.angle)
    return _example(mean, spoiled(pixels, _SCALE, random) if random.random() < 0.85 else pixels, window, points)


def self_labelled(refiner: Refiner, path: Path, random: Random) -> ProbeExample | None:
    """A spoiled copy of an unmarked photo, with the marks that the refiner finds on the photo itself."""
    photo = read_photo(path).pixels
    face = max(find_faces(photo, quick=True), key=lambda face: face.size, default=None)
    if face is None:
        return None
    view = refiner.view(photo, face, segment(photo, face))
    guess, truth = (view.from_photo(points) for points in (refiner.mean.guess(face), refiner.find(view, face).points))
    return ProbeExample(replace(view, pixels=spoiled(view.pixels, 1 / MILLIMETRES, random)), guess, truth)
