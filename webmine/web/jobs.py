"""Work started from the app. Each job is a command in a process of its own."""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import uuid
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from webmine.errors import InputError, StoreError
from webmine.store.database import Store
from webmine.web.starting.trials import Tried, read_trial

logger = logging.getLogger(__name__)
MAX_AT_ONCE = 3
_LONGEST_ARGUMENT = 20_000
_CUT_LENGTHS = (500, _LONGEST_ARGUMENT)  # where the first release, and this one, cut a recorded argument
_LINES_KEPT = 50
JOB_ID = object()  # stands in a command for the argument that gives a crawl its job's id
# Spiders take these for paths, so a form's text must never become one of them.
_FILE_ARGUMENTS = ("keywords", "profile", "examples", "counter_examples", "urls", "fields", "cookies")


@dataclass(frozen=True)
class Plan:
    """What to run, and what the app says of it."""

    command: list[Any]  # the words after `python -m`
    noun: str  # "search", as in "The search has finished."
    title: str
    result_url: str
    form_url: str | None = None  # where to change what was asked
    notes: tuple[str, ...] = ()  # shown while it runs
    closing_note: str = ""
    # Words for the job's present step, given its run; "" leaves it to the count of pages.
    describe_step: Callable[[Connection, Mapping[str, Any]], str] = lambda connection, run: ""
    opens_result: bool = True  # when the job has succeeded; otherwise its page stays, with what it read
    lists_messages: bool = False  # all that it writes to standard error is meant for the user
    trial_of: "Plan | None" = None  # the whole job, if this is only its trial
    filled: Mapping[str, Any] = field(default_factory=dict)  # what its form held


@dataclass
class Job:
    plan: Plan
    process: subprocess.Popen[str]
    status: int | None = None  # of the process, once it has ended
    is_cancelled: bool = False
    is_announced: bool = False  # a banner has told of its end
    messages: deque[str] = field(default_factory=lambda: deque(maxlen=_LINES_KEPT))  # from standard error
    tried: Tried | None = None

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
        with self._lock:
            running = {other_id: job for other_id, job in self.items() if job.status is None}
            for other_id, job in running.items():
                if job.plan.command == plan.command and not job.is_cancelled:
                    return other_id
            if len(running) >= MAX_AT_ONCE:
                raise InputError(f"{MAX_AT_ONCE} jobs are running. Start this one when one has ended.")
            trial_folder = Path(tempfile.mkdtemp(prefix="webmine-trial-")) if plan.trial_of else None
            store = {
                "WEBMINE_DIR": str(trial_folder or self._store.directory),
                "WEBMINE_DB": "" if trial_folder else self._store.url.render_as_string(hide_password=False),
            }
            process = subprocess.Popen(
                # -P: a folder named webmine in the working directory is not ours.
                [sys.executable, "-P", "-m", *words],
                env=os.environ | store,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                errors="replace",
            )
            self[job_id] = Job(plan, process)
        threading.Thread(target=_follow, args=(self[job_id], trial_folder), daemon=True).start()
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
    for name, typed in asked.items():
        if len(str(typed)) >= _LONGEST_ARGUMENT:
            raise InputError(f"{name} must be under {_LONGEST_ARGUMENT:,} characters long.")
    for name, value in (recorded or {}).items():
        if "***" in value or len(value) in _CUT_LENGTHS:
            raise InputError(
                f"The earlier run's {name} was not recorded whole, since it held a secret or was very long. "
                "Start it anew."
            )
    arguments = {**(recorded or {}), **{name: str(value) for name, value in asked.items() if value}}
    parse_arguments(spider, arguments)
    options = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
    return ["webmine", "crawl", spider, *options, "-a", JOB_ID]


def import_command(arguments: Mapping[str, str | Path]) -> list[Any]:
    """The command that imports uploads. `files` is the path of their list."""
    words = [f"{name}={value}" for name, value in arguments.items()]
    return ["webmine.web.starting.import_job", *words, JOB_ID]


def _follow(job: Job, trial_folder: Path | None) -> None:
    with job.process as process:
        job.messages.extend(filter(None, map(str.strip, process.stderr or ())))
    if process.returncode and job.messages and not job.is_cancelled:
        logger.warning("%s failed: %s", job.plan.title, job.messages[-1])  # with the advice on settings
    if trial_folder:
        try:
            job.tried = read_trial(trial_folder)
        except StoreError as error:
            job.messages.append(str(error))
        shutil.rmtree(trial_folder, ignore_errors=True)
    job.status = process.returncode
