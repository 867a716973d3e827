"""How far the fits to rendered photos lie from the scan that was rendered, beside the model's mean head.

uv run python benchmarks/fit_accuracy.py DATA/scans
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import trimesh
from scipy.spatial import KDTree

from facetide.arrays import Floats, Pixels
from facetide.bundle import Model, load_model
from facetide.fitting.shading import with_shading
from facetide.geometry.closest import Closest, mixed
from facetide.geometry.frames import similarity
from facetide.geometry.raster import rasterise, sample
from facetide.geometry.surface import unit
from facetide.model.morphable import MorphableModel
from facetide.model.scene import Scene, rotation
from facetide.pipeline.observation import FaceObservation, find, pooled

# Each scan's file, and the millimetres in its unit. The second states none; metres give it an adult's size.
SCANS = {"james": ("james/james.obj", 1.0), "lee-perry-smith": ("lee-perry-smith/head_triangulated.obj", 1000.0)}
SIZE, YAWS = 768, (0, 30, -30)
LIGHT = unit(np.array([0.3, 0.4, 1.0]))


def load(path: Path, millimetres: float) -> trimesh.Trimesh:
    """The scan, with the tip of its nose where the template's is."""
    scan = trimesh.load(path, process=False)
    vertices = scan.vertices * millimetres
    scan.vertices = vertices - vertices[vertices[:, 2].argmax()] + (0, 4, 131)
    return scan


def photograph(scan: trimesh.Trimesh, scene: Scene) -> Pixels:
    texture = np.asarray(scan.visual.material.image.convert("RGB"))
    texels = (scan.visual.uv * (1, -1) + (0, 1)) * texture.shape[1::-1] - 0.5
    welded = scan.copy()
    welded.merge_vertices(merge_tex=True, merge_norm=True)
    normals = welded.vertex_normals[KDTree(welded.vertices).query(scan.vertices)[1]] @ scene.rotation.T
    light = (0.3 + 0.7 * np.maximum(normals @ LIGHT, 0)) ** (1 / 2.2)
    drawn, covered = rasterise(scene.project(scan.vertices), scan.faces, np.column_stack([texels, light]), (SIZE, SIZE))
    picture = np.where(covered[..., None], sample(texture, drawn[..., :2]) * drawn[..., 2:], 128)
    return cv2.GaussianBlur(picture, (0, 0), 0.6).astype(np.uint8)


def median_distance(model: MorphableModel, vertices: Floats, scan: Closest) -> float:
    """Over the face's vertices, after similarity alignment by iterated closest points."""
    points = vertices[model.template.face > 0.5].astype(float)
    points += (0, 4, 131) - points[points[:, 2].argmax()]
    for _ in range(60):
        points = similarity(points[::5], mixed(scan.vertices, *scan(points[::5], 6)))(points)
    return float(np.median(np.linalg.norm(mixed(scan.vertices, *scan(points, 6)) - points, axis=1)))


def head_in(model: Model, faces: list[FaceObservation]) -> Floats:
    """The vertices that `fit` gives the template."""
    people, fits = [face.aging(None, None) for face in faces], [face.fit for face in faces]
    shaded = with_shading(model.morphable, pooled(faces, people).face, fits, [person.face for person in people])
    return shaded.vertices(model.morphable)


def measure(model: Model, folder: Path) -> None:
    print("| Scan | Mean head, mm |", *(f"At {yaw}° |" for yaw in YAWS), "All three |")
    print("|---" * (len(YAWS) + 3) + "|")
    for name, (file, millimetres) in SCANS.items():
        scan = load(folder / file, millimetres)
        surface = Closest.of(np.array(scan.vertices), np.array(scan.faces))
        scenes = [Scene(rotation(yaw), np.full(2, SIZE / 2), 2.0, 1 / 1000) for yaw in YAWS]
        faces = [find(model, photograph(scan, scene))[0] for scene in scenes]
        heads = [model.morphable.geometry.mean, *(head_in(model, [face]) for face in faces), head_in(model, faces)]
        print(f"| {name} |", *(f"{median_distance(model.morphable, head, surface):.2f} |" for head in heads))


if __name__ == "__main__":
    measure(load_model(), Path(sys.argv[1]))
