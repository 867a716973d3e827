"""The curves that join the points of WebMorph's usual template."""


def _run(first: int, last: int) -> list[int]:
    return list(range(first, last + 1))


WEBMORPH_LINES = [
    [0, 0], [1, 1], [*_run(2, 9), 2], [*_run(10, 17), 10],  # pupils and irises
    _run(18, 22), _run(23, 27), [18, 28, 29, 30, 22], [23, 31, 32, 33, 27],  # lids
    _run(34, 38), _run(39, 43), _run(44, 46), _run(47, 49),  # creases above and below the eyes
    _run(50, 55), [*_run(56, 60), 55], [*_run(61, 65), 179, 180, 55], [*_run(66, 70), 182, 181, 55],  # nose
    _run(71, 76), _run(77, 82), [71, 83, 84, 76], [77, 85, 86, 82],  # brows
    _run(87, 93), [87, *_run(94, 98), 93], [87, *_run(99, 103), 93], [87, *_run(104, 108), 93],  # lips
    [109, 185, 110, 186, 111], [112, 187, 113, 188, 114],  # outline by the ears
    [109, *_run(115, 119), 111], [112, *_run(120, 124), 114],  # ears
    [109, *_run(134, 144), 112], _run(145, 157),  # hairline and outline of the hair
    _run(158, 160), _run(161, 163), _run(164, 166), _run(167, 169),  # folds and cheekbones
    [170, 171], [172, 173], [174, 175], _run(176, 178),  # philtrum and chin
    [126, 145], [132, 157], [145, 183, 184, 157],  # neck
    [111, 125, 126], _run(126, 132), [132, 133, 114],  # jaw
]  # fmt: skip
