"""Short hair on the face, strand by strand, in the atlas."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.appearance.anatomy import Place
from facetide.appearance.greying import GREYING
from facetide.arrays import Floats
from facetide.geometry.fields import blur, ramp, resize
from facetide.landmarks import topology
from facetide.model.change import COLOUR_SIZE, RELIEF_SIZE
from facetide.model.template import ATLAS_MILLIMETRES, Template

_MIDLINE = ATLAS_MILLIMETRES / 2
_CANVAS = 2 * RELIEF_SIZE
"""Texels across the atlas on which a hair is one texel wide."""


@dataclass(frozen=True)
class Patch:
    """Where hair grows on one side of the face, and the millimetres over which it thins out."""

    outline: tuple[Place, ...]
    feather: float
    density: float = 1.0


@dataclass(frozen=True)
class Beard:
    """A style of facial hair, in millimetres."""

    patches: tuple[Patch, ...]
    length: float
    strands: float
    """To the square millimetre."""
    shadow: float
    """The cover of the roots under the skin, and of the shade between the hairs."""
    opacity: float = 1.0
    scatter: float = 1.0
    """How unruly the hairs are, beside a beard's."""
    lean: float = 0.0
    """Radians from straight down at which the hairs of a brow lie."""


_MOUSTACHE = Patch(((-3, 164), (10, 163), (21, 167), (29, 178), (31, 188), (24, 182), (12, 175), (-3, 173)), 1.8)
_CHIN = Patch(((-9, 195), (6, 195), (8, 205), (22, 204), (27, 184), (34, 186), (37, 216), (26, 234), (-9, 237)), 3)
_CHEEK_LINE = (28, 204), (34, 187), (62, 174), (88, 152), (98, 118)
_CHEEK = Patch(((-9, 220), *_CHEEK_LINE, (110, 118), (106, 180), (86, 224), (50, 238), (-9, 241)), 5.5, 0.75)
_BROW = Patch(((12, 95), (28, 93), (41, 91.5), (54, 92.5), (63, 98), (50, 98), (38, 97.5), (26, 99), (12, 101)), 0.9)
_WHOLE = _MOUSTACHE, _CHIN, _CHEEK
BEARDS = {
    "shaven": Beard(_WHOLE, 0.15, 1.2, 0.06, opacity=0.45),
    "stubble": Beard(_WHOLE, 0.7, 1.3, 0.16, opacity=0.7),
    "moustache": Beard((_MOUSTACHE,), 6.5, 1.0, 0.36),
    "goatee": Beard((_MOUSTACHE, _CHIN), 5.5, 1.0, 0.36),
    "beard": Beard(_WHOLE, 6, 1.0, 0.38),
    "brows": Beard((_BROW,), 4, 1.6, 0.2, opacity=0.6, lean=1.55, scatter=0.3),
}
_SCATTER, _CURL, _SPLAY = 0.38, 0.55, 0.55
"""Radians: how much hairs differ in direction, how much they bend, and how far they lean outward."""
_LEVELS = 255, 130, 255, 90, 220
"""How opaque the hairs of each layer are, of 255. Hairs that are all alike would merge into a flat patch."""
_LEADS = 10, 9
"""Years by which the chin greys before the cheeks, and by which strands differ."""


def _density(beard: Beard) -> Floats:
    texels, density = COLOUR_SIZE / ATLAS_MILLIMETRES, np.zeros((COLOUR_SIZE, COLOUR_SIZE), np.float32)
    for patch in beard.patches:
        outline = np.rint(np.add(patch.outline, (_MIDLINE, 0)) * texels).astype(np.int32)
        half = cv2.fillPoly(np.zeros_like(density), [outline], patch.density)
        density = np.maximum(density, blur(np.maximum(half, half[:, ::-1]), patch.feather * texels))
    return density


def whiskers(template: Template, style: str, age: float, seed: int) -> Floats:
    """(768, 768, 2) the shares of the skin that a style's pigmented hairs and its grey ones cover."""
    beard, random = BEARDS[style], np.random.default_rng(seed)
    density = _density(beard) * (1 - template.region((topology.OUTER_LIPS,), COLOUR_SIZE, 0.5, 2))
    rows, columns = np.nonzero(density > 0.01)
    low, high = (np.array([end(columns), end(rows)]) * (ATLAS_MILLIMETRES / COLOUR_SIZE) for end in (np.min, np.max))
    roots = random.uniform(low, high, (int(beard.strands * np.prod(high - low)), 2))
    share = density[tuple((roots[:, ::-1] * (COLOUR_SIZE / ATLAS_MILLIMETRES)).astype(int).T)]
    kept = random.random(len(roots)) < share
    roots, share = roots[kept], share[kept]
    across, down = roots.T - np.array([[_MIDLINE], [0]])
    scatter, curl, lead = random.normal(size=(3, len(roots)))
    scatter, curl = beard.scatter * scatter, beard.scatter * curl
    angles = (
        _SPLAY * np.tanh(across / 14) * (1 - 1.5 * ramp(np.hypot(across, down - 170), 30, 70)) * (not beard.lean)
        + _SCATTER * scatter
    )
    angles += beard.lean * np.sign(across) * (0.9 + 0.35 * ramp(abs(across), 50, 8))
    angles = angles[:, None] + _CURL * curl[:, None] * np.linspace(-1, 1, 4)
    steps = np.dstack([np.sin(angles), np.cos(angles)]) * (beard.length / 3 * (0.5 + 0.5 * share))[:, None, None]
    paths = roots[:, None] + np.cumsum(steps, 1) - 1.7 * steps[:, :1]
    paths = np.rint(paths * (16 * _CANVAS / ATLAS_MILLIMETRES)).astype(np.int32)
    leads = GREYING.beard_lead + _LEADS[0] * (ramp(np.hypot(across, down - 220), 50, 10) - 0.5) + _LEADS[1] * lead
    grey = random.random(len(roots)) < GREYING.share(age, leads)
    canvas = np.zeros((_CANVAS, _CANVAS, 2), np.uint8)
    for layer, level in zip(np.array_split(np.arange(len(roots)), len(_LEVELS)), _LEVELS, strict=True):
        for is_grey, colour in ((False, (level, 0)), (True, (0, level))):
            cv2.polylines(canvas, list(paths[layer[grey[layer] == is_grey]]), False, colour, 1, cv2.LINE_8, 4)
    cover = resize(canvas, (RELIEF_SIZE, RELIEF_SIZE)) * np.float32(beard.opacity / 255)
    shadow = beard.shadow * (1 - 0.6 * float(GREYING.share(age, GREYING.beard_lead)))
    cover[..., 0] += shadow * resize(density**2, cover.shape) * (1 - cover[..., 0] - cover[..., 1])
    return cover
