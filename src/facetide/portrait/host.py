"""Drawing a portrait into another person's photo.

The host is read as the subject was. What the subject's portrait differs from them by is then added to the photo, in
shape and in log colour, so its pose, light, expression, teeth and grain stay, and the face becomes the subject's.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import LUMA, blur, per_channel, ramp, resize, warped, weighted_blur
from facetide.geometry.raster import sample
from facetide.io.images.photo import Photo
from facetide.landmarks import marks
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.refinement import bundled
from facetide.model.colour import from_log, luma, to_log, with_colourfulness
from facetide.portrait import model as portrait_model
from facetide.portrait import outlines
from facetide.portrait.blemishes import without_moles
from facetide.portrait.canvas import FACE_BOX, SCALE, SKIN_BOX, to_pixels
from facetide.portrait.drawing import Alteration, Portrait, Stage, stages_to
from facetide.portrait.eyes import draw_irises
from facetide.portrait.figure import eye_means
from facetide.portrait.frontal import FrontalFace, lifting_marks
from facetide.portrait.likeness import likeness_of
from facetide.portrait.relief import BROADEST, departure, folded, unfolded
from facetide.portrait.shape import moment
from facetide.portrait.sharpening import doubled
from facetide.portrait.zones import SkinZones, skin_zones_of, zones_of
from facetide.rendering.reduced import reduced
from facetide.segmentation.mattes import Mattes

_FINEST, _FLOW_CELL = 0.3, 1.0
"""Millimetres: the face is painted no finer than the first, and warped on a grid of the second."""
_REACH, _MARGIN = (95.0, 165.0), 32.0
"""Millimetres from the nose between which the warp dies out, and beyond the skin at which it has."""
_EDGE = 3.0
"""Millimetres by which the matte of the skin may miss."""
_ALIKE = 1200.0
"""The square of the distance in sRGB within which colour cannot tell skin from what is beside it."""
_LAMP_HUE = 0.45
"""The share of a host's cast that is put down to the light. The rest is how their skin differs from the usual."""
_HIDDEN = 8.0
"""The deviation, in millimetres, of a mark that is not to be moved."""
_HOSTS_OWN, _HUE_LOST = (0.12, 0.45), 1.6
"""The share that goes of what the host's own portrait leaves unexplained, and the further share for a host who is
as dark as the subject is fair. Of its hue, this many times as much goes."""
_EDGES = 5.0, 0.6
"""Millimetres, and the share that goes of the hue and of all finer detail in the host's features, such as make-up."""
_OUTLINED, _AT_REST = marks.FEATURES + marks.LID_CREASES + marks.NOSE_RIDGE + marks.JAW + marks.EARS, (1.0, 0.4)
"""The marks whose places are all taken for the host's own, and the strains between which they come to be."""
_FAINT = 0.8
"""The contrast, beside the usual, below which a photo is faded, and not just evenly lit."""
_CLEAR_BLACK = 25.0
"""Grey levels."""
_SOFTEST = 1.0
"""Millimetres of blur for a host that shows none of the usual fine detail."""


@dataclass(frozen=True)
class Host:
    """A photo that can take another face."""

    face: Landmarks
    """Refined."""
    mattes: Mattes
    frontal: FrontalFace
    own: Portrait
    """The host as they are."""

    @staticmethod
    def of(face: Landmarks, mattes: Mattes, frontal: FrontalFace, age: float, male: float) -> "Host":
        """The host who has this face, and looks this old and this male."""
        model = portrait_model.bundled()
        person = likeness_of(model, [frontal], [age], male)
        # A portrait draws an unusual shape toward the average. What it left out would stay in the result.
        left = frontal.shape - model.shape.expected(frontal, model.peers(age, male)) - person.shape
        left -= np.tensordot([1 - male, male], model.studio_shape, 1)
        left = (left + left[marks.TWINS] * (-1, 1)) / 2  # the rest is the turn of the head, or a crooked smile
        left[marks.INNER_LIPS[5:]] = left[marks.INNER_LIPS[:5]]
        left *= np.isin(np.arange(marks.COUNT), _OUTLINED)[:, None] * ramp(frontal.strain, *_AT_REST)
        return Host(face, mattes, frontal, Portrait(model, person, person.age, 0, Alteration(left.astype(np.float32))))

    def render(self, photo: Photo, subject: Portrait, last: Stage = "hair") -> Photo:
        """The host's photo, in which the hair may have been changed since, with the subject's face."""
        skin = self.mattes.window.to_photo(np.argwhere(self.mattes.skin > 0.1)[:, ::-1].astype(float))
        box = Box.around(np.vstack([skin, lifting_marks(self.face)]), _MARGIN * self._scale, Box.whole(photo.pixels))
        moves, coarse = self._moves(subject), box.with_cells(max(1, _FLOW_CELL * self._scale))
        mesh, flow = self._warp(moves, coarse)
        photo, grid = photo.warped(box, flow), box.with_cells(max(1, _FINEST * self._scale))
        before = reduced(photo.pixels, grid)
        moved = warped(coarse.view(self.mattes.bare, self.mattes.window), flow / coarse.cell, cv2.INTER_LINEAR)
        places = self.own.model.canvas.drawn(coarse.from_photo(mesh), self._on_skin_box, coarse.shape)
        points = grid.from_photo(lifting_marks(self.face) + moves)
        millimetre = self._scale / float(grid.cell[0])
        after = self._painted(before, subject, resize(places, grid.shape), resize(moved, grid.shape), points, last)
        if "eyes" in stages_to(last):
            radius = 1.04 * float(self.face.irises[:, 2].mean() / grid.cell[0])
            light = np.exp(self.frontal.colours.skin - self.own.person.colours.skin).clip(0.3, 1.25)
            eyes = with_colourfulness(subject.person.colours.eyes, self.frontal.colourfulness)
            draw_irises(after, points, radius, eyes, light, 0.5 + self._softness * millimetre)
        added = cv2.subtract(after, before, dtype=cv2.CV_32F)
        # Haze lies before the face, so nothing on it can darken below that.
        added -= np.minimum(added, 0) * per_channel(np.minimum(self._haze / (luma(before) + np.float32(1)), 1), added)
        return photo.recoloured(grid, before, added)

    @cached_property
    def _haze(self) -> float:
        """The grey levels by which the darkest of the eyes, nostrils and brows is lighter than in a clear photo."""
        logs = luma(self.frontal.logs)[zones_of(self.own.model.canvas).close_features > 0.5]
        return max(float(np.quantile(from_log(logs), 0.005)) - _CLEAR_BLACK, 0)

    @cached_property
    def _scale(self) -> float:
        return bundled().mean.pose(self.face).scale

    @cached_property
    def _on_skin_box(self) -> Floats:
        return SKIN_BOX.from_photo(to_pixels(self.own.model.canvas.vertices))

    @cached_property
    def _own_skin(self) -> Floats:
        """The host's portrait, and whatever else their photo shows on both sides but for its light and expression."""
        model, logs = self.own.model, self.own.skin(detailed=False)
        zones, face, expectation = zones_of(model.canvas), logs[FACE_BOX.slices(SKIN_BOX)], model.relief.expectation
        own, seen = departure(luma(self.frontal.logs), self.frontal.seen, luma(resize(face, FACE_BOX.shape)), zones)
        own -= unfolded(expectation.effect(moment(self.frontal, model.shape.smile)))
        own -= unfolded(expectation.light(own, seen, zones))
        own = weighted_blur(unfolded(folded(own, seen)[0]), zones.clear_of_openings + 1e-3, 1)
        face += per_channel(doubled(own * zones.inner * zones.telling * zones.clear_of_openings), face)
        return logs

    @property
    def _softness(self) -> float:
        return _SOFTEST * float(ramp(self.own.person.residuals[0].sharpness, 1.3, 0))

    def _moves(self, subject: Portrait) -> Floats:
        """(189, 2) pixels from the host's marks to the subject's. The hairline belongs to the hair, and stays."""
        moves = subject.shape - self.own.shape
        moves[marks.HAIRLINE] = (
            moves[marks.TEMPLES].repeat([6, 5], 0) * np.abs(np.linspace(-0.8, 0.8, 11))[:, None] ** 3
        )
        moves[marks.NECK] = 0.5 * moves[marks.JAW_BY_NECK]
        for ear, roots in (marks.EARS[:5], [109, 109, 110, 111, 111]), (marks.EARS[5:], [112, 112, 113, 114, 114]):
            moves[ear] = moves[roots] + (moves[ear] - moves[roots]) * (self.frontal.deviations[ear].mean() < _HIDDEN)
        moves[marks.PUPILS] = eye_means(moves)
        return self._scale * moves @ bundled().mean.pose(self.face).rotation[:2, :2].T

    def _warp(self, moves: Floats, grid: Box) -> tuple[Floats, Floats]:
        """The mesh on the new face, and the offset from each cell of the grid to its source."""
        canvas, points = self.own.model.canvas, lifting_marks(self.face)
        near = ramp(np.linalg.norm((canvas.vertices - (0, 30)) * (1, 0.9), axis=1), *_REACH[::-1])
        source = canvas.mesh(points)
        shifts = (canvas.mesh(points + moves) - source) * near[:, None].astype(np.float32)
        flow = blur(canvas.drawn(grid.from_photo(source + shifts), -shifts, grid.shape), 1)
        down, across = (ramp(np.minimum(n, n[::-1]), 0, 0.7 * _MARGIN) for n in map(np.arange, grid.shape))
        return source + shifts, flow * np.outer(down, across).astype(np.float32)[..., None]

    def _difference(self, subject: Portrait, detailed: bool) -> Floats:
        """On the SKIN_BOX: the subject's log colour less the host's, as soft and as faint as the photo is."""
        tone = (*(subject.person.colours.skin - self.own.person.colours.skin).tolist(), 0)
        skin, contrast = subject.skin(detailed=False), self.own.person.residuals[0].contrast
        if detailed and subject.alteration.detail is not None:
            skin += per_channel(subject.alteration.detail, skin)
        if contrast < _FAINT:
            skin += (blur(skin, BROADEST * SCALE) - skin) * np.float32(1 - (contrast / _FAINT) ** 0.7)
        own = cv2.subtract(skin - self._own_skin, tone)
        own = blur(own * per_channel(self._shown, own), 0.1 + self._softness * SCALE)
        return with_colourfulness(cv2.add(own, tone), self._in_colour(subject))

    def _painted(
        self, pixels: Pixels, subject: Portrait, places: Floats, skin: Floats, points: Floats, last: Stage
    ) -> Pixels:
        """The warped host's skin in the subject's colours. `places` are its pixels' on the SKIN_BOX."""
        millimetre = self._scale / max(1, _FINEST * self._scale)
        coarser = 0.1 + 0.35 * SCALE / millimetre * (millimetre < SCALE)
        layers = self._difference(subject, "detail" in stages_to(last)), self._own_skin, self._zones.plain_skin
        difference, expected, plain = (sample(blur(layer, coarser), places) for layer in layers)
        cover, shade = _skin_cover(pixels, skin, millimetre)
        teeth = cv2.fillPoly(np.zeros_like(cover), [np.rint(outlines.mouth(points)[0]).astype(np.int32)], 1)
        cover *= 1 - blur(teeth, 0.1 + 0.3 * millimetre) * (
            np.linalg.norm(points[marks.LOWER_LIP] - points[marks.UPPER_LIP]) > 1.5 * millimetre
        )
        clear = without_moles(pixels, plain * ramp(skin, 0.9, 1), millimetre)
        logs = to_log((shade + clear - pixels).clip(0))
        # Dark skin shows the lamp and the room far more than fair skin, so less of that suits another complexion.
        studio, lamp = self.own.model.studio, self.frontal.colours.skin - self.own.person.colours.skin
        unlike = max(studio.darkness(self.own.person.colours.skin) - studio.darkness(subject.person.colours.skin), 0)
        own = cv2.subtract(logs - expected, (*lamp.tolist(), 0)).clip(-0.6, 0.8)
        lost = (0.4 + 0.6 * plain) * (_HOSTS_OWN[0] + _HOSTS_OWN[1] * unlike)
        difference -= per_channel(lost, own) * with_colourfulness(own, _HUE_LOST)
        edges = own - per_channel(weighted_blur(luma(own), cover + 1e-3, _EDGES[0] * millimetre), own)
        difference -= per_channel(_EDGES[1] * (1 - plain) * (1 - lost), own) * edges
        difference -= (
            lamp
            - with_colourfulness(lamp, _LAMP_HUE if self._in_colour(subject) else 1)
            + unlike * max(float(lamp @ LUMA), 0)
        )
        added = (from_log(logs + difference) - from_log(logs)) * per_channel(cover, logs)
        return (clear + added).round().clip(0, 255).astype(np.uint8)

    def _in_colour(self, subject: Portrait) -> bool:
        return "skin" in subject.person.colours.known & self.own.person.colours.known

    @cached_property
    def _shown(self) -> Floats:
        """On the SKIN_BOX: the face, less what is covered or turned away."""
        seen = resize(self.frontal.seen, (FACE_BOX.height, FACE_BOX.width))
        shown = self._zones.whole_face.copy()
        shown[FACE_BOX.slices(SKIN_BOX)] *= ramp(blur(seen, 3 * SCALE), 0.15, 0.75)
        return shown

    @property
    def _zones(self) -> SkinZones:
        return skin_zones_of(self.own.model.canvas)


def _skin_cover(pixels: Pixels, skin: Floats, millimetre: float) -> tuple[Floats, Floats]:
    """How much of each pixel is skin, settled by colour near the matte's edge, and the colour of that skin."""
    picture, reach = pixels.astype(np.float32), np.ones((2 * round(_EDGE * millimetre / 1.5) + 1,) * 2)
    inside, outside = (ramp(cv2.erode(side, reach), 0.75, 1) for side in (skin, 1 - skin))
    front, back = (weighted_blur(picture, side + 1e-4, _EDGE * millimetre) for side in (inside, outside))
    apart = cv2.transform((front - back) ** 2, np.ones((1, 3)))
    share = (cv2.transform((picture - back) * (front - back), np.ones((1, 3))) + _ALIKE * skin) / (apart + _ALIKE)
    cover = np.maximum(inside, blur(ramp(share, 0, 0.9) * (1 - outside), 0.1 + 0.25 * millimetre))
    darker = np.minimum((picture @ LUMA + 1) / (front @ LUMA + 1) / np.maximum(cover, 0.3), 1)
    return cover, picture + (front * per_channel(darker, front) - picture) * per_channel(1 - cover**4, front)
