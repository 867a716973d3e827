"""Finding a hand, an arm or the like that has come in front of a face since its key frame."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import blur, weighted_blur
from facetide.rendering.clips.parameters import OCCLUSION


def _disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def colour_gap(first: Floats, second: Floats) -> Floats:
    """The mean difference between two pictures' three channels."""
    return cv2.transform(cv2.absdiff(first, second), np.full((1, 3), 1 / 3))


def _is_relit(seen: Floats, expected: Floats, part: np.ndarray) -> bool:
    """Whether a part shows the same detail as before, as it does under a shadow or a lamp."""
    inner = cv2.erode(part.view(np.uint8), _disc(OCCLUSION.rim)) > 0  # optical flow fits any edge to the part's own
    one, other = (cv2.Laplacian(picture[..., 1].copy(), -1)[inner] for picture in (seen, expected))
    return bool(one @ other > OCCLUSION.relit * np.linalg.norm(one) * np.linalg.norm(other))


def occluder(seen: Floats, expected: Floats, person: Floats, face: Floats) -> Floats | None:
    """1 on what hides a person, or None if nothing does. All are on one grid, and the pictures in log colour.

    It is a large patch that differs from the key frame, and reaches over the face's outline, as no open mouth does.
    Where it is coloured like the skin behind it, it is known by being still more like its other parts.
    """
    miss, thick = colour_gap(seen, expected), _disc(OCCLUSION.thinnest)
    sure = cv2.morphologyEx(((miss > OCCLUSION.mismatch) & (person > 0.5)).view(np.uint8), cv2.MORPH_OPEN, _disc(1))
    middle, face = cv2.erode(face, _disc(OCCLUSION.rim)), cv2.dilate(face, _disc(2 * OCCLUSION.rim))
    if np.vdot(sure, face) < OCCLUSION.least_area / 2:
        return None
    colour = weighted_blur(seen, sure.astype(np.float32), OCCLUSION.reach)
    # A brow or a lip that has moved is among the sure cells too, and is far from their mean.
    colour = weighted_blur(seen, sure / (1 + (colour_gap(seen, colour) / OCCLUSION.noise / 3) ** 2), OCCLUSION.reach)
    alike = (colour_gap(seen, colour) < miss + OCCLUSION.noise) & (cv2.dilate(sure, _disc(3 * OCCLUSION.reach)) > 0)
    alike = cv2.morphologyEx(sure | alike, cv2.MORPH_OPEN, thick)
    count, labels = cv2.connectedComponents(cv2.morphologyEx(alike, cv2.MORPH_CLOSE, _disc(OCCLUSION.gap)))
    inside, outside = (np.bincount(labels.ravel(), weights.ravel(), count) for weights in (face, 1 - middle))
    found = np.zeros(labels.shape, np.float32)
    for label in np.flatnonzero((inside > OCCLUSION.least_area) & (outside > OCCLUSION.least_area)):
        if label and not _is_relit(seen, expected, part := labels == label):
            found[part] = 1
    return blur(cv2.dilate(found, _disc(1)), 0.6) if found.any() else None
