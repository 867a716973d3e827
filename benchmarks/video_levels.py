"""A worked example of the three levels, on made-up groups that differ in known ways.

uv run python benchmarks/video_levels.py DATA/video/grid/labels.csv FOLDER

Each speaker's clip is made four times. The calm one is as it was. In the expressive one the brows rise as the mouth
opens, and in the late one they rise an eighth of a second afterwards. The quick one is sped up. A model is learned from
two speakers in three, and takes the calm clips of the others to each group. The results are tracked anew, and measured.
FOLDER keeps the clips, the table, the model and the results.
"""

import csv
import sys
from pathlib import Path

import av
import cv2
import numpy as np

import facetide
from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import pixel_grid, warped
from facetide.io.video.reading import read_clip
from facetide.landmarks import topology
from facetide.landmarks.mesh import window_around
from facetide.motion.vectors import shape_and_colour, vector_of

SIZE, RATES = (360, 288), {"calm": 25, "expressive": 25, "late": 25, "quick": 40}
"""The clips' pixels, and their frames a second."""
LIFT, DELAY = 0.5, 3
"""The rise of the brows for each millimetre between the lips, and the frames by which late brows follow."""
BROWS, CORNERS, LIPS = topology.RIGHT_BROW + topology.LEFT_BROW, [33, 133, 362, 263], [13, 14]
HABITS = "rise of the brows", "late rise of the brows", "pace"
TRIALS = {
    "expressive": [{"level": "identity"}, {"level": "expression"}],
    "late": [{"level": "expression"}, {"level": "dynamics"}],
    "quick": [{"level": "expression"}, {"level": "dynamics"}, {"level": "expression", "retime": True}],
}
"""For each group, the options to try. The first should not carry its difference, and the last should."""


def write(pictures: list[Pixels], rate: int, path: Path) -> None:
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", rate, {"crf": "16", "preset": "veryfast"}, width=SIZE[0], height=SIZE[1])
        for picture in pictures:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        file.mux(stream.encode())


def with_brows_raised(picture: Pixels, points: Floats, pixels: float) -> Pixels:
    side = window_around(points).side
    offsets = (pixel_grid(picture.shape) - points[BROWS, :2].mean(0) + (0, 0.025 * side)) / side
    bump = np.exp(-((offsets[..., 0] / 0.27) ** 6) - (offsets[..., 1] / 0.04) ** 2 / 2)
    return warped(picture, np.dstack([0 * bump, pixels * bump]).astype(np.float32))


def delayed(values: Floats) -> Floats:
    return np.pad(values, (DELAY, 0), "edge")[:-DELAY]


def write_groups(source: Path, stem: Path) -> None:
    pictures = [cv2.resize(frame.pixels, SIZE, interpolation=cv2.INTER_AREA) for frame in read_clip(source).frames()]
    write(pictures, RATES["calm"], calm := Path(f"{stem}-calm.mp4"))
    person = facetide.track(calm).people[0]
    points = np.array([person.points(index) for index in range(len(person.frames))])
    gaps = np.diff(points[:, LIPS, 1])[:, 0]
    shown = [pictures[frame] for frame in person.frames]
    for group, leading in ("expressive", gaps), ("late", delayed(gaps)):
        raised = map(with_brows_raised, shown, points, LIFT * (leading - leading.mean()))
        write([*raised], RATES[group], Path(f"{stem}-{group}.mp4"))
    write(pictures, RATES["quick"], Path(f"{stem}-quick.mp4"))


def habits_of(shapes: Floats, times: Floats) -> Floats:
    """The brows' rise for each millimetre between the lips, at once and after the delay, and the pace in hertz."""
    rise, gaps = shapes[:, CORNERS, 1].mean(1) - shapes[:, BROWS, 1].mean(1), np.diff(shapes[:, LIPS, 1])[:, 0]
    slopes = np.linalg.lstsq(np.column_stack([gaps, delayed(gaps), np.ones(len(gaps))]), rise)[0]
    speeds = np.diff(shapes, axis=0) / np.diff(times)[:, None, None]
    return np.array([*slopes[:2], speeds.std(0).mean() / shapes.std(0).mean() / 2 / np.pi])


def habits(path: Path) -> Floats:
    """Those of a clip, as it is tracked anew."""
    track = facetide.track(path)
    person = track.people[0]
    shapes = np.array([shape_and_colour(vector_of(person, index))[0] for index in range(len(person.frames))])
    return habits_of(shapes, track.times[person.frames])


def main(table: str, name: str) -> None:
    (folder := Path(name)).mkdir(exist_ok=True)
    with Path(table).open() as file:
        sources = {row["person"]: Path(table).with_name(row["file"]) for row in reversed([*csv.DictReader(file)])}
    strangers = sorted(sources)[::3]
    for person, source in sources.items():
        write_groups(source, folder / person)
    rows = [
        f"{person}-{group}.mp4,{person},{group}" for person in sources if person not in strangers for group in RATES
    ]
    (folder / "clips.csv").write_text("\n".join(["file,person,group", *rows]))
    facetide.train_motion(folder / "clips.csv", folder / "moods.npz", jobs=1)

    options = {"motion": folder / "moods.npz", "from_age": 30, "sex": "male"}
    calm = np.array([habits(folder / f"{person}-calm.mp4") for person in strangers])
    for habit, (group, trials) in enumerate(TRIALS.items()):
        target = np.array([habits(folder / f"{person}-{group}.mp4") for person in strangers])
        print(f"{HABITS[habit]}: calm {calm[:, habit].mean():.2f}, {group} {target[:, habit].mean():.2f}")
        for trial in trials:
            found, level = [], trial["level"] + "-retimed" * ("retime" in trial)
            for person in strangers:
                source, output = folder / f"{person}-calm.mp4", folder / f"{person}-{group}-{level}.mp4"
                facetide.transform(source, groups=f"calm:{group}", output=output, **trial, **options)
                found.append(habits(output))
            shares = ((found - calm) / (target - calm).mean(0))[:, habit]
            print(f"  {level}: {shares.mean():.0%} +-{shares.std(ddof=1) / np.sqrt(len(shares)):.0%} of the way")


if __name__ == "__main__":
    main(*sys.argv[1:])
