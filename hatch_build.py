"""Build hook that unpacks MediaPipe's networks into the package, so the product never downloads."""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The last release whose wheel holds the networks. They are the same on every platform.
DOWNLOAD = "--no-deps --only-binary=:all: --platform manylinux_2_28_x86_64 --python-version 3.11 mediapipe==0.10.21"
SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
MEMBERS = (
    "mediapipe-0.10.21.dist-info/LICENSE",
    "mediapipe/modules/face_detection/face_detection_full_range_sparse.tflite",
    "mediapipe/modules/face_detection/face_detection_short_range.tflite",
    "mediapipe/modules/face_landmark/face_landmark.tflite",
    "mediapipe/modules/iris_landmark/iris_landmark.tflite",
    "mediapipe/modules/selfie_segmentation/selfie_segmentation.tflite",
)


class NetworksHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        folder = Path(self.root, "src/facetide/landmarks/networks")
        targets = {member: folder / Path(member).name for member in MEMBERS}
        if all(target.exists() for target in targets.values()):
            return
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(
                [sys.executable, "-m", "pip", "download", "-q", "-d", scratch, *DOWNLOAD.split()], check=True
            )
            wheel = next(Path(scratch).glob("*.whl"))
            if hashlib.sha256(wheel.read_bytes()).hexdigest() != SHA256:
                raise RuntimeError(f"{wheel.name} does not have the expected SHA-256 {SHA256}")
            folder.mkdir(exist_ok=True)
            with zipfile.ZipFile(wheel) as archive:
                for member, target in targets.items():
                    target.write_bytes(archive.read(member))
