import cv2
import numpy as np
import pytest
from skimage.data import astronaut

from facetide.errors import FacetideError
from facetide.io.images.points import PointsFile
from facetide.landmarks import marks, topology
from facetide.landmarks.corrections import landmarks_from_points, mesh_from_points
from facetide.landmarks.refinement import refine
from facetide.landmarks.schemes import LANDMARK_OF_POINT
from facetide.landmarks.search import find_faces
from facetide.segmentation.mattes import segment

PHOTO = astronaut()
CORNERS = [33, 263, 61, 291]


SCHEMES = [scheme for scheme in LANDMARK_OF_POINT if scheme != "webmorph189"]


@pytest.fixture(scope="module")
def refined():
    face = find_faces(PHOTO)[0]
    return refine(PHOTO, face, segment(PHOTO, face))


@pytest.fixture(scope="module")
def found():
    return find_faces(PHOTO)[0].points[:, :2]


def corrected(points, indices, pixels=PHOTO, scheme="facetide"):
    return mesh_from_points(pixels, PointsFile(scheme, np.array(points), np.array(indices)))


def as_file(scheme, points, indices=None):
    return PointsFile(scheme, np.array(points), np.arange(len(points)) if indices is None else np.array(indices))


def distances(face, points):
    return np.linalg.norm(face.points[:, :2] - points, axis=1)


def test_189_points_are_the_marks_and_the_landmarks_follow(refined):
    points = refined.marks.points.copy()
    points[marks.BROWS] -= (0, 3)
    face = landmarks_from_points(PHOTO, as_file("webmorph189", points))
    np.testing.assert_array_equal(face.marks.points, points)
    np.testing.assert_array_equal(face.irises[:, :2], points[:2])
    assert not face.marks.deviations.any()
    np.testing.assert_allclose((face.points - refined.points)[[105, 1], :2], [[0, -3], [0, 0]], atol=0.6)
    with pytest.raises(FacetideError, match="left and right"):
        landmarks_from_points(PHOTO, as_file("webmorph189", points[marks.TWINS]))


def test_one_point_corrects_the_refined_face_and_its_marks(refined):
    target = refined.points[61, :2] - (4, 0)
    face = landmarks_from_points(PHOTO, as_file("facetide", [target], [61]))
    moves = face.marks.points - refined.marks.points
    np.testing.assert_allclose([face.points[61, :2], moves[87]], [target, (-4, 0)], atol=0.05)
    assert np.abs(moves[marks.LEFT_EYE + marks.EARS + marks.HAIRLINE]).max() < 0.3
    assert np.flatnonzero(face.marks.deviations == 0).tolist() == [87]


def test_a_face_that_no_network_sees_has_marks_at_its_points(found):
    face = landmarks_from_points(np.zeros_like(PHOTO), as_file("facetide", found[CORNERS], CORNERS))
    np.testing.assert_allclose(face.marks.points[[18, 27, 87, 93]], found[CORNERS], atol=2.5)


def test_a_custom_template_picks_its_face_and_may_give_the_pupils(refined):
    points = refined.marks.points[[0, 1, 55, 87, 93]] + (513, 0)
    pair = np.hstack([PHOTO, PHOTO])
    np.testing.assert_allclose(landmarks_from_points(pair, as_file("custom", points)).marks.points[:2], points[:2])
    backward = landmarks_from_points(pair, as_file("custom", points[::-1]))
    np.testing.assert_allclose(backward.marks.points[:2], points[:2] - (1, 0), atol=1)


def test_three_points_pick_one_face_of_two(found):
    for shift in ([0, 0], [512, 0]):
        face = corrected(found[CORNERS[:3]] + shift, CORNERS[:3], np.hstack([PHOTO, PHOTO]))
        assert distances(face, found + shift).mean() < 1


def test_three_points_seed_a_face_upside_down(found):
    face = corrected(511 - found[CORNERS[:3]], CORNERS[:3], PHOTO[::-1, ::-1].copy())
    assert distances(face, 511 - found).mean() < 1


def test_one_point_moves_its_neighbours_and_leaves_the_rest(found):
    face = corrected([found[61] + [-4, 0]], [61])
    np.testing.assert_allclose(face.points[61, :2], found[61] + [-4, 0], atol=0.05)
    assert distances(face, found)[185] > 2.5
    assert distances(face, found)[topology.LEFT_EYE].max() < 0.3


def test_the_outline_moves_across_and_not_along(found):
    along = found[377] - found[148]
    along /= np.linalg.norm(along)
    down = along[::-1] * [-1, 1]
    move = corrected([found[152] + 2 * along + 4 * down], [152]).points[152, :2] - found[152]
    assert move @ down == pytest.approx(4, abs=0.6)
    assert abs(move @ along) < 1


def test_irises_follow_their_eye(found):
    before = find_faces(PHOTO)[0].irises
    after = corrected(found[[33, 133]] + [0, 3], [33, 133]).irises
    np.testing.assert_allclose(after[0] - before[0], [0, 3, 0], atol=0.5)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_points_that_agree_with_the_networks_change_little(scheme, found):
    counterparts = LANDMARK_OF_POINT[scheme]
    face = corrected(found[list(counterparts.values())], list(counterparts), scheme=scheme)
    assert distances(face, found).mean() < 0.5


@pytest.mark.parametrize("scheme", SCHEMES)
def test_sloppy_points_do_not_fling_the_mesh_about(scheme, found):
    counterparts = LANDMARK_OF_POINT[scheme]
    noise = np.random.default_rng(0).uniform(-1.5, 1.5, (len(counterparts), 2))
    face = corrected(found[list(counterparts.values())] + noise, list(counterparts), scheme=scheme)
    assert distances(face, found).max() < 5


def test_points_alone_shape_a_face_that_no_network_sees(found):
    face = corrected(found[CORNERS], CORNERS, np.zeros_like(PHOTO))
    assert face.presence <= 0
    assert distances(face, found)[CORNERS].max() < 0.05
    assert distances(face, found).mean() < 0.06 * face.size


def test_all_the_landmarks_replace_those_found(found):
    given = found + np.random.default_rng(0).normal(0, 1, found.shape)
    np.testing.assert_allclose(corrected(given, range(topology.COUNT)).points[:, :2], given)


@pytest.mark.parametrize(("scale", "cause"), [(10, "outside the 512 x 512"), (1 / 512, "in pixels"), (0, "in pixels")])
def test_points_in_another_unit(scale, cause, found):
    with pytest.raises(FacetideError, match=cause):
        corrected(found[CORNERS] * scale, CORNERS)


def test_one_point_far_from_any_face():
    with pytest.raises(FacetideError, match="no face"):
        corrected([[450.0, 450.0]], [4])


@pytest.mark.parametrize("pair", [[0, 61], [0, 291], [4, 61], [4, 291], [33, 263], [33, 4], [152, 10]])
def test_two_points_on_a_narrow_tilted_face_move_only_their_neighbours(pair):
    skewed = cv2.warpAffine(PHOTO, np.array([[0.7, 0.25, 30], [0, 1, 0]]), (512, 512))
    points = find_faces(skewed)[0].points[:, :2]
    moves = distances(corrected(points[pair] + [[2, 0], [0, -2]], pair, skewed), points)
    assert moves.max() < 2.5
    assert np.median(moves) < 1


@pytest.mark.parametrize(
    ("marked", "meant"),
    [
        ([33, 263], [263, 33]),
        ([61, 291], [291, 61]),
        ([33, 263, 4], [263, 33, 4]),
        (CORNERS, [263, 33, 291, 61]),
        (CORNERS, [263, 33, 61, 291]),
    ],
)
def test_swapped_left_and_right_are_refused(marked, meant, found):
    with pytest.raises(FacetideError, match="left and right"):
        corrected(found[meant], marked)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_mirrored_template_is_refused(scheme, found):
    counterparts = LANDMARK_OF_POINT[scheme]
    mirrored = found[list(counterparts.values())] * [-1, 1] + [511, 0]
    with pytest.raises(FacetideError, match="left and right"):
        corrected(mirrored, list(counterparts), PHOTO[:, ::-1].copy(), scheme)
