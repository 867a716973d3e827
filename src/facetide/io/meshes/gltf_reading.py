"""Reading a glTF 2.0 scene as one mesh or cloud, in the shape and base colour in which a viewer shows it."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from facetide.arrays import Floats, Indices, Pixels
from facetide.errors import FacetideError
from facetide.geometry.fields import fill
from facetide.geometry.raster import rasterise
from facetide.io.meshes.colours import to_levels, to_linear, to_srgb
from facetide.io.meshes.gltf_file import GltfFile, Json
from facetide.io.meshes.limits import check_size
from facetide.io.meshes.scan import NO_IMAGE, Scan, UVTexture, fans, strip
from facetide.io.meshes.textures import TexturePage, Wrap, pack, read_texture, tell_untextured

_IMAGE_EXTENSIONS = "EXT_texture_webp", "EXT_texture_avif"
_EXTENSIONS = "KHR_mesh_quantization", "KHR_texture_transform", "KHR_materials_", "KHR_lights_", *_IMAGE_EXTENSIONS
"""How the names begin of those that are read, or that change only the shading."""
_POINTS, _TRIANGLES, _STRIP, _FAN = 0, 4, 5, 6
_WRAPS: dict[int | None, Wrap] = {None: "wrap", 10497: "wrap", 33648: "symmetric", 33071: "edge"}
_CHART = 4
"""Texels along the side of the square that a triangle gets when its vertex colours become a texture."""


@dataclass(frozen=True, eq=False)
class _Part:
    """A primitive, as one node shows it."""

    start: int
    """The number of its first vertex in the whole mesh."""
    drawn: Indices
    """The vertices that it draws, counted from there. So are its triangles."""
    triangles: Indices
    attributes: Json
    factor: tuple[float, ...]
    texture: Json | None


def _world_matrices(tree: Json) -> dict[int, Floats]:
    """The (4, 4) transform of each node in the scene that the file opens with."""
    from scipy.spatial.transform import Rotation

    nodes, matrices = tree["nodes"], dict[int, Floats]()
    children = {child for node in nodes for child in node.get("children", ())}
    scenes = tree.get("scenes") or [{"nodes": set(range(len(nodes))) - children}]
    waiting: list[tuple[int, Floats]] = [
        (number, np.eye(4)) for number in scenes[tree.get("scene", 0)].get("nodes", ())
    ]
    for number, parent in waiting:
        if number in matrices:
            raise ValueError("a node has two parents")
        node, local = nodes[number], np.eye(4)
        local[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * node.get("scale", 1)
        local[:3, 3] = node.get("translation", 0)
        matrices[number] = parent @ (np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else local)
        waiting.extend((child, matrices[number]) for child in node.get("children", ()))
    return matrices


def _positions(file: GltfFile, number: int, primitive: Json, matrices: dict[int, Floats]) -> Floats:
    """A primitive's vertices in the scene: morphed by the node's weights, then moved by its skin or its transform."""
    node, attributes = file.tree["nodes"][number], primitive["attributes"]
    points = file.accessor(attributes["POSITION"]).astype(float)
    weights = node.get("weights", file.tree["meshes"][node["mesh"]].get("weights", ()))
    for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
        if weight and "POSITION" in target:
            points += float(weight) * file.accessor(target["POSITION"])
    points = np.column_stack([points, np.ones(len(points))])
    if "skin" not in node or "JOINTS_0" not in attributes:
        return points @ matrices[number][:3].T
    skin, moved = file.tree["skins"][node["skin"]], np.zeros((len(points), 3))
    joints = np.array([matrices[joint][:3] for joint in skin["joints"]])
    if "inverseBindMatrices" in skin:
        joints = joints @ file.accessor(skin["inverseBindMatrices"])[: len(joints)].reshape(-1, 4, 4).swapaxes(1, 2)
    for name in (name for name in attributes if name.startswith("JOINTS_")):
        chosen, shares = (file.accessor(attributes[key]).T for key in (name, name.replace("JOINTS", "WEIGHTS")))
        for joint, share in zip(chosen, shares, strict=True):
            moved += np.einsum("v,vij,vj->vi", share, joints[joint], points)
    return moved


def _part(file: GltfFile, primitive: Json, start: int, is_mirrored: bool) -> _Part:
    count, mode = (
        file.tree["accessors"][primitive["attributes"]["POSITION"]]["count"],
        primitive.get("mode", _TRIANGLES),
    )
    drawn = file.accessor(primitive["indices"])[:, 0].astype(int) if "indices" in primitive else np.arange(count)
    if drawn.max() >= count:
        raise IndexError("a primitive names no vertex")
    if mode == _STRIP:
        triangles = strip(drawn)
    elif mode == _FAN:
        triangles = drawn[fans(np.array([len(drawn)]))]
    else:
        triangles = drawn.reshape(-1, 3) if mode == _TRIANGLES else np.zeros((0, 3), int)
    material = file.tree["materials"][primitive["material"]] if "material" in primitive else {}
    glossy = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness")
    surface, name = (glossy, "diffuse") if glossy else (material.get("pbrMetallicRoughness", {}), "baseColor")
    factor, texture = tuple(surface.get(f"{name}Factor", (1, 1, 1))[:3]), surface.get(f"{name}Texture")
    return _Part(
        start, drawn, triangles[:, ::-1] if is_mirrored else triangles, primitive["attributes"], factor, texture
    )


def _geometry(file: GltfFile) -> tuple[Floats, list[_Part]]:
    """All vertices, and the primitives that draw them. Those of a node that share their vertices go on doing so."""
    nodes, accessors, matrices = file.tree["nodes"], file.tree["accessors"], _world_matrices(file.tree)
    starts, shown, vertex_count, triangle_count = {}, [], 0, 0
    for number in sorted(number for number in matrices if "mesh" in nodes[number]):
        for primitive in file.tree["meshes"][nodes[number]["mesh"]]["primitives"]:
            position, mode = primitive["attributes"].get("POSITION"), primitive.get("mode", _TRIANGLES)
            if position is not None and mode in (_POINTS, _TRIANGLES, _STRIP, _FAN):
                if (number, position) not in starts:
                    starts[number, position] = vertex_count, primitive
                    vertex_count += accessors[position]["count"]
                triangle_count += accessors[primitive.get("indices", position)]["count"] // (
                    3 if mode == _TRIANGLES else 1
                )
                check_size(file.path, vertices=vertex_count, triangles=triangle_count)
                shown.append((primitive, starts[number, position][0], np.linalg.det(matrices[number]) < 0))
    blocks = [_positions(file, number, primitive, matrices) for (number, _), (_, primitive) in starts.items()]
    return np.vstack([np.zeros((0, 3)), *blocks]), [_part(file, *arguments) for arguments in shown]


def _uv(file: GltfFile, part: _Part) -> Floats | None:
    """The texture coordinates that a part's texture uses, after KHR_texture_transform."""
    texture = part.texture or {}
    transform = texture.get("extensions", {}).get("KHR_texture_transform", {})
    number = part.attributes.get(f"TEXCOORD_{transform.get('texCoord', texture.get('texCoord', 0))}")
    if number is None:
        return None
    cosine, sine = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    scaled = file.accessor(number).astype(float) * transform.get("scale", 1)
    return scaled @ np.array([[cosine, -sine], [sine, cosine]]) + transform.get("offset", 0)


def _tints(file: GltfFile, part: _Part) -> Floats | None:
    """A part's linear vertex colours."""
    if "COLOR_0" not in part.attributes:
        return None
    tints = file.accessor(part.attributes["COLOR_0"])[:, :3]
    # facetide 0.1.0 wrote sRGB here. Only its files have no material.
    is_srgb = file.tree["asset"].get("generator") == "facetide" and "materials" not in file.tree
    return to_linear(to_levels(tints, 1)) if is_srgb else tints


def _colour_chart(colours: Floats) -> tuple[TexturePage, Floats]:
    """A page with a square for each triangle's (3, 3) linear corner colours, and the (T, 3, 2) corners on it."""
    side, (down, across) = int(np.ceil(np.sqrt(len(colours)))), np.indices((_CHART, _CHART)) / (_CHART - 1)
    squares = to_srgb(np.einsum("kyx,tkc->tyxc", np.array([1 - across - down, across, down], np.float32), colours))
    image = np.resize(squares, (side, side, *squares.shape[1:])).swapaxes(1, 2).reshape(side * _CHART, -1, 3)
    origins = np.column_stack(np.divmod(np.arange(len(colours)), side)[::-1]) * _CHART + 0.5
    return TexturePage(image), (origins[:, None] + np.array([[0, 0], [1, 0], [0, 1]]) * (_CHART - 1)) / len(image)


def _tinted(page: TexturePage, uv: Floats, triangles: Indices, tints: Floats) -> TexturePage:
    """The page times the vertex colours that lie on it."""
    texels = (uv - np.floor(np.median(uv, axis=0))) * page.image.shape[1::-1] - 0.5
    drawn, covered = rasterise(texels, triangles, tints, page.image.shape[:2])
    return replace(page, image=to_srgb(to_linear(page.image) * fill(drawn, covered.astype(np.float32))))


def _atlas(file: GltfFile, parts: list[_Part]) -> UVTexture:
    """One texture with the base colour of all parts: the product of their texture, factor and vertex colours."""

    @cache
    def page_of(source: int, factor: tuple[float, ...], wrap: tuple[Wrap, Wrap]) -> TexturePage:
        image = read_texture(file.path, bytes(file.content(file.tree["images"][source])), profile=False)
        levels: Pixels = to_srgb(to_linear(np.arange(256, dtype=np.uint8))[:, None] * factor)
        return TexturePage(image if factor == (1, 1, 1) else levels[image, np.arange(3)], wrap)

    pages, numbers, places = dict[TexturePage, int](), [], []
    for part in parts:
        uv, tints = _uv(file, part), _tints(file, part)
        if part.texture is not None and uv is not None:
            texture = file.tree["textures"][part.texture["index"]]
            sources = [texture, *(texture.get("extensions", {}).get(name, {}) for name in _IMAGE_EXTENSIONS)]
            sampler = file.tree["samplers"][texture["sampler"]] if "sampler" in texture else {}
            wrap = _WRAPS[sampler.get("wrapS")], _WRAPS[sampler.get("wrapT")]
            page = page_of(next(item["source"] for item in sources if "source" in item), part.factor, wrap)
            page = page if tints is None or tints.min() >= 1 else _tinted(page, uv, part.triangles, tints)
            corners = uv[part.triangles]
        elif tints is not None:
            page, corners = _colour_chart((tints * part.factor).astype(np.float32)[part.triangles])
        else:
            page, corners = TexturePage.plain(to_srgb(np.array(part.factor))), np.full((*part.triangles.shape, 2), 0.5)
        numbers.append(np.full(len(corners), pages.setdefault(page, len(pages))))
        places.append(corners)
    layout = UVTexture.by_corner(NO_IMAGE, np.vstack(places))
    return pack([*pages], np.concatenate(numbers), layout.uv, layout.corners)


def read_gltf(path: Path) -> Scan:
    """The mesh or cloud in a `.glb` or `.gltf` file. Materials that are all plain do not count as colour."""
    file = GltfFile(path)
    if unread := [name for name in file.tree.get("extensionsRequired", ()) if not name.startswith(_EXTENSIONS)]:
        raise FacetideError(f"{path}: it needs {', '.join(unread)}, which cannot be read. Export it without that.")
    vertices, parts = _geometry(file)
    triangles = np.vstack([np.zeros((0, 3), int), *(part.triangles + part.start for part in parts)])
    scan = Scan(vertices, triangles, files=tuple(file.files()), metres_per_unit=1)
    surfaces = [part for part in parts if len(part.triangles)]
    if any(part.texture is not None and _uv(file, part) is not None for part in surfaces):
        try:
            return replace(scan, uv_texture=_atlas(file, surfaces))
        except FacetideError as error:
            tell_untextured(path, error)
    light = np.full(vertices.shape, np.nan)
    for part in parts:
        tints = _tints(file, part)
        light[part.start + part.drawn] = part.factor if tints is None else tints[part.drawn] * part.factor
    if not surfaces:
        vertices[np.isnan(light).any(1)] = np.nan  # points that are not drawn
    return replace(scan, colours=to_srgb(light)) if any("COLOR_0" in part.attributes for part in parts) else scan
