"""What a Change does to the colours round one head: its skin, hair and irises."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from facetide.appearance.balding import regrown, shows, thins, usual_hair_loss
from facetide.arrays import Floats, Pixels
from facetide.cores import both, shared_property
from facetide.fitting.photo import PhotoFit
from facetide.geometry.fields import blur, per_channel, resize
from facetide.model.change import Change
from facetide.model.template import Template
from facetide.rendering.baldness import Scalp
from facetide.rendering.crop import HeadCrop
from facetide.rendering.hair import UsualHair, hair_difference
from facetide.rendering.irises import keep_irises
from facetide.rendering.shaving import shave
from facetide.rendering.skin import SkinRenderer
from facetide.rendering.whiskers import with_whiskers
from facetide.segmentation.closeup import close_in
from facetide.segmentation.head import lay_out
from facetide.segmentation.lighting import Lighting, measure_lighting

_MOST_SQUEEZE, _DEEPENING = 0.3, 1.6
"""The share of area that counts at most, and the log depth that creases gain for each."""


@dataclass(frozen=True)
class Painter:
    """Computes the colour differences that changes make to one fitted picture."""

    template: Template
    crop: HeadCrop
    fit: PhotoFit
    """On the crop's cells."""
    vertices: Floats
    """Of the fitted face."""
    squeeze: Floats
    """(V,) the share of its area that its expression takes from the skin."""
    age: float
    protected: Pixels | None
    usual_hair: Callable[[], UsualHair]

    def difference(self, pixels: Pixels, change: Change, *, irises: bool) -> Floats:
        """The sRGB levels to add to the fit's pixels, in which other faces may have been changed since.

        With `irises`, those keep their size under the warp that is to follow.
        """
        skin, difference = both(
            lambda: self.skin.difference(pixels, self._deepened(change)), lambda: self._recoloured(change.hair_years)
        )
        box = self.skin.box.slices()
        if change.hair_years < 0:  # or a white sideburn would be darkened twice, and turn orange
            skin *= (1 + difference[box] / (pixels[box] + np.float32(1))).clip(0, 1)
        difference[box] += skin
        self._thin(difference, change.hair_loss)
        if change.shaving > 0 and self.fit.mattes.beard.any() and (hair := self.crop.hair) and hair.beard:
            box = hair.head.closeup.box
            average = self.skin.lit(change.shaven / change.shaving)[box]
            shave(difference[box], pixels[box], hair.beard, average, min(change.shaving, 1))
        if change.whiskers.any() and self.lighting:
            box, cover = self.skin.box.slices(), self.skin.cover(change.whiskers.clip(0))
            difference[box] = (
                with_whiskers(pixels[box] + difference[box], cover, self.fit, self.lighting, self.skin.shadow_colour)
                - pixels[box]
            )
        if irises and (change.growth or change.displacement.any()):
            keep_irises(difference, pixels, self.fit.landmarks, self.vertices, change)
        if self.protected is not None:
            difference *= per_channel(1 - self.protected / np.float32(255), difference)
        return difference

    def _deepened(self, change: Change) -> Change:
        if not change.relief.any():
            return change
        deepening = resize(self._deepening, change.relief.shape)
        return replace(change, relief=np.multiply(deepening, change.relief, out=deepening))

    def prepare(self, later: float) -> None:
        """Do the work that needs no change yet, for drawing the person at a later age."""
        both(lambda: self.skin.prepare(), lambda: self.crop.hair_between(self.age, later))

    def aged_hair(self, years: float, thinning: float = 0.0) -> Floats:
        """The sRGB levels that so many years and so much hair loss add to the hair."""
        difference = self._recoloured(years)
        self._thin(difference, thinning)
        return difference

    def _recoloured(self, years: float) -> Floats:
        later = self.age + years
        hair = self.crop.hair_between(self.age, later)
        return hair_difference(hair, self.age, later, self.fit.pixels.shape, self.usual_hair)

    def _thin(self, difference: Floats, thinning: float) -> None:
        """Add so much hair loss to a difference. Less than none gives a bald man his hair back."""
        loss = usual_hair_loss(self.age, self.crop.male)
        losses = loss, loss + thinning * (not self.fit.is_scanned)
        if thins(*losses) and (scalp := self._scalp):
            scalp.bare(difference[scalp.head.closeup.box], *losses)
        elif self.crop.male > 0.5 and (undone := regrown(*losses)) and (scalp := self._scalp) and shows(scalp.loss):
            from facetide.rendering.regrowth import Regrowth  # it loads the portrait's hairstyles

            assert self.crop.hair is not None
            part, share = difference[scalp.head.closeup.box], min(4 * undone, 1)
            regrowth = Regrowth(scalp, self.template, self.fit.view, self.usual_hair().coily)
            regrowth.add_to(part, self.crop.hair.dye(self.usual_hair).pigment, scalp.loss * (1 - undone), share)

    @shared_property
    def skin(self) -> SkinRenderer:
        return SkinRenderer.of(self.template, self.fit, self.crop.softness)

    @shared_property
    def _deepening(self) -> Floats:
        """The factor on creases: deeper where the expression squeezes the skin, and fainter where it stretches it."""
        squeeze = blur(self.template.to_atlas(self.squeeze.clip(-_MOST_SQUEEZE, _MOST_SQUEEZE), 128), 2)
        return np.exp(_DEEPENING * squeeze)

    @shared_property
    def lighting(self) -> Lighting | None:
        """How white would look beside this face. None if the photo misses the head."""
        fit = self.fit
        if (closeup := close_in(fit.pixels, fit.mattes, fit.landmarks)) is None:
            return None
        window = fit.mattes.window
        return measure_lighting(closeup, closeup.lay(window, lay_out(fit.landmarks, window).cheeks * fit.mattes.skin))

    @shared_property
    def _scalp(self) -> Scalp | None:
        hair = self.crop.hair
        return Scalp(hair.head, self.fit.scene, self.fit.pixels[hair.head.closeup.box]) if hair else None
