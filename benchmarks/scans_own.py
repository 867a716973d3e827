"""Whether a model trained on a made-up population of scans recovers its known, curved law of aging.

uv run python benchmarks/scans_own.py [FACES]
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import facetide
from facetide.arrays import Floats
from facetide.attributes.trajectory import travel
from facetide.bundle import Model
from facetide.geometry.frames import similarity
from facetide.io.meshes.scan import Scan
from facetide.io.meshes.writing import write_scan
from facetide.model.morphable import MorphableModel
from facetide.registration.conform import without_nostrils
from facetide.registration.register import register

YOUNGEST, OLDEST = 10, 70
SPANS = (15, 40), (40, 65), (15, 65), (60, 30)
NEW_PEOPLE = 2
IDENTITY_MODES = 30


@dataclass(frozen=True)
class Law:
    """A made-up law of aging. With age, two shape coefficients trace half a circle; with weight, the cheeks swell."""

    model: MorphableModel

    def head(self, identity: Floats, age: float, weight: float = 70) -> Scan:
        mean, angle = self.model.geometry.mean, np.pi * (age - YOUNGEST) / (OLDEST - YOUNGEST)
        coefficients = identity.copy()
        coefficients[[2, 4]] = 0.3 * identity[[2, 4]] + 2.5 * np.array([np.cos(angle), np.sin(angle) - 0.5])
        sides = np.where(mean[:, :1] > 0, (1, 1, 1), (-1, 1, 1))
        cheeks = np.exp(-((mean * sides - (48, -15, 86)) ** 2).sum(1, keepdims=True) / 18**2)
        swelling = 0.15 * (weight - 70) * cheeks * sides * (1, 0, 0.7)
        vertices = without_nostrils(self.model, self.model.geometry(coefficients) + swelling)
        return Scan(vertices, self.model.template.triangles)

    def error(self, vertices: Floats, truth: Scan) -> float:
        """Mean millimetres over the face, after similarity alignment."""
        face = self.model.template.face
        gaps = similarity(vertices, truth.vertices, face)(vertices) - truth.vertices
        return float(np.average(np.linalg.norm(gaps, axis=1), weights=face))


def trained(law: Law, count: int, folder: Path) -> Model:
    random, rows = np.random.default_rng(0), ["file,age,sex,weight"]
    for number, age in enumerate(np.linspace(YOUNGEST, OLDEST, count)):
        weight = random.normal(70, 12)
        scan = law.head(random.normal(0, 0.8, IDENTITY_MODES), age, weight)
        scan.vertices[:] += random.normal(0, 0.05, scan.vertices.shape)
        write_scan(folder / f"{number}.ply", scan, "A made-up head.")
        rows.append(f"{number}.ply,{age:.1f},{'fm'[number % 2]},{weight:.1f}")
    (folder / "people.csv").write_text("\n".join(rows))
    return facetide.train(folder / "people.csv", output=folder / "own.npz", cache=folder)


def along_trajectory(model: Model, scan: Scan, start: float, end: float) -> Floats:
    """The paper's curved trajectory, with no help from the average face of each age."""
    function, morphable = model.aging.shape, model.morphable
    registration = register(morphable, [scan])
    face, placement = registration.coefficients[None, : function.size], registration.scans[0].placement
    offsets = morphable.geometry.offset((travel(function, face, 0, end, start) - face)[0])
    return placement.inverse(placement(scan.vertices) + offsets)


def measure(count: int) -> None:
    law = Law(facetide.load_model().morphable)
    with TemporaryDirectory() as folder:
        model = trained(law, count, Path(folder))
    print(json.dumps(model.card, indent=2))
    people = np.random.default_rng(1).normal(0, 0.8, (NEW_PEOPLE, IDENTITY_MODES))
    print("| Ages | Doing nothing, mm | linear | The trajectory alone | svr |\n|---|---|---|---|---|")
    for start, end in SPANS:
        errors = []
        for person in people:
            scan, known = law.head(person, start), {"from_age": start, "sex": "female", "model": model}
            line, curve = (facetide.age(scan, end, method=how, **known)[0].vertices() for how in ("linear", "svr"))
            results = scan.vertices, line, along_trajectory(model, scan, start, end), curve
            errors.append([law.error(vertices, law.head(person, end)) for vertices in results])
        print(f"| {start} to {end} |", *(f"{error:.2f} |" for error in np.mean(errors, 0)))
    errors = []
    for person in people:
        scan, truth = law.head(person, 40), law.head(person, 40, 95)
        heavier = facetide.transform(scan, attribute="weight=25", from_age=40, sex="female", model=model)
        errors.append([law.error(vertices, truth) for vertices in (scan.vertices, heavier[0].vertices())])
    print("\nweight=25: {:.2f} mm by doing nothing, {:.2f} mm after it".format(*np.mean(errors, 0)))


if __name__ == "__main__":
    measure(int(sys.argv[1]) if len(sys.argv) > 1 else 40)
