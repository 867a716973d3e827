import cv2
import numpy as np
import pytest
from skimage.data import astronaut

from facetide.geometry.fields import pixel_grid, warped
from facetide.landmarks import marks
from facetide.landmarks.refinement import bundled, refine
from facetide.landmarks.search import find_faces
from facetide.segmentation.mattes import segment

PHOTO = cv2.resize(astronaut()[20:240, 115:335], None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)


def measured(photo):
    (face,) = find_faces(photo)
    return face, refine(photo, face, segment(photo, face))


def test_each_mark_has_a_twin_across_the_face():
    mean = bundled().mean
    places = (mean.landmarks[marks.ANCHORS] + mean.offsets)[18:, :2]
    assert (marks.TWINS[marks.TWINS] == np.arange(marks.COUNT)).all()
    assert np.abs(places[marks.TWINS[18:] - 18] * (-1, 1) - places).max() < 4


@pytest.mark.parametrize(("moved", "shift", "reach"), [([73, 74, 83, 84], (0, -5), 20), ([126, 127], (-7, 4), 30)])
def test_a_feature_that_is_moved_is_followed_further_than_the_mesh_network_follows_it(moved, shift, reach):
    raw, refined = measured(PHOTO)
    centre = refined.marks.points[moved].mean(0) + shift
    bump = np.exp(-((((pixel_grid(PHOTO.shape) - centre) ** 2).sum(2) / reach**2) ** 2))
    raw_after, refined_after = measured(warped(PHOTO, np.float32(-bump[..., None] * shift)))
    anchors = marks.ANCHORS[moved]

    def share(before, after):
        return (after.points - before.points)[anchors, :2].mean(0) @ shift / np.dot(shift, shift)

    assert share(raw, raw_after) + 0.1 < share(refined, refined_after) < 1.2
    assert share(refined, refined_after) > 0.55


def test_it_is_unsure_of_what_it_cannot_see():
    _, clear = measured(PHOTO)
    hidden = PHOTO.copy()
    cv2.circle(hidden, clear.marks.points[127].astype(int).tolist(), 34, (205, 170, 150), -1)
    assert measured(hidden)[1].marks.deviations[127] > 1.3 * clear.marks.deviations[127]
