"""Progress on stderr: bars in a terminal, and a line per finished stage in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any


@contextmanager
def stage_progress() -> Iterator[Callable[[str, float], None]]:
    """A `progress` function that draws on stderr. It loads nothing until a stage reports, and a photo has none."""
    tasks: dict[str, Any] = {}
    with ExitStack() as stack:

        @cache
        def bars() -> Any:
            from rich.console import Console
            from rich.progress import Progress, TimeElapsedColumn

            console, columns = Console(stderr=True), (*Progress.get_default_columns(), TimeElapsedColumn())
            above = sys.stdout.isatty()  # results go above the bars, if they share the terminal
            return stack.enter_context(
                Progress(*columns, console=console, disable=not console.is_terminal, redirect_stdout=above)
            )

        def report(stage: str, share: float) -> None:
            if stage not in tasks:
                tasks[stage] = bars().add_task(stage, total=1)
            before = bars().tasks[tasks[stage]].completed
            bars().update(tasks[stage], completed=share)
            if bars().disable and int(4 * share) > int(4 * before):
                print(f"{stage}: {share:.0%}", file=sys.stderr, flush=True)

        yield report
