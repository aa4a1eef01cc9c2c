"""A crawl for a program. It gets a process of its own, since Twisted starts only once in each."""

import os
import pickle
import reprlib
import subprocess
import sys
import uuid
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from numbers import Real
from pathlib import Path
from typing import Any

from webmine.errors import InputError
from webmine.store.database import Store
from webmine.store.runs import Status, find_run


@dataclass(frozen=True)
class CrawlResult:
    status: str
    collection: str
    counts: dict[str, int]  # of this run's addresses, by outcome
    error: str | None
    warnings: list[str]


def crawl(
    store: Store,
    spider: str | os.PathLike[str],
    settings: Mapping[str, Any] | None = None,
    **arguments: object,
) -> CrawlResult:
    """Run a spider, or the file of one, to its end. After Ctrl-C the same call goes on where it stopped."""
    from webmine.features.scheduling import parse_arguments

    spider, settings, job = os.fspath(spider), dict(settings or {}), uuid.uuid4().hex
    typed = {name: _as_typed(name, value) for name, value in arguments.items() if value is not None}
    if settings.keys() & {"WEBMINE_DIR", "WEBMINE_DB"}:
        raise InputError("crawl: the store says where the pages go. Leave WEBMINE_DIR and WEBMINE_DB out.")
    if not (is_file := spider.endswith(".py")) and "SPIDER_MODULES" not in settings:
        parse_arguments(spider, typed)
    words = ["runspider" if is_file else "crawl", spider]
    words += [word for name, text in (typed | {"_job": job}).items() for word in ("-a", f"{name}={text}")]
    try:
        order = pickle.dumps((words, settings))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(f"crawl: a setting cannot be sent to the crawl's process: {error}.") from None
    last_words = _run_process(store, order)
    with store.read() as connection:
        run = find_run(connection, job)
    if run is None:
        raise InputError(f"The crawl could not start. {last_words}".strip())
    if run["status"] == Status.FAILED and run["crawl_id"] is None:  # it was refused before any fetch
        raise InputError(run["error"])
    if run["status"] == Status.DIED:
        return CrawlResult(
            "failed", run["collection"], run["counts"], "Its process was killed.", run["warnings"]
        )
    return CrawlResult(str(run["status"]), run["collection"], run["counts"], run["error"], run["warnings"])


def _as_typed(name: str, value: object) -> str:
    if isinstance(value, str | Real | date | Path):
        return str(value)
    if isinstance(value, list | tuple) and all(isinstance(one, str) and "://" in one for one in value):
        return " ".join(value)
    wanted = "text, a number, a path or a list of addresses"
    raise InputError(f"crawl: {name} must be {wanted}, not {reprlib.repr(value)}.")


def _run_process(store: Store, order: bytes) -> str:
    """Show its progress, and return its last line. Keys travel by a pipe, where no other user sees them."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),  # for the program's own pipelines
        "PYTHONIOENCODING": "utf-8",
        **store.as_environment(),
    }
    last_lines: deque[str] = deque([""], maxlen=1)

    def follow() -> None:
        for line in process.stdout or ():
            last_lines.append(line.decode(errors="replace").rstrip())
            print(last_lines[0], file=sys.stderr, flush=True)
        process.wait()

    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "webmine.features.jobs.crawl_job"],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=sys.stderr if sys.stderr is sys.__stderr__ and os.isatty(2) else subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,  # so that it hears of Ctrl-C once, from here
    )
    assert process.stdin
    try:
        with suppress(BrokenPipeError):
            process.stdin.write(order)
            process.stdin.flush()
        follow()
    except BaseException:
        process.terminate()
        follow()
        raise
    finally:
        with process:
            process.kill()  # after a second Ctrl-C
    return last_lines[0]
