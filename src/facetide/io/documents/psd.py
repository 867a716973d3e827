"""A picture's steps as Photoshop layers, which can be hidden or faded one by one."""

from functools import reduce
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageCms

from facetide.arrays import Pixels
from facetide.errors import FacetideError
from facetide.io.files import AnyPath, writing
from facetide.io.provenance import xmp_packet

_LONGEST_SIDE = 30_000


def write_layers(steps: dict[str, Pixels], path: AnyPath, description: str) -> None:
    """Write a picture's steps as layers that flatten exactly to the last.

    The first step is the ground, and the second covers it. Each later one holds only what it adds and subtracts. All
    but the ground lie in a group whose mask is the part that changed.
    """
    from psd_tools import PSDImage
    from psd_tools.api.layers import Group, PixelLayer
    from psd_tools.constants import BlendMode, Resource
    from psd_tools.psd.image_resources import ImageResource

    (ground_name, ground), *later = steps.items()
    if max(ground.shape) > _LONGEST_SIDE:
        raise FacetideError(f"{path}: this format holds at most {_LONGEST_SIDE} pixels a side. Crop the photo.")
    document = PSDImage.new("RGB", ground.shape[1::-1])
    PixelLayer.frompil(Image.fromarray(ground), document, ground_name)
    if later:
        mask = _changed(ground, [pixels for _, pixels in later])
        left, top, width, height = cv2.boundingRect(mask) if mask.any() else (0, 0, 1, 1)
        part = np.s_[top : top + height, left : left + width]

        def add(name: str, pixels: Pixels, parent: Any) -> Any:
            return PixelLayer.frompil(Image.fromarray(pixels[part]), parent, name, top, left)

        def folder(name: str, parent: Any) -> Any:
            group = Group.new(parent, name)
            group.blend_mode = BlendMode.PASS_THROUGH
            return group

        masked = folder("mask", document)
        add(*later[0], masked)
        for (_, before), (name, after) in pairwise(later):
            group = folder(name, masked)
            add(f"{name}, darker", cv2.subtract(before, after), group).blend_mode = BlendMode.SUBTRACT
            add(f"{name}, lighter", cv2.subtract(after, before), group).blend_mode = BlendMode.LINEAR_DODGE
        masked.create_mask(Image.fromarray(mask), 0, 0)
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    srgb = srgb[:24] + bytes(12) + srgb[36:]  # without the time of its making, so that the file is repeatable
    for key, data in ((Resource.XMP_METADATA, xmp_packet(description)), (Resource.ICC_PROFILE, srgb)):
        document.image_resources[key] = ImageResource(key=key, data=data)
    # `save` would flatten the layers again, slowly, for a preview that is already known.
    record, flat = document.low_level, [*steps.values()][-1]
    record.image_data.set_data([channel.tobytes() for channel in cv2.split(flat)], record.header)
    with writing(path) as temporary, temporary.open("wb") as file:
        record.write(file)


def _changed(ground: Pixels, steps: list[Pixels]) -> Pixels:
    """255 within the outline of all that differs from the ground."""
    differences = reduce(cv2.max, (cv2.absdiff(pixels, ground) for pixels in steps))
    mask = ~cv2.inRange(differences, (0, 0, 0), (0, 0, 0))
    if outlines := cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        cv2.fillConvexPoly(mask, cv2.convexHull(np.vstack(outlines)), 255)
    return mask
