"""Learning the estimator's features from faces, without their labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import RBFInterpolator

from facetide.arrays import Floats
from facetide.estimation.descriptors import (
    PATCH,
    PORTRAIT_SIZE,
    Describer,
    FilterBank,
    MeanFace,
    Portrait,
    Projection,
    TextureDescriptor,
    outlines,
    patches,
)
from facetide.landmarks.mesh import Landmarks

_FACE_SIDE, _FACE_DROP = 104, 4
"""Portrait pixels. The warped face leaves out the hair, which many training photos lack, and sits low for the chin."""
_GRID = 24
"""Nodes of the warp along a side."""
_STIFFNESS = 100
"""Smoothing of the thin-plate spline, so that landmarks' jitter does not ripple the skin."""
_PATCHES_PER_FACE = 40
_PATCH_NOISE = 0.2
"""The variance below which whitening stops amplifying a direction in patches of unit contrast."""
_SHAPE_AXES, _SHAPE_GAIN = 100, 3
"""The gain lets the few shape features be heard among thousands of texture features."""
_CELLS = 12
"""Across the face. Cells this small tell the corner of an eye from its lid."""


@dataclass(frozen=True)
class _Scale:
    size: int
    """Pixels across the face."""
    centres: int
    axes: int
    """Features kept per cell."""
    gain: float


# Chosen by cross-validation. Coarse patches span an eye and survive blur; fine ones see wrinkles.
_COARSE, _FINE = _Scale(size=48, centres=192, axes=64, gain=1), _Scale(size=96, centres=64, axes=32, gain=1.3)


def _mean_face(landmarks: Sequence[Landmarks]) -> MeanFace:
    outline = np.mean([outlines(face) for face in landmarks], (0, 1))
    ticks = ((np.arange(_GRID) + 0.5) / _GRID - 0.5) * _FACE_SIDE + (PORTRAIT_SIZE - 1) / 2
    nodes = np.stack(np.meshgrid(ticks, ticks + _FACE_DROP), -1).reshape(-1, 2)
    spline = RBFInterpolator(outline[:, :2], np.eye(len(outline)), smoothing=_STIFFNESS)(nodes)
    return MeanFace(outline, spline.reshape(_GRID, _GRID, -1).astype(np.float32))


def _principal_axes(samples: Floats, count: int) -> Floats:
    """Leading axes of centred samples, halfway to whitened, scaled to give a mean variance of 1."""
    variances, axes = np.linalg.eigh(samples.T @ samples / len(samples))
    spreads = np.sqrt(np.maximum(variances[-count:], 1e-6 * variances[-1]))
    return (axes[:, -count:] / np.sqrt(spreads * spreads.mean())).astype(np.float32)


def _filters(samples: Floats, count: int, random: np.random.Generator) -> Floats:
    """Spherical k-means on whitened patches. Each centre gives two filters of unit response, one for each sign."""
    variances, axes = np.linalg.eigh(samples.T @ samples / len(samples))
    whitening = axes / np.sqrt(variances + _PATCH_NOISE)
    white = samples @ whitening
    centres = random.standard_normal((PATCH**2, count), np.float32)
    for _ in range(10):
        responses = white @ (centres / np.linalg.norm(centres, axis=0))
        strengths = abs(responses)
        centres += white.T @ (responses * (strengths == strengths.max(1, keepdims=True)))
    filters = whitening @ centres / (white @ centres).std(0)
    return np.hstack([filters, -filters])


def _texture(faces: Sequence[Floats], scale: _Scale, random: np.random.Generator) -> TextureDescriptor:
    samples = [random.choice(patches(face, scale.size).reshape(-1, PATCH**2), _PATCHES_PER_FACE) for face in faces]
    bank = FilterBank(scale.size, _CELLS, _filters(np.vstack(samples), scale.centres, random))
    pooled = np.vstack([bank.pool(face) for face in faces])
    mean = pooled.mean(0)
    return TextureDescriptor(bank, Projection(mean, scale.gain * _principal_axes(np.vstack(pooled - mean), scale.axes)))


def learn_describer(views: Sequence[tuple[Portrait, Landmarks]], random: np.random.Generator) -> Describer:
    """The estimator's feature extractor, learned from unlabelled faces."""
    mean_face = _mean_face([landmarks for _, landmarks in views])
    proportions = np.vstack([mean_face.proportions(landmarks) for _, landmarks in views])
    mean, spread = proportions.mean(0), proportions.std(0)
    shape = Projection(
        mean, _SHAPE_GAIN * _principal_axes((proportions - mean) / spread, _SHAPE_AXES) / spread[:, None]
    )
    faces = [mean_face.warp(*view) for view in views]
    return Describer(mean_face, shape, _texture(faces, _COARSE, random), _texture(faces, _FINE, random))
