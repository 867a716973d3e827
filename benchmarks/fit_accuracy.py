"""How far the fit to one rendered photo lies from the scan that was rendered.

uv run python benchmarks/fit_accuracy.py DATA/scans
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import trimesh
from scipy.spatial import KDTree

from facetide.arrays import Pixels
from facetide.bundle import load_model
from facetide.fitting.photo import PhotoFit, fit_photo
from facetide.geometry.closest import Closest, mixed
from facetide.geometry.frames import similarity
from facetide.geometry.raster import rasterise, sample
from facetide.geometry.surface import unit
from facetide.landmarks.search import find_faces
from facetide.model.morphable import MorphableModel
from facetide.model.scene import Scene, rotation
from facetide.segmentation.mattes import segment

# Each scan's file, and the millimetres in its unit. The second states none; metres give it an adult's size.
SCANS = {"james": ("james/james.obj", 1.0), "lee-perry-smith": ("lee-perry-smith/head_triangulated.obj", 1000.0)}
SIZE = 768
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


def median_distance(model: MorphableModel, fit: PhotoFit, scan: Closest) -> float:
    """Over the face's vertices, after similarity alignment by iterated closest points."""
    points = fit.face.vertices(model)[model.template.face > 0.5].astype(float)
    points += (0, 4, 131) - points[points[:, 2].argmax()]
    for _ in range(60):
        points = similarity(points[::5], mixed(scan.vertices, *scan(points[::5], 6)))(points)
    return float(np.median(np.linalg.norm(mixed(scan.vertices, *scan(points, 6)) - points, axis=1)))


def measure(model: MorphableModel, folder: Path) -> None:
    print("| Scan | Turned | Landmarks alone, mm | With the pixel term, mm |\n|---|---|---|---|")
    for name, (file, millimetres) in SCANS.items():
        scan = load(folder / file, millimetres)
        surface = Closest.of(np.array(scan.vertices), np.array(scan.faces))
        for yaw in (0, 30, -30):
            pixels = photograph(scan, Scene(rotation(yaw), np.full(2, SIZE / 2), 2.0, 1 / 1000))
            landmarks = find_faces(pixels)[0]
            mattes = segment(pixels, landmarks)
            fits = (fit_photo(model, pixels, landmarks, mattes, pixel_term=term) for term in (False, True))
            print(f"| {name} | {yaw}° |", *(f"{median_distance(model, fit, surface):.2f} |" for fit in fits))


if __name__ == "__main__":
    measure(load_model().morphable, Path(sys.argv[1]))
