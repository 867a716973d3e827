"""The warp that gives a child in a photo a grown figure: a smaller head and hair, a longer neck and wider shoulders.

The moves are laid out where things stand in the photo, and inverted last. Parts that move apart then cannot fold.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.arrays import Floats, Mask, Span
from facetide.fitting.photo import PhotoFit
from facetide.geometry.fields import blur, fill, per_channel, pixel_grid, ramp, weighted_blur
from facetide.geometry.frames import similarity
from facetide.geometry.raster import rasterise
from facetide.io.images.photo import Photo
from facetide.landmarks import topology
from facetide.model.morphable import MorphableModel
from facetide.model.template import on_ears
from facetide.rendering.backdrop import Silhouette, face_mask
from facetide.rendering.edges import Cuts
from facetide.rendering.person_warp import PersonWarp
from facetide.rendering.reduced import reduced
from facetide.rendering.warp import CELL, head_flow, resized_head, under_jaw

CHILDHOOD = 16
"""Years. An older person's figure is left as it is."""
_FOREHEAD = 10


@dataclass(frozen=True)
class _Figure:
    """Tuned values. Lengths are millimetres, and rates are for each unit of the log of the head's growth."""

    head_shrink: float = 0.5  # a rate, of log size
    body_widening: float = 0.6  # likewise
    hair_shrink: float = 0.4  # likewise, of how far hair stands off the skull
    neck_growth: float = 75  # a rate
    neck_stretch: float = 0.5  # the most that it lengthens, as a share of what the photo shows below the chin
    collar: float = 10  # of clothes, which may stretch with it
    neck_width: float = 110
    neck_top: float = -30  # below the chin
    skull: float = 45  # the height on the template above which the head carries the hair
    ear_root: float = 74  # how far from the template's middle an ear leaves the head
    hair_ends: Span = -5, -60  # below the chin, where the picture beside the face comes to follow the head
    body_begins: Span = 0, 50  # likewise the body
    before_clutter: float = 0.45  # the share of all this that is given up before clutter
    beside: Span = 7, 45  # from the matte, where the background is judged
    most_cells: float = 0.85  # the quantile of its detail that counts, which stray hairs do not reach
    clutter: Span = 3, 9  # grey levels of that detail, as it comes to be clutter
    most_lacking: float = 0.3  # tiles without a patch, for each with one; a seam shows more in so wide a band
    off_head: Span = 3, 25  # from the skin, as hair and body come to go their own way
    off_body: Span = 30, 3  # from the matte, as the picture comes to widen with the body
    smoothness: float = 5  # the blur of the moves off the head
    ear: tuple[float, float, float] = 92, 8, -4  # the middle of an ear on the template
    ear_radii: Span = 36, 40  # across and down, with room for a large one that sticks out
    ear_rim: Span = 24, 9  # from its skin, as the picture comes to follow it
    ear_shrink: float = 0.1  # a rate, of its size beside the head's


_TUNED = _Figure()


@dataclass(frozen=True)
class GrowingFigure:
    """A child in a photo, and the log of the factor by which their head grows. Maps are on the silhouette's grid."""

    model: MorphableModel
    fit: PhotoFit
    silhouette: Silhouette
    growth: float

    def framed(self, before: Floats, after: Floats) -> Floats:
        """The (V, 3) changed head, as small and as high as the photo has room for.

        Hair that the top edge cuts cannot sink, and a neck that the bottom edge cuts cannot be drawn out far.
        """
        fit = self.fit
        ends = [int(self.model.geometry.mean[:, 1].argmax()), topology.CHIN]
        (old_crown, old_chin), (crown, chin) = before[ends, 1], after[ends, 1]
        across, down = cv2.split(self._upright(fit.view.points[topology.CHIN, :2]))
        is_neck = (abs(across) < _TUNED.neck_width / 2) & (down > _TUNED.neck_top) & (self._face == 0)
        shown = self._on_grid(fit.mattes.skin)[is_neck].sum() * CELL**2 / _TUNED.neck_width
        below = max(len(fit.pixels) - fit.view.points[topology.CHIN, 1], 0) / fit.view.scale
        new_chin = old_chin + min(
            _TUNED.neck_growth * self._amount, _TUNED.neck_stretch * min(below, shown + _TUNED.collar)
        )
        size, filling = np.exp(-_TUNED.head_shrink * self._amount), (old_crown - new_chin) / (crown - chin)
        size = max(size, filling) if self._cuts.holds_crown else size
        return resized_head(self.model, after, size - 1, new_chin - chin)

    def flow_to(self, points: Floats) -> Floats:
        """For each cell, the offset in pixels to its source, when the head's (V, 3) image moves to `points`."""
        view, grid = self.fit.view, self.silhouette.grid
        steering = np.where(self._is_head, view.facing, -1)
        moves = self._carried(head_flow(self.model, points, view.points, steering, grid)[0], points)
        moves *= 1 - self._cuts.holding(moves) * per_channel(1 - blur(self._face, 4), moves)  # a face moves whole
        moves = self._cuts.faded(self._with_whole_ears(moves, points), self.fit.pixels)
        flow = _inverted(moves / grid.cell, self.silhouette.edge) * grid.cell
        exact, _ = head_flow(self.model, view.points, points, steering, grid)
        return flow + (exact - flow) * per_channel(ramp(blur(face_mask(grid, points), 2), 0.6, 1), flow)

    def warp(self, flow: Floats) -> PersonWarp:
        """That flow, confined to the person."""
        return PersonWarp.of(self.silhouette, flow, _TUNED.most_lacking)

    def rounded_off(self, photo: Photo, flow: Floats) -> Photo:
        """The photo after that flow, with the ground behind whatever has come in from an edge."""
        cuts, grid = self._cuts, self.silhouette.grid
        if not any(cut.any() for cut in cuts.free):
            return photo
        return photo.overlaid(grid, cuts.ground(reduced(self.fit.pixels, grid)), cuts.uncovered(flow))

    def _carried(self, skin: Floats, points: Floats) -> Floats:
        """The skin's moves, with those of the hair and the body round them."""
        (hair, on_hair), (body, on_body) = self._hair(points), self._body()
        weights = (self._away == 0).astype(np.float32), on_hair, on_body
        total = np.sum(weights, 0)
        shares = (per_channel(weight / (total + 1e-6), skin) for weight in weights)
        mixed = np.sum([moves * share for moves, share in zip((skin, hair, body), shares, strict=True)], 0)
        moves = blur(fill(mixed, total.clip(0, 1) ** 2), _TUNED.smoothness / CELL)
        return skin + (moves - skin) * per_channel(ramp(self._away, 0, _TUNED.off_head[1]), skin)

    def _hair(self, points: Floats) -> tuple[Floats, Floats]:
        """The moves of what the skull carries, and where that is."""
        skull, view = self.model.geometry.mean[:, 1] > _TUNED.skull, self.fit.view
        starts = view.points[skull, :2]
        affine = np.linalg.lstsq(np.c_[starts, np.ones(len(starts))], points[skull, :2] - starts)[0]
        outward = blur(cv2.merge([cv2.Sobel(self._away, -1, *axis) / (8 * CELL) for axis in ((1, 0), (0, 1))]), 4)
        flattening = self._away * float(_TUNED.hair_shrink * self._amount * view.scale)
        moves = cv2.transform(self._places, affine.T) - outward * per_channel(flattening, outward)
        free = ramp(self._away, *_TUNED.off_head)
        return moves, free * ramp(self._below_chin, *_TUNED.hair_ends)

    def _body(self) -> tuple[Floats, Floats]:
        """The moves that widen the body about the neck, and where the body is."""
        neck = self.fit.view.points[under_jaw(self.model) > 0, :2].mean(0)
        across = self._upright(neck)[..., 0] * ramp(self.silhouette.edge * CELL, *_TUNED.off_body)
        moves = across[..., None] * self._axes[0] * (_TUNED.body_widening * self._amount * self.fit.view.scale)
        return moves, ramp(self._below_chin, *_TUNED.body_begins) * ramp(self._away, *_TUNED.off_head)

    def _with_whole_ears(self, moves: Floats, points: Floats) -> Floats:
        """The moves, with each ear shifted and scaled as one piece, along with its root."""
        view, mean = self.fit.view, self.model.geometry.mean
        size = similarity(view.points[self._is_head, :2], points[self._is_head, :2]).scale
        size *= 1 - _TUNED.ear_shrink * self._amount
        face = blur(self._face, 3)
        is_bare = (self._on_grid(self.fit.mattes.skin) > 0.3) & (face < 0.2)
        for side in (-1, 1):
            root = on_ears(mean) & self._is_head & (mean[:, 0] * side > 0)
            start, end = view.points[root, :2].mean(0), points[root, :2].mean(0)
            middle = self.fit.scene.project(np.array([_TUNED.ear], np.float32) * (side, 1, 1))[0, :2]
            radii = cv2.magnitude(
                *(way / radius for way, radius in zip(cv2.split(self._upright(middle)), _TUNED.ear_radii, strict=True))
            )
            away = cv2.distanceTransform((~is_bare | (radii > 1)).view(np.uint8), cv2.DIST_L2, 5).clip(max=len(face))
            share = ramp(away * CELL, *_TUNED.ear_rim) * ramp(face, 0.6, 0.05)
            whole = cv2.transform(self._places, np.c_[np.eye(2) * (size - 1), end - start * size])
            moves = moves + (whole - moves) * per_channel(share, moves)
        return moves

    def _upright(self, origin: Floats) -> Floats:
        """Each cell's millimetres across and down from a point, along the head's own axes."""
        return cv2.transform(self._places, np.c_[self._axes, -self._axes @ origin] / self.fit.view.scale)

    def _on_grid(self, matte: Floats) -> Floats:
        return self.silhouette.grid.view(matte, self.fit.mattes.window)

    @cached_property
    def _clutter(self) -> float:
        """From 0 to 1: how much of a pattern the background beside the person has."""
        grey, outside, (near, far) = self.silhouette.grey, self.silhouette.edge * CELL, _TUNED.beside
        detail = blur(grey, 0.7) - weighted_blur(grey, (outside > near).astype(np.float32), near / CELL)
        beside = abs(detail[(outside > near) & (outside < far)])
        return float(ramp(float(np.quantile(beside, _TUNED.most_cells)), *_TUNED.clutter)) if beside.size else 1.0

    @property
    def _amount(self) -> float:
        """The growth that the figure shows. It is less before clutter, which bends where it is uncovered."""
        return self.growth * (1 - _TUNED.before_clutter * self._clutter)

    @cached_property
    def _cuts(self) -> Cuts:
        return Cuts.of(self.silhouette, is_plain=not self._clutter)

    @cached_property
    def _axes(self) -> Floats:
        """The head's directions across and down, in the photo."""
        down = self.fit.view.points[topology.CHIN, :2] - self.fit.view.points[_FOREHEAD, :2]
        x, y = down / np.linalg.norm(down)
        return np.array([[y, -x], [x, y]], np.float32)

    @cached_property
    def _below_chin(self) -> Floats:
        return self._upright(self.fit.view.points[topology.CHIN, :2])[..., 1]

    @cached_property
    def _is_head(self) -> Mask:
        """(V,) the vertices of the face and skull. The fit only guesses at the ears and the neck."""
        mean = self.model.geometry.mean
        return (under_jaw(self.model) < 0) & ~(on_ears(mean) & (abs(mean[:, 0]) > _TUNED.ear_root))

    @cached_property
    def _away(self) -> Floats:
        """Millimetres from the face and skull."""
        grid = self.silhouette.grid
        outline = cv2.convexHull(grid.from_photo(self.fit.view.points[self._is_head, :2]).round().astype(np.int32))
        return (
            cv2.distanceTransform(cv2.fillConvexPoly(np.ones(grid.shape, np.uint8), outline, 0), cv2.DIST_L2, 5) * CELL
        )

    @cached_property
    def _face(self) -> Floats:
        return face_mask(self.silhouette.grid, self.fit.view.points)

    @cached_property
    def _places(self) -> Floats:
        """Each cell's (x, y) in the photo."""
        grid = self.silhouette.grid
        return (pixel_grid(grid.shape) + 0.5) * grid.cell + np.array([grid.left - 0.5, grid.top - 0.5], np.float32)


def _inverted(moves: Floats, depth: Floats) -> Floats:
    """The offset back from each cell to the least deep of what arrives there. Offsets and moves are in cells."""
    height, width = moves.shape[:2]
    corners = np.arange(height * width).reshape(height, width)[:-1, :-1].reshape(-1, 1)
    triangles = np.vstack([corners + steps for steps in ((0, 1, width), (1, width + 1, width))])
    ends = np.column_stack([(pixel_grid((height, width)) + moves).reshape(-1, 2), depth.ravel()])
    back, reached = rasterise(ends, triangles, -moves.reshape(-1, 2), (height, width))
    return fill(np.ascontiguousarray(back), reached.astype(np.float32))
