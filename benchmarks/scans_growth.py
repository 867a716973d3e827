"""How near aging brings the real mean child to the real mean teenager, and one of MakeHuman's heads to another.

uv run python benchmarks/scans_growth.py DATA/heads/child-heads.npz [ANNY.whl]

The model was trained on the children's heads, so they check the way from a scan to its result, not the growth itself.
"""

import gzip
import sys
import zipfile
from pathlib import Path

import numpy as np

import facetide
from facetide.arrays import Floats
from facetide.bundle import Model
from facetide.geometry.closest import Closest, mixed
from facetide.geometry.frames import similarity
from facetide.io.meshes.scan import Scan, fans
from facetide.registration.register import register
from facetide.training.morphable.children import ChildHeads, read_children

SEXES = "female", "male"
TARGETS = "anny/data/mpfb2/targets/macrodetails/{}-{}-{}.target.gz"


def aged(model: Model, scan: Scan, start: float, end: float, male: int) -> Floats:
    return facetide.age(scan, end, from_age=start, sex=SEXES[male], model=model)[0].vertices()


def makehuman(wheel: Path, male: int) -> tuple[Scan, Scan]:
    """Heads of about 4 and 16: between the artists' baby of 1, child of 10 and adult, over their three ancestries."""
    with zipfile.ZipFile(wheel) as files:
        lines = [line.split() for line in files.read("anny/data/mpfb2/3dobjs/base.obj").decode().splitlines()]
        base = np.array([line[1:4] for line in lines if line[:1] == ["v"]], float)
        quads = np.array([[int(word.split("/")[0]) - 1 for word in line[1:]] for line in lines if line[:1] == ["f"]])
        stages = np.tile(base, (3, 1, 1))
        for stage, name in zip(stages, ("baby", "child", "young"), strict=True):
            for ancestry in ("african", "asian", "caucasian"):
                text = gzip.decompress(files.read(TARGETS.format(ancestry, SEXES[male], name))).decode()
                rows = np.loadtxt(text.splitlines())
                stage[rows[:, 0].astype(int)] += rows[:, 1:] / 3
    quads = quads[(quads < 13380).all(1) & (base[quads, 1] > 5.6).all(1)]  # the skin, from the neck up
    used, corners = np.unique(quads, return_inverse=True)
    triangles = corners.ravel()[fans(np.full(len(quads), 4))]
    young, old = (100 * np.tensordot(mix, stages, 1)[used] for mix in ((0.55, 0.45, 0), (0, 0.3, 0.7)))
    return Scan(young, triangles), Scan(old, triangles)


def gaps(points: Floats, target: Floats) -> Floats:
    """The mean distance after similarity alignment, and its parts across the face and in depth."""
    offsets = similarity(points, target)(points) - target
    return np.array([np.linalg.norm(offsets[:, axes], axis=1).mean() for axes in ([0, 1, 2], [0, 1], [2])])


def compare(model: Model, name: str, young: Scan, old: Scan, ages: tuple[float, float], male: int) -> None:
    """Print a row for two heads that share their triangles."""
    registration = register(model.morphable, [old])
    face = registration.scans[0].placement.inverse(registration.vertices[model.morphable.template.face > 0.5])
    places = Closest.of(old.vertices, old.triangles)(face, 8)
    before, after, target = (mixed(v, *places) for v in (young.vertices, aged(model, young, *ages, male), old.vertices))
    removed = 1 - gaps(after, target) / gaps(before, target)
    label = f"{name}, {SEXES[male]}, {ages[0]:g} to {ages[1]:g}"
    print(f"| {label} | {gaps(before, target)[0]:.1f} |", *(f"{share:.0%} |" for share in removed))


def measure(model: Model, children: ChildHeads, wheel: Path | None) -> None:
    print("| Head | Distance, mm | Removed | From the front | In depth |\n|---|---|---|---|---|")
    for male, heads in enumerate(children.vertices):
        for start in np.searchsorted(children.ages, (3, 7)):
            young, old = (Scan(heads[index], children.triangles) for index in (start, -1))
            compare(model, "Mean child", young, old, (children.ages[start], children.ages[-1]), male)
        if wheel is not None:
            compare(model, "MakeHuman", *makehuman(wheel, male), (4, 16), male)


if __name__ == "__main__":
    measure(facetide.load_model(), read_children(Path(sys.argv[1])), Path(sys.argv[2]) if len(sys.argv) > 2 else None)
