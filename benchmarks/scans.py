"""Registering real scans: accuracy, merging depth views, and speed beside MeshMonk.

uv run --with meshmonk python benchmarks/scans.py DATA/scans
"""

import json
import sys
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation
from timing.measures import warm

from facetide.arrays import Floats
from facetide.bundle import load_model
from facetide.cores import one_blas_thread
from facetide.errors import NoFaceError
from facetide.geometry.closest import Closest, mixed
from facetide.geometry.frames import Similarity, similarity
from facetide.geometry.raster import rasterise
from facetide.io.meshes.points import read_scan_points
from facetide.io.meshes.reading import read_scan
from facetide.io.meshes.scan import Scan
from facetide.landmarks import topology
from facetide.model.morphable import MorphableModel
from facetide.model.scene import PIVOT, rotation
from facetide.registration.conform import folded, without_nostrils
from facetide.registration.register import Registration, register

SCANS = {
    "james": "james/james.obj",
    "lee-perry-smith": "lee-perry-smith/head_triangulated.obj",
    "meshmonk": "meshmonk/DemoFace_10K.obj",
    "pcl-kinect": "pcl-kinect/person.pcd",
}
TURNS = 3
JAMES_TO_IBUG = np.r_[0:17, 29:34, 43:48, 34:43, 17:29, 48:68]
FIXED_POINTS = [30, 33, 36, 39, 42, 45, 48, 51, 54, 57, 62]
"""The tip and base of the nose, the corners of the eyes and mouth, and the middles of the lips."""
FOCAL, DISTANCE, NOISE, HOLES = 400.0, 550.0, 1.0, 12
"""The depth camera: pixels, millimetres, millimetres, and holes of 5 to 15 mm in each view."""


def on_scan(registration: Registration) -> Floats:
    return registration.scans[0].placement.inverse(registration.vertices)


def distances(points: Floats, scan: Scan) -> Floats:
    closest = mixed(scan.vertices, *Closest.of(scan.vertices, scan.triangles)(points, 12))
    return np.linalg.norm(closest - points, axis=1)


def turned_like(model: MorphableModel, scan: Scan, upright: Registration, seed: int) -> float:
    """The mean millimetres by which the measured face moves when the scan is turned, scaled and shifted first."""
    random = np.random.default_rng(seed)
    move = Similarity(10 ** random.uniform(-2, 2), Rotation.random(rng=random).as_matrix(), random.normal(size=3))
    try:
        again = move.inverse(on_scan(register(model, [replace(scan, vertices=move(scan.vertices))])))
    except NoFaceError:
        return np.inf
    gaps = np.linalg.norm(upright.scans[0].placement(again) - upright.vertices, axis=1)
    return float(np.average(gaps, weights=upright.measured * model.template.face))


def accuracy(model: MorphableModel, folder: Path) -> None:
    print("| Scan | Seconds | Face measured | Median distance, mm | Folded triangles | Found when turned | Moved, mm |")
    print("|---|---|---|---|---|---|---|")
    for name, file in SCANS.items():
        scan, start = read_scan(folder / file), time.perf_counter()
        found = register(model, [scan])
        seconds, measured = time.perf_counter() - start, np.mean(found.measured[model.template.face > 0.5] > 0.5)
        folds = folded(model.template, without_nostrils(model, model.geometry(found.coefficients)), found.vertices)
        moved = np.array([turned_like(model, scan, found, seed) for seed in range(TURNS)])
        print(
            f"| {name} | {seconds:.1f} | {measured:.0%} | {np.median(found.distances()):.3f} | {folds.sum()} |",
            f"{(moved < 5).sum()} of {TURNS} | {moved.max():.1f} |",
        )


def landmarks(model: MorphableModel, folder: Path) -> None:
    (group,) = json.loads((folder / "james/james.ljson").read_text())["groups"].values()
    marked = np.array(group["landmarks"]["points"])[JAMES_TO_IBUG]
    errors = np.linalg.norm(
        on_scan(register(model, [read_scan(folder / SCANS["james"])]))[topology.IBUG] - marked, axis=1
    )
    parts = {"all 51": slice(17, 68), "brows": slice(17, 27), "nose": slice(27, 36), "eyes": slice(36, 48)}
    parts |= {"mouth": slice(48, 68), "the 11 that anatomy fixes": FIXED_POINTS}
    print("\nInner landmarks of james, mm:", ", ".join(f"{name} {errors[at].mean():.2f}" for name, at in parts.items()))


def depth_view(scan: Scan, upright: Similarity, yaw: float, file: Path) -> Similarity:
    """Write what a depth camera sees of a scan in millimetres, and return the move into that camera's frame."""
    random, turn = np.random.default_rng(round(yaw) + 90), np.diag([1, -1, -1]) @ rotation(yaw) @ upright.rotation
    into_camera = Similarity(1, turn, (0, 0, DISTANCE) - turn @ upright.inverse(PIVOT))
    points = into_camera(scan.vertices)
    pixels = np.column_stack([FOCAL * points[:, :2] / points[:, 2:] + (159.5, 119.5), points[:, 2]])
    nearness, seen = rasterise(pixels, scan.triangles, 1 / points[:, 2:], (240, 320), fill=1 / points[:, 2].max())
    depth = np.where(seen, 1 / nearness[..., 0] + random.normal(0, NOISE, seen.shape), 0).round().astype(np.uint16)
    for x, y, radius in random.integers((110, 60, 2), (210, 180, 6), (HOLES, 3)).tolist():
        cv2.circle(depth, (x, y), radius, 0, -1)
    cv2.imwrite(str(file), depth)
    file.with_suffix(".json").write_text(json.dumps({"fx": FOCAL, "fy": FOCAL, "cx": 159.5, "cy": 119.5}))
    return into_camera


def merging(model: MorphableModel, folder: Path) -> None:
    james = read_scan(folder / SCANS["james"])
    upright, yaws = register(model, [james]).scans[0].placement, (0, 35, -35)
    print("\n| Views | Face measured | Mean distance of the face to james, mm | Median |\n|---|---|---|---|")
    with TemporaryDirectory() as temporary:
        cameras = {yaw: depth_view(james, upright, yaw, Path(temporary, f"{yaw}.png")) for yaw in yaws}
        views = {yaw: read_scan(Path(temporary, f"{yaw}.png")) for yaw in yaws}
    for chosen in (*((yaw,) for yaw in yaws), yaws):
        found, face = register(model, [views[yaw] for yaw in chosen]), model.template.face > 0.5
        gaps = distances(cameras[chosen[0]].inverse(on_scan(found))[face], james)
        names = ", ".join(f"{yaw}°" for yaw in chosen)
        print(f"| {names} | {np.mean(found.measured[face] > 0.5):.0%} | {gaps.mean():.2f} | {np.median(gaps):.2f} |")


def speed(model: MorphableModel, folder: Path) -> None:
    """MeshMonk is given our template, already in place by five landmarks. Our time includes finding the face."""
    import meshmonk

    scan, (numbers, places) = (
        read_scan(folder / SCANS["meshmonk"]),
        read_scan_points(folder / "meshmonk/DemoFaceLandmarks.csv"),
    )
    mean = model.geometry.mean
    floating = trimesh.Trimesh(similarity(mean[numbers], places)(mean), model.template.triangles, process=False)
    target = trimesh.Trimesh(scan.vertices, scan.triangles, process=False)
    methods = {
        "facetide": lambda: on_scan(register(model, [scan])),
        "meshmonk": lambda: meshmonk.pyramid_register(floating=floating, target=target).aligned_vertices,
    }
    print(f"\n| {len(mean):,} vertices | Seconds | Median distance, mm |\n|---|---|---|")
    for name, method in methods.items():
        print(f"| {name} | {warm(method, 3):.2f} | {np.median(distances(method(), scan)):.3f} |")


if __name__ == "__main__":
    for part in (accuracy, landmarks, merging, *([speed] if find_spec("meshmonk") else [])):
        with one_blas_thread():  # as in the verbs
            part(load_model().morphable, Path(sys.argv[1]))
