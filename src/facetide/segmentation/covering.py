"""Whether what lies on top of a head is hair at all, or a hat or a bare scalp."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.segmentation.colours import off_colour
from facetide.segmentation.filters import blur, touching, weighted_mean
from facetide.segmentation.head import Head
from facetide.segmentation.strands import grain
from facetide.segmentation.verdicts import verdict


def _dyed_cloth(tones: Floats, cheeks: Floats, top: Floats) -> float:
    """Whether much of the top is a blue, green or crimson that hair shows only in its lights."""
    red, yellow = (blur(tone, 1) - 0.4 * weighted_mean(tone, cheeks) for tone in tones[1:])
    dyed = np.maximum(ramp(np.minimum(red, yellow + 0.05), -0.3, -0.5), ramp(red - 1.3 * abs(yellow), 0.5, 0.8))
    dyed *= ramp(tones[0], 3.9, 4.3)  # faded prints and filters tint the blacks
    return float(ramp(weighted_mean(dyed, top), 0.25, 0.4))


def _flesh(from_cheeks: Floats, texture: Floats, top: Floats, head: Head) -> Floats:
    """Amid dark hair, a smooth patch coloured like the cheeks is a forehead, a hand or a neighbour's face."""
    light, red, yellow = from_cheeks
    depth = weighted_mean(light, top * ramp(head.outside, 0.3, 0.2))
    own_red, own_yellow = (weighted_mean(tone, top * (light < depth)) for tone in (red, yellow))
    nearer_skin = ramp(off_colour(red - own_red, yellow - own_yellow) - off_colour(red, yellow), 0.0, 0.1)
    smooth = ramp(texture / (weighted_mean(texture, head.cheeks) + 0.002), 2.0, 1.3)
    flesh = nearer_skin * smooth * ramp(light - depth, 0.2, 0.5) * float(ramp(depth, -0.4, -0.7))
    return cv2.morphologyEx(flesh, cv2.MORPH_OPEN, np.ones((3, 3)))


def uncover(tones: Floats, texture: Floats, skin: Floats, hair: Floats, head: Head) -> tuple[Floats, Floats]:
    """The skin and the hair, once a hat is taken out of the hair and a bald scalp is moved to the skin."""
    light, red, yellow = (tone - weighted_mean(tone, head.cheeks) for tone in tones)
    top = hair * ramp(head.below_brows, 0, -0.1)
    inner = cv2.erode(top, np.ones((3, 3))) + 0.02 * top
    above_brows = ramp(head.below_brows, -0.03, -0.08)
    forehead, hairline = above_brows * ramp(head.outside, 0.08, 0), above_brows * ramp(head.outside, 0.15, 0.08)
    dome = ramp(head.below_brows, -0.2, -0.3) * ramp(head.from_skull, 0.6, 0.5) * (skin + hair)
    tensor = grain(tones[0])
    upright = tensor[..., 0] / (tensor[..., 2] + 1e-4)
    brim = weighted_mean(np.sqrt(np.maximum(-blur(tensor[..., 0], 3), 0)), hairline)

    def roughness(zone: Floats) -> float:
        return np.log((weighted_mean(texture, zone) + 0.002) / (weighted_mean(texture, head.cheeks) + 0.002))

    # A hat is large, low and colder in colour than hair, has level edges, and shades the forehead.
    hat = verdict(
        -7.95,
        (4.41, np.sqrt(top.sum()) / head.size),
        (2.21, weighted_mean(hair, forehead)),
        (-5.86, weighted_mean(yellow, inner)),
        (-3.29, weighted_mean(upright, hairline)),
        (-4.67, weighted_mean(upright, inner)),
        (35.3, brim),
        (-3.02, weighted_mean(light, forehead * skin)),
        (3.11, weighted_mean(light, dome)),
        (1.3, min(roughness(dome), 0.7)),  # knitwear and badges are rough, but sharp hair is rougher still
    )
    # What passes for hair on a bald head is a thin, smooth and light rim with no hairline.
    bald = verdict(
        4.3,
        (-15.0, np.sqrt(inner.sum()) / head.size),
        (-2.32, roughness(inner)),
        (1.92, weighted_mean(light, dome)),
        (-31.3, brim),
    )
    scalp = hair * bald * ramp(light, -1.1, -0.7)
    flesh = _flesh(np.array([light, red, yellow]), texture, inner, head)
    flesh *= touching(flesh > 0.2, skin > 0.5)
    scalp = np.maximum(scalp, hair * flesh * ramp(head.outside, 0.3, 0.2))
    return skin + scalp, (hair - scalp) * (1 - flesh) * (1 - hat) * (1 - _dyed_cloth(tones, head.cheeks, inner))
