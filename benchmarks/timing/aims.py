"""The aims that are not a verb's time on the three sizes."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from timing.inputs import SIZES, write_portrait
from timing.installs import Install, cell, marked
from timing.jobs import JOBS
from timing.measures import in_turn

_MOST_OVER_A_COPY, _MOST_GROWTH, _LEAST_SPEED_UP = 2, 1.1, 1.7


def aims(venvs: list[Path], folders: dict[str, Path], repeats: int) -> Iterator[tuple[str, str, str]]:
    """What is measured, the result and the aim."""
    usual, many, count = folders["usual"], folders["ten times"], SIZES["ten times"].photos
    write_portrait(usual / "large.jpg", 48, fill=0.6)
    with ExitStack() as stack:
        installs = [stack.enter_context(Install(venv)) for venv in venvs]
        here, further = installs[0], [partial(install.call, "", "further age", usual) for install in installs]
        yield "Each further age, in milliseconds", cell(in_turn(further, repeats, 0.2)), ""
        large = [partial(install.call, "", "large age", usual) for install in installs]
        copy, *times = in_turn([partial(here.call, "", "large copy", usual), *large], repeats, 4)
    yield "`age` on 48 megapixels, in milliseconds", cell(times), ""
    ratio = times[0] / copy
    over = marked(f"{ratio:.2f}", ratio > _MOST_OVER_A_COPY)
    yield "The same, over Pillow's decoding and encoding", over, f"at most {_MOST_OVER_A_COPY}"

    few, more = (here.launched(JOBS["photos"]["average"], folder)[1] for folder in (usual, many))
    peaks = marked(f"{few:.0f} and {more:.0f} MB", more > _MOST_GROWTH * few)
    yield f"Peak memory of `average`, {SIZES['usual'].photos} and {count} faces", peaks, "flat"

    batch = JOBS["photos"]["batch"]
    one, two = (here.command(replace(batch, options=batch.options | {"jobs": jobs}), many) for jobs in (1, 2))
    gain = marked(f"{one:.1f} and {two:.1f} s, {one / two:.2f} times", one / two < _LEAST_SPEED_UP)
    yield f"`batch` of {count} rows as a command, on one core and on two", gain, f"at least {_LEAST_SPEED_UP}"
