"""Progress on stderr: bars in a terminal, and a line per finished stage in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def stage_progress() -> Iterator[Callable[[str, float], None]]:
    from rich.console import Console
    from rich.progress import Progress, TaskID, TimeElapsedColumn

    console, tasks = Console(stderr=True), dict[str, TaskID]()
    columns = *Progress.get_default_columns(), TimeElapsedColumn()
    with Progress(*columns, console=console, disable=not console.is_terminal, redirect_stdout=False) as bars:

        def report(stage: str, share: float) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=1)
            before = bars.tasks[tasks[stage]].completed
            bars.update(tasks[stage], completed=share)
            if not console.is_terminal and int(4 * share) > int(4 * before):
                print(f"{stage}: {share:.0%}", file=sys.stderr, flush=True)

        yield report
