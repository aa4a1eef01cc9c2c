"""Run a crawl as a user would, and measure it."""

import compileall
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.commands import Webmine

# Saved pages point at the real web, so no browser may open them and no refresh is followed.
SAVED_PAGES = {"settings": {"METAREFRESH_ENABLED": 0}, "render": "never"}


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak resident memory of the process and its workers together
    cpu_seconds: float  # theirs too, as last sampled


@contextmanager
def fresh_webmine(**environment: str) -> Iterator[Webmine]:
    with tempfile.TemporaryDirectory() as folder:
        yield Webmine(folder, **environment)


def compile_checkout(checkout: Path) -> None:
    """As pip does when it installs a package, and has done for the peers."""
    for folder in ("webmine", "spiders", "pipelines"):
        compileall.compile_dir(checkout / folder, quiet=1)


def cost_of(process: subprocess.Popen) -> Cost:
    """Wait for a process that has just been started. It must succeed."""
    started, peak, watched = time.monotonic(), 0, psutil.Process(process.pid)
    cpu: dict[int, float] = {}
    while True:
        with suppress(psutil.NoSuchProcess):
            family = watched, *watched.children(recursive=True)
            peak = max(peak, sum(one.memory_info().rss for one in family))
            cpu |= {one.pid: sum(one.cpu_times()[:2]) for one in family}
        with suppress(subprocess.TimeoutExpired):
            _, said = process.communicate(timeout=0.25)
            if process.returncode:
                raise SystemExit(said)
            return Cost(time.monotonic() - started, peak / 2**20, sum(cpu.values()))
