"""Pictures side by side, each with a label."""

import unicodedata

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facetide.arrays import Pixels

_PAPER, _INK = (246, 245, 242), (45, 45, 48)
_GAP, _TEXT = 0.035, 0.065
"""The gap between cells and the height of the text, as shares of a cell's width."""
_SMALLEST_TEXT = 12
"""Pixels; cells widen before the labels get smaller than this."""


def _without_accents(label: str) -> str:
    """The label without accents. Pillow's built-in font holds little beyond ASCII."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", label) if not unicodedata.combining(letter))


def labelled_strip(tiles: list[Pixels], labels: list[str], columns: int | None = None) -> Pixels:
    """The tiles, unscaled, in one row or in rows of `columns`, each centred over its label."""
    labels = [_without_accents(label) for label in labels]
    columns = min(columns or len(tiles), len(tiles))
    rows = -(-len(tiles) // columns)
    height, width = (max(tile.shape[axis] for tile in tiles) for axis in (0, 1))
    ruler = ImageDraw.Draw(Image.new("RGB", (1, 1)))

    def extent(size: int) -> tuple[int, int]:
        boxes = [ruler.textbbox((0, 0), label, font_size=size) for label in labels]
        return int(max(box[2] for box in boxes)), int(max(box[3] for box in boxes))

    size = max(round(_TEXT * width), _SMALLEST_TEXT)
    size = max(size * width // max(extent(size)[0], width), _SMALLEST_TEXT)
    text_width, text_height = extent(size)
    width, gap = max(width, text_width), max(round(_GAP * width), 6)
    step_x, step_y = width + gap, height + gap // 2 + text_height + gap

    sheet = Image.new("RGB", (gap + columns * step_x, gap + rows * step_y), _PAPER)
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(size)
    for number, (tile, label) in enumerate(zip(tiles, labels, strict=True)):
        left, top = gap + number % columns * step_x, gap + number // columns * step_y
        sheet.paste(Image.fromarray(tile), (left + (width - tile.shape[1]) // 2, top + (height - tile.shape[0]) // 2))
        draw.text((left + width // 2, top + height + gap // 2), label, _INK, font, anchor="ma", align="center")
    return np.array(sheet)
