"""How much a still face varies over time after the change, beside the sensor noise that it had before.

uv run python benchmarks/video_steadiness.py CLIP...
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

import facetide
from facetide.arrays import Pixels
from facetide.io.video.reading import read_clip
from facetide.landmarks import topology

FRAMES, NOISES = 30, (2, 6)
CHANGES = {"30 to 70": {"to": 70}, "masculine, happy": {"masculine": 1, "emotion": "happy", "level": "dynamics"}}


def write_still(picture: Pixels, noise: float, path: Path) -> None:
    """Losslessly, so that the noise reaches the tracker whole."""
    random = np.random.default_rng(0)
    with av.open(path, "w") as file:
        stream = file.add_stream("ffv1", 25, width=picture.shape[1], height=picture.shape[0], pix_fmt="bgr0")
        for _ in range(FRAMES):
            noisy = (picture + noise * random.standard_normal(picture.shape, np.float32)).round().clip(0, 255)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(noisy.astype(np.uint8), "rgb24")))
        file.mux(stream.encode())


def main(clips: list[str]) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "still.mkv")
        for clip in clips:
            picture = next(read_clip(clip).frames()).pixels
            for noise in NOISES:
                write_still(picture, noise, path)
                track = facetide.track(path)
                outline = track.people[0].points(0)[topology.OVAL, :2].astype(np.int32)
                face = cv2.fillPoly(np.zeros(picture.shape[:2], np.uint8), [outline], 1) > 0
                before = np.var([frame.pixels[face] for frame in read_clip(path).frames()], 0).mean()
                for name, change in CHANGES.items():
                    changed = facetide.transform(path, from_age=30, sex="female", track=track, **change)
                    after = np.var([pixels[face] for _, pixels in changed], 0).mean()
                    print(f"{Path(clip).name}, noise {noise}, {name}: {np.sqrt(after / before):.2f}")


if __name__ == "__main__":
    main(sys.argv[1:])
