"""Whether aging convinces equally for each sex and group, on the Face Research Lab London Set.

    uv run python benchmarks/groups.py DATA/london "JUDGE"

JUDGE is an outside age estimator: a command that takes pictures and prints a JSON line with `age` for each.
"""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import facetide
from facetide.io.tables.reading import read_table

TARGETS = 50, 75

if __name__ == "__main__":
    folder, judge = Path(sys.argv[1]), shlex.split(sys.argv[2])
    people = [row for row in read_table(folder / "labels.csv", ("person",)) if row.text("age")]
    with tempfile.TemporaryDirectory() as scratch:
        pictures = []
        for row in people:
            person = row.text("person")
            aged = facetide.age(folder / f"neutral/{person}.jpg", TARGETS, from_age=row.text("age"), sex=row.sex("sex"))
            pictures += aged.save(f"{scratch}/{person}-{{age}}.bmp")
        lines = subprocess.run([*judge, *pictures], check=True, capture_output=True, text=True).stdout.splitlines()
    seen = np.array([json.loads(line)["age"] for line in lines]).reshape(-1, len(TARGETS))
    errors = np.abs(seen - TARGETS).mean(1)

    print("| Group | People | Seen at 50 | Seen at 75 | Error, years | Beside all |\n|---|---|---|---|---|---|")
    labels = np.array([("all", row.sex("sex"), row.text("group")) for row in people])
    for name in dict.fromkeys(labels.T.ravel()):
        chosen = (labels == name).any(1)
        figures = *seen[chosen].mean(0), errors[chosen].mean()
        ratio = errors[chosen].mean() / errors.mean()
        print(f"| {name} | {chosen.sum()} |", *(f"{figure:.1f} |" for figure in figures), f"{ratio:.2f} |")
