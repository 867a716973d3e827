"""Drawing a face into another person's photo, with that photo's pose and light."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.fitting.photo import PhotoFit
from facetide.fitting.texture import View, completed, known_skin
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, fill, like, ramp, resize, weighted_blur
from facetide.geometry.frames import similarity
from facetide.geometry.raster import sample
from facetide.io.photo import Photo
from facetide.model.colour import from_log, luma, to_log, with_colourfulness
from facetide.model.face import Face
from facetide.model.morphable import MorphableModel
from facetide.model.zones import zones_of
from facetide.rendering.model import atlas_places, draw_head, from_atlas
from facetide.rendering.warp import flow_to, reach_of, warped

_ZONE_SIZE = 256
_FINEST = 0.25
"""Millimetres; the face is drawn no finer than this."""
_LIGHT_WIDTH, _SEAM_WIDTH = 16.0, 3.0
"""Millimetres over which the face takes on the host's colour: everywhere, and where it meets the host's skin."""
_SHARP = 2.5
"""Pixels per millimetre from which a subject's photo has a grain of its own."""


@dataclass(frozen=True)
class Host:
    model: MorphableModel
    photo: Photo
    fit: PhotoFit

    def render(self, face: Face, sharpness: float) -> Photo:
        """The host's photo with this face, whose texture came from `sharpness` pixels per millimetre."""
        model, fit, box = self.model, self.fit, reach_of(self.fit)
        view = View.of(model.template, self._grafted(face), fit.scene)
        flow = flow_to(model, fit, view.points, box)
        patch = warped(fit.pixels[box.slices()].astype(np.float32), flow)
        head = Box.around(view.points[:, :2], 2, box).with_cells(max(1, _FINEST * fit.scene.scale))
        bare = warped(box.view(fit.mattes.skin * (1 - fit.mattes.glasses), fit.mattes.window), flow)
        part = head.slices(box)
        host = to_log(resize(patch[part], head.shape).clip(0))
        drawn, cover = self._drawn(face, view, head, host, resize(bare[part], head.shape).clip(0, 1), sharpness)
        patch[part] += (resize(from_log(drawn), patch[part].shape) - patch[part]) * like(
            resize(cover, patch[part].shape), patch
        )
        return self.photo.edited(patch, box.left, box.top, flow)

    def _grafted(self, face: Face) -> Floats:
        """The subject's face and jaw, on the host's skull and neck, which the hair and collar belong to."""
        template = self.model.template
        host, subject = self.fit.face.vertices(self.model), face.vertices(self.model)
        zones, texels = zones_of(template, _ZONE_SIZE), template.texels(_ZONE_SIZE)
        subject = similarity(subject, host, template.face + 0.2 * sample(zones.storeys[0], texels))(subject)
        own = ramp(sample(zones.blurred(zones.face, 10), texels), 0.02, 0.55)
        return (host + own[:, None] * (subject - host)).astype(np.float32)

    def _drawn(
        self, face: Face, view: View, box: Box, host: Floats, bare: Floats, sharpness: float
    ) -> tuple[Floats, Floats]:
        """The face's log colour, matched to the host's, and how far it covers each cell."""
        template, millimetre = self.model.template, view.scale / float(box.cell[0])
        zones = zones_of(template, _ZONE_SIZE)
        places, facing = atlas_places(template, view, box)
        known = np.maximum(resize(known_skin(face.texture), zones.face.shape), zones.features)
        wanted = from_atlas(zones.face * ramp(zones.blurred(known, 2.5), 0.4, 0.95), places)
        cover = wanted * blur(ramp(facing, 0.1, 0.4), millimetre) ** 2 * bare
        plain = cover * from_atlas(zones.plain_skin, places) + np.float32(1e-5)

        drawn, _ = draw_head(template, view, completed(self.model, face, bare=True), box)
        # Where either photo is grey, only the host can say what colour anything is.
        hue = min(face.colourfulness, self.fit.face.colourfulness)
        tint = host - with_colourfulness(host, 0)
        drawn = with_colourfulness(drawn, hue) + (1 - hue) * blur(tint, millimetre)
        drawn += weighted_blur(host - drawn, plain, _LIGHT_WIDTH * millimetre)
        seam = (
            bare
            * ramp(wanted, 0.95, 0.6)
            * ramp(wanted, 0, 0.2)
            * ramp(facing, 0.1, 0.3)
            * from_atlas(zones.plain_skin, places)
        )
        step = fill(weighted_blur(host - drawn, seam, _SEAM_WIDTH * millimetre), 0.5 * seam)
        drawn += step * like(ramp(blur(wanted, 9 * millimetre), 1, 0.6), step)

        grain = luma(host - blur(host, 0.6 * millimetre)).clip(-0.03, 0.03)
        return drawn + like(grain * plain * float(ramp(sharpness, _SHARP, _SHARP / 3)), drawn), cover
