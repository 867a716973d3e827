"""Averaging the studio's photos into sharp, bald faces of each sex and complexion."""

from collections.abc import Sequence

import cv2
import numpy as np

from facetide.arrays import Floats, Mask
from facetide.geometry.fields import LUMA, blur, fill, per_channel, ramp, resize
from facetide.geometry.raster import sample
from facetide.landmarks import marks
from facetide.model.colour import luma
from facetide.portrait import outlines
from facetide.portrait.canvas import (
    CHEEKS,
    SCALE,
    SHAPE,
    SKIN_BOX,
    Canvas,
    millimetre_grid,
    skin_region,
    spline,
    spot,
    to_pixels,
)
from facetide.portrait.studio import StoredPicture, Studio, packed
from facetide.training.portrait.meshing import build_canvas
from facetide.training.portrait.photos import StudioPerson, aligned, mean_shape, symmetric
from facetide.training.portrait.skins import Skins, lay_out

EXPOSURE = np.array([0.05, 0.025, 0.005], np.float32)
"""The portrait is this much lighter and warmer than the studio's dull prints."""
_TOOTHY = 5.0
"""Millimetres between the lips of a smile that shows its teeth."""
_DARKEST = 8
"""The people whose mean is the dark end of the range, so that no stored face is nearer to anybody than that."""
_MIXED = 6
"""The people in a layer of grain."""
_GRAIN, _BLEMISH = 1.1, 2.0
"""Millimetres below which detail is grain, and the deviations beyond which it is somebody's mole or spot."""
_ROUGHEST = 1.4
_UNEVEN, _FLUSH, _MOTTLING = 2.6, 5.0, (0.5, 0.7)
"""Millimetres up to which skin is uneven in brightness and in redness, and the share that is kept of each."""
_REDNESS, _FLUSHED = np.array([1, -1, 0], np.float32), np.array([0.5, -0.5, -0.25], np.float32)
"""How redness is measured in log colour, and what one unit of it adds."""
_CRISP = (0.6, 0.55), (2.0, 0.18)
"""Widths in millimetres, and the gain that gives back to each what averaging took."""
_EAR_RELIEF = 1.1
"""Ears line up worst, and so lose most."""
_IRIS = 7.6
"""Millimetres from the pupil beyond which every eye is white."""
_NECK, _SHADE_HUE = -0.14, np.array([-0.1, 0.035, 0.08], np.float32)
"""The neck's log brightness beside the cheeks', and the hue that skin takes for each unit of shade."""
_NECK_ROUND = 0.13
"""The log brightness that the sides of the neck lose, where the shirts had lit them."""
_STUBBLE_HUE = np.array([1.15, 0.97, 0.8], np.float32)
_OWN_HUE, _LIP_HUE = 0.55, 0.8
"""The shares of the studio's hues that are kept on the skin and on the lips."""
_KEY_LIGHT = 0.035
"""The log brightness by which one side is lighter, as it is in any real photo."""
_LASH, _LASH_DARKNESS = 2.8, 0.32
"""Millimetres, as seen from the front, and log brightness."""
_SCALP_SHADE = 0.3
"""Log brightness lost from the forehead to the skull's outline."""


def _with_scalp(face: Floats, shape: Floats) -> Floats:
    """The forehead, continued over a round skull."""
    down = millimetre_grid(SKIN_BOX)[1]
    scalp = np.maximum((1 - skin_region(outlines.face(shape), -13, 7)) * ramp(down, 2, -34), ramp(down, -34, -50))
    forehead = skin_region(outlines.face(shape), -12, 3) * (1 - skin_region(outlines.brows(shape), 4, 2)) * (down < -12)
    edge = (1 - skin_region(outlines.head(shape), -6, 20)) ** 1.5
    bald = blur(fill((face + face[:, ::-1]) / 2, forehead), 6 * SCALE) - per_channel(_SCALP_SHADE * edge, face)
    return face + (bald - face) * per_channel(scalp * (1 - skin_region(outlines.brows(shape), 3, 2)), face)


def _evened(face: Floats, shape: Floats) -> Floats:
    """Without the studio's own hues: grey walls greened the shadows, and white shirts lit the neck from below."""
    neck = (1 - skin_region(outlines.face(shape), 1, 3)) * ramp(millimetre_grid(SKIN_BOX)[1], 75, 95)
    brightness = luma(face)
    hue = face - per_channel(brightness, face)
    brightness -= 0.8 * neck * np.maximum(blur(brightness, 8 * SCALE) - _NECK, 0)
    brightness -= _NECK_ROUND * neck * np.minimum(np.abs(millimetre_grid(SKIN_BOX)[0]) / abs(shape[145, 0]), 1) ** 3
    eyes = skin_region(outlines.eyes(shape) + outlines.brows(shape), 1, 2)
    kept = _OWN_HUE * (1 - 0.6 * neck) + (_LIP_HUE - _OWN_HUE) * skin_region(outlines.lips(shape), 1, 2)
    kept = per_channel(kept + (1 - kept) * eyes, face)
    shade = np.multiply.outer(brightness.clip(-0.7, 0), _SHADE_HUE)
    return per_channel(brightness, face) + kept * hue + (1 - kept) * shade


def _without_irises(face: Floats, shape: Floats) -> Floats:
    across, down = millimetre_grid(SKIN_BOX)
    eyes, iris = outlines.eyes(shape), ramp(np.hypot(np.abs(across) - shape[1, 0], down), _IRIS + 1, _IRIS)
    white = fill(
        face, skin_region(eyes, -1.2, 0.4) * (iris < 0.01) * (np.abs(np.abs(across) - shape[1, 0]) < _IRIS + 3)
    )
    return face + (white - face) * per_channel(iris * skin_region(eyes, -0.5, 0.7), face)


def _lashes(shape: Floats) -> Floats:
    """(H, W) the cover of the upper lashes and of their shadow, which averaging wipes out."""
    fine, random = np.zeros(np.multiply(SKIN_BOX.shape, 4), np.uint8), np.random.default_rng(0)
    for eye in marks.RIGHT_EYE, marks.LEFT_EYE:
        lid = spline(shape[eye[:5]], 16)
        outward = (np.abs(lid[:, 0]) - np.abs(lid[:, 0]).min()) / np.ptp(lid[:, 0])
        for root, out in zip(lid, outward, strict=True):
            sweep = np.sign(root[0]) * (1.5 * out - 0.4) + random.normal(0, 0.25)
            length = _LASH * np.sqrt(np.sin(np.pi * (0.9 * out) ** 1.5)) * random.uniform(0.5, 1.1)
            lash = root + length * np.array([(0, 0), (0.2 * sweep, 0.08), (0.6 * sweep, -0.15), (0.9 * sweep, -0.7)])
            pixels = np.rint(4 * SKIN_BOX.from_photo(to_pixels(spline(lash))) + 1.5).astype(np.int32)
            cv2.polylines(fine, [pixels], False, 255)
    cover = resize(fine, SKIN_BOX.shape) / np.float32(255)
    return 0.6 * blur(cover, 0.5) + blur(cover, 0.6 * SCALE)


def _crisp(face: Floats, shape: Floats) -> Floats:
    brightness = luma(face)
    added = np.sum([gain * (brightness - blur(brightness, width * SCALE)) for width, gain in _CRISP], 0)
    ears = skin_region(outlines.ears(shape), -1, 1)
    added += _EAR_RELIEF * ears * (brightness - blur(brightness, 3 * SCALE))
    return face + per_channel(added, face)


def _mixed(bands: Floats) -> Floats:
    """One band of several faces, mixed so as to keep its strength, and cleared of anybody's marks.

    Near the features the faces differ by their edges, so there it is cut down to about its strength on the cheeks.
    """
    usual = np.sqrt(blur(np.median(bands**2, 0), 1.5 * SCALE)) * 1.5 + 2e-3
    mixed = (_BLEMISH * usual * np.tanh(bands / (_BLEMISH * usual))).sum(0) / np.sqrt(len(bands))
    return mixed * np.minimum(_ROUGHEST * np.vdot(spot(SKIN_BOX, *CHEEKS), usual) / usual, 1)


def _grain(residuals: Floats, shape: Floats) -> Floats:
    """(H, W, 3) the pores of several faces, and the unevenness of their skin's brightness and redness."""

    def band(weights: Floats, fine: float, broad: float) -> Floats:
        return _mixed(np.array([blur(one, fine * SCALE) - blur(one, broad * SCALE) for one in residuals @ weights]))

    uneven = np.multiply.outer(band(LUMA, _GRAIN, _UNEVEN), 1 + _SHADE_HUE) * _MOTTLING[0]
    uneven += np.multiply.outer(band(_REDNESS, 0.7, _FLUSH), _FLUSHED) * _MOTTLING[1]
    mixed = per_channel(band(LUMA, 0.01, _GRAIN), uneven)
    mixed += uneven * per_channel(1 - 0.7 * skin_region(outlines.features(shape), 3, 3), uneven)
    forehead = mixed[SKIN_BOX.from_photo(to_pixels(np.array([[0, -45.0]])))[0, 1].astype(int) - 40 :][:80, 200:-200]
    tiled = cv2.copyMakeBorder(forehead, 0, len(mixed) - len(forehead), 200, 200, cv2.BORDER_REFLECT)
    down = millimetre_grid(SKIN_BOX)[1]
    scalp = (1 - skin_region(outlines.face(shape), -10, 4)) * ramp(down, 0, -20)
    calm = np.maximum(skin_region(outlines.eyes(shape), 2.5, 2.5), skin_region(outlines.mouth(shape), 0.8, 0.8))
    return (mixed + (tiled - mixed) * per_channel(scalp, mixed)) * per_channel(1 - 0.85 * calm, mixed)


def _closed(smiling: Floats, canvas: Canvas, shape: Floats) -> Floats:
    """A picture of a smile, moved onto the canvas's own shape."""
    neutral, parted = (SKIN_BOX.from_photo(to_pixels(mesh)) for mesh in (canvas.vertices, canvas.mesh(shape)))
    return sample(smiling, canvas.drawn(neutral, parted, SKIN_BOX.shape))


def _silhouette(shape: Floats) -> np.ndarray:
    """A PNG of the bald head, ears and body. It is drawn finer, and blurred and cut again to round its corners."""
    fine = np.zeros(np.multiply(SHAPE, 3), np.uint8)
    for outline in outlines.head(shape) + outlines.ears(shape) + outlines.body(shape):
        cv2.fillPoly(fine, [np.rint(3 * to_pixels(outline) + 1).astype(np.int32)], 255)
    soft = blur(resize(fine, SHAPE) / np.float32(255), 1.5 * SCALE)
    return cv2.imencode(".png", cv2.convertScaleAbs(ramp(soft, 0.36, 0.68), alpha=255))[1].ravel()


def learn_studio(people: Sequence[StudioPerson]) -> tuple[Canvas, Studio]:
    """The canvas of these people's mean shape, and their average faces on it."""
    neutral = mean_shape([person.neutral for person in people])
    rest, smiles = (
        np.array([aligned(photo.refined, neutral) for photo in photos])
        for photos in zip(*((person.neutral, person.smiling) for person in people), strict=True)
    )
    toothy = smiles[:, marks.LOWER_LIP, 1] - smiles[:, marks.UPPER_LIP, 1] > _TOOTHY
    smile = neutral + symmetric((smiles - rest)[toothy].mean(0))
    canvas = build_canvas(neutral, smile)
    skins = lay_out([person.neutral for person in people], canvas, neutral)
    smiling = lay_out([person.smiling for person, shows in zip(people, toothy, strict=True) if shows], canvas, smile)
    return canvas, _averages(people, canvas, smile, skins, smiling, toothy)


def _averages(
    people: Sequence[StudioPerson], canvas: Canvas, smile: Floats, neutral: Skins, smiling: Skins, toothy: Mask
) -> Studio:
    """`smiling` holds only the people who are `toothy`, on the shape `smile`."""
    shape, male = canvas.shape, np.array([person.male for person in people])
    brightness = neutral.tones @ LUMA
    ranked = np.argsort(brightness)
    tones = np.array([neutral.tones[ranked[len(ranked) // 4 :]].mean(0), neutral.tones[ranked[:_DARKEST]].mean(0)])
    darkness = (brightness - tones[0] @ LUMA) / ((tones[1] - tones[0]) @ LUMA)
    beard = -np.tensordot(neutral.logs @ LUMA, spot(SKIN_BOX, 14, 56, 7) + spot(SKIN_BOX, 22, 100, 12), 2)
    beard = male * (beard - np.quantile(beard[male], 0.12))
    columns = np.column_stack([np.ones(len(male)), male, darkness, beard])
    effects = np.tensordot(np.linalg.pinv(columns).astype(np.float32), neutral.logs, 1)
    faces = [effects[0] + sex * effects[1] + dark * effects[2] for dark in (0, 1) for sex in (0, 1)]
    faces = [_without_irises(_crisp(_evened(_with_scalp(face, shape), shape), shape), shape) for face in faces]
    faces = [face + per_channel(_KEY_LIGHT * np.tanh(millimetre_grid(SKIN_BOX)[0] / -45), face) for face in faces]

    residuals = neutral.logs - np.tensordot(columns.astype(np.float32), effects, 1)
    young = np.array([(person.age or 99) < 31 for person in people]) & (darkness < 0.4)
    sharp = np.array([np.vdot(spot(SKIN_BOX, *CHEEKS), np.abs(luma(one - blur(one, 1.2)))) for one in residuals])
    women, men = np.flatnonzero(young & ~male), np.flatnonzero(young & male)
    donors = women[np.argsort(-sharp[women])[:_MIXED]], men[np.argsort(beard[men])[:_MIXED]]

    change = _closed(smiling.logs.mean(0), canvas, smile) - neutral.logs[toothy].mean(0)
    change *= per_channel(
        skin_region(outlines.face(shape), -4, 3) * (1 - skin_region(outlines.eyes(shape), 0.5, 1)), change
    )
    jaw = ramp(millimetre_grid(SKIN_BOX)[1], 30, 48) * (1 - skin_region(outlines.lips(shape), 0, 1.5))
    shapes = np.array([aligned(person.neutral.points, shape) for person in people])
    return Studio(
        np.array([symmetric(shapes[male == sex].mean(0)) for sex in (0, 1)], np.float32),
        (smile - shape).astype(np.float32),
        tones + EXPOSURE,
        StoredPicture(_silhouette(shape)),
        tuple(StoredPicture(packed(face)) for face in faces),
        tuple(StoredPicture(packed(_grain(residuals[group], shape), detail=True)) for group in donors),
        StoredPicture(packed(-_LASH_DARKNESS * np.tanh(2 * _lashes(shape)), detail=True)),
        StoredPicture(
            packed(
                np.multiply.outer(luma(effects[3]) * np.median(beard[male]) * jaw, _STUBBLE_HUE).clip(-0.3, 0.3),
                detail=True,
            )
        ),
        StoredPicture(packed(change.clip(-0.3, 0.3), detail=True)),
    )
