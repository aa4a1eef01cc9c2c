"""Work started from the app. Each job is a webmine command in a process of its own."""

import os
import subprocess
import sys
import threading
import uuid
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from webmine.errors import InputError
from webmine.store.database import Store

MAX_AT_ONCE = 3
_LONGEST_RECORDED = 500  # a run's record cuts arguments at this length
JOB_ID = object()  # stands in a command for the argument that gives a crawl its job's id
# Spiders take these for paths, so a form's text must never become one of them.
_FILE_ARGUMENTS = ("keywords", "profile", "examples", "counter_examples", "urls", "fields")


@dataclass(frozen=True)
class Plan:
    """What to run, and what the app says of it."""

    command: list[Any]  # the words after `webmine`
    noun: str  # "search", as in "The search has finished."
    title: str
    result_url: str  # opens when the job has succeeded
    form_url: str | None = None  # where to change what was asked
    notes: tuple[str, ...] = ()  # shown while it runs
    closing_note: str = ""
    # Words for the job's present step, given its run; "" leaves it to the count of pages.
    describe_step: Callable[[Connection, Mapping[str, Any]], str] = lambda connection, run: ""


@dataclass
class Job:
    plan: Plan
    process: subprocess.Popen[str]
    status: int | None = None  # of the process, once it has ended
    is_cancelled: bool = False
    last_line: deque[str] = field(default_factory=lambda: deque(maxlen=1))  # of its errors

    def cancel(self) -> None:
        """Ask the job to stop and keep what it has. Asking twice ends it at once."""
        if self.status is None:
            (self.process.kill if self.is_cancelled else self.process.terminate)()
            self.is_cancelled = True


class Jobs(dict[str, Job]):
    """The jobs since the app started, by the id that their runs carry."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()

    def start(self, plan: Plan) -> str:
        """Returns the job's id. If the same command is running, that job is the one."""
        job_id = uuid.uuid4().hex
        words = [f"_job={job_id}" if word is JOB_ID else str(word) for word in plan.command]
        store = {
            "WEBMINE_DIR": str(self._store.directory),
            "WEBMINE_DB": self._store.url.render_as_string(hide_password=False),
        }
        with self._lock:
            running = {other_id: job for other_id, job in self.items() if job.status is None}
            for other_id, job in running.items():
                if job.plan.command == plan.command and not job.is_cancelled:
                    return other_id
            if len(running) >= MAX_AT_ONCE:
                raise InputError(f"{MAX_AT_ONCE} jobs are running. Start this one when one has ended.")
            process = subprocess.Popen(
                # -P: a folder named webmine in the working directory is not ours.
                [sys.executable, "-P", "-m", "webmine", *words],
                env=os.environ | store,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                errors="replace",
            )
            self[job_id] = Job(plan, process)
        threading.Thread(target=_follow, args=(self[job_id],), daemon=True).start()
        return job_id


def crawl_command(
    spider: str, asked: Mapping[str, str | Path], recorded: Mapping[str, str] | None = None
) -> list[Any]:
    """The command for a crawl, with its arguments checked as the spider will check them.

    `asked` comes from a form: empty values are left out, and a file must be the Path of an upload.
    `recorded` holds further arguments, from the store's record of an earlier run.
    """
    from webmine.scheduling.job import parse_arguments

    for name in _FILE_ARGUMENTS:
        if asked.get(name) and not isinstance(asked[name], Path):
            raise InputError(f"A form cannot name a file of the server. Upload the file for {name}.")
    for name, value in (recorded or {}).items():
        if "***" in value or len(value) >= _LONGEST_RECORDED:
            raise InputError(
                f"The earlier run's {name} was not recorded whole, since it held a secret or was very long. "
                "Start it anew."
            )
    arguments = {**(recorded or {}), **{name: str(value) for name, value in asked.items() if value}}
    parse_arguments(spider, arguments)
    options = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
    return ["crawl", spider, *options, "-a", JOB_ID]


def _follow(job: Job) -> None:
    with job.process as process:
        job.last_line.extend(filter(str.strip, process.stderr or ()))
    job.status = process.returncode
