"""Giving a bald man his hair back: one of the portrait's short hairstyles on top, and a close crop at the sides."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.appearance.balding import SKULL_CENTRE, SKULL_RADII
from facetide.arrays import Floats, Span
from facetide.fitting.texture import View
from facetide.geometry.fields import fill, per_channel, ramp, resize, weighted_blur
from facetide.geometry.raster import rasterise, sample
from facetide.model.template import Template
from facetide.portrait.canvas import SCALE, SHAPE, to_pixels
from facetide.portrait.wardrobe import Grooming, with_hair
from facetide.rendering.baldness import Scalp
from facetide.rendering.recolouring import bundled
from facetide.segmentation.filters import signed_distance


@dataclass(frozen=True)
class _Hairstyle:
    """Tuned values. Lengths are millimetres, and heights are on the template."""

    eyes: float = 35  # the height of the canvas's origin
    grey: float = 60  # the level at which it is drawn; it is tinted afterwards, so its sheen takes the light's colour
    own_hair: float = 0.01  # the square face sizes of his own hair that count as much as the pigment that suits him
    crown: float = 0.8  # the share of the skull's height above which it is measured
    lifted: Span = 70, 140  # the heights between which the hairstyle comes to follow that measure
    raised: float = 7  # its hairline, which going younger will slide down again
    lowest: float = -10  # the most that it sinks
    top: Span = 62, 100  # the heights over which the sides give way to it
    volume: tuple[Span, Span] = (50, 120), (0, 12)  # heights, and how far the hair stands off his head there
    reach: Span = 36, 26  # off the skull, beyond which a head is somebody else's
    raggedness: float = 0.9  # of that outline
    shiny: Span = 62, 95  # the heights over which the scalp loses its shine
    dulled: float = 0.85  # the share that goes
    sharpest: float = 0.45  # pixels of blur


@dataclass(frozen=True)
class _Sides:
    """Tuned values of the cropped hair, likewise."""

    hairy: Span = 0.25, 0.85  # the share of young men who have hair at a place
    temples: Span = 42, 62  # from the midline, where it begins
    density: tuple[Span, Span] = (25, 85), (0.62, 1)  # heights, and how far it hides the skin there
    fraying: float = 0.7  # how far that varies from hair to hair
    contrast: float = 0.2  # of those hairs, in log lightness


_HAIRSTYLE, _SIDES = _Hairstyle(), _Sides()


@dataclass(frozen=True)
class Regrowth:
    """The hair that one bald head can get back. Its maps are on the pixels of the head's closeup."""

    scalp: Scalp
    template: Template
    view: View
    is_coily: bool

    def _enlarged(self, plane: Floats) -> Floats:
        return resize(plane.astype(np.float32), self.scalp.pixels.shape)

    @cached_property
    def _places(self) -> Floats:
        """(h, w, 3) each coarse pixel's place on the template, with the tops of the two heads made level."""
        style, (points, outside) = _HAIRSTYLE, self.scalp.skull
        crown = outside[(self.scalp.head.skin > 0.5) & (points[..., 1] > style.crown)]
        places = SKULL_CENTRE + points * (SKULL_RADII + outside.clip(0)[..., None])
        places[..., 1] -= max(crown.max(initial=style.lowest), style.lowest) * ramp(places[..., 1], *style.lifted)
        places[..., 1] -= style.raised * ramp(places[..., 1], *style.lifted[::-1])
        return places

    @property
    def _millimetres(self) -> float:
        """Of a coarse pixel."""
        return float(self.scalp.head.closeup.step[0]) / self.scalp.scene.scale

    @cached_property
    def _noise(self) -> Floats:
        head = self.scalp.head
        return self._enlarged(0.6 * head.strands.hairs + 0.7 * head.grain)

    @cached_property
    def _on_head(self) -> Floats:
        """The hairstyle was drawn from the front, so the outline of a turned head has to be cut from his own."""
        style, head = _HAIRSTYLE, self.scalp.head
        beyond = signed_distance(np.maximum(head.person, head.hair)) * self._millimetres
        beyond = cv2.GaussianBlur(beyond - np.interp(self._places[..., 1], *style.volume), (0, 0), 2)
        inside = ramp(self._enlarged(beyond) - style.raggedness * self._enlarged(head.strands.hairs), 1.6, -1.6)
        return inside * self._enlarged(ramp(self.scalp.skull[1], *style.reach) * head.allowed)

    @cached_property
    def _sides(self) -> Floats:
        """How far cropped hair hides each pixel: wherever most young men have hair."""
        style, head, usual, (x, y, _) = _SIDES, self.scalp.head, bundled().scalp, cv2.split(self._places)
        points = np.column_stack([head.closeup.from_photo(self.view.points[:, :2]), self.view.points[:, 2]])
        shares = sample(usual, self.template.texels(len(usual)))[:, None]
        drawn, covered = rasterise(points.astype(np.float32), self.template.triangles, shares, head.skin.shape)
        hairy = ramp(head.blurred(fill(drawn[..., 0], covered.astype(np.float32)), 0.01), *style.hairy)
        cover = self._enlarged(hairy * ramp(abs(x), *style.temples) * np.interp(y, *style.density))
        cover += style.fraying * cover * (1 - cover) * self._noise
        return cover.clip(0, 1)

    def _top(self, loss: float) -> tuple[Floats, Floats]:
        """The hairstyle on black, over the level at which it is drawn, and the share that shows through it."""
        style, scalp, (x, y, _) = _HAIRSTYLE, self.scalp, cv2.split(self._places)
        grooming = Grooming("coiled" if self.is_coily else "short", True, (style.grey,) * 3, hair_loss=loss)
        on_canvas = self._enlarged(to_pixels(np.dstack([x, style.eyes - y])))
        blurred = scalp.head.softness * self._millimetres / scalp.head.closeup.zoom
        softness = SCALE * np.hypot(style.sharpest / scalp.scene.scale, blurred)
        canvases = (with_hair(np.full((*SHAPE, 3), level, np.uint8), grooming) for level in (0, 255))
        on_black, on_white = (
            sample(cv2.GaussianBlur(one, (0, 0), softness), on_canvas).astype(np.float32) for one in canvases
        )
        return on_black / style.grey, (on_white - on_black) / 255

    def _colour(self, painted: Floats, pigment: Floats) -> Floats:
        """That of the hair that he still has, as it is painted, under the light on each pixel."""
        head = self.scalp.head
        prior, core = _HAIRSTYLE.own_hair * head.closeup.size**2, (head.trust * head.core) ** 2
        colour = (np.tensordot(core, resize(painted, core.shape), 2) + prior * pigment) / (core.sum() + prior)
        return self._enlarged(np.minimum(head.lighting.falloff, 1)[..., None] * colour)

    def _shine(self, painted: Floats) -> Floats:
        """What a bare crown has beyond the light of a forehead. It would be left as a white band below the hair."""
        style, head = _HAIRSTYLE, self.scalp.head
        crown, colours = ramp(self._places[..., 1], *style.shiny), resize(painted, head.skin.shape)
        forehead = head.uncovered * crown * (1 - crown) ** 4
        usual = np.tensordot(forehead, colours, 2) / (forehead.sum() + 1e-6) if forehead.any() else 255
        shine = weighted_blur((colours - usual).clip(0), head.skin, 1.5) * per_channel(crown * head.skin, colours)
        return self._enlarged(style.dulled * shine)

    def add_to(self, difference: Floats, pigment: Floats, loss: float, share: float) -> None:
        """Add so much of the hair that goes with this loss to the difference that the closeup's pixels already take."""
        difference -= share * self._shine(self.scalp.pixels + difference)
        painted = self.scalp.pixels + difference
        colour, (strands, showing) = self._colour(painted, pigment), self._top(loss)
        cropped = colour * per_channel(np.exp(_SIDES.contrast * self._noise), colour)
        hair = painted + np.minimum(cropped - painted, 0) * per_channel(self._sides, painted)
        top = self._enlarged(ramp(self._places[..., 1], *_HAIRSTYLE.top))
        hair += (colour * strands + hair * (showing - 1)) * per_channel(top, hair)
        difference += (hair - painted) * per_channel(share * self._on_head, painted)
