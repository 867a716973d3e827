"""A face in a photo, turned to the front and laid on the canvas."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import blur, ramp
from facetide.geometry.frames import Cuttable, Window, similarity
from facetide.geometry.raster import sample
from facetide.landmarks import marks
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.refinement import bundled
from facetide.model.colour import colourfulness, to_log
from facetide.portrait.canvas import FACE_BOX, SCALE, STEADY, Canvas
from facetide.portrait.colouring import ColourSamples, sample_colours
from facetide.portrait.zones import zones_of
from facetide.segmentation.mattes import Mattes

_VIEW_MILLIMETRES = 270
_STRAINS = 0.6, 0.42, 2.0, 1.2
"""The yaw, pitch, gape and closing or staring of the eyes that each make a strain of 1."""
_SHUT, _STARING = (7.5, 3.5), (13.5, 16.5)
"""Millimetres between the lids."""
_FORESHORTENED = 0.3, 0.75
"""Areas, beside the canvas's, between which skin that turns away from the camera comes to count."""


@dataclass(frozen=True)
class FrontalFace:
    """What one photo shows of a person, with the pose taken out, but with its light and expression left in."""

    shape: Floats
    """(189, 2) the marks, set on the canvas's own."""
    deviations: Floats
    """(189,) millimetres by which each may be off. Huge for one that is hidden."""
    turn: Floats
    """The sines of the head's yaw and pitch in the photo."""
    logs: Floats
    """(H, W, 3) log colour on the FACE_BOX."""
    seen: Floats
    """(H, W) how well it shows bare skin."""
    colours: ColourSamples
    colourfulness: float

    @property
    def gape(self) -> float:
        """The centimetres between the lips."""
        return float(np.clip(self.shape[marks.LOWER_LIP, 1] - self.shape[marks.UPPER_LIP, 1], 0, 25) / 10)

    @property
    def eye_height(self) -> float:
        """The millimetres between the lids."""
        return float((self.shape[[29, 32], 1] - self.shape[[20, 25], 1]).mean())

    @property
    def strain(self) -> float:
        """How far the photo is from a face at rest, seen from the front. From about 1, it says little of the person."""
        lids = float(ramp(self.eye_height, *_SHUT) + ramp(self.eye_height, *_STARING))
        return float(np.linalg.norm(np.divide([*self.turn, self.gape, lids], _STRAINS)))


def lifting_marks(face: Landmarks) -> Floats:
    """The marks by which a photo is laid on the canvas. The hairline is the usual one, or a fringe would stretch."""
    assert face.marks is not None
    points = face.marks.points.copy()
    points[marks.HAIRLINE] = bundled().mean.guess(face)[marks.HAIRLINE]
    return points


def _frontal_shape(canvas: Canvas, face: Landmarks, points: Floats) -> tuple[Floats, Floats]:
    mean = bundled().mean
    pose = mean.pose(face)
    depths = face.points[marks.ANCHORS, 2] + pose.scale * mean.offsets @ pose.rotation[2]
    frontal = pose.inverse(np.column_stack([points, depths]))[:, :2]
    return similarity(frontal[STEADY], canvas.shape[STEADY])(frontal).astype(np.float32), pose.rotation[2, :2]


def _deviations(face: Landmarks, mattes: Mattes) -> Floats:
    """An ear or a hairline counts only as far as there is skin within it."""
    assert face.marks is not None
    points, deviations = face.marks.points, face.marks.deviations.copy()
    usual, middle = lifting_marks(face), points[marks.NOSE_RIDGE].mean(0)
    within = {
        tuple(marks.EARS[:5]): (points[marks.EARS[:5]] + points[[109, 109, 110, 186, 111]]) / 2,
        tuple(marks.EARS[5:]): (points[marks.EARS[5:]] + points[[112, 112, 113, 188, 114]]) / 2,
        tuple(marks.HAIRLINE): middle + 0.84 * (usual[marks.HAIRLINE] - middle),
    }
    for group, places in within.items():
        bare = sample(mattes.skin, mattes.window.from_photo(places), cv2.BORDER_CONSTANT)
        deviations[list(group)] += 30 * ramp((bare + bare.mean()) / 2, 0.85, 0.3)
    return deviations.astype(np.float32)


def frontal_face(canvas: Canvas, photo: Cuttable, face: Landmarks, mattes: Mattes) -> FrontalFace:
    """The face with these refined landmarks, laid on the canvas."""
    assert face.marks is not None
    scale = bundled().mean.pose(face).scale
    size = round(_VIEW_MILLIMETRES * SCALE / FACE_BOX.cell[0])
    window = Window(face.window.centre, _VIEW_MILLIMETRES * scale, face.window.angle, size)
    view, mesh = window.cut(photo, interpolation=cv2.INTER_CUBIC), canvas.mesh(lifting_marks(face))
    facing = ramp(canvas.stretch(mesh) / scale**2, *_FORESHORTENED)
    drawn = canvas.on_face(np.column_stack([window.from_photo(mesh), facing]))
    places = np.ascontiguousarray(drawn[..., :2])
    logs, zones = to_log(sample(view, places)), zones_of(canvas)
    bare = sample(mattes.bare, cv2.transform(places, window.onto(mattes.window)), cv2.BORDER_CONSTANT)
    seen = blur(cv2.erode(ramp(bare, 0.4, 0.95), np.ones((3, 3))) * np.maximum(drawn[..., 2], zones.lips), 1)
    shape, turn = _frontal_shape(canvas, face, face.marks.points)
    plain = (seen * zones.face)[::2, ::2]
    colourful = colourfulness(logs[::2, ::2][plain >= min(0.5, plain.max())])
    colours = sample_colours(view, window, face, mattes, logs, seen, zones)
    return FrontalFace(shape, _deviations(face, mattes), turn, logs, seen, colours, colourful)
