"""The 189 marks of WebMorph's usual template, which outline what the 468 landmarks miss: ears, hairline and neck."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats, Indices

COUNT = 189


@dataclass(frozen=True)
class Marks:
    """The marks of one face."""

    points: Floats
    """(189, 2) in the photo's pixels."""
    deviations: Floats
    """(189,) millimetres by which each may be off, across its curve. 0 for one that a person placed."""


def _run(first: int, last: int) -> list[int]:
    return list(range(first, last + 1))


PUPILS, IRISES = [0, 1], _run(0, 17)
LIDS, LID_CREASES = _run(18, 33), _run(34, 43)
UPPER_LIDS, LOWER_LIDS = [19, 20, 21, 24, 25, 26], _run(28, 33)
NOSE_RIDGE, NOSE_BASE = _run(50, 54) + _run(56, 60), [55, *_run(61, 70), *_run(179, 182)]
BROWS = _run(71, 86)
OUTER_LIPS, INNER_LIPS = _run(87, 93) + _run(104, 108), _run(94, 103)
JAW = [109, 185, 110, 186, 111, *_run(125, 133), 114, 188, 113, 187, 112]
"""From the top of one ear, round the chin, to the top of the other."""
EARS, HAIRLINE, NECK = _run(115, 124), _run(134, 144), [145, 157]
EAR_ROOTS = [109, 109, 110, 186, 111, 112, 112, 113, 188, 114]
"""The mark on the face beside each of the ears'."""
JAW_BY_NECK, TEMPLES, MOUTH_CORNERS = [126, 132], [109, 112], [87, 93]
CHIN, UPPER_LIP, LOWER_LIP = 129, 96, 101
"""The lips' are the middles of their inner edges."""
FEATURES = LIDS + NOSE_BASE + BROWS + OUTER_LIPS + INNER_LIPS

# Closed outlines. Right and left are the person's own.
RIGHT_EYE, LEFT_EYE = [*_run(18, 22), 30, 29, 28], [*_run(23, 27), 33, 32, 31]
RIGHT_BROW, LEFT_BROW = [*_run(71, 76), 84, 83], [*_run(77, 82), 86, 85]
LIPS, MOUTH = [*_run(87, 93), *_run(104, 108)[::-1]], [87, *_run(94, 98), 93, *_run(99, 103)[::-1]]
RIGHT_EAR, LEFT_EAR = [109, *_run(115, 119), 111, 110], [112, *_run(120, 124), 114, 113]
FACE = JAW + HAIRLINE[::-1]

_ANCHOR_RUNS = {
    0: [159, 386, *[159] * 8, *[386] * 8],  # irises, which have their own network
    18: [33, 160, 159, 157, 133, 362, 384, 386, 387, 263, 163, 145, 154, 381, 374, 390],  # lids
    34: [247, 29, 27, 56, 190, 414, 286, 257, 259, 467, 119, 120, 128, 357, 349, 348],  # creases round the eyes
    50: [193, 122, 196, 51, 45, 2, 417, 351, 419, 281, 275, 131, 49, 235, 75, 166, 360, 279, 455, 305, 392],  # nose
    71: [70, 63, 105, 66, 107, 55, 285, 336, 296, 334, 293, 300, 53, 65, 295, 283],  # brows
    87: [61, 39, 37, 0, 267, 269, 291, 80, 82, 13, 312, 310, 88, 87, 14, 317, 318, 91, 84, 17, 314, 321],  # lips
    109: [127, 93, 132, 356, 323, 361, 127, 127, 234, 93, 132, 356, 356, 454, 323, 361],  # ears
    125: [58, 172, 150, 176, 152, 400, 379, 397, 288],  # jaw
    134: [21, 54, 103, 67, 109, 10, 338, 297, 332, 284, 251],  # hairline
    145: [150, 215, 127, 21, 103, 67, 10, 297, 332, 251, 356, 435, 379],  # neck and hair
    158: [203, 206, 216, 423, 426, 436, 116, 50, 36, 345, 280, 266],  # folds and cheekbones
    170: [97, 37, 326, 267, 200, 199, 201, 18, 421],  # philtrum and chin
    179: [238, 242, 462, 458, 148, 377, 234, 93, 454, 323],  # nostrils, base of the neck, and by the ears
}  # fmt: skip
ANCHORS: Indices = np.concatenate([*_ANCHOR_RUNS.values()])
"""For each mark, the landmark that it moves with."""


def _twins() -> Indices:
    twins = np.arange(COUNT)
    backward = (0, 1), (18, 27), (28, 33), (34, 43), (44, 49), (71, 82), (83, 86), (87, 93), (94, 98), (99, 103)
    for first, last in (*backward, (104, 108), (125, 133), (134, 144), (145, 157), (176, 178), (179, 182), (183, 184)):
        twins[first : last + 1] = _run(first, last)[::-1]
    alongside = (2, 10, 1), (50, 56, 5), (61, 66, 5), (109, 112, 3), (115, 120, 5), (158, 161, 3), (164, 167, 3)
    for right, left, count in (*alongside, (170, 172, 2), (185, 187, 2)):
        twins[right : right + count], twins[left : left + count] = left + np.arange(count), right + np.arange(count)
    twins[3:10], twins[11:18] = _run(11, 17)[::-1], _run(3, 9)[::-1]
    return twins


TWINS = _twins()
"""Each mark's mirror image."""
