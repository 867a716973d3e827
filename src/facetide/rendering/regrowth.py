"""Giving a bald man his hair back, by laying one of the portrait's short hairstyles on his skull."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.appearance.balding import SKULL_CENTRE, SKULL_RADII
from facetide.arrays import Floats, Span
from facetide.geometry.fields import per_channel, ramp, resize
from facetide.geometry.raster import sample
from facetide.portrait.canvas import SCALE, SHAPE, to_pixels
from facetide.portrait.wardrobe import Grooming, with_hair
from facetide.rendering.baldness import Scalp
from facetide.segmentation.filters import signed_distance


@dataclass(frozen=True)
class _Regrowth:
    """Tuned values. Lengths are millimetres, and heights are on the template."""

    eyes: float = 35  # the height of the canvas's origin
    grey: float = (
        60  # the level at which it is drawn; it is tinted afterwards, so that its sheen takes the light's colour
    )
    own_hair: float = 0.01  # the square face sizes of his own hair that count as much as the pigment that suits him
    crown: float = 0.8  # the share of the skull's height above which it is measured
    lifted: Span = 70, 140  # the heights between which the hairstyle comes to follow that measure
    raised: float = 7  # its hairline, which going younger will slide down again
    lowest: float = -10  # the most that it sinks
    sides: Span = 25, 50  # the heights over which his own hair gives way to it
    volume: tuple[Span, Span] = (60, 120), (-2, 12)  # heights, and how far the hair stands off his head there
    reach: Span = 36, 26  # off the skull, beyond which skin and hair are somebody else's
    raggedness: float = 1.6  # of that outline
    stretched: Span = 45, 70  # from the midline, where a turned head stretches the hairstyle's own strands
    strands: float = 0.35  # the log lightness of made-up ones there
    sharpest: float = 0.45  # pixels of blur


_REGROWTH = _Regrowth()


def _colour(scalp: Scalp, painted: Floats, pigment: Floats) -> Floats:
    """That of the hair that he still has, as it is painted."""
    head = scalp.head
    prior, core = _REGROWTH.own_hair * head.closeup.size**2, (head.trust * head.core) ** 2
    return (np.tensordot(core, resize(painted, core.shape), 2) + prior * pigment) / (core.sum() + prior)


def _places(scalp: Scalp) -> Floats:
    """(h, w, 3) each pixel's place on the template, with the top of this head at the top of the template's."""
    style, (points, outside) = _REGROWTH, scalp.skull
    crown = outside[(scalp.head.skin > 0.5) & (points[..., 1] > style.crown)]
    places = SKULL_CENTRE + points * (SKULL_RADII + outside.clip(0)[..., None])
    places[..., 1] -= max(crown.max(initial=style.lowest), style.lowest) * ramp(places[..., 1], *style.lifted)
    places[..., 1] -= style.raised * ramp(places[..., 1], *style.lifted[::-1])
    return places


def regrow(difference: Floats, scalp: Scalp, pigment: Floats, *, coily: bool, loss: float, share: float) -> None:
    """Add so much of a hairstyle with this hair loss to the difference that the closeup's pixels already take."""
    style, head, shape = _REGROWTH, scalp.head, difference.shape
    painted, places, closeup = scalp.pixels + difference, _places(scalp), head.closeup
    grooming = Grooming("coiled" if coily else "short", True, (style.grey,) * 3, hair_loss=loss)
    on_canvas = resize(to_pixels(np.dstack([places[..., 0], style.eyes - places[..., 1]])), shape)
    millimetres = float(closeup.step[0]) / scalp.scene.scale  # of a coarse pixel
    softness = SCALE * np.hypot(style.sharpest / scalp.scene.scale, head.softness * millimetres / closeup.zoom)
    canvases = (with_hair(np.full((*SHAPE, 3), level, np.uint8), grooming) for level in (0, 255))
    on_black, on_white = (
        sample(cv2.GaussianBlur(one, (0, 0), softness), on_canvas).astype(np.float32) for one in canvases
    )
    noise, light = resize(head.strands.noise, shape), resize(head.lighting.falloff, shape)
    light = light * np.exp(style.strands * noise * resize(ramp(abs(places[..., 0]), *style.stretched), shape))
    on_white -= on_black
    on_black *= (_colour(scalp, painted, pigment) / style.grey).astype(np.float32)
    hair = on_black * per_channel(light, painted) + painted * on_white / 255
    # The hairstyle was drawn from the front, so the outline of a turned head has to be cut from his own.
    beyond = signed_distance(np.maximum(head.skin, head.hair)) * millimetres - np.interp(places[..., 1], *style.volume)
    beyond = resize(cv2.GaussianBlur(beyond.astype(np.float32), (0, 0), 2), shape)
    inside = ramp(beyond - style.raggedness * noise, 1.2, -1.2)
    on_skull = ramp(places[..., 1], *style.sides) * ramp(scalp.skull[1], *style.reach)
    weight = inside * resize(share * on_skull * head.allowed, shape)
    difference += (hair - painted) * per_channel(weight, painted)
