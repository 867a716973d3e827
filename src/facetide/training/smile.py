"""Learning the average smile and teeth from the Face Research Lab London Set (DeBruine and Jones 2017, CC BY 4.0)."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from facetide.appearance.smile import TEETH_PER_MILLIMETRE, TEETH_SHAPE, Smile
from facetide.arrays import Floats
from facetide.bundle import load_model
from facetide.fitting.photo import PhotoFit
from facetide.geometry.fields import blur, fill, ramp, resize, warped, weighted_blur
from facetide.geometry.frames import Window, similarity
from facetide.landmarks import topology
from facetide.model.change import COLOUR_SIZE
from facetide.model.colour import luma
from facetide.model.morphable import MorphableModel
from facetide.model.zones import zones_of
from facetide.pipeline.observation import find

_LEAST_GAP = 7
"""Millimetres between the lips of a smile that counts."""
_STILL = [10, 151, 9, 168, 6, 33, 133, 362, 263, 127, 356, 21, 251]
"""Landmarks that a smile does not move."""
_MOUTHS, _ROUNDS = 14, 5
"""The people whose teeth are averaged, and the rounds in which they are aligned."""
_SMILES = 12
"""The broadest, whose movement and shading are averaged."""
_WIDTH = 58
"""Millimetres between the inner corners of a smile, to which each mouth is scaled."""
_BROAD = 25
"""Millimetres. Shading that varies more slowly is the exposure."""
_ROWS = slice((TEETH_SHAPE[1] - TEETH_SHAPE[0]) // 2, (TEETH_SHAPE[1] + TEETH_SHAPE[0]) // 2)


def _gap(fit: PhotoFit) -> float:
    return float(np.linalg.norm(fit.view.points[13, :2] - fit.view.points[14, :2]) / fit.scene.scale)


def _moves(model: MorphableModel, neutral: PhotoFit, smiling: PhotoFit) -> Floats:
    """(V, 3) from one person's neutral head to their smiling one. Depth, which photos hide, follows the expression."""
    before, after = (fit.face.vertices(model) for fit in (neutral, smiling))
    moves = similarity(after[_STILL, :2], before[_STILL, :2])(after[:, :2]) - before[:, :2]
    expression = np.append(0 * neutral.face.shape, smiling.face.expression - neutral.face.expression)
    return np.column_stack([moves, model.geometry.offset(expression)[:, 2]])


def _as_lit(model: MorphableModel, fit: PhotoFit) -> Floats:
    """The atlas of log brightness, with its light left in."""
    return luma(fit.face.texture.logs) + resize(fit.view.shading_atlas(model.template), (COLOUR_SIZE,) * 2)


def _mouth(fit: PhotoFit) -> Floats:
    """TEETH_SHAPE by 4: a mouth as shares of its teeth's white, and where that is inside the lips."""
    lips, side = fit.view.points[topology.INNER_LIPS, :2], TEETH_SHAPE[1]
    window = Window(
        lips[5], side / TEETH_PER_MILLIMETRE * float(np.ptp(lips[:, 0])) / _WIDTH, fit.landmarks.window.angle, side
    )
    inside = np.zeros((side, side), np.float32)
    cv2.fillPoly(inside, [np.rint(window.from_photo(lips)).astype(np.int32)], 1)
    pixels, inside = window.cut(fit.pixels, interpolation=cv2.INTER_CUBIC).astype(np.float32), cv2.erode(inside, None)
    white = luma(pixels) > np.quantile(luma(pixels)[inside > 0], 0.75)
    mouth = np.dstack([pixels / pixels[white & (inside > 0)].mean(0), inside])
    # The front teeth end where the brightness falls most.
    middle = blur(luma(pixels)[:, side // 2 - 24 : side // 2 + 24].mean(1, keepdims=True), 1)[side // 2 :, 0]
    edge = 16 + int(np.diff(middle)[16:48].argmin())
    return np.roll(mouth, -edge, 0)[_ROWS].astype(np.float32)


def _mean(mouths: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The mean of what the mouths show, and the share of them that shows each place."""
    seen = np.mean([mouth[..., 3] for mouth in mouths], 0)
    return np.mean([mouth[..., :3] * mouth[..., 3:] for mouth in mouths], 0) / (seen[..., None] + 1e-6), seen


def _aligned(mouth: Floats, mean: Floats) -> Floats:
    """The mouth, bent so that its teeth lie on the mean's."""
    own = mean + (mouth[..., :3] - mean) * blur(mouth[..., 3], 1)[..., None]
    crisp = (np.clip(128 + 400 * (image - blur(image, 5)), 0, 255).astype(np.uint8) for image in (mean, own))
    first, second = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in crisp)
    flow = cv2.DISOpticalFlow_create(cv2.DISOpticalFlow_PRESET_MEDIUM).calc(first, second, None)
    return warped(mouth, weighted_blur(flow, mouth[..., 3], 4), cv2.INTER_LINEAR)


def _teeth(fits: Sequence[PhotoFit]) -> Floats:
    """The average of the most typical rows of teeth that hang clear of the lower ones."""
    mouths = [_mouth(fit) for fit in fits]
    below = slice(TEETH_SHAPE[0] // 2 + 2, TEETH_SHAPE[0] // 2 + 8), slice(130, 190)
    mouths = sorted(mouths, key=lambda mouth: mouth[below][..., 0].mean())[:_MOUTHS]
    mouths += [np.ascontiguousarray(mouth[:, ::-1]) for mouth in mouths]
    mean, seen = _mean(mouths)
    for _ in range(_ROUNDS):
        mean, seen = _mean([_aligned(mouth, fill(mean, ramp(seen, 0.1, 0.3))) for mouth in mouths])
    return fill(mean, ramp(seen, 0.2, 0.35))


def learn_smile(model: MorphableModel, pairs: Sequence[tuple[PhotoFit, PhotoFit]]) -> Smile:
    """The smile of the neutral and smiling pairs that show teeth."""
    pairs = [pair for pair in pairs if _gap(pair[1]) > _LEAST_GAP]
    template, zones = model.template, zones_of(model.template, COLOUR_SIZE)
    broadest = sorted(pairs, key=lambda pair: _moves(model, *pair)[[61, 291], :2].ravel() @ (1, -1, -1, -1))[:_SMILES]
    moves = np.mean([_moves(model, *pair) for pair in broadest], 0)
    moves = (moves + moves[template.mirror] * (-1, 1, 1)) / 2
    shading = np.mean([_as_lit(model, smiling) - _as_lit(model, neutral) for neutral, smiling in broadest], 0)
    shading = (shading + shading[:, ::-1]) / 2
    skin = zones.inner_face * (1 - zones.eyes) * (1 - zones.openings) * (1 - zones.nostrils)
    shading = (shading - weighted_blur(shading, skin, _BROAD)) * skin
    parts = template.to_atlas(moves, COLOUR_SIZE), shading, _teeth([smiling for _, smiling in pairs])
    return Smile(*(part.astype(np.float16).astype(np.float32) for part in parts))


def smile_in(folder: Path) -> Smile:
    """The smile of a folder that holds `neutral` and `smiling`, with like names in each."""
    model, names = load_model(), sorted(path.name for path in (folder / "smiling").glob("*.jpg"))
    pairs = [
        (find(model, folder / "neutral" / name)[0].fit, find(model, folder / "smiling" / name)[0].fit) for name in names
    ]
    return learn_smile(model.morphable, pairs)
