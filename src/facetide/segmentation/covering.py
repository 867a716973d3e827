"""Whether what lies on top of a head is hair at all, or a hat or a bare scalp."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.segmentation.filters import blur, ramp, weighted_mean
from facetide.segmentation.head import Head
from facetide.segmentation.strands import grain
from facetide.segmentation.verdicts import verdict


def _dyed_cloth(tones: Floats, cheeks: Floats) -> Floats:
    """Blues, greens and crimsons that no hair has, in light that makes the cheeks look as they do."""
    red, yellow = (blur(tone, 1) - 0.4 * weighted_mean(tone, cheeks) for tone in tones[1:])
    return np.maximum(ramp(np.minimum(red, yellow + 0.05), -0.3, -0.5), ramp(red - 1.3 * abs(yellow), 0.5, 0.8))


def uncover(tones: Floats, texture: Floats, skin: Floats, hair: Floats, head: Head) -> tuple[Floats, Floats]:
    """The skin and the hair, once a hat is taken out of the hair and a bald scalp is moved to the skin."""
    light, _, yellow = (tone - weighted_mean(tone, head.cheeks) for tone in tones)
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
        -7.5,
        (5.08, np.sqrt(top.sum()) / head.size),
        (1.63, weighted_mean(hair, forehead)),
        (-5.79, weighted_mean(yellow, inner)),
        (-4.04, weighted_mean(upright, hairline)),
        (-4.34, weighted_mean(upright, inner)),
        (33.2, brim),
        (-2.92, weighted_mean(light, forehead * skin)),
        (3.47, weighted_mean(light, dome)),
        (1.14, roughness(dome)),
    )
    # What passes for hair on a bald head is a thin, smooth and light rim with no hairline.
    bald = verdict(
        4.33,
        (-13.9, np.sqrt(inner.sum()) / head.size),
        (-2.52, roughness(inner)),
        (2.58, weighted_mean(light, dome)),
        (-37.6, brim),
    )
    scalp = hair * bald * ramp(light, -1.1, -0.7)
    return skin + scalp, (hair - scalp) * (1 - hat) * (1 - _dyed_cloth(tones, head.cheeks))
