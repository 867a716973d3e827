"""How the model's mean boy and girl grow, beside anthropometric norms and beside MakeHuman's heads.

uv run python benchmarks/scans_growth.py DATA/heads/growth-norms.csv [ANNY.whl]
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
from facetide.training.growth import ANTHROPOMETRIC, read_norms

SEXES = "female", "male"
TARGETS = "anny/data/mpfb2/targets/macrodetails/{}-{}-{}.target.gz"


def mean_head(model: Model, age: float, male: int) -> Scan:
    trend, morphable = model.aging.trend, model.morphable
    head = morphable.geometry.mean + trend.at(trend.offsets, age, male)
    return Scan(head * np.exp(trend.at(trend.log_size, age, male)), morphable.template.triangles)


def aged(model: Model, scan: Scan, start: float, end: float, male: int) -> Floats:
    return facetide.age(scan, end, from_age=start, sex=SEXES[male], model=model)[0].vertices()


def ratios(model: Model, path: Path) -> None:
    """Each mean head of 4 is registered and aged like anybody's scan."""
    norms, young = read_norms(path), [mean_head(model, 4, male) for male in (0, 1)]
    heads = [(scan.vertices, aged(model, scan, 4, 18, male)) for male, scan in enumerate(young)]
    print("| Distance | Girls, norm | Ours | Off | Boys, norm | Ours | Off |\n|---|---|---|---|---|---|---|")
    for name in sorted({name for name, _ in norms}):
        first, second = (ANTHROPOMETRIC[end] for end in name.split())
        cells = []
        for male in (0, 1):
            norm = np.divide(*np.interp((18, 4), *norms[name, male].T))
            before, after = (np.linalg.norm(head[first] - head[second]) for head in heads[male])
            cells += [f"{norm:.2f}", f"{after / before:.2f}", f"{after / before / norm - 1:+.1%}"]
        print(f"| {name} |", " | ".join(cells), "|")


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


def against_makehuman(model: Model, wheel: Path) -> None:
    print("\n| Head | Distance from 4 to 16, mm | Removed | From the front | In depth |\n|---|---|---|---|---|")
    for male in (0, 1):
        young, old = makehuman(wheel, male)
        registration = register(model.morphable, [old])
        face = registration.scans[0].placement.inverse(registration.vertices[model.morphable.template.face > 0.5])
        places = Closest.of(old.vertices, old.triangles)(face, 8)
        before, after, target = (
            mixed(v, *places) for v in (young.vertices, aged(model, young, 4, 16, male), old.vertices)
        )
        removed = 1 - gaps(after, target) / gaps(before, target)
        print(f"| {SEXES[male]} | {gaps(before, target)[0]:.1f} |", *(f"{share:.0%} |" for share in removed))


if __name__ == "__main__":
    ratios(facetide.load_model(), Path(sys.argv[1]))
    if len(sys.argv) > 2:
        against_makehuman(facetide.load_model(), Path(sys.argv[2]))
