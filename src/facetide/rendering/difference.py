"""WebMorph's transform, `subject + amount * (end - start)`, drawn in the subject's photo from points and pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.cores import each, shared_property
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, fill, per_channel, ramp, resize, warped
from facetide.geometry.frames import Similarity, similarity
from facetide.io.images.photo import Photo
from facetide.landmarks import marks
from facetide.landmarks.delineation import Delineation, check_one_template, combined, mean_of
from facetide.model.colour import from_log, to_log
from facetide.rendering.blend import restoration, texture_bands
from facetide.rendering.frame import Alignment, Delineated
from facetide.rendering.masks import Mask, head_cover, skin_cover
from facetide.rendering.multiscale import flow_between, moved, moved_photo
from facetide.rendering.reduced import reduced

_FINEST = 0.3
"""Millimetres. In a finer photo the colours are worked out on a smaller copy."""
_MARGIN = 50
"""Millimetres beyond the points, over which a change of colour fades down the neck."""
_WISPS, _BARE = 5.0, (0.85, 0.99)
"""Millimetres by which a matte of skin is blurred, and its values between which no wisp of hair is left."""
_SHUT = 2.5, 1.0
"""Millimetres of the mean gap between the lips, as a mouth comes to count as shut."""


@dataclass(frozen=True)
class _Prototype:
    """The mean of a group, in its mean shape."""

    shape: Delineation
    colour: Floats
    """(H, W, 4) sRGB, and how surely that is bare skin."""
    strengths: Floats
    """(H, W, 3) of the members' bands of texture."""

    def moved_to(self, shape: Delineation) -> tuple[Floats, Floats]:
        flow = resize(flow_between(self.shape, shape, Box.whole(self.colour)), self.colour.shape)
        return warped(self.colour, flow), warped(self.strengths, flow, cv2.INTER_LINEAR)

    def unseen(self, shape: Delineation, pixels: Pixels) -> Floats:
        """Where, in another shape, it has nothing to show: inside the mouth, if its own is shut."""
        if shape.custom:
            return np.zeros(pixels.shape[:2], np.float32)
        mouth = self.shape.marks[marks.MOUTH].astype(np.float32) / self.shape.scale
        gap = 2 * cv2.contourArea(mouth) / max(cv2.arcLength(mouth, closed=True), 1)
        return Mask.parse("teeth").cover(shape, pixels) * np.float32(ramp(gap, *_SHUT))


@dataclass(frozen=True)
class Transform:
    """A face that moves by any amounts along the difference of two groups, which are aligned on its pupils."""

    subject: Delineated
    start: Sequence[Delineated]
    end: Sequence[Delineated]

    def __post_init__(self) -> None:
        check_one_template([one.shape for one in (self.subject, *self.start, *self.end)])

    def at(self, shape: float, colour: float, texture: float) -> Delineated:
        """The picture with these shares of the difference."""
        own = self.subject.shape
        goal = combined([own, *self._shapes], [1, -shape, shape])
        photo = moved_photo(self._photo, own, goal) if shape else self._photo
        return Delineated(self._recoloured(photo, goal, colour, texture) if colour or texture else photo, goal)

    def _recoloured(self, photo: Photo, goal: Delineation, colour: float, texture: float) -> Photo:
        shape, before = goal.mapped(self._grid.from_photo, self._onto_grid.scale), reduced(photo.pixels, self._grid)
        (start, start_strengths), (end, end_strengths) = each(lambda one: one.moved_to(shape), self._prototypes)
        # Beyond the points and under hair the ends do not show the same thing, so there the skin takes only their tone.
        known = np.minimum(start[..., 3], end[..., 3]).clip(0, 1) * head_cover(shape, before.shape)
        start, end = (cv2.cvtColor(image, cv2.COLOR_RGBA2RGB).clip(0) for image in (start, end))
        # A shut mouth's line, stretched over teeth, would tint them, so there the subject stands in for that end.
        for image, prototype in zip((start, end), self._prototypes, strict=True):
            image += (before - image) * per_channel(prototype.unseen(shape, before), image)
        toned = from_log(to_log(before) + fill(to_log(end) - to_log(start), known)) - before
        difference = cv2.blendLinear(end - start, toned, known, 1 - known)
        own, fine = (
            texture_bands(before, shape.scale),
            [known * band for band in texture_bands(difference, shape.scale)],
        )
        rougher = cv2.split((end_strengths - start_strengths) * per_channel(known, end_strengths))
        bands = [band + texture * more for band, more in zip(own, fine, strict=True)]
        strengths = [np.abs(band) + texture * more for band, more in zip(own, rougher, strict=True)]
        detail = (texture - colour) * np.sum(fine, 0) + restoration(bands, strengths, shape.scale)
        cover = moved(self._cover, self._on_grid, shape).clip(0, 1)
        change = (colour * difference + per_channel(detail, difference)) * per_channel(cover, difference)
        return photo.recoloured(self._grid, before, change)

    def _prototype(self, group: Sequence[Delineated], shape: Delineation) -> _Prototype:
        frame, shape = Alignment(*self._grid.shape[::-1]), shape.placed(self._onto_grid)
        colour, strengths = (np.zeros((*self._grid.shape, depth), np.float32) for depth in (4, 3))
        for member in group:
            face = member.placed(frame, self._placing(member).then(self._onto_grid))
            pixels = face.photo.pixels
            bare = blur(skin_cover(face.shape, pixels), _WISPS * shape.scale)
            image = cv2.merge([*cv2.split(pixels.astype(np.float32)), bare])
            image = moved(image, face.shape, shape) if len(group) > 1 else image
            colour += image / len(group)
            strengths += np.abs(cv2.merge(texture_bands(image[..., :3], shape.scale))) / len(group)
        colour[..., 3] = ramp(colour[..., 3], *_BARE)
        return _Prototype(shape, colour, strengths)

    def _placing(self, member: Delineated) -> Similarity:
        return similarity(member.shape.pupils, self.subject.shape.pupils)

    @shared_property
    def _photo(self) -> Photo:
        return self.subject.photo

    @shared_property
    def _shapes(self) -> list[Delineation]:
        return [mean_of([one.shape.placed(self._placing(one)) for one in group]) for group in (self.start, self.end)]

    @shared_property
    def _prototypes(self) -> list[_Prototype]:
        return each(lambda pair: self._prototype(*pair), zip((self.start, self.end), self._shapes, strict=True))

    @shared_property
    def _grid(self) -> Box:
        own = self.subject.shape
        box = Box.around(own.points, _MARGIN * own.scale, Box.whole(self._photo.pixels))
        return box.with_cells(max(_FINEST * own.scale, 1))

    @shared_property
    def _onto_grid(self) -> Similarity:
        return similarity(self.subject.shape.points, self._grid.from_photo(self.subject.shape.points))

    @shared_property
    def _on_grid(self) -> Delineation:
        return self.subject.shape.mapped(self._grid.from_photo, self._onto_grid.scale)

    @shared_property
    def _cover(self) -> Floats:
        """The subject's skin, fading with the distance from the points."""
        shape = self._on_grid
        outside = (head_cover(shape, self._grid.shape) == 0).astype(np.uint8)
        away = cv2.distanceTransform(outside, cv2.DIST_L2, 5) / shape.scale
        skin = skin_cover(shape, reduced(self._photo.pixels, self._grid))
        return ramp(skin, 0, 0.7) * ramp(away, _MARGIN, _MARGIN / 3)
