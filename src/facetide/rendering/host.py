"""Drawing a face into another person's photo, with that photo's pose and light."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.fitting.photo import PhotoFit
from facetide.fitting.texture import View, completed, known_skin
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, per_channel, pixel_grid, ramp, resize
from facetide.geometry.flow import stretched
from facetide.geometry.frames import Window, similarity
from facetide.geometry.raster import sample
from facetide.io.images.photo import Photo
from facetide.model.colour import from_log, luma, to_log, with_colourfulness
from facetide.model.face import Face
from facetide.model.morphable import MorphableModel
from facetide.model.zones import zones_of
from facetide.rendering.matching import matched, seamless, softened
from facetide.rendering.model import atlas_places, draw_head, from_atlas
from facetide.rendering.reduced import reduced
from facetide.rendering.warp import CELL, flow_to, interpolation_at, reach_of

_ZONE_SIZE = 256
_FINEST = 0.25
"""Millimetres; the face is drawn no finer than this."""
_GRAIN_WIDTH = 0.7
"""Millimetres."""
_SKIN_HUE = np.array([0.09, -0.025, -0.1], np.float32)
"""How much redder skin is than eyes and teeth, in log colour."""


@dataclass(frozen=True)
class Host:
    model: MorphableModel
    photo: Photo
    fit: PhotoFit

    def render(self, face: Face) -> Photo:
        """The host's photo with this face."""
        model, fit, scale = self.model, self.fit, self.fit.scene.scale
        view, box = View.of(model.template, self._grafted(face), fit.scene), reach_of(fit).with_cells(CELL * scale)
        flow = flow_to(model, fit, view.points, box)
        photo = self.photo.warped(box, flow, interpolation_at(scale))
        head = Box.around(view.points[:, :2], 2, box).with_cells(max(1, _FINEST * scale))
        bare = _moved_matte(fit.mattes.bare, fit.mattes.window, head, box, flow)
        drawn, cover = self._drawn(face, view, head, to_log(reduced(photo.pixels, head)), bare)
        return photo.overlaid(head, from_log(drawn), cover)

    def _grafted(self, face: Face) -> Floats:
        """The subject's face and jaw, on the host's skull and neck, which the hair and collar belong to."""
        template = self.model.template
        host, subject = self.fit.face.vertices(self.model), face.vertices(self.model)
        zones, texels = zones_of(template, _ZONE_SIZE), template.texels(_ZONE_SIZE)
        subject = similarity(subject, host, template.face + 0.2 * sample(zones.bands[0], texels))(subject)
        own = ramp(sample(zones.blurred(zones.face, 10), texels), 0.02, 0.55)
        return (host + own[:, None] * (subject - host)).astype(np.float32)

    def _drawn(self, face: Face, view: View, box: Box, host: Floats, bare: Floats) -> tuple[Floats, Floats]:
        """The face's log colour, matched to the host's, and how far it covers each cell."""
        template, millimetre = self.model.template, view.scale / float(box.cell[0])
        zones = zones_of(template, _ZONE_SIZE)
        places, facing = atlas_places(template, view, box)
        # The edge of the subject's fringe would show as a line across the host's forehead.
        known = resize(known_skin(face.texture), zones.face.shape)
        known = known + (cv2.erode(known, np.ones((9, 9))) - known) * zones.bands[0] * (1 - zones.brows)
        known = np.maximum(known, zones.features)
        wanted = from_atlas(zones.face * ramp(zones.blurred(known, 2.5), 0.4, 0.95), places)
        cover = wanted * blur(ramp(facing, 0.1, 0.4), millimetre) ** 2 * bare
        plain = from_atlas(zones.plain_skin, places)

        drawn, _ = draw_head(template, view, self._albedo(face), box)
        drawn = matched(drawn, host, cover, cover * plain + np.float32(1e-5), millimetre, self.fit.face.colourfulness)
        drawn = softened(drawn, host, cover * plain, from_atlas(zones.eyes, places), millimetre)
        drawn = seamless(drawn, host, wanted, bare * plain * ramp(facing, 0.1, 0.3), millimetre)
        # A soft snapshot in a sharp photo looks pasted on, unless its skin gets that photo's grain.
        own, theirs = (luma(logs - blur(logs, _GRAIN_WIDTH * millimetre)).clip(-0.04, 0.04) for logs in (drawn, host))
        lacking = np.sqrt(max(1 - np.vdot(own**2, cover * plain) / (np.vdot(theirs**2, cover * plain) + 1e-9), 0))
        return drawn + per_channel(theirs * plain * float(lacking) ** 2, drawn), cover

    def _albedo(self, face: Face) -> Floats:
        """Where the subject's photo was grey, lips and cheeks get the usual hues, and eyes and teeth stay neutral."""
        albedo, template = completed(self.model, face, bare=True), self.model.template
        usual = template.to_atlas(self.model.albedo.mean, _ZONE_SIZE)
        usual -= (usual + _SKIN_HUE) * per_channel(zones_of(template, _ZONE_SIZE).openings, usual)
        return albedo + (1 - face.colourfulness) * resize(usual - with_colourfulness(usual, 0), albedo.shape)


def _moved_matte(matte: Floats, window: Window, grid: Box, flow_grid: Box, flow: Floats) -> Floats:
    """A matte that covers a window, on a grid of the warped photo."""
    in_box = stretched(
        pixel_grid(grid.shape), grid.cell, np.array([grid.left - flow_grid.left, grid.top - flow_grid.top])
    )
    sources = cv2.add(in_box + sample(flow, stretched(in_box, 1 / flow_grid.cell)), (flow_grid.left, flow_grid.top))
    return sample(matte, cv2.transform(sources, cv2.invertAffineTransform(window.matrix)), cv2.BORDER_CONSTANT)
