"""Show the progress of a long job on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_bar(job: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the number of steps just done. A log gets a line now and then instead."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task, due = bar.add_task(job, total=total), 0.0

    def advance(steps: int) -> None:
        nonlocal due
        bar.advance(task, steps)
        if bar.disable and time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            console.print(f"{job}: {bar.tasks[0].completed:,.0f} of {total:,}")

    with bar if console.is_terminal else nullcontext():
        yield advance


@contextmanager
def status_line(job: str) -> Iterator[Callable[[str], None]]:
    """Yield a function that says what is going on. A log gets a line now and then, and the first of OCR."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    status, due, has_told_of_ocr = console.status(Text(job)), time.monotonic() + _SECONDS_BETWEEN_LINES, False

    def say(line: str) -> None:
        nonlocal due, has_told_of_ocr
        status.update(Text(line))
        if not console.is_terminal and (time.monotonic() >= due or ("OCR" in line) > has_told_of_ocr):
            due, has_told_of_ocr = time.monotonic() + _SECONDS_BETWEEN_LINES, has_told_of_ocr or "OCR" in line
            console.print(line)

    with status if console.is_terminal else nullcontext():
        yield say
