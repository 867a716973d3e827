"""Named parts of the face, as soft masks on the canvas."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.portrait import outlines
from facetide.portrait.canvas import FACE_BOX, SKIN_BOX, Canvas, millimetre_grid, region, spot

LIGHTING_SPOTS = (0, -38, 14), (0, 100, 10), (56, 40, 9)
"""The `spot`s whose brightness tells the light: forehead, chin and the sides."""


@dataclass(frozen=True)
class FaceZones:
    """Soft masks on the FACE_BOX."""

    shape: Floats

    def _region(self, outline: list[Floats], grow: float, feather: float) -> Floats:
        return region(outline, grow, feather, FACE_BOX)

    @cached_property
    def face(self) -> Floats:
        """Clear of the outline and the hairline, which few photos show as the canvas does."""
        return self._region(outlines.face(self.shape), -6, 4) * ramp(millimetre_grid(FACE_BOX)[1], -68, -48)

    @cached_property
    def inner(self) -> Floats:
        """The face without its eyeballs, fading out gently."""
        fading = self._region(outlines.face(self.shape), -9, 7) * ramp(millimetre_grid(FACE_BOX)[1], -66, -36)
        return fading * (1 - self.openings)

    def part(self, name: str) -> Floats:
        """The eyes, the nose, the mouth or the jaw, wide and soft."""
        if name == "jaw":
            return ramp(millimetre_grid(FACE_BOX)[1], 35, 75) * (1 - self.part("mouth"))
        parts = {"eyes": (outlines.eyes, outlines.brows), "nose": (outlines.nose,), "mouth": (outlines.lips,)}[name]
        return self._region([outline for part in parts for outline in part(self.shape)], 8, 6)

    @cached_property
    def openings(self) -> Floats:
        """The eyeballs, whose gaze is an accident of the photo."""
        return self._region(outlines.eyes(self.shape), -0.7, 0.7)

    @cached_property
    def clear_of_openings(self) -> Floats:
        """0 on the eyes' rims and where lips part, which show whites and teeth if a mark is a little off."""
        return 1 - np.maximum(
            self._region(outlines.eyes(self.shape), 0.5, 0.8), self._region(outlines.mouth(self.shape), 1.5, 1.2)
        )

    @cached_property
    def below_forehead(self) -> Floats:
        """0 above the brows, where a photo shows fringes and frowns, and nothing that lasts."""
        across, down = millimetre_grid(FACE_BOX)
        brow = self.shape[[77, 78, 79, 80, 81, 82]]
        height = np.interp(np.abs(across), brow[1:, 0], brow[1:, 1]) - down
        between = ramp(np.abs(across), 20, 6)  # where no brow hides the edge, it is long
        return ramp((height - 4.3 + 8 * between) / (2.8 + 11 * between), 1, -1).astype(np.float32)

    @cached_property
    def brows(self) -> Floats:
        return self._region(outlines.brows(self.shape), 2, 3)

    @cached_property
    def lips(self) -> Floats:
        return self._region(outlines.lips(self.shape), 0, 1.5)

    @cached_property
    def features(self) -> Floats:
        """The brows, eyes, nose and lips, with the skin close to them."""
        return self._region(outlines.features(self.shape), 6, 4)

    @cached_property
    def plain(self) -> Floats:
        """The cheeks and chin, and the skin round the lips."""
        muzzle = ramp(millimetre_grid(FACE_BOX)[1], 38, 50) * (1 - self._region(outlines.lips(self.shape), 1, 2))
        return np.maximum(muzzle * (1 - self.nostrils), 1 - self.features)

    @cached_property
    def lids(self) -> Floats:
        """The eyes, with their lids and the folds above and below."""
        return self._region(outlines.eyes(self.shape), 6, 2.5)

    @cached_property
    def nostrils(self) -> Floats:
        """The nose's tip, wings and nostrils."""
        return self._region(outlines.nose(self.shape), 2, 2.5) * ramp(millimetre_grid(FACE_BOX)[1], 20, 30)

    @cached_property
    def rims(self) -> Floats:
        """The rims of the eyes, the nostrils and the lips, whose edges must lie where the marks do."""
        eyes, lips = self._region(outlines.eyes(self.shape), 1.6, 1.4), self._region(outlines.lips(self.shape), 2, 2)
        return np.max([eyes, 0.75 * self.nostrils, lips], 0)

    @cached_property
    def close_features(self) -> Floats:
        """The brows, eyes and nostrils, with the lids' folds and no more."""
        return np.max([self.lids, self.nostrils, self._region(outlines.brows(self.shape), 2, 2.5)], 0)

    @cached_property
    def lighting(self) -> Floats:
        """(3, H, W) the LIGHTING_SPOTS."""
        return np.array([spot(FACE_BOX, *at) for at in LIGHTING_SPOTS])

    @cached_property
    def telling(self) -> Floats:
        """Where light and dark tell of the person. On the forehead and at the outline they tell of hair and lamps."""
        return self._region(outlines.face(self.shape), -9, 7) * ramp(millimetre_grid(FACE_BOX)[1], -48, -24)


@lru_cache(2)
def zones_of(canvas: Canvas) -> FaceZones:
    """The canvas's zones on the FACE_BOX, each of which is drawn once."""
    return FaceZones(canvas.shape)


@dataclass(frozen=True)
class SkinZones:
    """Soft masks on the SKIN_BOX."""

    shape: Floats

    @cached_property
    def whole_face(self) -> Floats:
        """Within the outline, fading out toward the hairline."""
        return region(outlines.face(self.shape), -5, 5, SKIN_BOX) * ramp(millimetre_grid(SKIN_BOX)[1], -70, -50)

    @cached_property
    def plain_skin(self) -> Floats:
        """All but the features."""
        return 1 - region(outlines.features(self.shape), 3.5, 1.5, SKIN_BOX)


@lru_cache(2)
def skin_zones_of(canvas: Canvas) -> SkinZones:
    """The canvas's zones on the SKIN_BOX, each of which is drawn once."""
    return SkinZones(canvas.shape)
