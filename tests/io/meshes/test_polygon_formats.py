"""PLY, OBJ and OFF files as other programs write them."""

import struct

import numpy as np
import pytest
from PIL import Image

from facetide.errors import FacetideError
from facetide.io.meshes import textures
from facetide.io.meshes.reading import files_read_with, read_scan
from facetide.io.meshes.recognition import is_scan

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.integers(-99, 99, (210, 3))
COLOURS = RANDOM.integers(0, 256, (210, 3))
RED, BLUE, GREY = [255, 0, 0], [0, 0, 255], [200] * 3
ENCODINGS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
CODES = {"uchar": "B", "ushort": "H", "int": "i", "float": "f"}
XYZ = {f"float {axis}": POINTS[:, number] for number, axis in enumerate("xyz")}


def ply(path, encoding, comments=(), **elements):
    header, rows = ["ply", f"format {encoding} 1.0", *(f"comment {comment}" for comment in comments)], []
    for name, columns in elements.items():
        table = list(zip(*columns.values(), strict=True))
        header += [f"element {name} {len(table)}", *(f"property {column}" for column in columns)]
        for cells in table:
            rows.append(row := [])
            for (*length, kind, _), cell in zip(map(str.split, columns), cells, strict=True):
                row += (
                    [("B", len(cell)), *((CODES[kind], value) for value in cell)] if length else [(CODES[kind], cell)]
                )
    if order := ENCODINGS[encoding]:
        body = b"".join(struct.pack(order + code, value) for row in rows for code, value in row)
    else:
        body = "\n".join(" ".join(str(value) for _, value in row) for row in rows).encode()
    path.write_bytes("\n".join([*header, "end_header\n"]).encode() + body)
    return read_scan(path)


def obj(folder, libraries, faces):
    points = "".join(f"v {x} {y} {z}\n" for x, y, z in POINTS)
    (folder / "a.obj").write_text(f"mtllib {libraries}\n{points}vt 0.25 0.5\nvt 0.3\n{faces}\n")
    return read_scan(folder / "a.obj")


@pytest.fixture
def pictures(tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "red.png")
    Image.new("RGB", (16, 4), "blue").save(tmp_path / "blue.tga")
    return tmp_path


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("sizes", [(4, 4, 4), (4, 3, 5), (3, 5, 4)])
def test_each_polygon_of_a_ply_has_its_own_texture(encoding, sizes, pictures):
    face = {
        "list uchar int vertex_indices": [range(10 * number, 10 * number + size) for number, size in enumerate(sizes)],
        "list uchar float texcoord": [RANDOM.random(2 * size) for size in sizes],
        "int texnumber": [1, 0, -1],
    }
    scan = ply(pictures / "a.ply", encoding, ["TextureFile red.png", "TextureFile Blue.TGA"], vertex=XYZ, face=face)
    np.testing.assert_array_equal(scan.vertices, POINTS)
    assert (scan.polygon_sizes.tolist(), len(scan.triangles)) == (list(sizes), 6)
    assert scan.vertex_colours()[[0, 2, 10, 12, 22]].tolist() == [BLUE, BLUE, RED, RED, GREY]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(("kind", "factor"), [("uchar diffuse_", 1), ("float ", 1 / 255), ("ushort ", 257)])
def test_the_vertex_colours_of_a_ply(encoding, kind, factor, tmp_path):
    colours = {kind + name: COLOURS[:, number] * factor for number, name in enumerate(["red", "green", "blue"])}
    np.testing.assert_array_equal(ply(tmp_path / "a.ply", encoding, vertex=XYZ | colours).colours, COLOURS)


def test_the_face_colours_of_a_ply(tmp_path):
    face = {"list uchar int vertex_index": [[0, 1], [2, 3, 4, 5]], "uchar red": [0, 255]}
    scan = ply(tmp_path / "a.ply", "ascii", vertex=XYZ, face=face | {"uchar green": [9, 0], "uchar blue": [9, 0]})
    assert (scan.triangles.tolist(), scan.colours[5].tolist()) == ([[2, 3, 4], [2, 4, 5]], RED)


def test_strips_with_texture_coordinates_by_vertex(pictures):
    vertex = XYZ | {"float s": RANDOM.random(210), "float t": RANDOM.random(210)}
    strips = {"list uchar int vertex_indices": [[0, 1, 2, 3, -1, 4, 5, 6]]}
    scan = ply(pictures / "a.ply", "ascii", ["TextureFile red.png"], vertex=vertex, tristrips=strips)
    assert (scan.triangles.tolist(), scan.vertex_colours()[6].tolist()) == ([[0, 1, 2], [1, 3, 2], [4, 5, 6]], RED)


def test_an_obj_with_two_libraries_a_tga_and_names_in_another_case(pictures):
    (pictures / "Maps").mkdir()
    (pictures / "red.png").rename(pictures / "Maps/red.png")
    (pictures / "my a.mtl").write_text("newmtl a\nKd 0.6 0.6 0.6\nmap_Kd maps\\RED.png\nnewmtl c\nKd 0 1 0")
    (pictures / "b.mtl").write_text("newmtl b\nmap_Kd -imfchan r -bm 1 blue.tga\nnewmtl a\nKd 0 0 0")
    faces = "usemtl a\nf 1/1 2/2 3/1\nf 10 11 12\nusemtl b\nf 4/1 5/2 6/1\nusemtl c\nf 7/1 8/1 9/1"
    scan = obj(pictures, "my a.mtl B.MTL", faces)
    assert scan.vertex_colours()[[0, 3, 6, 9]].tolist() == [RED, BLUE, [0, 255, 0], [153] * 3]
    assert len(scan.files) == 5 and all(file.exists() for file in files_read_with(pictures / "a.obj"))


@pytest.mark.parametrize(
    ("options", "colour"),
    [("", RED), ("-s 3 1 1", BLUE), ("-o 0.5", BLUE), ("-o 1 0", RED), ("-clamp on -o 1 0", BLUE)],
)
def test_the_options_of_a_texture_move_it_and_exif_does_not(options, colour, tmp_path):
    (exif := Image.Exif())[274] = 3
    Image.fromarray(np.uint8([[RED] * 4 + [BLUE] * 4] * 8)).save(tmp_path / "a.png", exif=exif)
    (tmp_path / "a.mtl").write_text(f"newmtl a\nmap_Kd {options} a.png\n")
    assert obj(tmp_path, "a.mtl", "usemtl a\nf 1/1 2/1 3/1").vertex_colours()[0].tolist() == colour


def test_packing_keeps_every_texel_or_says_that_it_did_not(monkeypatch, caplog):
    pages = [
        textures.TexturePage(RANDOM.integers(0, 256, (*shape, 3), np.uint8)) for shape in ((9, 30), (20, 7), (5, 5))
    ]
    uv, numbers = RANDOM.random((60, 2)), RANDOM.integers(0, 3, 20)
    atlas = textures.pack(pages, numbers, uv, np.arange(60).reshape(-1, 3))

    def texel(image, place):
        return image[int(place[1] * image.shape[0]), int(place[0] * image.shape[1])].tolist()

    expected = [texel(pages[number].image, place) for number, place in zip(numbers.repeat(3), uv, strict=True)]
    assert [texel(atlas.image, place) for place in atlas.uv[atlas.corners.ravel()]] == expected
    assert not caplog.messages
    monkeypatch.setattr(textures, "_MOST_TEXELS", 200)
    assert textures.pack(pages, numbers, uv, np.arange(60).reshape(-1, 3)).image.size < atlas.image.size / 2
    assert "% of their width" in caplog.text


@pytest.mark.parametrize("header", ["COFF\n# by hand\n210 2 0", "COFF 210 2 0", "OFF\n\n210 2 0"])
def test_off_with_the_colours_of_vertices_or_faces(header, tmp_path):
    table = np.column_stack([POINTS, COLOURS, np.full(210, 255)]) if header[0] == "C" else POINTS
    text = "\n".join([header, *(" ".join(map(str, row)) for row in table), "4 0 1 2 3 1.0 0 0", "3 4 5 6 0 0 1.0"])
    (path := tmp_path / "a.off").write_text(text)
    scan = read_scan(path)
    np.testing.assert_array_equal(scan.vertices, POINTS)
    assert scan.triangles.tolist() == [[0, 1, 2], [0, 2, 3], [4, 5, 6]]
    assert scan.colours[3:5].tolist() == (COLOURS[3:5].tolist() if header[0] == "C" else [RED, BLUE])
    path.write_text(text.rpartition("\n")[0])
    with pytest.raises(FacetideError, match="cut short"):
        read_scan(path)


def test_another_3d_format_is_refused_as_such(tmp_path):
    (path := tmp_path / "a.fbx").write_text("Kaydara FBX Binary")
    assert is_scan(path)
    with pytest.raises(FacetideError, match="not a kind of scan that can be read"):
        read_scan(path)
