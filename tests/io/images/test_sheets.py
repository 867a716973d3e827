import numpy as np

from facetide.io.images.sheets import labelled_strip


def test_tiles_keep_their_pixels_and_order_over_their_labels():
    tiles = [np.full((100 - 10 * number, 80, 3), (255, 0, number), np.uint8) for number in range(3)]
    sheet = labelled_strip(tiles, ["Age 5", "", ""], columns=2)
    first, second, third = (np.argwhere((sheet == tile[0, 0]).all(2)) for tile in tiles)
    assert [len(first), len(second), len(third)] == [8000, 7200, 6400]
    ink = np.argwhere(sheet[..., 0] < 128)
    assert first[:, 0].max() < ink[:, 0].min() < ink[:, 0].max() < third[:, 0].min()
    assert ink[:, 1].max() < first[:, 1].max() < second[:, 1].min()


def test_a_long_label_is_not_cut_off():
    sheet = labelled_strip([np.full((40, 40, 3), 255, np.uint8)], ["A label much wider than its tile"])
    assert sheet.shape[1] > 150
    assert sheet[:, [0, 1, -2, -1]].min() > 200
