"""The edits in WebMorph's table of edits, as its cells spell them. Each changes a picture and its points alike."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.bundle import Model
from facetide.errors import UsageError
from facetide.geometry.frames import Similarity, similarity
from facetide.io.images.photo import Photo, read_photo
from facetide.io.images.raster import eight_bit
from facetide.landmarks.delineation import Delineation
from facetide.rendering.blend import symmetrical
from facetide.rendering.frame import Alignment, Colour, Delineated
from facetide.rendering.masks import Mask, masked
from facetide.settings.kinds import number_between, one_of
from facetide.stimuli.marked_photos import MarkedPhoto
from facetide.stimuli.stimuli import WHITE, parse_colour

_FRL = "0,1,496.98,825.688,853.02,825.688,1350,1800"
"""The Face Research Lab's alignment, which is WebMorph's default."""
_LONGEST_SIDE = 10_000
_MOST_BLUR = 30


@dataclass(frozen=True)
class Edited:
    """A picture, with its points if it has any so far. Many edits need none, and so no face."""

    photo: Photo
    shape: Delineation | None

    def delineated(self, model: Model) -> Delineated:
        """The picture with its points, which are looked for if it has none."""
        if self.shape is None:
            return MarkedPhoto(self.photo, None, "").delineated(model)
        return Delineated(self.photo, self.shape)

    @property
    def size(self) -> Floats:
        """Width and height."""
        return np.array(self.photo.pixels.shape[1::-1])

    def redrawn(self, draw: Callable[..., np.ndarray], shape: Delineation | None) -> "Edited":
        """The picture after a function has drawn its 8-bit colour anew, and likewise its alpha."""
        photo, alpha = read_photo(draw(self.photo.pixels)), self.photo.raster.alpha
        raster = replace(photo.raster, alpha=None if alpha is None else draw(eight_bit(alpha)))
        return Edited(replace(photo, name=self.photo.name, raster=raster), shape)


Edit = Callable[[Edited, Model], Edited]


def _whole(size: Floats) -> tuple[int, int]:
    width, height = (round(number_between(side, 1, _LONGEST_SIDE, "a side of the result")) for side in size.tolist())
    return width, height


def _placed(picture: Edited, place: Similarity, size: Floats, ground: Colour) -> Edited:
    frame = Alignment(*_whole(size))

    def cut(image: np.ndarray) -> np.ndarray:
        if image.ndim == 3:
            return frame.cut(read_photo(image), place, ground)
        return frame.window(place).cut(image, cv2.BORDER_CONSTANT)[: frame.height, : frame.width]

    return picture.redrawn(cut, picture.shape and picture.shape.placed(place))


def _align(numbers: Floats, ground: Colour, picture: Edited, model: Model) -> Edited:
    shape, (pair, goals, size) = picture.delineated(model).shape, np.split(numbers, [2, 6])
    if not np.isin(pair, range(len(shape.points))).all():
        raise UsageError(f"the points to align on are not in the template. Choose from 0 to {len(shape.points) - 1}.")
    points, goals = shape.points[pair.astype(int)], goals.reshape(2, 2)
    apart = all(np.ptp(ends, axis=0).any() for ends in (points, goals))
    place = similarity(points, goals) if apart else Similarity(1, np.eye(2), goals[0] - points[0])
    return _placed(Edited(picture.photo, shape), place, size, ground)


def _resize(amounts: Floats, in_pixels: bool, picture: Edited, _: Model) -> Edited:
    factors = amounts / (picture.size if in_pixels else 100)
    size = _whole(picture.size * np.nan_to_num(factors, nan=np.nanmax(factors)))
    factors = size / picture.size
    shape = picture.shape and picture.shape.mapped(lambda points: (points + 0.5) * factors - 0.5, factors.prod() ** 0.5)
    interpolation = cv2.INTER_AREA if factors.min() < 1 else cv2.INTER_CUBIC
    return picture.redrawn(partial(cv2.resize, dsize=size, interpolation=interpolation), shape)


def _rotate(degrees: Floats, ground: Colour, picture: Edited, _: Model) -> Edited:
    """Clockwise, on a ground that is large enough for its corners."""
    rotation = cv2.getRotationMatrix2D((0, 0), -degrees[0], 1)[:, :2]
    size = np.rint(np.abs(rotation) @ picture.size)
    return _placed(picture, Similarity(1, rotation, (size - 1 - rotation @ (picture.size - 1)) / 2), size, ground)


def _crop(added: Floats, ground: Colour, picture: Edited, _: Model) -> Edited:
    top, right, bottom, left = added.round()
    size = picture.size + np.array([left + right, top + bottom])
    return _placed(picture, Similarity(1, np.eye(2), np.array([left, top])), size, ground)


def _mask(mask: Mask, ground: Colour | None, picture: Edited, model: Model) -> Edited:
    shape = picture.delineated(model).shape
    return Edited(masked(picture.photo, shape, mask, ground or WHITE, ground is None), shape)


def _symmetrise(shape: bool, colour: bool, picture: Edited, model: Model) -> Edited:
    face = picture.redrawn(np.copy, picture.shape).delineated(model)
    result = symmetrical(face, model.morphable.template.mirror, shape, colour)
    return Edited(result.photo, result.shape)


def _mirror(picture: Edited, model: Model) -> Edited:
    shape = picture.shape and picture.shape.mirrored(picture.size[0], model.morphable.template.mirror)
    return picture.redrawn(partial(cv2.flip, flipCode=1), shape)


def _numbers_and_ground(text: str, count: int, example: str) -> tuple[Floats, Colour]:
    numbers, found, ground = text.partition("rgb")
    words = numbers.removesuffix(",").split(",")
    if len(words) != count:
        raise UsageError(f"{text!r} is not {count} numbers, and perhaps a colour. Write it like {example},rgb(0,0,0).")
    values = [number_between(word, -_LONGEST_SIDE, _LONGEST_SIDE, "a number") for word in words]
    return np.array(values), parse_colour(found + ground) if found else WHITE


def _parse_align(text: str) -> Edit:
    return partial(_align, *_numbers_and_ground(_FRL if text in ("default", "frl") else text, 8, _FRL))


def _parse_resize(text: str) -> Edit:
    sides = text.split(",") * (2 if re.fullmatch("[^,]*%", text) else 1)
    units = {re.sub(r"^\d+(\.\d+)?", "", side) for side in sides if side != "null"}
    if len(sides) != 2 or units not in ({"%"}, {"px"}):
        raise UsageError(f"{text!r} is not a size. Write it like 50%, 50%,25%, 300px,400px or null,400px.")
    amounts = [np.nan if side == "null" else number_between(side.rstrip("%px"), 0, 1e4, "a side") for side in sides]
    return partial(_resize, np.array(amounts), units == {"px"})


def _parse_mask(text: str) -> Edit:
    if not (match := re.fullmatch(r"\(([^()]+)\)(?:,(\d{1,2})(?:,(.+))?)?", text)):
        raise UsageError(
            f"{text!r} is not a mask. Write it like (face,neck,ears),0,rgb(0,0,0) or (face),5,transparent."
        )
    mask, passes = Mask.parse(match[1]), min(int(match[2] or 0), _MOST_BLUR)
    mask = replace(mask, softness=(mask.softness**2 + passes / 2) ** 0.5)  # passes of a 3 x 3 binomial filter
    return partial(_mask, mask, None if match[3] == "transparent" else parse_colour(match[3] or "white"))


def _parse_symmetry(text: str) -> Edit:
    parts = {one_of(word, ("shape", "color", "colour"), "what is made symmetric") for word in text.split(",")}
    return partial(_symmetrise, "shape" in parts, parts != {"shape"})


def _parse_mirror(text: str) -> Edit:
    one_of(text, ("true", "t", "1", "false"), "this")
    return _mirror


EDITS: dict[str, Callable[[str], Edit]] = {
    "align": _parse_align,
    "resize": _parse_resize,
    "rotate": lambda text: partial(_rotate, *_numbers_and_ground(text, 1, "90")),
    "crop": lambda text: partial(_crop, *_numbers_and_ground(text, 4, "-100,0,-100,0")),
    "mask": _parse_mask,
    "sym": _parse_symmetry,
    "mirror": _parse_mirror,
}
"""In their usual order, the parser of each kind of cell. It takes lower case without spaces."""
