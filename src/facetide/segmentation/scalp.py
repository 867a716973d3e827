"""From the chance of each part at each pixel to one person's hair, judged as a whole."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Span
from facetide.geometry.fields import ramp
from facetide.segmentation.colours import tones_of
from facetide.segmentation.filters import blur, local_mean, touching, weighted_mean
from facetide.segmentation.parts import HeadPart
from facetide.segmentation.view import HeadView


@dataclass(frozen=True)
class _Scalp:
    """Tuned values of the hair matte. Chances are the network's, from 0 to 1."""

    hatted: Span = 0.25, 0.5  # a hat's share of what lies on top of the head
    far_from_hat: Span = 0.3, 0.08  # the blurred chance of a hat, on a covered head
    doubtful_hat: Span = 0.75, 0.45  # the chance of a hat, on a bare head
    tolerance: float = 0.2  # the log ratio by which a pixel's colour may differ from that of its part nearby
    reach: float = 8  # pixels over which a part's colour is taken
    fringe_odds: float = 2  # added to the odds of hair on the forehead, where a thin fringe is taken for skin
    possible: Span = 0.05, 0.3  # the chance of hair at which colour may decide for it
    root_and_lock: tuple[float, float] = 0.6, 0.35  # the chance that starts a lock at the head, and that continues it
    rooted: tuple[Span, Span] = (-0.4, 0), (0.25, 0.06)  # how downward a root lies, and how far from the face it may
    trusted: Span = 0.55, 0.78  # the mean chance of hair over the matte
    under_hat: float = 0.6  # the trust in hair below a hat, whose shadow leaves the matte ragged


_TUNED = _Scalp()


def _hatted(chances: Floats, view: HeadView) -> float:
    """1 if a hat is worn, and 0 if not."""
    top = ramp(view.downward, -0.5, -0.8) * ramp(view.outside, 0.5, 0.3)
    hair, hat = (np.vdot(chances[part], top) for part in (HeadPart.HAIR, HeadPart.HAT))
    return float(ramp(hat / (hat + hair + 1), *_TUNED.hatted))


def _by_colour(chances: Floats, tones: Floats) -> Floats:
    """Weighs each of (parts, H, W) chances by how like the pixel is to the sure ones nearby."""
    tones = tones * np.array([1, 2, 2], np.float32)[:, None, None]  # shadows make lightness a weaker clue
    usual = (local_mean(tones, chance**4, _TUNED.reach) for chance in chances)
    misses = np.array([((tones - colour) ** 2).sum(0) for colour in usual])
    return chances / (1 + misses / _TUNED.tolerance**2) + 1e-9


def hair_and_skin(chances: Floats, view: HeadView, features: Floats) -> tuple[Floats, Floats, float]:
    """The hair that grows from this head, the skin, and how far to trust that hair, from 0 to 1."""
    hatted, hair, hat = _hatted(chances, view), chances[HeadPart.HAIR], chances[HeadPart.HAT]
    # What could be either is hat on a covered head, and hair on a bare one.
    if_bare = hair + hat * ramp(hat, *_TUNED.doubtful_hat)
    hair = hatted * hair * ramp(blur(hat, 2), *_TUNED.far_from_hat) + (1 - hatted) * if_bare
    rivals = np.array([hair, chances[HeadPart.SKIN], chances[HeadPart.CLOTHES]])
    tones = tones_of(255 * np.array(cv2.split(view.picture)))
    odds = _by_colour(rivals, tones)
    odds[0] *= 1 + _TUNED.fringe_odds * ramp(view.outside, 0, -0.06) * ramp(view.downward, -0.4, -0.8)
    # Colour only settles doubts: a beard and the frames of glasses are coloured like hair too.
    shared = odds[0] * rivals.sum(0) / odds.sum(0) * ramp(hair, *_TUNED.possible)
    shared += features * (ramp(hair, 0.5, 1) - shared)  # eyes and brows are as dark as hair
    skin = (rivals.sum(0) - shared) * (rivals[1] / (rivals[1] + rivals[2] + 1e-9))
    root, lock = _TUNED.root_and_lock
    roots = (blur(shared, 1) > root) & (view.outside < np.interp(view.downward, *_TUNED.rooted))
    hair = shared * cv2.dilate(touching(shared > lock, roots).astype(np.float32), np.ones((3, 3)))
    trust = ramp(weighted_mean(chances[HeadPart.HAIR], ramp(hair, 0.3, 0.7)), *_TUNED.trusted)
    return hair, skin, float(trust) * (1 - (1 - _TUNED.under_hat) * hatted)
