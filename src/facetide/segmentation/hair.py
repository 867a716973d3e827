"""The hair of one head in one photo: where it is, how it runs and how it is lit, whatever is to be done with it.

In the tuned values, widths are face sizes, and a Span is the two ends of a ramp: where it is 0, and where it is 1.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels, Span
from facetide.geometry.fields import pixel_grid, ramp, resize
from facetide.geometry.polygons import polygon
from facetide.geometry.surface import unit
from facetide.landmarks import marks, topology
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.brows import brow_zone, find_brows
from facetide.segmentation.closeup import Closeup, Part, close_in
from facetide.segmentation.colours import luma_of_planes, tones_of
from facetide.segmentation.coverage import Coverage, unmix
from facetide.segmentation.filters import blur, local_mean, weighted_mean
from facetide.segmentation.head import HeadLayout, lay_out
from facetide.segmentation.lighting import Lighting, measure_lighting
from facetide.segmentation.mattes import Mattes
from facetide.segmentation.sideburns import before_ears, find_sideburns
from facetide.segmentation.strands import Strands, combed_noise, softened, trace_strands


@dataclass(frozen=True)
class _Regions:
    """Where hair may be changed."""

    border: int = 4  # coarse pixels
    edge: float = 0.02  # the width over which a matte is softened
    margin: float = 0.035  # the width that is spared round the eyes
    off_eyes: Span = 0.14, 0.01  # of their blurred outline
    off_frames: Span = 0.8, 0.2  # of the glasses' matte
    far_from_frames: Span = 0.2, 0.02  # of that matte blurred, since frames pass for brows
    core: Span = 0.6, 1  # of the blurred hair, where its colour is measured
    gap: float = 0.14  # the widest in the hair that is closed
    off_neck: Span = 0.12, 0.2  # outside the face, where that is done
    off_ears: Span = 0.25, 0.35  # and below the ears
    ear_red: Span = 0.8, 1.7  # deviations of the hair's redness by which an ear that shows is redder
    warm_hair: Span = 0.8, 0.55  # its redness over the cheeks', as its own locks cease to pass for ears
    even_red: float = 0.015  # added to that deviation
    ear_light: Span = -1.2, -0.8  # its log lightness beside the cheeks
    straying: float = 0.08  # the width over which wisps stray
    wisps: Span = 0.01, 0.1  # of the hair so blurred
    by_face: Span = 0.07, 0.03  # outside the face, beyond which a dark line is an ear's
    lobes: Span = 0.28, 0.16  # below the middle of the ears
    bristle: tuple[float, ...] = 0.004, -0.008  # the steps along one
    burnt: Span = 246, 232  # levels of red; skin that is burnt out is as colourless as a white sideburn
    bare_width: float = 0.07  # over which the skin's colour is carried under the hair


_REGIONS = _Regions()


@dataclass(frozen=True)
class HeadOfHair:
    """A closeup with its mattes, which are coarse. The rest is worked out when it is first needed."""

    closeup: Closeup
    layout: HeadLayout
    points: Floats
    """The landmarks, in coarse pixels."""
    tones: Floats
    hair: Floats
    skin: Floats
    person: Floats
    glasses: Floats
    beard: Floats
    trust: float
    lighting: Lighting
    seed: int
    softness: float
    """Fine pixels of blur that the photo has beyond a sharp one."""

    @staticmethod
    def of(pixels: Pixels, mattes: Mattes, landmarks: Landmarks, seed: int, softness: float) -> "HeadOfHair | None":
        """The hair of the head with these landmarks, or None if the photo misses it."""
        if (closeup := close_in(pixels, mattes, landmarks)) is None:
            return None
        window = replace(mattes.window, size=mattes.window.size // 3)
        layout = HeadLayout(*(closeup.lay(window, part) for part in vars(lay_out(landmarks, window)).values()))
        hair, skin, person, glasses, beard = (
            _to_the_border(closeup.lay(mattes.window, matte))
            for matte in (mattes.hair, mattes.skin, mattes.person, mattes.glasses, mattes.beard)
        )
        tones, cheeks = tones_of(closeup.coarse), layout.cheeks * skin
        gaps = (
            _gaps(hair, closeup.size)
            * person
            * ramp(layout.outside, *_REGIONS.off_neck)
            * ramp(layout.below_ears, *_REGIONS.off_ears)
        )
        hair, skin = hair + gaps, skin * (1 - gaps)
        if landmarks.marks is not None:
            ears = hair * _showing(closeup.from_photo(landmarks.marks.points), tones, hair, cheeks, closeup.size)
            hair, skin = hair - ears, skin + ears
        points, lighting = closeup.from_photo(landmarks.points[:, :2]), measure_lighting(closeup, cheeks)
        zone = lighting.colourful * person * before_ears(points, hair.shape, closeup.size)
        zone *= ramp(blur(closeup.coarse[0], 1), *_REGIONS.burnt)
        sideburns = (1 - hair) * find_sideburns(tones, hair, cheeks, zone, layout.below_ears, closeup.size)
        hair, skin = hair + sideburns, skin * (1 - sideburns)
        softness *= closeup.fine_size / landmarks.size
        return HeadOfHair(
            closeup, layout, points, tones, hair, skin, person, glasses, beard, mattes.trust, lighting, seed, softness
        )

    def blurred(self, image: Floats, width: float) -> Floats:
        """A coarse map, blurred over so many face sizes."""
        return blur(image, width * self.closeup.size)

    @cached_property
    def light(self) -> Floats:
        """The coarse luma."""
        return luma_of_planes(self.closeup.coarse)

    @cached_property
    def warmth(self) -> Floats:
        """The coarse saturation, on a scale from grey hair, 0, to the cheeks, 1."""
        return self.lighting.warmth(self.closeup.coarse)

    @cached_property
    def core(self) -> Floats:
        """Weights under which nothing but hair is measured, or the skin of a head that has none."""
        return ramp(self.blurred(self.hair, _REGIONS.edge), *_REGIONS.core) + 0.01 * self.hair + 1e-6 * self.skin

    @cached_property
    def allowed(self) -> Floats:
        """Everything but the eyes and glasses."""
        eyes = polygon(self.skin.shape, self.points[topology.RIGHT_EYE], self.points[topology.LEFT_EYE])
        return ramp(self.glasses, *_REGIONS.off_frames) * ramp(self.blurred(eyes, _REGIONS.margin), *_REGIONS.off_eyes)

    @cached_property
    def uncovered(self) -> Floats:
        """The skin that is well clear of glasses."""
        return self.skin * ramp(self.blurred(self.glasses, _REGIONS.edge), *_REGIONS.far_from_frames)

    @cached_property
    def bare(self) -> Floats:
        """(3, h, w) the colour of the skin, carried on under the hair. Its dark places may be hair, and count less."""
        lit = np.minimum(self.light / float(luma_of_planes(self.lighting.complexion)), 1)
        weight = ramp(self.blurred(self.uncovered, _REGIONS.edge), 0.7, 1) * lit * lit
        return local_mean(self.closeup.coarse, weight, _REGIONS.bare_width * self.closeup.size)

    @cached_property
    def brow_zone(self) -> Floats:
        return brow_zone(self.skin.shape, self.points, self.closeup.size)

    @cached_property
    def brows(self) -> Floats:
        """How densely dark brows cover each pixel."""
        return find_brows(self.tones[0], self.brow_zone, self.closeup.size) * self.uncovered

    @cached_property
    def wisps(self) -> Floats:
        """Where what lies on the skin is likely to be hair: a thin fringe, a sideburn, or the rim of the hairline."""
        layout = self.layout
        brows = ramp(self.blurred(self.brow_zone, _REGIONS.edge), 0.3, 0.05)
        upper = np.maximum(ramp(layout.below_brows, 0.04, -0.02), ramp(layout.outside, -0.12, -0.06))
        on_head = np.maximum(ramp(layout.outside, *_REGIONS.by_face), ramp(layout.below_brows, 0, -0.1))
        zone = (
            ramp(self.blurred(self.hair, _REGIONS.straying), *_REGIONS.wisps)
            * upper
            * on_head
            * self.above_lobes
            * brows
        )
        return (
            zone * ramp(self.blurred(self.skin, _REGIONS.edge), 0.05, 0.4) * ramp(self.uncovered + self.hair, 0.6, 0.95)
        )

    @cached_property
    def above_lobes(self) -> Floats:
        """Where hair beside the skin grows from it. Lower down, it only hangs there."""
        return ramp(self.layout.below_ears, *_REGIONS.lobes)

    def bristles(self, part: Part, origin: int) -> Floats:
        """Made-up short hairs that run away from a landmark, as noise of unit variance at most."""
        size, along = self.closeup.fine_size, unit(pixel_grid(self.skin.shape) - self.points[origin].astype(np.float32))
        along = resize(along[part.coarse], self.closeup.light[part.fine].shape)
        noise = combed_noise(along, [step * size for step in _REGIONS.bristle], np.random.default_rng(self.seed))
        return softened(noise, self.softness)

    @cached_property
    def grain(self) -> Floats:
        """Made-up hair that is cropped or coiled, likewise."""
        noise = np.random.default_rng(self.seed).standard_normal(self.closeup.light.shape, np.float32)
        return softened(2 * noise, self.softness)

    @cached_property
    def cover(self) -> Coverage:
        return unmix(self.closeup, self.hair, self.skin, self.person)

    @cached_property
    def strands(self) -> Strands:
        return trace_strands(self.closeup, self.cover.light, self.core, self.softness, self.seed)


def _to_the_border(matte: Floats) -> Floats:
    """A matte without its fading at the photo's border, which would pass for an edge of the hair."""
    rim = min(_REGIONS.border, (min(matte.shape) - 1) // 2)
    return cv2.copyMakeBorder(
        matte[rim : len(matte) - rim, rim : matte.shape[1] - rim], *[rim] * 4, cv2.BORDER_REPLICATE
    )


def _gaps(hair: Floats, size: float) -> Floats:
    """The narrow gaps in a matte of hair. A lock in the light is easily taken for skin, and would keep its colour."""
    return cv2.morphologyEx(hair, cv2.MORPH_CLOSE, np.ones((round(_REGIONS.gap * size) | 1,) * 2)) - hair


def _showing(points: Floats, tones: Floats, hair: Floats, cheeks: Floats, size: float) -> Floats:
    """Where ears show, given the marks. The matte's hair often runs over their tips, and may truly hide them."""
    light, red, _ = tones
    ears = (cv2.convexHull(points[ear].astype(np.float32))[:, 0] for ear in (marks.RIGHT_EAR, marks.LEFT_EAR))
    zone = ramp(blur(polygon(hair.shape, *ears), _REGIONS.margin * size), 0.03, 0.3)
    redder = red - weighted_mean(red, hair)
    like_skin = ramp(redder / (weighted_mean(redder**2, hair) ** 0.5 + _REGIONS.even_red), *_REGIONS.ear_red)
    like_skin *= ramp(weighted_mean(red, hair) / max(weighted_mean(red, cheeks), 0.05), *_REGIONS.warm_hair)
    return blur(zone * like_skin * ramp(light - weighted_mean(light, cheeks), *_REGIONS.ear_light), 1)
