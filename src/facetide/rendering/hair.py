"""Drawing grey hair into a photo, and giving grey hair its colour back. `appearance.greying` says when.

In the tuned values, widths are face sizes, and a pair is the two ends of a ramp: where it is 0, and where it is 1.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from facetide.appearance.greying import GREYING
from facetide.arrays import Floats, Pixels, Span
from facetide.cores import both
from facetide.geometry.fields import ramp
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.closeup import Closeup, close_in
from facetide.segmentation.colours import luma_of_planes, tones_of
from facetide.segmentation.coverage import unmix
from facetide.segmentation.facial_hair import find_beard, find_brows
from facetide.segmentation.filters import blur, floored, local_mean, polygon, resized, weighted_mean
from facetide.segmentation.head import lay_out
from facetide.segmentation.lighting import Lighting, measure_lighting
from facetide.segmentation.mattes import Mattes
from facetide.segmentation.strands import STRAND_PIXELS, comb, lock_visibility, strand_directions

_LEADS = np.linspace(-32, 32, 256, dtype=np.float32)
"""Years by which a strand can be ahead of the head as a whole; a pixel stores an index into these."""


@dataclass(frozen=True)
class _Regions:
    """Where hair is changed, and where it is ahead or behind."""

    edge: float = 0.02  # the width over which a matte is softened
    margin: float = 0.035  # the width that is spared round the eyes
    off_eyes: Span = 0.14, 0.01  # of their blurred outline
    hairline: Span = 0.1, 0.85  # of the blurred skin
    off_frames: Span = 0.8, 0.2  # of the glasses' matte
    far_from_frames: Span = 0.2, 0.02  # of that matte blurred, since frames pass for brows
    core: Span = 0.6, 1  # of the blurred hair, where its colour is measured
    beard_and_brows: tuple[float, float] = 0.9, 0.5  # shares of the greying; brows that vanish change the person
    temple_height: Span = 0.35, 0.05  # from the level of the brows
    temple_depth: Span = 0.25, 0.05  # outside the face
    ends: Span = -0.3, 0.7  # below the chin


@dataclass(frozen=True)
class _Strands:
    """The texture of the hair, in log lightness. Steps are in strand widths."""

    black: float = 14  # grey levels; detail in darker hair is mostly noise
    widths: tuple[float, float, float] = 0.022, 0.03, 0.1  # of shading, of local contrast, and of a beard's own tone
    frizz: float = 0.7  # the share by which facial hair is combed less
    own_step: float = 1.2
    noise_steps: tuple[float, ...] = 1, 2.7, 7, 12
    clumps: tuple[float, float] = 0.8, 0.5  # the weight of coarse noise, and its fall where the photo shows locks
    grain_kept: float = 0.2  # the share of the photo's detail where it shows no locks
    glint: tuple[float, float] = 0.07, 0.13  # the most contrast in frizz, and what straight hair adds to it
    softness: float = 0.002  # the blur of strands in the least sharp photo
    limit_and_gain: tuple[float, float] = 0.8, 0.85  # of the photo's detail
    blank: Span = 0.25, 0.05  # contrast at which made-up strands are weakest, and strongest
    least_noise: float = 0.5  # their share at the weakest
    straight: Span = 0.3, 0.9  # the length of the direction, in frizz and in straight hair
    years: tuple[float, float, float] = 3.5, 6, 8  # of lead, per unit of noise, of noise on the face, and of detail


@dataclass(frozen=True)
class _GreyShading:
    """The light on grey hair. Dark hair hides the shadows that light hair shows."""

    jaw_height: Span = -0.15, 0.5  # below the ears
    jaw_depth: Span = 0.4, 0.0  # outside the face
    shadows: tuple[float, float] = 0.35, 0.45  # shares of the light lost behind the jaw, and against the skin
    widths: tuple[float, float, float] = 0.05, 0.08, 0.13  # of the skin's shadow, of rounding, and of gloom
    rounding: tuple[float, float] = 0.8, 0.24  # the light at the hair's edge, and what its middle adds
    gloom: Span = 0, 0.22  # the light all around, over that of white hair
    least_light: float = 0.3  # a share, in that gloom
    shading: tuple[float, float] = 1.0, 1.35  # log lightness: the most that is kept, and the photo's that nears it
    noise: float = 0.1  # log lightness of made-up strands
    levels: tuple[float, float] = -0.03, 0.32  # log lightness of scalp hair, and what facial hair adds
    white: float = 240  # the grey level that highlights roll off to
    fair: Span = 0.45, 0.85  # the hair's luma, over that of white hair
    thin: tuple[float, float, float] = 0.035, -0.05, 0.7  # a width, and the ramp of skin blurred by it
    blank: float = 0.68  # the share of that light on hair that shows no locks, which would turn to a pale blot
    golden: float = 0.22  # the share of hue that fair hair keeps, which hides where it was taken for skin


@dataclass(frozen=True)
class _Dye:
    """Putting pigment back. Warmth is 0 for neutral and 1 for the cheeks."""

    light: Span = 0.3, 0.6  # the hair's luma, over that of white hair, as it comes to count as grey
    cold_head: Span = 0.85, 0.5  # the warmth of all the hair, likewise
    cold_lock: Span = 1.05, 0.45  # the warmth of one place
    dark_strand: float = 0.6  # of the usual luma; a darker strand still has pigment
    depth: float = 0.55  # the new luma, over that of such strands
    darkest: tuple[float, float] = 0.62, 0.3  # the least factor in a grey print, and its fall in a colour photo
    snowy: Span = 1.4, 0.7  # the hair's luma, over that of grey hair, at which that fall is none and whole
    lightest: float = 0.7  # the greatest factor
    relief: tuple[float, float] = 0.4, 0.1  # log lightness of shading, and of made-up strands
    brown: tuple[float, float, float] = 1.2, 0.94, 0.78  # RGB over luma
    black: Span = 0.2, 0.42  # the factors at which hair is black, and brown
    margin: float = 0.025  # the width that is left undyed at the hairline
    least_brown: float = 0.5
    thick: tuple[float, float, float] = 0.05, 0.15, 0.4  # a width, and a ramp of hair so blurred: a shine is no lock


_REGIONS, _STRANDS, _GREY, _DYE = _Regions(), _Strands(), _GreyShading(), _Dye()


@dataclass(frozen=True)
class HairLayers:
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


def _strands(closeup: Closeup, tone: Floats, hair: Floats, facial: Floats, seed: int) -> tuple[Floats, ...]:
    """Log lightness as broad shading, the photo's own strands and made-up ones, and where it shows locks."""
    style, size, unit = _STRANDS, closeup.fine_size, closeup.fine_size / STRAND_PIXELS
    trust = np.maximum(lock_visibility(luma_of_planes(closeup.coarse), hair, closeup.size), facial)
    along = strand_directions(closeup.fine, hair + facial, trust, size) * (1 - style.frizz * ramp(facial, 0, 0.4))
    along, trust, broad = resized(along, tone.shape), resized(trust, tone.shape), blur(tone, style.widths[0] * size)
    white = np.random.default_rng(seed).random(tone.shape, np.float32) - 0.5
    white += (style.clumps[0] - style.clumps[1] * trust) * blur(white, 1.5 * unit + 0.3)
    # Combing keeps strands and evens out noise and JPEG blocks; the limit keeps glints from turning to wire.
    detail, noise = both(
        lambda: comb(tone - broad, along, [style.own_step * unit]) * floored(trust, style.grain_kept),
        lambda: comb(white, along, [step * unit for step in style.noise_steps]),
    )
    contrast, (limit, gain) = np.sqrt(blur(detail * detail, style.widths[1] * size)), style.limit_and_gain
    glint = contrast / (style.glint[0] + style.glint[1] * cv2.magnitude(*along))
    detail = limit * np.tanh(gain * detail / np.sqrt(1 + glint**2))
    noise *= floored(ramp(contrast, *style.blank), style.least_noise) / (noise.std() + 1e-6)
    # Strands made up from nothing, or in frizz, where they have no one direction, look like fur.
    return (
        broad,
        detail,
        noise * floored(trust * ramp(cv2.magnitude(*along), *style.straight), style.least_noise),
        trust,
    )


def _grey_light(closeup: Closeup, lighting: Lighting, hair: Floats, skin: Floats, behind_jaw: Floats) -> Floats:
    """The coarse luma that grey hair would have, before its strands are drawn."""
    (by_jaw, by_skin), (near, rounded, around) = _GREY.shadows, (width * closeup.size for width in _GREY.widths)
    shade = (1 - by_jaw * behind_jaw) * (1 - by_skin * np.minimum(blur(skin, near), 0.5) * (1 - skin))
    shade *= np.maximum(_GREY.rounding[0] + _GREY.rounding[1] * blur(hair, rounded), skin)
    ambient = blur(luma_of_planes(closeup.coarse), around) / lighting.white_hair
    return lighting.white_hair * lighting.falloff * (shade * floored(ramp(ambient, *_GREY.gloom), _GREY.least_light))


def _pigment(closeup: Closeup, hair: Floats, brows: Floats, lighting: Lighting) -> tuple[float, Floats]:
    """The factor that darkens grey hair to what is left in it and in the brows, and a coarse map of what is grey."""
    light = luma_of_planes(closeup.coarse)
    usual = weighted_mean(light, hair) + 1
    warmth = blur(lighting.warmth(closeup.coarse), _DYE.thick[0] * closeup.size)
    grey = ramp(usual / lighting.white_hair, *_DYE.light) * ramp(weighted_mean(warmth, hair), *_DYE.cold_head)
    left = weighted_mean(light, brows + hair * (light < _DYE.dark_strand * usual) + 1e-3 * hair)
    # White hair shows too little of its strands to turn black without looking painted, least of all in a grey print.
    least = _DYE.darkest[0] - _DYE.darkest[1] * lighting.colourful * ramp(usual / lighting.white_hair, *_DYE.snowy)
    factor = np.clip(_DYE.depth * left / usual, least, _DYE.lightest)
    return float(factor), float(grey) * ramp(warmth, *_DYE.cold_lock)


def prepare_hair(
    pixels: Pixels, mattes: Mattes, landmarks: Landmarks, seed: int, *, beardless: bool = False
) -> HairLayers | None:
    """The costly part of greying, which serves any ages. None if the photo misses the head.

    A shadowed chin can pass for a beard, so say `beardless` of a woman.
    """
    if (closeup := close_in(pixels, mattes, landmarks)) is None:
        return None
    size, shape, window = closeup.size, closeup.fine.shape, replace(mattes.window, size=mattes.window.size // 3)
    head, points, where = lay_out(landmarks, window), closeup.from_photo(landmarks.points[:, :2]), _REGIONS
    hair, skin, person, glasses = (
        closeup.lay(mattes.window, matte) for matte in (mattes.hair, mattes.skin, mattes.person, mattes.glasses)
    )
    light, tones = luma_of_planes(closeup.coarse), tones_of(closeup.coarse)
    lighting = measure_lighting(closeup, closeup.lay(window, head.cheeks) * skin)

    # How much of each pixel is scalp hair or facial hair, and that hair's colour.
    cover = unmix(closeup, hair, skin, person)
    uncovered = skin * ramp(blur(glasses, where.edge * size), *where.far_from_frames)
    beard = np.zeros_like(skin) if beardless else find_beard(tones, points, size, lighting.colourful) * uncovered
    brows = find_brows(tones[0], points, size) * uncovered
    eyes = blur(polygon(skin.shape, points[topology.RIGHT_EYE], points[topology.LEFT_EYE]), where.margin * size)
    allowed = mattes.trust * ramp(glasses, *where.off_frames) * ramp(eyes, *where.off_eyes)
    strands, colour = cover.share * resized(allowed, shape), cover.colour
    scalp, (of_beard, of_brows) = strands * resized(cover.sure, shape), where.beard_and_brows
    facial = resized(np.maximum(of_beard * beard, of_brows * brows), shape) * (1 - scalp)
    weight = scalp + facial
    colour += (closeup.fine - colour) * (facial / (weight + 1e-3))

    # Its texture, relative to its usual tone.
    core, on_face = ramp(blur(hair, where.edge * size), *where.core) + 0.01 * hair, np.maximum(beard, brows)
    usual, facial_tone = weighted_mean(light, core), local_mean(light[None], on_face, _STRANDS.widths[2] * size)[0]
    tone = usual + _STRANDS.black + ramp(skin, 0.5, 1) * (facial_tone + _STRANDS.black - (usual + _STRANDS.black))
    own = np.maximum(luma_of_planes(colour), 0)
    tone = cv2.log((own + _STRANDS.black) / resized(tone, shape))
    broad, detail, noise, locks = _strands(closeup, tone, core, on_face, seed)
    if (softness := _STRANDS.softness * closeup.fine_size * (1 - lighting.sharpness)) > 0.3:
        noise = blur(noise, softness)

    # When each strand turns.
    temples = ramp(abs(head.below_brows), *where.temple_height) * ramp(head.outside, *where.temple_depth)
    lead = closeup.lay(window, GREYING.temple_lead * temples + GREYING.ends_lead * ramp(head.below_chin, *where.ends))
    lead += ramp(beard, 0, 0.2) * (GREYING.beard_lead - lead) + ramp(brows, 0, 0.2) * (GREYING.brow_lead - lead)
    by_noise, by_facial_noise, by_detail = _STRANDS.years
    lead = resized(lead, shape) + (by_noise + by_facial_noise * facial) * noise + by_detail * detail
    lead = np.clip((lead - _LEADS[0]) / (_LEADS[1] - _LEADS[0]), 0, len(_LEADS) - 1).astype(np.uint8)

    # The same hair, with its pigment back.
    restore: Floats = np.broadcast_to(np.float32(0), shape)
    darken, faded = _pigment(closeup, core, brows, lighting)
    if faded.any():
        dyed = own * np.minimum(darken * np.exp(_DYE.relief[0] * np.tanh(broad) + detail + _DYE.relief[1] * noise), 1)
        brownness = lighting.colourful * floored(float(ramp(darken, *_DYE.black)), _DYE.least_brown)
        brown = 1 + (np.array(_DYE.brown, np.float32)[:, None, None] - 1) * brownness
        off_hairline = 1 - ramp(blur(skin, _DYE.margin * size), *where.hairline)
        off_hairline *= ramp(blur(hair, _DYE.thick[0] * size), *_DYE.thick[1:])
        restore = (lighting.neutral(dyed) * brown - colour) * scalp * resized(faded * off_hairline, shape)

    # The same hair, all grey. Fresh memory is slow, so planes are dropped or reused as soon as they can be.
    behind_jaw = closeup.lay(window, ramp(head.below_ears, *_GREY.jaw_height) * ramp(head.outside, *_GREY.jaw_depth))
    grey = _GREY.shading[0] * np.tanh(broad / _GREY.shading[1]) + detail + _GREY.noise * noise + _GREY.levels[0]
    grey = np.exp(grey + _GREY.levels[1] * facial)
    grey *= floored(locks, _GREY.blank)
    grey *= resized(_grey_light(closeup, lighting, hair, skin, behind_jaw), shape)
    grey = np.maximum(_GREY.white * np.sqrt(np.tanh((grey / _GREY.white) ** 2)), own)
    # A doubtful lock that keeps its colour shows more than a dark collar that loses it.
    bleached = np.maximum(weight, np.sqrt(strands * scalp))
    bleached *= 1 - _GREY.golden * float(ramp(usual / lighting.white_hair, *_GREY.fair))
    del cover, strands, scalp, tone, broad, detail, noise
    lighten, colourless = lighting.neutral(grey), lighting.neutral(own)
    # Skin shows through the hair at its edge, and a matte that strays onto an ear must not turn it grey.
    thin = resized(ramp(blur(skin, _GREY.thin[0] * size), *_GREY.thin[1:]), shape) * (1 - facial)
    lighten += (lighting.complexion[:, None, None] / luma_of_planes(lighting.complexion) * grey - lighten) * thin
    lighten -= colourless
    lighten *= weight
    bleach = np.subtract(colourless, colour, out=colour)
    bleach *= bleached
    return HairLayers(closeup.box, lead, lighten, bleach, restore, ramp(beard, 0, 0.05) * ramp(hair, 0.5, 0))


def hair_difference(hair: HairLayers | None, from_age: float, to_age: float, shape: tuple[int, ...]) -> Floats:
    """The sRGB levels by which the hair changes, in the photo that it was prepared on."""
    difference = np.zeros(shape, np.float32)
    if hair is None or GREYING.share(from_age) == GREYING.share(to_age):
        return difference
    if to_age > from_age:
        turned, faded = GREYING.turned(from_age, to_age, _LEADS)
        change = hair.lighten * cv2.LUT(hair.lead, turned) + hair.bleach * cv2.LUT(hair.lead, faded)
        if from_age < GREYING.first_beard:
            change *= 1 - resized(hair.beard, change.shape)
    else:
        change = hair.restore * GREYING.restored(from_age, to_age)
    part = difference[hair.box]
    cv2.resize(cv2.merge(list(change)), part.shape[1::-1], part, interpolation=cv2.INTER_CUBIC)
    return difference
