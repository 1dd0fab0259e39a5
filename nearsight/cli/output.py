"""Results to standard output, and everything else to standard error. Users' text stays text."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import nearsight as ns
from nearsight.cli.stopping import check_stopping
from nearsight.progress import Progress, Reporter

# Control characters could drive the terminal, and direction overrides could disguise a name.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LOGGED_STEPS = 10
_MOST_LISTED = 200  # A data set's archive may hold another file for each picture.


def plain(text: object) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(text: str) -> None:
    print(plain(text).encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))


def note(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def note_problems(heading: str, problems: Sequence["ns.Skipped"]) -> None:
    for problem in problems[:_MOST_LISTED]:
        note(f"{heading}: {problem.path}: {problem.reason}")
    if more := problems[_MOST_LISTED:]:
        note(f"{heading}: {len(more):,} more, which --json lists.")


def note_undo(item: "ns.TrashItem") -> None:
    note(f"{item.summary} To undo that: nearsight trash --restore {item.id}")


def print_json(data: dict[str, Any]) -> None:
    print(json.dumps(data, allow_nan=False))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns that are never cut or wrapped, so that paths can be copied."""
    from rich.cells import cell_len

    cells = [[plain(cell) for cell in row] for row in [columns, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        )
        say("  ".join(padded).rstrip())


@contextmanager
def progress_bar() -> Iterator[Reporter]:
    """A bar with the time left on a terminal, and a line at each tenth of the way elsewhere."""
    with ExitStack() as shown:
        bars: Any = None
        tasks: dict[str, Any] = {}

        def report(progress: Progress) -> None:
            nonlocal bars
            check_stopping()
            stage, done, total = progress
            bars = bars or _start_bars(shown)
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=total)
            task = bars.tasks[tasks[stage]]
            stepped = done * _LOGGED_STEPS // total > task.completed * _LOGGED_STEPS // total
            bars.update(tasks[stage], completed=done, total=total)
            if bars.disable and stepped:
                left = f", {task.time_remaining:.0f} s left" if task.time_remaining else ""
                note(f"{stage}: {done:,} of {total:,}{left}")

        yield report


def show_cursor() -> None:
    """A bar hides the terminal's cursor, and may not get to end."""
    from rich.console import Console

    Console(stderr=True).show_cursor()


def _start_bars(shown: ExitStack) -> Any:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    bars = progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=console,
        disable=not console.is_terminal,
    )
    return bars if bars.disable else shown.enter_context(bars)
