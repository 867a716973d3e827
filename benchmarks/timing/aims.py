"""The speeds that facetide aims for on two cores."""

from collections.abc import Iterator
from pathlib import Path

import facetide
from facetide.cores import one_blas_thread
from facetide.fitting.landmarks import fit_landmarks
from timing.inputs import copy_photo, portrait, write_portrait
from timing.jobs import JOBS
from timing.measures import IMPORTS, PROGRAM, cold, warm

_FRAMINGS = {"head and shoulders": 0.6, "head filling the frame": 1.0}


def aims(folder: Path, repeats: int) -> Iterator[tuple[str, str, str]]:
    """What is measured, the result and the aim."""
    job = JOBS["photo"]["age"]
    for framing, fill in _FRAMINGS.items():
        pixels = portrait(1, fill=fill)
        first = warm(lambda pixels=pixels: facetide.age(pixels, **job.options)[0].to_array(), 5 * repeats)
        fitted = facetide.age(pixels, **job.options)
        yield f"1 megapixel, pixels to pixels, {framing}", f"{1000 * first:.0f} ms", "130 ms"
        yield "Each further age", f"{1000 * warm(fitted[0].to_array, 5 * repeats):.0f} ms", "30 ms"
    with one_blas_thread():
        model, points = fitted.observation.model.morphable, fitted.observation.landmarks.points
        stage = warm(lambda: fit_landmarks(model, points), 5 * repeats)
    yield "The landmark stage of the fit", f"{1000 * stage:.1f} ms", "7 ms"

    photo = write_portrait(folder / "photo.jpg", 1)
    imports, _ = cold(IMPORTS, folder, 2 * repeats)
    for name, command, aim in ("age", job.command(), "6x"), ("--help", [PROGRAM, "--help"], ""):
        taken, _ = cold(command, folder, 2 * repeats)
        yield f"`facetide {name}`, cold, beside `{IMPORTS[-1]}`", f"{taken:.2f} s, {taken / imports:.1f}x", aim

    for framing, fill in _FRAMINGS.items():
        write_portrait(photo, 48, fill=fill)
        plain = warm(lambda: copy_photo(photo, folder / "out.jpg"), repeats)
        taken = warm(lambda: facetide.age(photo, **job.options, output=folder / "out.jpg"), repeats)
        result = f"{taken:.2f} s, {taken / plain:.1f}x, {cold(job.command(), folder, 1)[1]:.0f} MB"
        yield f"48 megapixels, JPEG to JPEG, beside Pillow's copy, {framing}", result, "2x, 1500 MB"
