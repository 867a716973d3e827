"""Dyeing a head's hair, by a small network. docs/training.md tells how it learns.

The network works on a coarse picture, and draws no pixel itself. It says how much of each place is hair, and how to mix
the new colour with the photo's own shading and strands and with made-up ones, so the result is as sharp as the photo.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import cv2
import numpy as np

from facetide.arrays import Floats, Span
from facetide.geometry.fields import ramp
from facetide.geometry.unet import Network
from facetide.io.archive import read_archive
from facetide.segmentation.colours import BLACK, levels_of, log_levels, luma_of_planes
from facetide.segmentation.filters import blur, local_mean, resized, touching, weighted_mean
from facetide.segmentation.hair import HeadOfHair

WEIGHTS = Path(__file__).with_name("hair.npz")
FORMAT = "facetide hair model", 1
OUTPUTS = (
    *("light", "more", "warm", "shaded", "locked", "combed", "clumped", "detailed"),
    *("glinting", "stranded", "grained", "keyed", "frayed", "ragged", "rim"),
)
"""The network's planes, as `mixed` uses them."""
SMOOTHING = np.array([1, 2, 1], np.float32) / 4
"""Takes out the pattern that the network's cells of four pixels leave."""
_STRAYING, _REACH = 0.08, (0.005, 0.06)
"""Face sizes by which the matte is blurred, and the levels of that between which the network comes to draw."""
_LOCAL, _LOCKS = 0.04, 2.5
"""The face sizes over which the hair's colour is averaged, and the coarse pixels within which a contrast is a lock."""
_WARMTH = 0.25
"""The share of the skin's hue that hair may take away from the skin. With more, it would come in pink patches."""
_LIKE_HAIR = 0.0, 0.3
"""By how much a pixel's colour is nearer to the hair's than to the skin's, as it comes to count as hair."""


@dataclass(frozen=True)
class _Holding:
    """Tuned bounds on the network's outputs. Widths are coarse pixels, and a Span is where a ramp is 0 and 1."""

    least: float = -0.1  # of `more`, on sure hair
    thin: int = 9  # the width of a sideburn
    face: Span = 0.1, 0.03  # face sizes outside the face, as thin hair comes to be sure
    wisps: Span = 0.05, 0.4  # of such hair
    faded: float = 0.6  # their contrast with the skin is no detail to keep
    darker: float = 0.3  # and they are left paler than the rest
    hairline: float = 4  # the width over which it may shade the skin
    off_hair: Span = 0.35, 0.02  # of the matte so blurred
    like_skin: Span = 0.8, 0.55  # of the unlikeness to skin
    combed: float = 0.4
    stranded: float = 0.6


_HOLDING = _Holding()


@dataclass(frozen=True)
class HairModel:
    """What was learned of hair."""

    network: Network
    scalp: Floats
    """An atlas of the share of young men who have hair at each place."""


@cache
def bundled() -> HairModel:
    """The model that comes with the package."""
    return read_archive(HairModel, WEIGHTS, *FORMAT)


@dataclass(frozen=True)
class Exposure:
    """The sRGB that some things have in one photo, and the photo's fine pixels of blur."""

    black: Floats
    white: Floats
    """That of well-lit grey hair."""
    skin: Floats
    hair: Floats
    softness: float

    @staticmethod
    def of(head: HeadOfHair) -> "Exposure":
        """The exposure round a head."""
        coarse, lighting = head.closeup.coarse, head.lighting
        white = lighting.neutral(np.full((1, 1), lighting.white_hair, np.float32))[:, 0, 0].clip(8)
        black = np.minimum(np.percentile(coarse[:, ::3, ::3], 1, (1, 2)), white / 2).astype(np.float32)
        hair = levels_of(np.array([weighted_mean(plane, head.core) for plane in log_levels(coarse)], np.float32))
        return Exposure(black, white, lighting.complexion, hair, head.softness * 2 / head.closeup.zoom)

    @property
    def shade(self) -> Floats:
        """The hair's colour on a scale from black to white, which holds from one photo to another."""
        return (self.hair - self.black) / (self.white - self.black)

    def colour_of(self, shade: Floats) -> Floats:
        """The sRGB that hair of a shade has here."""
        return (self.black + (self.white - self.black) * shade).clip(4, 240).astype(np.float32)


@dataclass(frozen=True)
class HairView:
    """A head, or a part of one, as the network sees it. Each array is a stack of planes."""

    picture: Floats
    """Fine sRGB."""
    noise: Floats
    """Fine made-up strands and grain."""
    mattes: Floats
    """The hair, its core, the skin and the person. These and the rest are coarse."""
    places: Floats
    """Where the network may draw, the distances outside the face and below the ears, the beard, and made-up locks."""
    colours: Floats
    """The log colours that the hair and the skin have nearby."""
    exposure: Exposure

    @staticmethod
    def of(head: HeadOfHair) -> "HairView":
        """The view of a head."""
        closeup, layout, strands, hair = head.closeup, head.layout, head.strands, head.hair
        reach = ramp(head.blurred(hair, _STRAYING), *_REACH) * head.allowed
        return HairView(
            closeup.fine,
            np.array([strands.hairs, head.grain]),
            np.array([hair, head.core, head.skin, head.person]),
            np.array([reach, layout.outside, layout.below_ears, head.beard, strands.locks]),
            np.vstack(
                [local_mean(log_levels(closeup.coarse), head.core, _LOCAL * closeup.size), log_levels(head.bare)]
            ),
            Exposure.of(head),
        )

    @cached_property
    def _logs(self) -> Floats:
        return log_levels(resized(self.picture, self.mattes.shape))

    @cached_property
    def unlikeness(self) -> list[Floats]:
        """From 0 to 1: how far each coarse pixel's colour is from the hair's, and from the skin's."""
        return [np.tanh(np.linalg.norm(_tones(self._logs - one), axis=0) / 1.5) for one in np.split(self.colours, 2)]

    def mended(self, doubts: Floats) -> "HairView":
        """This view with more hair: whatever has its colour, in places where the matte often misses some."""
        (off_hair, off_skin), mattes = self.unlikeness, self.mattes.copy()
        missed = doubts * self.places[0] * ramp(off_skin - off_hair, *_LIKE_HAIR)
        hair = np.maximum(mattes[0], cv2.medianBlur(missed.astype(np.float32), 3))  # or it would take in age spots
        mattes[0] = np.where(touching(hair > 0.1, mattes[0] > 0.5), hair, mattes[0])  # a mole does not reach the hair
        return replace(self, mattes=mattes)

    @property
    def detail(self) -> Floats:
        """The log lightness that is too fine for the coarse planes."""
        return self.fine_guides[3]

    @cached_property
    def fine_guides(self) -> list[Floats]:
        """The picture, its finest detail, how unlike the hair's its lightness is and by how many levels, and noise."""
        levels, nearby = luma_of_planes(self.picture), luma_of_planes(self.colours[:3])
        light, fine = log_levels(levels), partial(resized, shape=levels.shape)
        detail, unlike = light - fine(resized(light, nearby.shape)), np.tanh(abs(light - fine(nearby)))
        unlike -= fine(blur(resized(unlike, nearby.shape), _LOCKS))
        return [*self.picture, 0.3 * np.tanh(detail / 0.3), unlike, levels - fine(levels_of(nearby)), *self.noise]

    def coarse_guides(self, colour: Floats) -> list[Floats]:
        """The new log colour, the way to the skin's hue, shading, own and made-up locks, the matte and its reach."""
        light, nearby, (hair, core, skin, _) = luma_of_planes(self._logs), luma_of_planes(self.colours[:3]), self.mattes
        broad, (reach, *_, locks) = blur(light, _LOCKS), self.places
        shading = nearby - luma_of_planes(log_levels(self.exposure.hair)) + np.tanh(broad - nearby) * core
        new = np.ones_like(hair) * log_levels(colour)[:, None, None]
        to_skin = self.colours[3:] - new
        to_skin = (to_skin - luma_of_planes(to_skin)) * (_WARMTH + (1 - _WARMTH) * ramp(blur(skin, _LOCKS), 0, 0.4))
        return [*new, *to_skin, shading, np.tanh(2 * (light - broad)) / 2, locks, 2.5 * blur(locks, 2), hair, reach]

    def inputs(self, colour: Floats) -> Floats:
        """The network's planes, each of about unit range, for giving the hair a colour."""
        seen, nearby, (_, outside, below, beard, locks) = self.exposure, self.colours[:3], self.places
        white, logs = log_levels(seen.white), self._logs
        light, redness, yellowness = _tones(logs - white[:, None, None])
        roughness = np.sqrt(np.tanh(10 * resized(abs(self.detail), light.shape)))
        picture = [light + 0.7, 3 * (light - blur(light, _LOCKS)), redness, yellowness, 3 * roughness - 1]
        picture += [*(2 * np.array([*self.unlikeness, *self.mattes]) - 1), _tones(nearby - white[:, None, None])[0] + 1]
        layout = [np.tanh(3 * outside), np.tanh(2 * below), beard, locks]
        new, own, complexion = (_tones(log_levels(one) - white) for one in (colour, seen.hair, seen.skin))
        whole = [new[0] + 0.7, *new[1:], own[0] + 1, 2 * complexion[0], 2 * (white[1] - 5), seen.softness - 0.5]
        return np.array(picture + layout + [np.full_like(light, value) for value in whole], np.float32)

    def recoloured(self, colour: Floats) -> Floats:
        """The picture with hair of this sRGB colour."""
        inputs = self.inputs(colour)
        height, width = inputs.shape[1:]
        padded = np.pad(inputs.transpose(1, 2, 0), ((0, -height % 16), (0, -width % 16), (0, 0)), "edge")
        outputs = [cv2.sepFilter2D(one[:height, :width], -1, SMOOTHING, SMOOTHING) for one in bundled().network(padded)]
        guides, enlarged = self.coarse_guides(colour), partial(resized, shape=self.picture.shape)
        return np.array(mixed(self._held(outputs), guides, self.fine_guides, enlarged, np)[0])

    def _held(self, outputs: list[Floats]) -> list[Floats]:
        """The network's outputs, without the ways in which it evades its critics.

        It would leave a fringe or a wisp as it is, shade a forehead to soften the hairline, and use no made-up strands
        even where the photo shows none of its own.
        """
        tuned, (hair, core, skin, _), named = _HOLDING, self.mattes, dict(zip(OUTPUTS, outputs, strict=True))
        thin = cv2.morphologyEx(hair, cv2.MORPH_TOPHAT, np.ones((tuned.thin,) * 2)) * ramp(self.places[1], *tuned.face)
        wisps, more = ramp(cv2.dilate(thin, None), *tuned.wisps), named["more"]
        bare = ramp(blur(hair, tuned.hairline), *tuned.off_hair) * ramp(self.unlikeness[1], *tuned.like_skin)
        more -= bare * skin * (1 - wisps) * more.clip(0)
        more += np.maximum(core, thin) * (tuned.least - more).clip(0)
        named["detailed"] -= tuned.faded * wisps
        named["light"] -= tuned.darker * wisps
        named["combed"] += tuned.combed
        named["stranded"] += tuned.stranded
        return outputs


def _tones(logs: Floats) -> Floats:
    """The lightness, redness and yellowness of log colours, on scales at which each varies about as much."""
    return np.array([1.5 * luma_of_planes(logs), 5 * (logs[0] - logs[1]), 5 * (logs[1] - logs[2])])


def mixed(outputs: Any, coarse: Any, fine: Any, enlarged: Callable, library: ModuleType) -> tuple[list, Any]:
    """The new colour planes and their share of hair, from the guides and the network's outputs, for NumPy or PyTorch.

    Outputs of 0 give a plain recolouring, from which training starts. Their factors limit how far it can go from there.
    """
    light, more, warm, *gains = (library.tanh(output / 2) for output in outputs)
    shaded, locked, combed, clumped, detailed, glinting, stranded, grained, keyed, frayed, ragged, rim = gains
    colour, to_skin, (shading, locks, made_up, clumps, hair, reach) = coarse[:3], coarse[3:6], coarse[6:]
    *picture, detail, unlike, beyond, strands, grain = fine

    odds = 4 * (hair - 0.55) + 5 * more + (0.3 + 0.8 * ragged) * (made_up + clumps / 2)
    odds = enlarged(odds) + enlarged(8 * keyed - 1.5) * unlike + enlarged(0.8 + 1.4 * frayed) * strands
    share = (0.55 + 0.55 * library.tanh(odds)).clip(0, 1) * enlarged(reach)

    light = light + (0.6 + 0.8 * shaded) * shading + (0.8 + 1.6 * locked) * locks
    light = light + (0.08 + 0.2 * combed) * made_up + (0.04 + 0.2 * clumped) * clumps
    texture = enlarged(0.9 + 1.6 * detailed) * detail + enlarged(1.2 * glinting) * abs(detail)
    texture = texture + enlarged(0.14 + 0.3 * stranded) * strands + enlarged(0.04 + 0.2 * grained) * grain
    texture, warm = library.exp(texture), ((1 + warm) / 2) ** 3
    behind = (1 - share) * enlarged(0.7 + 1.5 * rim) * beyond - BLACK  # what shows through the hair at its edge
    news = (
        enlarged(library.exp(part + light + warm * hue)) * texture + behind
        for part, hue in zip(colour, to_skin, strict=True)
    )
    return [own + share * (new.clip(0, 255) - own) for own, new in zip(picture, news, strict=True)], share
