"""A fitted face cut to its head and made small, so that it redraws quickly without being fitted again."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facetide.api.photo import head_box
from facetide.api.sightings import Sighting
from facetide.api.subject import Subject
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import resize
from facetide.io.photo import read_photo

_MOST_HEIGHT = 520
"""Pixels: what a laptop's screen shows of each of two pictures."""


@dataclass(frozen=True)
class Miniature(Sighting):
    box: Box
    """In the whole photo."""
    small_fit: PhotoFit

    @cached_property
    def fit(self) -> PhotoFit:
        return self.small_fit


def miniature(sighting: Sighting) -> Miniature:
    fit, box = sighting.fit, head_box([sighting])
    box = box.with_cells(max(box.height / _MOST_HEIGHT, 1))
    shrink = float(box.cell.mean())

    def moved(points: np.ndarray) -> np.ndarray:
        """A third column is a depth or a radius."""
        return np.column_stack([box.from_photo(points[:, :2]), points[:, 2:] / shrink]).astype(np.float32)

    window = fit.mattes.window
    small = replace(
        fit,
        pixels=np.ascontiguousarray(resize(fit.pixels[box.slices()], box.shape)),
        landmarks=replace(fit.landmarks, points=moved(fit.landmarks.points), irises=moved(fit.landmarks.irises)),
        mattes=replace(
            fit.mattes, window=replace(window, centre=moved(window.centre[None])[0], side=window.side / shrink)
        ),
        scene=replace(fit.scene, centre=moved(fit.scene.centre[None])[0], scale=fit.scene.scale / shrink),
        view=replace(fit.view, points=moved(fit.view.points), scale=fit.view.scale / shrink),
    )
    return Miniature(sighting.model, read_photo(small.pixels), small.landmarks, [], sighting.name, box, small)


def miniature_subject(subject: Subject) -> Subject:
    small = [miniature(sighting) for sighting in subject.sightings]
    box, protected = small[0].box, subject.protected
    protected = None if protected is None else resize(protected[box.slices()], box.shape)
    return replace(subject, sightings=[*small], protected=protected)
