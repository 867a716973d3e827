"""Drawing facial hair into a photo, in the colour of the person's own hair and in the light on their skin."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.fitting.photo import PhotoFit
from facetide.geometry.fields import blur, per_channel, ramp
from facetide.model.colour import LUMA, luma
from facetide.segmentation.lighting import Lighting


@dataclass(frozen=True)
class _Whiskers:
    """Tuned values of facial hair."""

    brightness: tuple[float, float] = 0.2, 0.5  # the least and the most that pigmented hair has of the skin's
    darker: float = 0.9  # than the hair of the head
    skin_hue: float = 0.45  # the share of its hue that comes from the skin: beards are redder, and lit through by it
    grey: float = 1.2  # the brightness of a grey one, over that of a grey head of hair
    sparse: tuple[float, float] = 0.6, 0.1  # the cover at which hair comes to count as sparse
    light_width: float = 4  # millimetres over which the skin tells of the light


_WHISKERS = _Whiskers()


def _pigment(fit: PhotoFit, skin: Floats) -> Floats:
    """The RGB of a pigmented hair, beside skin of this RGB."""
    pixels, hair = fit.mattes.window.cut(fit.pixels), fit.mattes.hair**2
    own = (np.tensordot(hair, pixels, 2) + _WHISKERS.brightness[0] * skin) / (hair.sum() + 1) + 1
    # Hair may be dyed, or under a coloured lamp, so only its hue between neutral and the skin's is taken.
    warmth = np.clip(np.log(own[0] / own[2]) / max(np.log(skin[0] / skin[2]), 0.1), _WHISKERS.skin_hue, 1.2)
    (least, most), fair = _WHISKERS.brightness, ramp(warmth, _WHISKERS.skin_hue, 0.9)  # light hair with no gold is grey
    share = np.clip(
        _WHISKERS.darker * (own @ LUMA) / (skin @ LUMA), least, least + (most - least) * max(float(fair), 0.2)
    )
    natural, seen = (skin / (skin @ LUMA)) ** warmth, own / (own @ LUMA)
    hue = seen + (natural - seen) * fit.face.colourfulness  # in a toned print, all dark things have one hue
    return share * (skin @ LUMA) * hue / (hue @ LUMA)


def with_whiskers(pixels: Floats, cover: Floats, fit: PhotoFit, lighting: Lighting, shadow: Floats) -> Floats:
    """Part of a photo, under this (H, W, 2) cover of pigmented and of grey hair.

    `shadow` is how each channel of its skin follows the brightness.
    """
    skin = lighting.complexion
    light = np.sqrt(np.clip(blur(luma(pixels), _WHISKERS.light_width * fit.scene.scale) / (skin @ LUMA), 0, 1.5))
    white = lighting.neutral(np.array(_WHISKERS.grey * lighting.white_hair, np.float32)[None])[:, 0]
    cover = cover / per_channel(np.maximum(cover[..., 0] + cover[..., 1], 1), cover)
    hair = cv2.transform(cover, np.column_stack([_pigment(fit, skin), white])) * per_channel(light, pixels)
    mixed = pixels * per_channel(1 - cover[..., 0] - cover[..., 1], pixels) + hair
    # Sparse hair takes the hue of the skin's own shadows. In a warm print, a neutral grey would look green.
    shade = np.log((luma(mixed).clip(0) + 1) / (luma(pixels).clip(0) + 1)).clip(-1, 0)
    tint = np.exp(cv2.merge([shade * (part - 1) for part in shadow.tolist()]))
    return mixed * (1 + (tint - 1) * per_channel(ramp(cover[..., 0], *_WHISKERS.sparse), tint))
