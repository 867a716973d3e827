import numpy as np
import pytest
from PIL import Image

import facetide
from facetide.io.images.points import read_points
from facetide.landmarks import marks

TRANSFORMS = "trans-img from-img to-img shape color texture outname"
EDITS = "image align resize rotate crop mask sym mirror order outname"


@pytest.fixture
def run(folder):
    """Runs a table, in whose lines spaces stand for tabs and _ for an empty cell. Both faces are marked."""
    facetide.delineate([folder / "woman.png", folder / "girl.png"], folder / "marked/{name}.tem")
    for file in [*(folder / "marked").iterdir()]:
        file.rename(folder / file.name)

    def run(*lines, jobs=1):
        rows = ("\t".join("" if cell == "_" else cell for cell in line.split()) for line in lines)
        (folder / "table.txt").write_text("\r".join(rows), newline="")
        return list(facetide.batch(folder / "table.txt", jobs=jobs))

    return run


def picture(outcome):
    assert outcome.error is None
    return np.array(Image.open(outcome.outputs[0])), read_points(outcome.outputs[1]).points


def edit(image="/woman.png", outname="/out.png", **cells):
    return " ".join([image, *(cells.get(name, "FALSE") for name in EDITS.split()[1:-1]), outname])


def test_a_row_builds_on_an_earlier_one_and_is_made_again_with_it(run):
    def table(first):
        rows = [("/woman.png", first, "half"), ("/half.png", 50, "sum"), ("/woman.png", 100, "whole")]
        return TRANSFORMS, *(f"{face} /woman.png /girl.png {shape} 0 0 /{name}.png" for face, shape, name in rows)

    _, chained, whole = map(picture, run(*table(50), jobs=2))
    np.testing.assert_allclose(chained[1], whole[1], atol=1e-3)
    assert np.abs(chained[0].astype(int) - whole[0])[60:180, 110:210].mean() < 3
    assert [outcome.skipped for outcome in run(*table(50))] == [True, True, True]
    assert [outcome.skipped for outcome in run(*table(25))] == [False, False, True]


def test_a_chain_spares_the_users_photos_and_stops_at_a_fault(run, folder):
    before = (folder / "wall.png").read_bytes()
    rows = edit(outname="/wall.png"), edit("/wall.png"), edit(outname="/a.png", rotate="far"), edit("/a.png", "/b.png")
    errors = [outcome.error for outcome in run(EDITS, *rows)]
    assert ("the table reads" in errors[0], errors[1], (folder / "wall.png").read_bytes()) == (True, None, before)
    assert "column 'rotate'" in errors[2]
    assert "a.png cannot be made" in errors[3]


def test_each_column_is_an_average_in_the_frame_of_its_first_photo(run, folder):
    even, heavy, chained = run(
        "Averages, second study",
        "",
        "/even.png /heavy.png /chained.png",
        "/woman.png /woman.png /even.png",
        "/girl.png /girl.png /girl.png",
        *["_ /girl.png"] * 2,
    )
    own, (pixels, points) = read_points(folder / "woman.tem").points, picture(even)
    assert pixels.shape == (320, 320, 3)
    np.testing.assert_allclose(points[:2], own[:2], atol=1e-3)
    for outcome in heavy, chained:
        np.testing.assert_allclose(picture(outcome)[1] - own, 1.5 * (points - own), atol=1e-3)


def test_a_list_of_photos_is_not_taken_for_an_average_that_replaces_the_first(run):
    (outcome,) = run("wall.png", "woman.png", "girl.png")
    assert "column 1" in outcome.error
    assert "is a photo already" in outcome.error
    with pytest.raises(facetide.FacetideError, match="column 2: put an average's name"):
        run("/a.png", "/woman.png /girl.png")


def test_edits_move_pixels_and_points_alike(run, folder):
    cells = [
        dict(rotate="90"),
        dict(crop="-20,5,0,10,rgb(0,255,0)"),
        dict(mirror="TRUE"),
        dict(resize="50%,25%"),
        dict(resize="null,160px", crop="0,0,0,10", rotate="90", order="crop,resize,crop"),
        dict(align="0,1,40,60,80,60,120,150"),
        dict(align="FRL", resize="10%"),
    ]
    rows = (edit(outname=f"/{number}.png", **each) for number, each in enumerate(cells))
    turned, cropped, mirrored, squashed, ordered, aligned, usual = map(picture, run(EDITS, *rows))
    pixels, points = np.array(Image.open(folder / "woman.png")), read_points(folder / "woman.tem").points
    np.testing.assert_array_equal(turned[0], np.rot90(pixels, -1))
    np.testing.assert_allclose(turned[1], points[:, ::-1] * (-1, 1) + (319, 0), atol=1e-3)
    np.testing.assert_array_equal(cropped[0][:, 10:-5], pixels[20:])
    assert (cropped[0][:, :10] == (0, 255, 0)).all()
    np.testing.assert_allclose(cropped[1] - points, np.tile((10, -20), (189, 1)), atol=1e-3)
    np.testing.assert_array_equal(mirrored[0], pixels[:, ::-1])
    np.testing.assert_allclose(mirrored[1], points[marks.TWINS] * (-1, 1) + (319, 0), atol=1e-3)
    np.testing.assert_allclose(squashed[1], (points + 0.5) * (0.5, 0.25) - 0.5, atol=1e-3)
    np.testing.assert_allclose(aligned[1][:2], [[40, 60], [80, 60]], atol=1e-3)
    sizes = [each[0].shape[:2] for each in (squashed, ordered, aligned, usual)]
    assert sizes == [(80, 160), (160, 175), (150, 120), (180, 135)]


def test_a_masked_and_symmetrised_face_stays_transparent(run):
    cells = dict(align="0,1,70,100,129,100,200,260", mask="(face,ears),3,transparent", sym="shape,color")
    (outcome,) = run(EDITS, edit(outname="/clear.jpg", **cells))
    pixels, points = picture(outcome)
    assert (outcome.outputs[0].name, pixels[0, 0, 3], pixels[130, 100, 3]) == ("clear.png", 0, 255)
    np.testing.assert_allclose(points, points[marks.TWINS] * (-1, 1) + (199, 0), atol=1e-2)
    assert np.abs(pixels.astype(int) - pixels[:, ::-1])[90:160, 75:125].mean() < 1


def test_a_bad_edit_names_its_cell(run):
    cells = dict(align="0,1,2", resize="50px", rotate="90,rgb(300,0,0)", mask="face", sym="hair", order="blur")
    outcomes = run(EDITS, *(edit(outname=f"/{name}.png", **{name: text}) for name, text in cells.items()))
    for outcome, name in zip(outcomes, cells, strict=True):
        assert f"column {name!r}" in outcome.error
    assert "a side of the result" in run(EDITS, edit(resize="9000%"))[0].error


def test_a_spreadsheets_decimal_comma_and_total_change_nothing(run):
    row = "/woman.png /woman.png /girl.png {} 0 0 /out.png"
    assert [outcome.error for outcome in run(TRANSFORMS, row.format("12.5"))] == [None]
    assert [outcome.skipped for outcome in run(TRANSFORMS, row.format("12,5"), "Total _ _ 12,5 0 0")] == [True]
