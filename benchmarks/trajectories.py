"""The two tables of Scherbaum et al. (2007) for our corpus, and pictures of linear against non-linear aging.

uv run python benchmarks/trajectories.py LABELS.csv... --heads DIR [--cache DIR] [--images DIR]

The arguments are those of `facetide train`, whose cached fits are used.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, cross_val_score
from sklearn.svm import SVR

import facetide
from facetide.arrays import Floats
from facetide.attributes.trajectory import RadialAge, follow
from facetide.bundle import PORTRAIT_AGE
from facetide.cli.progress import stage_progress
from facetide.geometry.surface import unit
from facetide.io.images.sheets import labelled_strip
from facetide.training.aging.regression import balanced
from facetide.training.fitted_corpus import fit_corpus, read_scans
from facetide.training.labels import read_labels
from facetide.training.pipeline import estimate_corpus
from facetide.training.stages import Stages, default_cache

YOUNGEST, OLDEST = 8, 30
COMPONENTS = 20, 40, 80
MOST_FACES = 1600
"""Four times the paper's. The cost of a support vector machine grows with the square."""
SPLITS = ShuffleSplit(11, test_size=0.1, random_state=0)
FOLLOWED, PLOTTED, STEPS = 200, 12, 44
ARRIVED = 0.1
"""Years from its goal within which a trajectory has arrived. Some end earlier, on a summit of the age function."""
STRIP_AGES = 12, 18, 30, 50, 75


@dataclass(frozen=True)
class Study:
    rows: dict[str, str]
    """This column of the tables."""
    paths: Floats
    """(N, steps + 1, K) trajectories from the youngest age to the oldest."""
    slope: Floats
    """Of the linear regression."""


def tuned(faces: Floats, ages: Floats) -> dict[str, BaseEstimator]:
    scale = 1 / faces.var(0).sum()
    searches = {
        "RBF": (SVR(epsilon=1), {"gamma": scale * np.array([0.1, 0.3, 1]), "C": [2, 6, 20]}),
        "polynomial": (SVR(kernel="poly", epsilon=1, gamma=scale, coef0=1), {"degree": [2, 3], "C": [0.3, 1, 3, 10]}),
        "linear": (Ridge(), {"alpha": np.logspace(-1, 3, 9)}),
    }
    folds = KFold(3, shuffle=True, random_state=1)
    return {name: GridSearchCV(*pair, cv=folds).fit(faces, ages).best_estimator_ for name, pair in searches.items()}


def mean_angle(cosines: Floats) -> str:
    return f"{np.degrees(np.arccos(cosines.clip(-1, 1))).mean():.1f}°" if len(cosines) else "none"


def trajectories(function: RadialAge, faces: Floats) -> Floats:
    """Those that reach both ages."""
    points = [follow(function, faces, 0, YOUNGEST - function(faces, 0), STEPS)]
    for _ in range(STEPS):
        points.append(follow(function, points[-1], 0, np.array((OLDEST - YOUNGEST) / STEPS), 1))
    misses = np.abs([function(points[0], 0) - YOUNGEST, function(points[-1], 0) - OLDEST])
    return np.stack(points, 1)[misses.max(0) < ARRIVED]


def study(faces: Floats, ages: Floats) -> Study:
    machines, rows = tuned(faces, ages), {}
    for name, machine in machines.items():
        squares = -cross_val_score(machine, faces, ages, cv=SPLITS, scoring="neg_mean_squared_error")
        rows[f"{name}, cross-validated"] = f"{12 * np.sqrt(squares.mean()):.1f}"
    for name, machine in machines.items():
        rows[f"{name}, training"] = f"{12 * np.sqrt(np.mean((machine.predict(faces) - ages) ** 2)):.1f}"

    radial, slope = machines["RBF"], machines["linear"].coef_
    alike = (np.repeat(part, 2, 0) for part in (radial.dual_coef_, radial.intercept_))  # the paper ignores sex
    function = RadialAge(radial.support_vectors_, *alike, radial.gamma)
    directions, paths = unit(function.gradient(faces, 0)), trajectories(function, faces[:FOLLOWED])
    first, last = (unit(function.gradient(paths[:, end], 0)) for end in (0, -1))
    rows["Angle between two faces' gradients"] = mean_angle((directions @ directions.T)[np.triu_indices(len(faces), 1)])
    rows["Angle from the linear gradient"] = mean_angle(directions @ unit(slope))
    rows["Angle between a trajectory's ends"] = mean_angle((first * last).sum(1))
    rows["Trajectories that reach both ends"] = f"{len(paths) / len(faces[:FOLLOWED]):.0%}"
    return Study(rows, paths, slope)


def print_tables(studies: dict[tuple[str, int], Study]) -> None:
    names = list(next(iter(studies.values())).rows)
    errors = [name for name in names if name.endswith(("validated", "training"))]
    for title, rows in (("RMSE, months", errors), ("Mean", names[len(errors) :])):
        print(f"\n| {title} |", *(f"{kind} {count} |" for kind, count in studies))
        print("|---" * (1 + len(studies)) + "|")
        for row in rows:
            print(f"| {row} |", *(f"{found.rows[row]} |" for found in studies.values()))


def plot(studies: dict[str, Study], path: Path) -> None:
    """Along the linear direction, and along the one across it in which the trajectories bend most."""
    figure = Figure((9, 3.8), layout="constrained")
    for axes, (kind, found) in zip(figure.subplots(1, len(studies)), studies.items(), strict=True):
        along, paths = unit(found.slope), found.paths[:PLOTTED]
        bends = (paths - np.linspace(paths[:, 0], paths[:, -1], STEPS + 1, axis=1)).reshape(-1, len(along))
        across = np.linalg.svd(bends - np.outer(bends @ along, along), full_matrices=False)[2][0]
        for x, y in zip(paths @ along, paths @ across, strict=True):
            end = x[0] + (OLDEST - YOUNGEST) / np.linalg.norm(found.slope)
            straight = axes.plot([x[0], end], [y[0], y[0]], "--", color="0.65", linewidth=0.8)
            curved = axes.plot(x, y, "o-", color="C0", markevery=[0], markersize=4)
        axes.set(title=kind, xlabel="Along the linear direction, standard deviations", ylabel="Across it")
    figure.legend(
        curved + straight, [f"RBF, {YOUNGEST} (dot) to {OLDEST}", "Linear"], loc="outside lower center", ncols=2
    )
    figure.savefig(path, dpi=100)


def write_strip(path: Path) -> None:
    tiles, labels = [], []
    for method, name in (("linear", "Linear"), ("svr", "Default")):
        aged = facetide.age(facetide.load_model().portrait, STRIP_AGES, from_age=PORTRAIT_AGE, sex="f", method=method)
        tiles += [picture.tile(256) for picture in (aged.original, *aged)]
        labels += [f"Photo, {PORTRAIT_AGE}", *(f"{name}, {age}" for age in STRIP_AGES)]
    Image.fromarray(labelled_strip(tiles, labels, 1 + len(STRIP_AGES))).save(path, quality=85)


def report(shapes: Floats, albedos: Floats, ages: Floats, images: Path) -> None:
    chosen = np.flatnonzero((ages >= YOUNGEST) & (ages <= OLDEST))
    chosen = chosen[balanced(ages[chosen], MOST_FACES)]
    print(
        f"{len(chosen)} faces aged {YOUNGEST} to {OLDEST}. Guessing their mean errs by {12 * ages[chosen].std():.1f}."
    )
    kinds = {"Shape": shapes, "Texture": albedos}
    studies = {
        (kind, count): study(faces[chosen, :count].astype(float), ages[chosen])
        for kind, faces in kinds.items()
        for count in COMPONENTS
    }
    both = np.hstack([faces[chosen, : COMPONENTS[-1]] for faces in kinds.values()])
    studies["Both", both.shape[1]] = study(both.astype(float), ages[chosen])
    print_tables(studies)
    images.mkdir(parents=True, exist_ok=True)
    plot({kind: studies[kind, COMPONENTS[1]] for kind in kinds}, images / "trajectories.png")
    write_strip(images / "linear-and-default.jpg")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compare linear and non-linear age functions.")
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--heads", type=Path, required=True)
    parser.add_argument("--cache", type=Path, default=default_cache())
    parser.add_argument("--images", type=Path, default=Path("docs/images"))
    given = parser.parse_args()
    with stage_progress() as progress:
        stages = Stages(given.cache, progress)
        found, _, held_out = estimate_corpus([row for table in given.tables for row in read_labels(table)], stages)
        corpus = fit_corpus(found, held_out.male, read_scans(given.heads), stages)
    clear = corpus.clear
    report(corpus.shapes[clear], corpus.albedos[clear], corpus.ages[clear], given.images)
