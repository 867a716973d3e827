"""Drawing the scalp where the hair on top of the head thins and goes. `appearance.balding` says where."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.appearance.balding import SKULL_CENTRE, SKULL_RADII, bare_share
from facetide.arrays import Floats, Pixels, Span
from facetide.geometry.fields import fill, per_channel, pixel_grid, ramp, resize
from facetide.geometry.surface import unit
from facetide.model.scene import Scene
from facetide.segmentation.filters import blur, resized
from facetide.segmentation.hair import HeadOfHair


@dataclass(frozen=True)
class _Scalp:
    """Tuned values of a bald scalp. Widths are face sizes."""

    forehead: Span = -0.04, -0.12  # below the brows, from where the scalp takes its colour
    rounding: float = 0.36  # the share of its light that it loses by turning away
    sheen: float = 0.14  # what it gains by facing the lamp
    gloss: float = 10  # the power by which that falls
    lamp: tuple[float, float, float] = 0, 0.6, 0.8
    grain: float = 0.016  # log lightness
    fullest: float = 30  # millimetres that hair stands off the skull before it thins
    taper: float = 2  # hair beside the skull goes as if it grew higher, by this many times its distance
    fraying: float = 0.8  # how far strands differ in going
    raggedness: float = 2.5  # millimetres by which they differ in length
    young_hairline: Span = 0.05, 0.15  # outside the face
    top: Span = 0.45, 0.65  # the share of the skull's height from which it is judged
    losses: tuple[Span, Span] = (0, 0.6), (0.2, 1)  # shares of that which are bare, and the hair loss at each
    reach: float = 0.025  # by which hair and its shadow pass its matte


_SCALP = _Scalp()


@dataclass(frozen=True)
class Scalp:
    """The skull under a head of hair, as an ellipsoid. Its maps are coarse."""

    head: HeadOfHair
    scene: Scene
    pixels: Pixels
    """Of the closeup's box. Hair that is taken off a smaller copy would leave its finest strands."""

    @cached_property
    def skull(self) -> tuple[Floats, Floats]:
        """Each pixel's nearest point on the skull, as a unit vector of its radii, and the millimetres outside it."""
        closeup, scene = self.head.closeup, self.scene
        places = (
            pixel_grid(self.head.skin.shape) * closeup.step + closeup.corner - scene.project(SKULL_CENTRE[None])[0, :2]
        )
        places *= np.array([1, -1]) * (1 - scene.nearness * scene.turned(SKULL_CENTRE)[2]) / scene.scale
        axes = scene.rotation / SKULL_RADII
        ray, start = unit(axes[2]), places @ axes[:2]
        nearest = start - (start @ ray)[..., None] * ray
        radius = np.linalg.norm(nearest, axis=2)
        points = unit(nearest + np.sqrt(np.maximum(1 - radius**2, 0))[..., None] * ray)
        return points.astype(np.float32), ((radius - 1) * SKULL_RADII.mean()).astype(np.float32)

    @cached_property
    def loss(self) -> float:
        """The hair loss that the photo shows, judged by how much of the top of the head is skin."""
        head, layout = self.head, self.head.layout
        top = ramp(layout.outside, *_SCALP.young_hairline) * ramp(self.skull[0][..., 1], *_SCALP.top)
        bare = float(np.vdot(top, head.skin) / (np.vdot(top, np.maximum(head.person, head.hair)) + 1))
        return float(np.interp(bare, *_SCALP.losses))

    @cached_property
    def _hairless(self) -> Floats:
        """The pixels as they would be with no hair."""
        head, (points, outside) = self.head, self.skull
        picture, shape = cv2.merge(list(head.closeup.coarse)), self.pixels.shape[:2]
        forehead = ramp(head.blurred(head.uncovered, _SCALP.reach), 0.85, 1) * ramp(
            head.layout.below_brows, *_SCALP.forehead
        )
        skin = fill(picture, forehead * (1 - head.wisps) + 1e-3 * head.layout.cheeks * head.skin + np.float32(1e-9))
        normals = unit(points / SKULL_RADII) @ self.scene.rotation.T.astype(np.float32)
        light = 1 - _SCALP.rounding * (1 - normals[..., 2]) ** 2
        light += _SCALP.sheen * (normals @ np.array(_SCALP.lamp, np.float32)).clip(0) ** _SCALP.gloss
        random = np.random.default_rng(head.seed)
        light *= 1 + _SCALP.grain * blur(random.standard_normal(head.skin.shape, np.float32), 0.7)
        grain = head.lighting.sharpness * random.standard_normal(shape, np.float32)
        skin = resize(skin * light[..., None], shape) * (1 + _SCALP.grain * grain)[..., None]
        clear = ramp(head.blurred(np.maximum(head.person, head.hair), _SCALP.reach), 0.03, 0.005)
        behind, inside = resize(fill(picture, clear + np.float32(1e-9)), shape), ramp(resize(outside, shape), 0.7, -0.7)
        inside *= resize(ramp(head.blurred(np.maximum(head.person, head.hair), 0.01), 0.1, 0.6), shape)
        return cv2.blendLinear(skin, behind, inside, 1 - inside)

    def bare(self, difference: Floats, before: float, after: float) -> None:
        """Add the way from one hair loss to another to the difference that the pixels already take."""
        head, (points, outside), noise = self.head, self.skull, self.head.strands.noise
        places = SKULL_CENTRE + points * SKULL_RADII
        places[..., 1] += _SCALP.taper * outside.clip(0)
        start, end = (bare_share(places, loss) for loss in (before, after))
        hairy = np.maximum(ramp(head.blurred(head.hair, _SCALP.reach), 0.003, 0.1), head.wisps)
        share, outside = (resized(part, noise.shape) for part in ((end - start) / (1.001 - start), outside))
        thinned = (share - _SCALP.fraying * share * (1 - share) * noise).clip(0, 1)
        length = _SCALP.fullest * (1 - share) ** 2 - _SCALP.raggedness * (1 - share) * noise
        cut = ramp(outside - length, -1.5, 0) * ramp(share, 0.15, 0.45)
        gone = np.where(outside < 0, np.maximum(thinned * np.maximum(share, ramp(outside, 0, -8)), cut), cut)
        gone = resize(gone * resized(hairy * head.allowed * ramp(head.trust, 0.6, 0.9), noise.shape), difference.shape)
        difference += (self._hairless - self.pixels - difference) * per_channel(gone, difference)
