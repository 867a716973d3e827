"""The motion model on people that it has not seen, leaving out one at a time.

uv run python benchmarks/video_motion.py DATA/video/grid/labels.csv
"""

import sys
from collections import defaultdict

import numpy as np

from facetide.arrays import Floats
from facetide.motion.dynamics import RATE, histories, predicted
from facetide.motion.restyle import Restyle
from facetide.motion.vectors import SHAPE_SIZE
from facetide.notes import silently
from facetide.training.motion.learning import ORDER, Take, learn_motion
from facetide.training.motion.takes import read_takes
from facetide.workers.spread import Workers

MOVES = {"range": lambda shape: shape - shape.mean(0), "speed": lambda shape: np.diff(shape, axis=0)}


def profile(vectors: Floats, kind: str) -> Floats:
    """The log of each landmark's range or speed, across and down. It owes nothing to the model."""
    return np.log(MOVES[kind](vectors[:, :SHAPE_SIZE]).std(0))


def measure(own: list[Take], others: list[Take]) -> dict[str, list]:
    model, found = learn_motion(others)[0], defaultdict(list)
    multilinear, source = model.multilinear, model.groups.index(own[0].group)
    for take in own:
        codes, times = multilinear.encode(take.vectors), np.arange(len(take.vectors)) / RATE
        identities = np.array([multilinear.split(code)[0] for code in codes])
        found["identity"].append(identities.mean(0))
        found["within"].append(identities.var(0).sum())
        poses = multilinear.poses_of(codes, model.identity_means[source])
        before, after = histories(poses, ORDER)[ORDER:], poses[ORDER:]
        found["repeating"].append(((after - before[:, 0]) ** 2).mean())
        for name, group in (("own group", source), ("other group", 1 - source)):
            found[name].append(((after - predicted(model.lags[group], before)) ** 2).mean())
        found["equal"].append(np.abs(Restyle(model, source, source, 1, "dynamics").of(codes, times).frames).max())
        for kind in MOVES:
            start, end = (
                np.mean([profile(other.vectors, kind) for other in others if other.group == model.groups[group]], 0)
                for group in (source, 1 - source)
            )
            way, given = (end - start) / ((end - start) ** 2).sum(), profile(take.vectors, kind)
            found[f"told {kind}"].append((given - start) @ way < 0.5)
            for level in ("expression", "dynamics"):
                added = Restyle(model, source, 1 - source, 1, level).of(codes, times).frames @ multilinear.basis
                found[f"{level} {kind}"].append((profile(take.vectors + added, kind) - given) @ way)
                found[f"{level} size"].append(np.sqrt(2 * (added[:, :SHAPE_SIZE] ** 2).mean()))
    return found


def main(table: str) -> None:
    takes = read_takes([table], "sex", Workers(), silently)[0]
    people = [
        measure([take for take in takes if take.person == name], [take for take in takes if take.person != name])
        for name in sorted({take.person for take in takes})
    ]
    each = {name: np.array([np.mean(person[name], 0) for person in people]) for name in people[0]}
    mean = {name: values.mean(0) for name, values in each.items()}
    print(f"{len(people)} people, {len(takes)} clips")
    between = (each["identity"] ** 2).sum(1).mean()
    print(f"identity, deviation within a clip over that between people: {np.sqrt(mean['within'] / between):.3f}")
    for name in ("own group", "other group"):
        print(f"{name}, autoregression over repeating the last frame: {np.sqrt(mean[name] / mean['repeating']):.3f}")
    for kind in MOVES:
        print(f"sex told rightly from the {kind} of motion: {mean[f'told {kind}']:.0%}")
    for level in ("expression", "dynamics"):
        error = {kind: each[f"{level} {kind}"].std(ddof=1) / np.sqrt(len(people)) for kind in MOVES}
        shares = ", ".join(f"{kind} {mean[f'{level} {kind}']:.0%} (+-{error[kind]:.0%})" for kind in MOVES)
        print(f"level {level}: moves {mean[f'{level} size']:.2f} mm; of the way to the other group: {shares}")
    print(f"largest change with equal groups: {each['equal'].max():.1e}")


if __name__ == "__main__":
    main(sys.argv[1])
