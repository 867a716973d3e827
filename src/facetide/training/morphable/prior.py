"""A wide prior on shape and expression: the statistics of scanned adults and children, plus smooth freedom."""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist

from facetide.arrays import Floats, Indices
from facetide.geometry.fields import blur
from facetide.geometry.raster import sample
from facetide.geometry.surface import unit, vertex_normals
from facetide.landmarks import topology
from facetide.model.morphable import Basis, LandmarkErrors, MorphableModel
from facetide.model.template import ATLAS_MILLIMETRES, OPENINGS, Template
from facetide.training.morphable.children import Growth
from facetide.training.morphable.heads import Heads
from facetide.training.morphable.template import build_template

SYMMETRIC_MODES, ASYMMETRIC_MODES, EXPRESSION_MODES = 150, 20, 24
_FREEDOM = ((55, 1.4), (22, 0.7), (9, 0.45))
"""Width and standard deviation, in millimetres, of the smooth deformations that are added to the scans' own."""
_USUAL_STRENGTH = {
    "mouthSmile": 0.5, "jawOpen": 0.3, "eyeBlink": 0.25, "mouthUpperUp": 0.2, "mouthLowerDown": 0.2,
    "browInnerUp": 0.12, "browOuterUp": 0.12, "browDown": 0.12, "eyeSquint": 0.15, "cheekSquint": 0.15,
    "mouthPucker": 0.12, "mouthStretch": 0.15, "eyeWide": 0.12, "jawForward": 0.01,
}  # fmt: skip
"""Standard deviations in portraits. Other movements are rare, and would otherwise pass for the shape of a face."""
_LASTING = "eyeBlink", "eyeSquint", "eyeWide", "browDown", "browInnerUp", "browOuterUp", "mouthFrown", "mouthRoll"
_LASTING_STRENGTH = 0.15
"""Movements that some faces have at rest, and by how much. The scans' registration evened out lids, brows and lips."""
_RARE_STRENGTH = 0.05
_ONE_SIDED = 0.25
"""How strong a movement of one side is, beside the same movement of both."""


def mirrored(template: Template, fields: Floats) -> Floats:
    """The mirror image of (..., V, 3) vertices or offsets."""
    return fields[..., template.mirror, :] * np.array([-1, 1, 1], np.float32)


def principal_axes(fields: Floats, weights: Floats, count: int) -> Floats:
    """The (count, N) orthonormal mixes of N fields, (N, V, 3), that keep most of their weighted variance."""
    flat = (fields * np.sqrt(weights)[:, None]).reshape(len(fields), -1).astype(np.float32)
    axes = eigh(flat @ flat.T, subset_by_index=(len(flat) - count, len(flat) - 1))[1].T[::-1]
    return axes * np.sign(axes[np.arange(count), np.abs(axes).argmax(1)])[:, None]


def importance(template: Template) -> Floats:
    """Vertex weights under which principal components describe the face before the skull and neck."""
    return template.face + 0.03


def shape_importance(model: MorphableModel) -> Floats:
    """Likewise for shape, with more weight on what a photo measures: the landmarks, ears and neck."""
    weights = importance(model.template)
    weights[: topology.COUNT] += 4
    weights[model.outline] += 0.1
    return weights


def _principal(fields: Floats, weights: Floats, count: int) -> Floats:
    return np.tensordot(principal_axes(fields, weights, count), fields, 1)


def _smooth_fields(template: Template) -> Floats:
    """Fields whose sum of squares is a Gaussian process over the skin, with less freedom in depth."""
    places = template.uv * ATLAS_MILLIMETRES
    fields = []
    for width, deviation in _FREEDOM:
        grid = np.mgrid[ATLAS_MILLIMETRES / 2 : 0 : -width, 0:ATLAS_MILLIMETRES:width].reshape(2, -1).T
        grid = grid[cdist(grid, places[: topology.COUNT]).min(1) < 0.7 * width]
        bumps = deviation * np.exp(-cdist(grid, places, "sqeuclidean") / width**2)
        fields += [bumps[..., None] * axis for axis in np.diag([1, 1, 0.4])]
    return np.sqrt(2) * np.concatenate(fields).astype(np.float32)


def _expression_mixes(names: list[str]) -> Floats:
    """Rows that say how the named movements vary together in portraits."""
    stems = [name.split("_")[0] for name in names]
    both = np.array([[stem == other for other in stems] for stem in dict.fromkeys(stems)], float)
    strengths = np.array([_USUAL_STRENGTH.get(stem, _RARE_STRENGTH) for stem in stems])
    return np.vstack([both, _ONE_SIDED * np.eye(len(names))]) * strengths


def normal_basis(geometry: Basis, template: Template, samples: Indices) -> Basis:
    """The normals at the samples, to first order in the coefficients."""
    rest = vertex_normals(geometry.mean, template.triangles)[samples]
    step = 0.1
    moved = [
        vertex_normals(geometry.mean + step * mode, template.triangles)[samples]
        for mode in np.moveaxis(geometry.modes, 2, 0)
    ]
    return Basis(rest, (np.stack(moved, 2) - rest[..., None]) / step)


def _samples(template: Template, mean: Floats) -> Indices:
    """Every second vertex of the smooth skin that faces the front: no creases, and no rims of eyes and teeth."""
    openings = sample(template.region(OPENINGS, 512, grow=1.0), template.texels(512))
    normals = vertex_normals(mean, template.triangles)
    around = sample(blur(template.to_atlas(normals, 512), 4), template.texels(512))
    forward = (normals[:, 2] > 0) & ((normals * unit(around)).sum(1) > 0.96)
    usable = np.flatnonzero((template.face > 0.3) & (openings < 0.5) & forward & (mean[:, 0] > -0.01))
    return np.union1d(usable[::2], template.mirror[usable[::2]]).astype(np.int32)


def adult_prior(heads: Heads) -> MorphableModel:
    """The scanned adults' own shapes and expressions on our template, with no albedo yet."""
    template, resample = build_template(heads)
    mean = (resample @ heads.mean).astype(np.float32)
    identity, movements = (
        np.array([resample @ f for f in fields], np.float32) for fields in (heads.identity, heads.expression)
    )
    mixes = np.tensordot(_expression_mixes(heads.expression_names), movements, 1)
    expression = _principal(mixes, importance(template), EXPRESSION_MODES)
    geometry = Basis(mean, np.ascontiguousarray(np.moveaxis(np.concatenate([identity, expression]), 0, 2), np.float32))
    named = np.linalg.lstsq(expression.reshape(len(expression), -1).T, movements.reshape(len(movements), -1).T)[0].T
    samples = _samples(template, mean)
    return MorphableModel(
        template,
        geometry,
        len(identity),
        Basis(np.zeros_like(mean), np.zeros((*mean.shape, 0), np.float32)),
        LandmarkErrors(np.zeros((topology.COUNT, 3, 7), np.float32), np.zeros((topology.COUNT, 3, 0), np.float32)),
        samples,
        normal_basis(geometry, template, samples),
        tuple(heads.expression_names),
        named.astype(np.float32),
    )


def widened(adults: MorphableModel, growth: Growth | None) -> MorphableModel:
    """The prior that can fit anybody. Its shape modes are the symmetric ones, then the asymmetric."""
    template, weights = adults.template, shape_importance(adults)
    identity, expression = np.split(np.moveaxis(adults.geometry.modes, 2, 0), [adults.shape_size])
    resting = adults.named_expressions[[name.startswith(_LASTING) for name in adults.expression_names]]
    added = [_smooth_fields(template), np.sqrt(2) * _LASTING_STRENGTH * np.tensordot(resting, expression, 1)]
    if growth is not None:
        added.append(np.concatenate(growth.offsets) / np.sqrt(growth.log_sizes.size))
    fields = np.concatenate([identity, *added], dtype=np.float32)
    symmetric = (fields + mirrored(template, fields)) / 2
    lopsided = np.concatenate([identity - symmetric[: len(identity)], 0.3 * (fields - symmetric)[len(identity) :]])
    modes = _principal(symmetric, weights, SYMMETRIC_MODES), _principal(lopsided, weights, ASYMMETRIC_MODES), expression
    geometry = Basis(adults.geometry.mean, np.ascontiguousarray(np.moveaxis(np.concatenate(modes), 0, 2), np.float32))
    normals = normal_basis(geometry, template, adults.samples)
    return replace(adults, geometry=geometry, shape_size=SYMMETRIC_MODES + ASYMMETRIC_MODES, sample_normals=normals)
