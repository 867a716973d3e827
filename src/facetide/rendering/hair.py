"""Turning hair grey with age, and giving grey hair its colour back."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from facetide.arrays import Floats, Pixels
from facetide.cores import both
from facetide.geometry.fields import ramp
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.closeup import Closeup, close_in
from facetide.segmentation.colours import luma_of_planes, tones_of
from facetide.segmentation.coverage import unmix
from facetide.segmentation.filters import blur, local_mean, polygon, resized, weighted_mean
from facetide.segmentation.head import lay_out
from facetide.segmentation.lighting import Lighting, measure_lighting
from facetide.segmentation.mattes import Mattes
from facetide.segmentation.strands import comb, flow, stranded
from facetide.segmentation.whiskers import find_beard, find_brows

FIRST_GREY, _ALL_GREY = 30, 86
"""Years."""
_FIRST_BEARD = 16
"""Years. On a younger chin it is a shadow, or food."""
_LEADS = np.linspace(-32, 32, 256, dtype=np.float32)
"""Years by which a strand can be ahead of the head as a whole; a pixel stores an index into these."""
_TEMPLE_LEAD, _BEARD_LEAD, _BROW_LEAD, _ENDS_LEAD = 9, 4, -8, -11
"""Years."""
_BROW_SHARE, _BEARD_SHARE = 0.5, 0.9
"""How far they go. Brows that vanish change who the person is."""
_SHADOW = 14
"""Grey levels; detail in hair darker than this is mostly noise."""
_GLOOM = 0.22
"""Of the light on white hair. Where all around is darker than this, grey hair would be in shadow too."""
_BROWN = np.array([1.22, 0.96, 0.75], np.float32)[:, None, None]


@dataclass(frozen=True)
class Hair:
    """What greying does to one photo, whatever the ages. The changes are (3, H, W), at a working resolution."""

    box: tuple[slice, slice]
    lead: NDArray[np.uint8]
    lighten: Floats
    bleach: Floats
    """Takes out the colour, which the eye loses sooner than the darkness."""
    restore: Floats
    """Puts pigment into hair that is grey already."""
    beard: Floats
    """Coarse: where the changes rest on there being a beard."""


def _grey_share(age: float, lead: Floats | float = 0.0) -> Floats:
    return 0.94 * ramp(age + lead, FIRST_GREY, _ALL_GREY) * float(ramp(age, FIRST_GREY, FIRST_GREY + 14))


def _strands(
    closeup: Closeup, tone: Floats, hair: Floats, whiskers: Floats, seed: int
) -> tuple[Floats, Floats, Floats]:
    """Log lightness as broad shading, the photo's own strands, and made-up strands for where it shows none."""
    size, unit = closeup.fine_size, closeup.fine_size / 300
    trust = np.maximum(stranded(luma_of_planes(closeup.coarse), hair, closeup.size), whiskers)
    along = flow(closeup.fine, hair + whiskers, trust, size) * (1 - 0.7 * ramp(whiskers, 0, 0.4))
    along, trust, broad = resized(along, tone.shape), resized(trust, tone.shape), blur(tone, 0.022 * size)
    noise = np.random.default_rng(seed).random(tone.shape, np.float32) - 0.5
    # Combing keeps strands and evens out noise and JPEG blocks; the limit keeps glints from turning to wire.
    detail, noise = both(
        lambda: comb(tone - broad, along, (1.2 * unit,)) * (0.2 + 0.8 * trust),
        lambda: comb(noise + (4 - 2.8 * trust) * blur(noise, 1.5 * unit + 0.3), along, (unit, 2.7 * unit, 7 * unit)),
    )
    energy = np.sqrt(blur(detail * detail, 0.03 * size))
    detail = 0.8 * np.tanh(0.85 * detail / np.sqrt(1 + (energy / (0.08 + 0.14 * cv2.magnitude(*along))) ** 2))
    return broad, detail, noise / (noise.std() + 1e-6) * (0.45 + 0.55 * ramp(energy, 0.25, 0.05))


def _pigment(closeup: Closeup, hair: Floats, brows: Floats, lighting: Lighting) -> tuple[float, Floats]:
    """The factor that darkens grey hair to what is left in it and in the brows, and a coarse map of what is grey."""
    light = luma_of_planes(closeup.coarse)
    usual = weighted_mean(light, hair) + 1
    warmth = blur(lighting.warmth(closeup.coarse), 0.02 * closeup.size)
    grey = ramp(usual / lighting.white_hair, 0.3, 0.6) * ramp(weighted_mean(warmth, hair), 0.85, 0.5)
    left = weighted_mean(light, brows + hair * (light < 0.6 * usual) + 1e-3 * hair)
    # White hair shows too little of its strands to turn black without looking painted, least of all in a grey print.
    darkest = 0.62 - 0.22 * lighting.colourful
    return float(np.clip(0.65 * left / usual, darkest, 0.7)), float(grey) * ramp(warmth, 1.05, 0.45)


def prepare_hair(
    pixels: Pixels, mattes: Mattes, landmarks: Landmarks, seed: int, *, beardless: bool = False
) -> Hair | None:
    """The costly part of greying, which serves any ages. None if the photo misses the head.

    A shadowed chin can pass for a beard, so say `beardless` of a woman.
    """
    closeup = close_in(pixels, mattes, landmarks)
    if closeup is None:
        return None
    size, shape, window = closeup.size, closeup.fine.shape, replace(mattes.window, size=mattes.window.size // 3)
    head, points = lay_out(landmarks, window), closeup.from_photo(landmarks.points[:, :2])
    hair, skin, person, glasses = (
        closeup.lay(mattes.window, matte) for matte in (mattes.hair, mattes.skin, mattes.person, mattes.glasses)
    )
    light, tones = luma_of_planes(closeup.coarse), tones_of(closeup.coarse)
    lighting = measure_lighting(closeup, closeup.lay(window, head.cheeks) * skin)
    cover = unmix(closeup, hair, skin, person)
    uncovered = skin * ramp(blur(glasses, 0.02 * size), 0.2, 0.02)
    beard = np.zeros_like(skin) if beardless else find_beard(tones, points, size) * uncovered
    brows = find_brows(tones[0], points, size) * uncovered
    whiskers = np.maximum(beard, brows)
    eyes = blur(polygon(skin.shape, points[topology.RIGHT_EYE], points[topology.LEFT_EYE]), 0.035 * size)
    strands = cover.share * resized(mattes.trust * ramp(glasses, 0.8, 0.2) * ramp(eyes, 0.14, 0.01), shape)
    scalp = strands * resized(cover.sure, shape)
    facial = resized(np.maximum(_BEARD_SHARE * beard, _BROW_SHARE * brows), shape) * (1 - scalp)
    weight = scalp + facial
    colour = cover.colour + (closeup.fine - cover.colour) * (facial / (weight + 1e-3))

    inner = ramp(blur(hair, 0.02 * size), 0.6, 1) + 0.01 * hair
    usual = weighted_mean(light, inner) + _SHADOW
    usual = usual + ramp(skin, 0.5, 1) * (local_mean(light[None], whiskers, 0.1 * size)[0] + _SHADOW - usual)
    own = np.maximum(luma_of_planes(colour), 0)
    broad, detail, noise = _strands(closeup, cv2.log((own + _SHADOW) / resized(usual, shape)), inner, whiskers, seed)
    noise *= lighting.sharpness
    # Dark hair hides the shadows that light hair shows: against the face, and behind the jaw.
    behind_jaw = closeup.lay(window, ramp(head.below_ears, -0.15, 0.5) * ramp(head.outside, 0.4, 0.0))
    shade = (1 - 0.35 * behind_jaw) * (1 - 0.45 * np.minimum(blur(skin, 0.05 * size), 0.5) * (1 - skin))
    shade *= np.maximum(0.8 + 0.24 * blur(hair, 0.08 * size), skin)  # rounds off hair that has no shading of its own
    shade *= 0.3 + 0.7 * ramp(blur(light, 0.13 * size) / lighting.white_hair, 0, _GLOOM)
    relief = 0.85 * np.tanh(broad / 1.3) + detail + 0.085 * noise - 0.1 + 0.3 * facial
    grey = resized(lighting.white_hair * lighting.falloff * shade, shape) * np.exp(relief)
    grey = np.maximum(240 * np.sqrt(np.tanh((grey / 240) ** 2)), own)

    temples = ramp(abs(head.below_brows), 0.35, 0.05) * ramp(head.outside, 0.25, 0.05)
    lead = closeup.lay(window, _TEMPLE_LEAD * temples + _ENDS_LEAD * ramp(head.below_chin, -0.3, 0.7))
    lead += ramp(beard, 0, 0.2) * (_BEARD_LEAD - lead) + ramp(brows, 0, 0.2) * (_BROW_LEAD - lead)
    lead = resized(lead, shape) + (4 + 6 * facial) * noise + 12 * detail
    colourless = lighting.neutral(own)
    # Fair hair is hard to tell from skin, and left a little golden it hides the misses.
    fair = float(ramp(weighted_mean(light, inner) / lighting.white_hair, 0.45, 0.85))
    # A doubtful lock that keeps its colour shows more than a dark collar that loses it.
    bleached = (1 - 0.22 * fair) * np.maximum(weight, np.sqrt(strands * scalp))

    restore: Floats = np.zeros(shape, np.float32)
    darken, faded = _pigment(closeup, inner, brows, lighting)
    if faded.any():
        dyed = own * np.minimum(darken * np.exp(0.4 * np.tanh(broad) + detail + 0.1 * noise), 1)
        dyed = lighting.neutral(dyed) * (1 + (_BROWN - 1) * lighting.colourful)
        hairline = 1 - ramp(blur(skin, 0.035 * size), 0.05, 0.75)
        restore = (dyed - colour) * scalp * resized(faded * hairline, shape)
    return Hair(
        box=closeup.box,
        lead=np.clip((lead - _LEADS[0]) / (_LEADS[1] - _LEADS[0]), 0, len(_LEADS) - 1).astype(np.uint8),
        lighten=(lighting.neutral(grey) - colourless) * weight,
        bleach=(colourless - colour) * bleached,
        restore=restore,
        beard=ramp(beard, 0, 0.05) * ramp(hair, 0.5, 0),
    )


def greying(hair: Hair | None, from_age: float, to_age: float, shape: tuple[int, ...]) -> Floats:
    """The sRGB levels by which the hair changes, in the photo that it was prepared on."""
    difference = np.zeros(shape, np.float32)
    if hair is None or _grey_share(from_age) == _grey_share(to_age):
        return difference
    if to_age > from_age:
        before = _grey_share(from_age, _LEADS)
        turned = (_grey_share(to_age, _LEADS) - before) / (1 - before)
        faded = 0.92 * (1 - (1 - turned) ** 1.6)
        change = hair.lighten * cv2.LUT(hair.lead, turned) + hair.bleach * cv2.LUT(hair.lead, faded)
        if from_age < _FIRST_BEARD:
            change *= 1 - resized(hair.beard, change.shape)
    else:
        change = hair.restore * float((_grey_share(from_age) - _grey_share(to_age)) / (_grey_share(from_age) + 0.02))
    part = difference[hair.box]
    cv2.resize(cv2.merge(list(change)), part.shape[1::-1], part, interpolation=cv2.INTER_CUBIC)
    return difference
