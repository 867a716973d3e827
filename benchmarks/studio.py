"""Time the studio's age slider: in Chromium from the move to the decoded picture, and the drawing alone."""

import shutil
import subprocess
import sysconfig
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright
from skimage.data import astronaut

import facetide
from facetide.cores import one_blas_thread

AGES = range(40, 80, 2)
MOVE = """async (age) => {
    const slider = document.querySelector("#age"), image = document.querySelector("#after"), start = performance.now();
    const loaded = new Promise((done) => (image.onload = done));
    slider.value = age;
    slider.dispatchEvent(new Event("input"));
    await loaded;
    await image.decode();
    return performance.now() - start;
}"""


def report(name: str, milliseconds: list[float]) -> None:
    print(f"{name}: median {np.median(milliseconds):.0f} ms, slowest {max(milliseconds):.0f} ms")


def drawing(photo: Path) -> None:
    sitting = facetide.sitting(photo, from_age=35, sex="female")
    for name, draw in (
        ("own photo", sitting.preview),
        ("portrait", sitting.styled(portrait=True).preview),
        ("host photo", lambda age: sitting.preview(age, photo)),
        ("3D head", lambda age: sitting.turned(age, 30)),
    ):
        draw(80)
        times = [time.process_time(), *(time.process_time() for _ in map(draw, AGES))]
        report(f"Drawing, {name}, processor time", (1000 * np.diff(times)).tolist())


def in_browser(photo: Path) -> None:
    command = [Path(sysconfig.get_path("scripts"), "facetide"), "studio", "--no-browser", "--cases", photo.parent]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as studio, sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(studio.stdout.readline())
            page.set_input_files("#first-file", photo)
            page.wait_for_selector("#strip button:last-child img[src]")
            report("Slider to picture, wall time", [page.evaluate(MOVE, age + 1) for age in AGES])
        finally:
            studio.terminate()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        path = Path(folder, "nine megapixels.jpg")
        Image.fromarray(cv2.resize(astronaut(), (3000, 3000), interpolation=cv2.INTER_CUBIC)).save(path, quality=95)
        with one_blas_thread():  # as in the studio
            drawing(path)
        in_browser(path)
