"""Work started from the app. Each job is a command in a process of its own."""

import logging
import os
import subprocess
import sys
import tempfile
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import IO, Any
from urllib.parse import parse_qsl, urlencode

from sqlalchemy import Connection

from webmine.errors import InputError, StoreError
from webmine.features.housekeeping import (
    NAMING_ARGUMENTS,
    abandoned_uploads,
    collection_names,
    delete_files,
    finish_interrupted,
    load_removals,
    needed_folders,
    uploads_in,
)
from webmine.features.jobs.forms import IMPORT
from webmine.features.jobs.trials import SpareUploads, Tried, read_trial
from webmine.store import runs
from webmine.store.database import Store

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

    @property
    def arguments(self) -> dict[str, str]:
        return dict(word.split("=", 1) for word in map(str, self.command) if "=" in word)

    def renamed(self, old: str, new: str) -> "Plan":
        """The same work, after a collection has got another name."""
        words = {f"{name}={old}": f"{name}={new}" for name in NAMING_ARGUMENTS}
        filled = dict(self.filled)
        if filled and self.arguments["collection"] == old:
            filled["collection"] = new
        if filled.get("engine") == f"local:{old}":
            filled["engine"] = f"local:{new}"
        return replace(
            self,
            command=[words.get(word, word) for word in self.command],
            title=self.title.replace(f"“{old}”", f"“{new}”") if self.noun != "search" else self.title,
            result_url=_renamed_in(self.result_url, old, new),
            form_url=self.form_url and _renamed_in(self.form_url, old, new),
            trial_of=self.trial_of and self.trial_of.renamed(old, new),
            filled=filled,
        )


@dataclass
class Job:
    plan: Plan
    process: subprocess.Popen[bytes]
    status: int | None = None  # of the process, once it has ended
    is_cancelled: bool = False
    is_announced: bool = False  # a banner has told of its end
    messages: deque[str] = field(default_factory=lambda: deque(maxlen=_LINES_KEPT))  # from standard error
    tried: Tried | None = None
    uploads: set[Path] = field(default_factory=set)  # their folders
    spare: SpareUploads | None = None  # a trial's
    had_collection: bool = False  # so that its absence means that it was deleted
    removals: int = 0  # in its collection, when it started

    def cancel(self) -> None:
        """Ask the job to stop and keep what it has. Asking twice ends it at once."""
        if self.status is None:
            (self.process.kill if self.is_cancelled else self.process.terminate)()
            self.is_cancelled = True


class Jobs(dict[str, Job]):
    """The jobs since the app started, by the id that their runs carry."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.RLock()
        finish_interrupted(store)
        with store.read() as connection:
            delete_files(abandoned_uploads(store, connection))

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
            self._launch(job_id, plan, words)
        return job_id

    def rename(self, old: str, new: str) -> None:
        with self._lock:
            for job in self.values():
                job.plan = job.plan.renamed(old, new)

    def catch_up(self) -> None:
        """Follow the tidying that was done since the jobs ended, here or in a terminal."""
        with self._lock, self._store.read() as connection:
            names = cache(lambda: collection_names(connection))
            for job_id, job in [entry for entry in self.items() if entry[1].status is not None]:
                if run := runs.find_run(connection, job_id):
                    for name, old in job.plan.arguments.items():
                        if name in NAMING_ARGUMENTS and (new := run["arguments"].get(name, old)) != old:
                            job.plan = job.plan.renamed(old, new)
                    continue
                collection = job.plan.arguments["collection"]
                is_deleted = job.had_collection and collection not in names()
                if is_deleted or len(load_removals(connection, collection)) > job.removals:
                    del self[job_id]
                job.had_collection |= collection in names()

    @contextmanager
    def uploads_back(self, job_id: str) -> Iterator[None]:
        """Put a trial's uploads in the store again. They stay if the block starts a job with them."""
        if not (job := self.get(job_id)) or not job.spare:
            yield
            return
        with self._lock:
            job.spare.restore()
            try:
                yield
            finally:
                self._release_uploads(job)

    def _launch(self, job_id: str, plan: Plan, words: list[str]) -> None:
        arguments = plan.arguments
        collection = arguments["collection"]
        uploads = {path.parent for path in uploads_in(self._store, arguments.items())}
        spare = SpareUploads(uploads) if plan.trial_of and uploads else None
        trial_folder = Path(tempfile.mkdtemp(prefix="webmine-trial-")) if plan.trial_of else None
        store = {
            "WEBMINE_DIR": str(trial_folder or self._store.directory),
            "WEBMINE_DB": "" if trial_folder else self._store.url.render_as_string(hide_password=False),
        }
        log = tempfile.TemporaryFile()  # noqa: SIM115 (a pipe would break when the app is restarted)
        with self._store.write() as connection:
            process = subprocess.Popen(
                # -P: a folder named webmine in the working directory is not ours.
                [sys.executable, "-P", "-m", *words],
                env=os.environ | store,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
            )
            job = self[job_id] = Job(plan, process, uploads=uploads, spare=spare)
            job.had_collection = collection in collection_names(connection)
            job.removals = len(load_removals(connection, collection))
            if not plan.trial_of:
                spider = words[2] if words[1] == "crawl" else IMPORT
                known = [entry for entry in arguments.items() if uploads_in(self._store, [entry])]
                known += [entry for entry in arguments.items() if entry[0] in NAMING_ARGUMENTS]
                runs.reserve_run(connection, spider, dict(known), job_id, process.pid)  # with no secret
        threading.Thread(target=self._follow, args=(job_id, job, log, trial_folder), daemon=True).start()

    def _follow(self, job_id: str, job: Job, log: IO[bytes], trial_folder: Path | None) -> None:
        status = job.process.wait()
        with log:
            log.seek(0)
            job.messages.extend(filter(None, (line.decode(errors="replace").strip() for line in log)))
        if status and job.messages and not job.is_cancelled:
            logger.warning("%s failed: %s", job.plan.title, job.messages[-1])  # with the advice on settings
        try:
            if trial_folder:
                job.tried = read_trial(trial_folder)
            else:
                self._settle(job_id, job)
        except StoreError as error:
            job.messages.append(str(error))
        delete_files([trial_folder] if trial_folder else [])
        with self._lock:
            if trial_folder:
                self._release_uploads(job)
            job.status = status

    def _settle(self, job_id: str, job: Job) -> None:
        with self._store.write() as connection:
            runs.drop_reservation(connection, job_id)
            has_run = runs.find_run(connection, job_id) is not None
        for other in list(self.values()):
            if other.plan.arguments["collection"] == job.plan.arguments["collection"]:
                other.had_collection |= has_run
        finish_interrupted(self._store)

    def _release_uploads(self, job: Job) -> None:
        """Delete those that no run names and no other job reads."""
        running = (other for other in self.values() if other.status is None and other is not job)
        unread = job.uploads.difference(*(other.uploads for other in running))
        with suppress(StoreError), self._store.read() as connection:
            delete_files(list(unread - needed_folders(self._store, connection)))


def crawl_command(
    spider: str, asked: Mapping[str, str | Path], recorded: Mapping[str, str] | None = None
) -> list[Any]:
    """The command for a crawl, with its arguments checked as the spider will check them.

    `asked` comes from a form: empty values are left out, and a file must be the Path of an upload.
    `recorded` holds further arguments, from the store's record of an earlier run.
    """
    from webmine.features.scheduling import parse_arguments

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
    return ["webmine.features.jobs.import_job", *words, JOB_ID]


def _renamed_in(url: str, old: str, new: str) -> str:
    path, _, query = url.partition("?")
    named = {("collection", old), ("into", old)}
    return f"{path}?{urlencode([(pair[0], new) if pair in named else pair for pair in parse_qsl(query)])}"
