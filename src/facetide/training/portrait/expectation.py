"""Learning the average colours of each age and sex on the canvas, and what a smile or a light adds to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.linalg import eigh

from facetide.arrays import Floats
from facetide.geometry.fields import LUMA, fill, per_channel, ramp
from facetide.model.colour import luma, to_log, to_pixels
from facetide.portrait.frontal import FrontalFace
from facetide.portrait.relief import HALF, Expectation, departure, folded, lighting, unfolded
from facetide.portrait.zones import FaceZones
from facetide.training.aging.design import Design, by_sex_and_age

_PATTERNS, _BATCH = 12, 250


@dataclass(frozen=True)
class PackedFace:
    """A FrontalFace small enough to hold for a whole corpus."""

    face: FrontalFace
    """Without its pictures."""
    jpeg: np.ndarray
    seen: np.ndarray

    @staticmethod
    def of(face: FrontalFace) -> "PackedFace":
        jpeg = cv2.imencode(".jpg", to_pixels(face.logs)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 95])[1]
        seen = cv2.convertScaleAbs(
            cv2.resize(face.seen, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), alpha=255
        )
        return PackedFace(replace(face, logs=np.zeros(0), seen=np.zeros(0)), jpeg, seen)

    def unpacked(self) -> FrontalFace:
        logs = to_log(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR_RGB))
        return replace(self.face, logs=logs, seen=cv2.resize(self.seen / np.float32(255), logs.shape[1::-1]))


def _mean_face(faces: Sequence[PackedFace]) -> Floats:
    total, weight = np.zeros((HALF[0], 2 * HALF[1], 3), np.float32), np.zeros((HALF[0], 2 * HALF[1]), np.float32)
    for face in (packed.unpacked() for packed in faces):
        total += (face.logs - face.colours.skin) * per_channel(face.seen, total)
        weight += face.seen
    total, weight = total + total[:, ::-1], weight + weight[:, ::-1]
    return fill(total / per_channel(weight + 1e-3, total), ramp(weight / weight.max(), 0.02, 0.1))


def learn_expectation(
    faces: Sequence[PackedFace], design: Design, circumstances: Floats, zones: FaceZones
) -> Expectation:
    """The trend is from a regression with ancestry and source in it. Other effects are fitted to what it leaves."""
    mean = _mean_face(faces[:1500])
    causes = np.zeros((len(faces), circumstances.shape[1] + len(zones.lighting)), np.float32)
    causes[:, : circumstances.shape[1]] = circumstances
    columns = np.hstack([design.columns, causes])
    sums, seen = np.zeros((columns.shape[1], *HALF, 3), np.float32), np.zeros(HALF, np.float32)
    for start in range(0, len(faces), _BATCH):
        batch = []
        for number, packed in enumerate(faces[start : start + _BATCH], start):
            face = packed.unpacked()
            own, weight = departure(face.logs, face.seen, mean, zones)
            columns[number, -len(zones.lighting) :] = lighting(luma(own), weight, zones)
            own, weight = folded(own, weight)
            grey = per_channel(luma(own), own)
            batch.append((grey + (own - grey) * face.colourfulness).clip(-0.8, 0.8) * per_channel(weight, own))
            seen += weight / len(faces)
        sums += np.tensordot(columns[start : start + _BATCH].T, batch, 1)
    sums /= per_channel(np.maximum(seen, 0.3), sums[0])
    count, gram = design.columns.shape[1], columns.T.astype(float) @ columns
    solve = np.linalg.inv(gram[:count, :count] + design.penalty).astype(np.float32)
    trend = by_sex_and_age(np.tensordot(solve, sums[:count], 1))
    flat = trend.reshape(-1, trend[0, 0].size)
    weights = eigh(flat @ flat.T)[1][:, ::-1][:, :_PATTERNS].astype(np.float32)
    patterns = (weights.T @ flat).reshape(-1, *HALF, 3)
    # The light is measured beside the trend, so the trend's own share comes out of its columns.
    bright, ages = trend.reshape(-1, *HALF, 3) @ LUMA, len(flat)
    mix = np.eye(len(gram))[count:]
    mix[-len(zones.lighting) :, :ages] = -np.array([lighting(unfolded(half), zones.face, zones) for half in bright]).T
    left = np.tensordot(mix, sums @ LUMA, 1) - np.tensordot(mix @ gram[:, :ages], bright, 1)
    effects = np.tensordot(np.linalg.inv(mix @ gram @ mix.T + np.eye(len(mix))), left, 1).astype(np.float32)
    return Expectation(*map(_halved, (mean, patterns, weights.reshape(*trend.shape[:2], -1), effects)))


def _halved(values: Floats) -> Floats:
    return values.astype(np.float16).astype(np.float32)
