"""Draw the manual's pictures again, in docs/images.

uv run python docs/make_pictures.py [NAME...] [--into DIR]

A name is a function's below. `studio` needs Chromium. benchmarks/trajectories.py makes the pictures of the method.
"""

import argparse
import shutil
import subprocess
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import chdir
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typst
from PIL import Image
from playwright.sync_api import sync_playwright
from skimage import data

import facetide
from facetide.arrays import Pixels
from facetide.geometry.raster import rasterise, sample
from facetide.io.images.sheets import labelled_strip
from facetide.model.scene import rotation

Pictures = Iterator[tuple[str, Image.Image, int]]
"""The stem of each file, its picture, and its greatest width in pixels."""
GIRL = {"from_age": 7, "sex": "female"}
PAPER = 246, 245, 242


def strip(tiles: dict[str, Pixels]) -> Image.Image:
    """The pictures in a row, each over its label."""
    return Image.fromarray(labelled_strip([*tiles.values()], [*tiles]))


def readme() -> Pictures:
    """The demo's strip, and a real photo at other ages."""
    yield "demo", Image.open("ages.png"), 1800
    yield "astronaut", facetide.age(data.astronaut(), [25, 55, 70, 85], from_age=38, sex="female").strip(), 1100


def artists() -> Pictures:
    """Three hairstyles, and a poster beside its report."""
    colours = {"eye_colour": "hazel", "hair_colour": "brown"}
    styles = facetide.age("portrait.png", 25, **GIRL, **colours, portrait=True, hairstyle="long,bob,tied", smile=True)
    yield "hairstyles", styles.strip(), 1100
    dates = {"born": "2009-03-28", "taken": "2016-05-01", "on": "2027-01-01", "missing_since": "2016-07-14"}
    words = {"name": "Demo Portrait", "missing_from": "Example Park", "case_number": "2016-004512", "height": "1.22 m"}
    words |= {"contact": "Call 555 0100", "link": "example.org/2016-004512", "eye_colour": "brown"}
    words |= {"hair_colour": "brown", "poster": "poster.pdf", "report": "report.pdf"}
    facetide.age("portrait.png", sex="female", portrait=True, **dates, **words)
    Path("pages.typ").write_text(
        "#set page(width: auto, height: auto, margin: 8pt, fill: luma(205))\n"
        '#stack(dir: ltr, spacing: 8pt, ..("poster.pdf", "report.pdf").map(file => box(fill: white, image(file))))'
    )
    yield "poster-and-report", Image.open(BytesIO(typst.compile("pages.typ", format="png", ppi=160))), 1340


def research() -> Pictures:
    """A morph, a continuum, the attributes and prepared faces."""
    real = data.astronaut()[:280, 100:350]
    woman, man = (
        facetide.age("portrait.png", 30, from_age=7, sex=sex, portrait=True, hairstyle=style)[0].to_array()
        for sex, style in (("female", "tied"), ("male", "short"))
    )
    yield "morph", facetide.morph(real, woman, steps=5, mask="face", background="#808080").strip(), 1200
    yield "continuum", facetide.continuum(real, away_from=woman, toward=man, steps=5).strip(), 1200
    changes = {"--masculine 1": {"masculine": 1}, "--weight 1": {"weight": 1}}
    changes |= {name: {"emotion": name} for name in ("happy", "sad")}
    changed = {name: facetide.transform(woman, from_age=30, sex="female", **one)[0] for name, one in changes.items()}
    yield "attributes", strip({"Input": woman} | {name: one.to_array() for name, one in changed.items()}), 1300
    masks = {"Aligned": None, "Skin": "skin", "Ellipse": "ellipse"}
    prepared = {name: facetide.align(real, mask=mask, background=mask and "white") for name, mask in masks.items()}
    prepared["Symmetric"] = facetide.symmetrise(real, colour=0)
    yield "prepared", strip({name: result[0].to_array() for name, result in prepared.items()}), 1000


def scans() -> Pictures:
    """The demo's head at four ages, turned a little, with three pixels to the millimetre."""
    facetide.fit("portrait.png", **GIRL, output="scan.obj")
    aged, tiles = facetide.age("scan.obj", [3, 12, 18, 70], **GIRL), {}
    for result in aged:
        _, scan = result.draw().split_at_seams()
        points = (scan.vertices - aged.original.vertices.mean(0)) @ rotation(25).T * (3, -3, -3) + (420, 560, 0)
        uv, covered = rasterise(points, scan.triangles, scan.uv_texture.uv, (1000, 840))
        colours = sample(scan.texture, uv * scan.texture.shape[1::-1] - 0.5)
        tiles[f"{result.age:g}"] = np.where(covered[..., None], colours, np.uint8(PAPER))
    yield "growth", strip(tiles), 1200


def studio() -> Pictures:
    """The tabs Look, Correct and Export, with the demo's case."""
    command = [Path(sysconfig.get_path("scripts"), "facetide"), "studio", "--no-browser", "--cases", "cases"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.goto(server.stdout.readline())
            page.get_by_role("button", name="Try the demo portrait").click()
            page.get_by_role("button", name="Export", exact=True).click()
            page.locator('[name="notice.name"]:visible').fill("Demo Portrait")
            page.locator('[name="notice.missing_from"]:visible').fill("Example Park")
            page.locator('[name="notice.contact"]:visible').fill("Call 555 0100")
            page.get_by_role("button", name="Poster (PDF)").scroll_into_view_if_needed()
            for tab, stem in ("Look", "studio"), ("Correct", "studio-correct"), ("Export", "studio-poster"):
                page.get_by_role("button", name=tab, exact=True).click()
                page.wait_for_timeout(15_000)  # for the hairstyles' thumbnails, on a slow machine
                yield stem, Image.open(BytesIO(page.screenshot())), 1280
        finally:
            server.terminate()


MAKERS: dict[str, Callable[[], Pictures]] = {one.__name__: one for one in (readme, artists, research, scans, studio)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=MAKERS)
    parser.add_argument("--into", type=Path, default=Path(__file__).with_name("images"))
    given = parser.parse_args()
    into = given.into.absolute()
    with TemporaryDirectory() as folder, chdir(folder):
        facetide.demo(".")
        for name in given.names:
            for stem, picture, width in MAKERS[name]():
                picture.thumbnail((width, width), Image.Resampling.LANCZOS)
                picture.convert("RGB").save(into / f"{stem}.jpg", quality=85)
                print(into / f"{stem}.jpg")
